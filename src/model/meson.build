model_lib = static_library('swoop-model',
  'annotation.c', 'blob.c', 'chunk.c', 'db.c', 'error.c', 'find-function.c',
  'heat.c', 'keys.c', 'locator.c', 'output.c', 'path.c',
  'profile.c', 'resolver.c', 'rows.c', 'schema.c', 'session.c', 'session-read.c',
  'session-write.c', 'settings.c', 'source-rules.c', 'sources.c', 'stats.c', 'store.c', 'tally.c',
  'text.c', 'units.c', 'warning.c',
  dependencies: [elf_dep, m_dep, dependency('sqlite3'), dependency('libzstd')],
)
model_dep = declare_dependency(link_with: model_lib, dependencies: [elf_dep, m_dep])
