test_inputs += swoop
py_tests += ['ui/test_window.py']
