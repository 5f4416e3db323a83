if get_option('sim')
  subdir('demo')
endif
install_data('60-swoop.rules', install_dir: get_option('udev_rules_dir'))
install_headers('include/swoop-markers.h')

if get_option('gui')
  gnome = import('gnome')
  ui_resources = gnome.compile_resources('swoop-resources', 'swoop.gresource.xml')
  ui_schema = custom_target(input: app_id + '.gschema.xml', output: 'gschemas.compiled',
    command: [find_program('glib-compile-schemas'), '--strict', '--targetdir', '@OUTDIR@',
      meson.current_source_dir()],
    install: true, install_dir: pkgdatadir)

  # The desktop entry has the whole path, since a prefix need not be on the desktop's PATH. It is
  # escaped once as an argument, if it must be, and once more as the value of a key.
  launch = get_option('prefix') / get_option('bindir') / 'swoop'
  plain = launch.replace('/', '').replace('.', '').replace('-', '')
  if plain != plain.underscorify()
    foreach special : ['\\', '"', '`', '$']
      launch = launch.replace(special, '\\' + special)
    endforeach
    launch = '"' + launch.replace('\\', '\\\\').replace('%', '%%') + '"'
  endif
  configure_file(input: app_id + '.desktop.in', output: '@BASENAME@',
    configuration: {'PROGRAM': launch}, install_dir: datadir / 'applications')

  install_data(app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
  install_data(app_id + '.xml', install_dir: datadir / 'mime/packages')
  install_data(app_id + '.metainfo.xml', install_dir: datadir / 'metainfo')

  # Under DESTDIR these do nothing, and the package manager refreshes the caches.
  gnome.post_install(
    gtk_update_icon_cache:
      find_program('gtk4-update-icon-cache', 'gtk-update-icon-cache', required: false).found(),
    update_desktop_database: find_program('update-desktop-database', required: false).found(),
    update_mime_database: find_program('update-mime-database', required: false).found(),
  )
endif
