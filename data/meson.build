if get_option('sim')
  subdir('demo')
endif
install_data('60-swoop.rules', install_dir: 'lib/udev/rules.d')
