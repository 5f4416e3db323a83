test_inputs += executable('probe-client', 'client.c', dependencies: target_dep)

c_tests += [{'name': 'probe/quirks', 'sources': files('test-quirks.c'),
  'dependencies': [target_dep]}]

py_tests += [
  'probe/test_drivers.py',
  'probe/test_listing.py',
  'probe/test_openocd.py',
  'probe/test_streams.py',
  'probe/test_swd.py',
]
