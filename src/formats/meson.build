json_dep = dependency('json-glib-1.0')
formats_lib = static_library('swoop-formats',
  'comparison.c', 'events.c', 'export-callgrind.c', 'export-folded.c', 'export-gmon.c',
  'export-pprof.c', 'export-speedscope.c', 'export-svg.c', 'export-trace.c', 'export.c', 'fields.c',
  'flame-svg.c', 'folded.c', 'format.c', 'gmon.c', 'import.c', 'inputs.c', 'lines.c', 'liteos-records.c',
  'liteos-samples.c', 'liteos-text.c', 'liteos.c', 'merged-stacks.c', 'nrf-dataset.c',
  'nrf-events.c', 'nrf-row.c', 'nrf-types.c', 'oflow.c', 'overtos-messages.c', 'overtos.c',
  'pc-columns.c', 'pc-list.c', 'pc-row.c', 'pcsr-log.c', 'report.c', 'sink.c', 'swo-text.c',
  'swo.c', 'trace-queue.c', 'zephyr-text.c', 'zephyr.c',
  dependencies: [swo_dep, json_dep],
)
formats_dep = declare_dependency(link_with: formats_lib, dependencies: [swo_dep, json_dep])
