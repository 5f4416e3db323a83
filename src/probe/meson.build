probe_lib = static_library('swoop-probe',
  'demo.c', 'drivers.c', 'error.c', 'hotplug.c', 'probe.c',
  'cmsis-dap/cmsis-dap-bulk.c', 'cmsis-dap/cmsis-dap-hid.c', 'cmsis-dap/cmsis-dap-link.c',
  'cmsis-dap/cmsis-dap-trace.c', 'cmsis-dap/cmsis-dap.c',
  'jlink/jlink-link.c', 'jlink/jlink-wire.c', 'jlink/jlink.c',
  'log/calls.c', 'log/log-reader.c', 'log/log.c', 'log/logged-probe.c', 'log/replay.c',
  'openocd/openocd-link.c', 'openocd/openocd.c',
  'stlink/stlink-link.c', 'stlink/stlink.c',
  'swd/swd-memory.c', 'swd/swd-port.c',
  'usb/usb-device.c', 'usb/usb.c',
  dependencies: [base_dep, dependency('libusb-1.0'), dependency('hidapi-hidraw')],
)
probe_dep = declare_dependency(link_with: probe_lib, dependencies: base_dep)
