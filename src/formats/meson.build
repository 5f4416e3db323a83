json_dep = dependency('json-glib-1.0')
formats_lib = static_library('swoop-formats',
  'events.c', 'export-callgrind.c', 'export-folded.c', 'export-gmon.c', 'export-pprof.c',
  'export-speedscope.c', 'export-svg.c', 'export-trace.c', 'export.c', 'fields.c', 'flame-svg.c',
  'format.c', 'merged-stacks.c', 'oflow.c', 'report.c', 'sink.c', 'swo.c', 'trace-queue.c',
  'folded.c', 'gmon.c', 'import.c', 'lines.c', 'pc-list.c',
  'nrf-dataset.c', 'nrf-events.c', 'nrf-row.c', 'nrf-types.c',
  'liteos-records.c', 'liteos-samples.c', 'liteos-text.c', 'liteos.c',
  'overtos-messages.c', 'overtos.c', 'zephyr-text.c', 'zephyr.c',
  dependencies: [swo_dep, json_dep],
)
formats_dep = declare_dependency(link_with: formats_lib, dependencies: [swo_dep, json_dep])
