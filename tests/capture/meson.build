test_inputs += executable('capture-steer', 'steer.c', dependencies: capture_dep)
test_inputs += executable('capture-rewatch', 'rewatch.c', dependencies: capture_dep)

c_tests += [{'name': 'capture/clocks', 'sources': files('test-clocks.c'),
  'dependencies': [capture_dep]}]

py_tests += [
  'capture/test_attribution.py',
  'capture/test_boot.py',
  'capture/test_chips.py',
  'capture/test_crash_reports.py',
  'capture/test_doctor.py',
  'capture/test_embassy.py',
  'capture/test_faults.py',
  'capture/test_gate.py',
  'capture/test_halting.py',
  'capture/test_hazards.py',
  'capture/test_interrupts.py',
  'capture/test_intervals.py',
  'capture/test_kernel_stacks.py',
  'capture/test_kernels.py',
  'capture/test_losses.py',
  'capture/test_ownership.py',
  'capture/test_polling.py',
  'capture/test_replay.py',
  'capture/test_rtt.py',
  'capture/test_sampling.py',
  'capture/test_setup.py',
  'capture/test_stack_use.py',
  'capture/test_stacks.py',
  'capture/test_stalls.py',
  'capture/test_threads.py',
  'capture/test_timing.py',
  'capture/test_timing_by_halting.py',
  'capture/test_trust.py',
  'capture/test_watches.py',
]
