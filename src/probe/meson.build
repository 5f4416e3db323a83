probe_lib = static_library('swoop-probe',
  'changes.c', 'chips.c', 'clock.c', 'demo.c', 'error.c', 'probe.c', 'stlink.c', 'stlink-link.c',
  'target.c', 'trace.c', 'usb.c',
  'log.c', 'watch.c',
  'identify.c', 'interval.c', 'poller.c', 'sleep.c', 'trace-clocks.c',
  include_directories: src_inc,
  dependencies: [gio_dep, m_dep, dependency('libusb-1.0')],
)
probe_dep = declare_dependency(link_with: probe_lib, include_directories: src_inc,
  dependencies: [gio_dep, m_dep])
