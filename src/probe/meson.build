probe_lib = static_library('swoop-probe',
  'calls.c', 'changes.c', 'chips.c', 'clock.c', 'cmsis-dap.c', 'cmsis-dap-bulk.c',
  'cmsis-dap-hid.c', 'cmsis-dap-link.c', 'cmsis-dap-trace.c', 'data-watch.c', 'debug-sleep.c',
  'demo.c', 'doze.c', 'error.c',
  'grid.c', 'halt.c', 'identify.c', 'interval.c', 'jlink.c', 'jlink-link.c', 'jlink-wire.c',
  'log.c', 'log-reader.c', 'logged-probe.c', 'openocd.c', 'openocd-link.c', 'poller.c', 'probe.c',
  'replay.c', 'rtt.c', 'rtt-scan.c', 'sleep.c', 'stlink.c', 'stlink-link.c', 'swd-memory.c',
  'swd-port.c', 'target.c', 'trace.c', 'trace-clocks.c', 'usb.c', 'usb-device.c', 'watch.c',
  'witness.c',
  include_directories: src_inc,
  dependencies: [gio_dep, m_dep, dependency('libusb-1.0'), dependency('hidapi-hidraw')],
)
probe_dep = declare_dependency(link_with: probe_lib, include_directories: src_inc,
  dependencies: [gio_dep, m_dep])
