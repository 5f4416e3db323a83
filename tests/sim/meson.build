test_inputs += [swoop_sim, sim_preload, demo_elf, demo_slower_elf]
if sanitized
  test_inputs += swoop_sim_sanitized
endif

foreach name : ['chatter', 'exceptions']
  test_inputs += custom_target(name + '.elf',
    input: 'firmware' / name + '.c',
    output: name + '.elf',
    depend_files: demo_linker_script,
    command: [arm_gcc, cortex_m4_args, '-T', demo_linker_script, '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach

test_inputs += executable('usb-client', 'usb-client.c',
  dependencies: [dependency('glib-2.0'), dependency('libusb-1.0')])

foreach client : [
  ['hid-client-hidraw', 'hid-client.c', 'hidapi-hidraw'],
  ['hid-client-libusb', 'hid-client.c', 'hidapi-libusb'],
  ['jaylink-client', 'jaylink-client.c', 'libjaylink'],
]
  library = dependency(client[2], required: get_option('tests'))
  if library.found()
    test_inputs += executable(client[0], client[1], dependencies: library)
  endif
endforeach

py_tests += [
  'sim/test_breakpoints.py',
  'sim/test_chips.py',
  'sim/test_clients.py',
  'sim/test_cmsis_dap.py',
  'sim/test_command.py',
  'sim/test_core.py',
  'sim/test_demo.py',
  'sim/test_events.py',
  'sim/test_faults.py',
  'sim/test_fault_status.py',
  'sim/test_halts.py',
  'sim/test_jlink.py',
  'sim/test_stlink.py',
  'sim/test_swd.py',
  'sim/test_timing.py',
  'sim/test_trace.py',
  'sim/test_variables.py',
]
