# For tools/test-threads. Other builds only declare these, so that tools/lint knows their flags.
glib_order = shared_library('glib-order', 'glib-order.c', dependencies: gio_dep,
  override_options: ['b_sanitize=none'], build_by_default: false)
if sanitize_threads
  gio_dep = [declare_dependency(link_with: glib_order), gio_dep]
endif
executable('threads-handover', 'handover.c', dependencies: gio_dep, build_by_default: false)
