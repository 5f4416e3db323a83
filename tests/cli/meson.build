test_inputs += [swoop_cli, executable('scribe', 'scribe.c', dependencies: [import_dep, export_dep])]
py_tests += [
  'cli/test_annotate.py',
  'cli/test_compare.py',
  'cli/test_crashes.py',
  'cli/test_docs.py',
  'cli/test_export.py',
  'cli/test_idle.py',
  'cli/test_idle_marks.py',
  'cli/test_outputs.py',
  'cli/test_queries.py',
  'cli/test_nrf_dataset.py',
  'cli/test_record.py',
  'cli/test_report.py',
  'cli/test_sessions.py',
  'cli/test_sources.py',
  'cli/test_terminal.py',
]
