cli_sources = files(
  'annotate.c', 'check.c', 'diff.c', 'doctor.c', 'events.c', 'export.c', 'io.c', 'keyboard.c',
  'event-tables.c', 'faults.c', 'grid.c',
  'main.c', 'probes.c', 'record.c', 'report.c', 'request.c', 'sources.c', 'table.c', 'terminal.c',
  'stack-use.c', 'variables.c',
)
