# Only in a build with ThreadSanitizer, where every program is linked with it; see tools/test-threads.
glib_order = shared_library('glib-order', 'glib-order.c', dependencies: gio_dep,
  override_options: ['b_sanitize=none'])
gio_dep = [declare_dependency(link_with: glib_order), gio_dep]
executable('threads-handover', 'handover.c', dependencies: gio_dep)
