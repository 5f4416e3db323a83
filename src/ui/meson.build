ui_sources = files(
  'band.c', 'banners.c', 'choosers.c', 'code-pane.c', 'code-view.c', 'doctor-dialog.c',
  'document.c',
  'function-table.c', 'heat-gutter.c', 'history.c', 'listing-page.c', 'main.c', 'profiler.c',
  'roots-dialog.c', 'setup.c', 'share-bar.c', 'source-page.c', 'start-page.c', 'table-cells.c',
  'widgets.c', 'window.c', 'window-actions.c',
) + ui_resources

# Newer libraries must not warn of what they have deprecated since the oldest supported ones.
ui_dep = declare_dependency(
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  ],
  dependencies: [
    capture_dep,
    dependency('gtk4', version: '>= 4.8'),
    dependency('libadwaita-1', version: '>= 1.2'),
    dependency('gtksourceview-5'),
  ],
)
