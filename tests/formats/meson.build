c_tests += {'name': 'formats/cuts', 'sources': files('test-cuts.c', 'inputs.c'),
  'dependencies': [import_dep, export_dep]}
py_tests += ['formats/test_files.py', 'formats/test_live.py', 'formats/test_plain_inputs.py',
  'formats/test_real_output.py']
