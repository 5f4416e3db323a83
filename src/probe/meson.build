probe_lib = static_library('swoop-probe',
  'changes.c', 'chips.c', 'clock.c', 'cmsis-dap.c', 'cmsis-dap-bulk.c', 'cmsis-dap-hid.c',
  'cmsis-dap-link.c', 'cmsis-dap-trace.c', 'demo.c', 'error.c', 'grid.c', 'halt.c', 'identify.c', 'interval.c',
  'jlink.c', 'jlink-wire.c', 'log.c', 'openocd.c', 'openocd-link.c', 'poller.c', 'probe.c',
  'rtt.c', 'rtt-scan.c',
  'sleep.c', 'stlink.c', 'stlink-link.c', 'swd-memory.c', 'swd-port.c', 'target.c', 'trace.c', 'data-watch.c',
  'trace-clocks.c', 'usb.c', 'usb-device.c', 'watch.c',
  'witness.c',
  include_directories: src_inc,
  dependencies: [gio_dep, m_dep, dependency('libusb-1.0'), dependency('libjaylink'),
    dependency('hidapi-hidraw')],
)
probe_dep = declare_dependency(link_with: probe_lib, include_directories: src_inc,
  dependencies: [gio_dep, m_dep])
