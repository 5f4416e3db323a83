sim_sources = files(
  'bench.c', 'command.c', 'config.c', 'lockstep.c', 'main.c', 'paths.c', 'serve.c',
  'chips/chips.c', 'chips/described-others.c', 'chips/described-stm32.c', 'chips/described.c',
  'chips/nrf52.c', 'chips/rp2.c', 'chips/stm32.c', 'chips/stm32f4.c', 'chips/stm32g0.c',
  'chips/stm32f4-clocks.c', 'chips/stm32h7.c', 'chips/stm32u5.c', 'chips/timer.c',
  'core/blocks.c', 'core/board.c', 'core/bus.c', 'core/cache.c', 'core/core.c', 'core/cores.c',
  'core/cpu.c', 'core/dma.c', 'core/events.c', 'core/exception.c', 'core/firmware.c', 'core/nvic.c',
  'core/faults.c', 'core/mpu.c', 'core/systick.c',
  'coresight/ap.c', 'coresight/comparators.c', 'coresight/dap.c', 'coresight/debug.c',
  'coresight/dp.c', 'coresight/dwt.c', 'coresight/fpb.c', 'coresight/itm.c', 'coresight/lock.c',
  'coresight/packets.c', 'coresight/swd.c', 'coresight/timestamps.c', 'coresight/tpiu.c',
  'probes/capture.c', 'probes/cmsis-dap-commands.c', 'probes/cmsis-dap-swd.c',
  'probes/cmsis-dap-swo.c', 'probes/cmsis-dap.c', 'probes/jlink-commands.c', 'probes/jlink.c',
  'probes/probe.c', 'probes/stlink-commands.c', 'probes/stlink-core.c', 'probes/stlink-memory.c',
  'probes/stlink-trace.c', 'probes/stlink.c', 'probes/uart.c',
  'truth/calls.c', 'truth/durations.c', 'truth/timing.c', 'truth/truth.c', 'truth/watch.c',
  'truth/boot.c', 'truth/writes.c',
  'usb/descriptors.c', 'usb/hidraw.c', 'usb/listener.c', 'usb/testbed.c', 'usb/usb.c',
  'usb/usbfs.c',
)

sim_dep = declare_dependency(
  include_directories: src_inc,
  compile_args: [
    '-DSIM_PREFIX="@0@"'.format(get_option('prefix')),
    '-DSIM_BINDIR="@0@"'.format(get_option('bindir')),
    '-DSIM_PKGDATADIR="@0@"'.format(pkgdatadir),
    '-DSIM_PKGLIBDIR="@0@"'.format(pkglibdir),
  ],
  dependencies: [
    gio_dep,
    m_dep,
    dependency('json-glib-1.0'),
    dependency('libelf'),
    dependency('umockdev-1.0'),
    dependency('unicorn', version: '>= 2.0.1'),
  ],
)

# Never sanitised, since it is loaded into programs that are not.
sim_preload = shared_module('swoop-sim-preload', 'usb/preload.c', 'usb/preload-clock.c',
  'usb/preload-hidraw.c',
  include_directories: src_inc,
  dependencies: [cc.find_library('dl', required: false), dependency('threads')],
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: pkglibdir,
)
