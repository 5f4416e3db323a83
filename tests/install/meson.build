if meson.can_run_host_binaries()
  test_inputs += manuals
  py_tests += ['install/test_install.py', 'install/test_manuals.py']
endif
