target_lib = static_library('swoop-target',
  'breakpoints.c', 'core.c', 'device.c', 'halt.c', 'ownership.c', 'poller.c', 'prepare.c', 'rtt-scan.c', 'rtt.c',
  'reset.c', 'sleep.c', 'undo-log.c',
  'chips/chips.c', 'chips/debug-sleep.c', 'chips/garbled-sleep.c', 'chips/identify.c',
  'chips/trace-clocks.c',
  'coresight/clock.c', 'coresight/comparators.c', 'coresight/grid.c', 'coresight/interval.c',
  'coresight/rom-table.c', 'coresight/trace.c',
  dependencies: probe_dep,
)
target_dep = declare_dependency(link_with: target_lib, dependencies: probe_dep)
