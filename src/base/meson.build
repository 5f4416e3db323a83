base_deps = [gio_dep, m_dep, dependency('json-glib-1.0')]
base_lib = static_library('swoop-base',
  'error.c', 'fields.c', 'nearest.c', 'output.c', 'path.c', 'sink.c', 'text.c', 'units.c',
  include_directories: src_inc,
  dependencies: [base_deps, dependency('uchardet')],
)
base_dep = declare_dependency(link_with: base_lib, include_directories: src_inc,
  dependencies: base_deps)
