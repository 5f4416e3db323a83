capture_lib = static_library('swoop-capture',
  'capture.c', 'config.c', 'doctor.c', 'feed.c', 'options.c', 'raw-file.c', 'recorder.c', 'source-bytes.c',
  'source-probe.c', 'control.c', 'pace.c',
  'run-stacks.c', 'signal-hold.c', 'stack-map.c', 'stacked.c',
  'board.c', 'flash-check.c', 'polled.c', 'run.c', 'run-poll.c', 'run-swo.c', 'swo-explain.c',
  'serial.c', 'swo-link.c',
  'kernels.c', 'swo-budget.c', 'thread-news.c', 'threads.c',
  'nrf-link.c', 'rtt-link.c', 'rtt-records.c', 'tick-clock.c',
  'link.c', 'source-overtos.c', 'source-zephyr.c',
  dependencies: [formats_dep, probe_dep, dependency('libsoup-3.0')],
)
capture_dep = declare_dependency(link_with: capture_lib, dependencies: [formats_dep, probe_dep])
