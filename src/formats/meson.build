json_dep = dependency('json-glib-1.0')
formats_lib = static_library('swoop-formats',
  'events.c', 'fields.c', 'format.c', 'oflow.c', 'report.c', 'swo.c',
  dependencies: [swo_dep, json_dep],
)
formats_dep = declare_dependency(link_with: formats_lib, dependencies: [swo_dep, json_dep])
