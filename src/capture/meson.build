capture_lib = static_library('swoop-capture',
  'baseline.c', 'board.c', 'capture.c', 'cautions.c', 'config.c', 'control.c', 'doctor.c', 'feed.c',
  'flash-check.c', 'halt-gaps.c', 'kernels.c', 'link.c', 'nrf-link.c', 'options.c', 'pace.c', 'polled.c',
  'raw-file.c', 'recorder.c', 'rtt-link.c', 'rtt-records.c', 'run-poll.c', 'run-stacks.c',
  'run-swo.c', 'run.c', 'serial.c', 'shortfall.c', 'signal-hold.c', 'source-bytes.c', 'source-overtos.c',
  'source-probe.c', 'source-zephyr.c', 'stack-map.c', 'stacked.c', 'swo-budget.c', 'swo-explain.c',
  'core-watch.c',
  'swo-health.c',
  'swo-health.c', 'swo-link.c', 'swo-tally.c', 'thread-guess.c', 'thread-news.c', 'threads.c',
  'tick-clock.c',
  dependencies: [formats_dep, probe_dep, dependency('libsoup-3.0')],
)
capture_dep = declare_dependency(link_with: capture_lib, dependencies: [formats_dep, probe_dep])
