if get_option('sim')
  subdir('demo')
endif
install_data('60-swoop.rules', install_dir: 'lib/udev/rules.d')

if get_option('gui')
  install_data(app_id + '.desktop', install_dir: get_option('datadir') / 'applications')
  install_data(app_id + '.xml', install_dir: get_option('datadir') / 'mime/packages')
  ui_resources = import('gnome').compile_resources('swoop-resources', 'swoop.gresource.xml')
  install_data(app_id + '.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
endif
