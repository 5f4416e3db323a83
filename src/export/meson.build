export_lib = static_library('swoop-export',
  'export-callgrind.c', 'export-folded.c', 'export-gmon.c', 'export-pprof.c', 'export-speedscope.c',
  'export-svg.c', 'export-trace.c', 'export.c', 'flame-svg.c', 'merged-stacks.c', 'trace-queue.c',
  'report/comparison-report.c', 'report/events-report.c', 'report/report.c',
  'report/stack-use-report.c', 'report/variables-report.c',
  'report/faults-report.c',
  dependencies: model_dep,
)
export_dep = declare_dependency(link_with: export_lib, dependencies: model_dep)
