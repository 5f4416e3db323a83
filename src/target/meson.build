target_lib = static_library('swoop-target',
  'attach.c', 'halt.c', 'ownership.c', 'poller.c', 'rtt-scan.c', 'rtt.c', 'sleep.c', 'target.c',
  'undo-log.c',
  'chips/chips.c', 'chips/debug-sleep.c', 'chips/garbled-sleep.c', 'chips/identify.c',
  'chips/trace-clocks.c',
  'coresight/clock.c', 'coresight/dwt-comparator.c', 'coresight/grid.c', 'coresight/interval.c',
  'coresight/trace.c',
  dependencies: probe_dep,
)
target_dep = declare_dependency(link_with: target_lib, dependencies: probe_dep)
