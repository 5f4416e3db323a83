test_inputs += executable('probe-client', 'client.c', dependencies: target_dep)

foreach name : ['coresight', 'quirks']
  c_tests += [{'name': 'probe/' + name, 'sources': files('test-' + name + '.c'),
    'dependencies': [target_dep]}]
endforeach

py_tests += [
  'probe/test_drivers.py',
  'probe/test_listing.py',
  'probe/test_openocd.py',
  'probe/test_streams.py',
  'probe/test_swd.py',
]
