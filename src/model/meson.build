model_lib = static_library('swoop-model',
  'aliasing.c', 'annotation.c', 'bins.c', 'blob.c', 'bundles.c', 'call-tree.c', 'change-tree.c',
  'change.c', 'chunk.c', 'comparison.c', 'console.c', 'db.c', 'error.c', 'estimator.c', 'events.c',
  'figures.c', 'find-function.c', 'flash-copy.c', 'folders.c', 'gate.c', 'heat.c', 'hotspot.c',
  'keys.c', 'locator.c', 'losses.c', 'matching.c', 'neighbours.c', 'occurrences.c', 'output.c',
  'path.c', 'profile-warnings.c', 'profile.c', 'query.c', 'replay.c', 'resolver.c', 'rows.c',
  'sampling.c', 'scatter.c', 'schema.c', 'session-bins.c', 'session-flash.c', 'session-read.c',
  'session-write.c', 'session.c', 'settings.c', 'sieve.c', 'source-rules.c', 'sources.c',
  'span-tally.c', 'stats.c', 'steps.c', 'store-read.c', 'store.c', 'stuck.c', 'tally.c', 'text.c',
  'threads.c', 'timeline-tracks.c', 'timeline.c', 'trust.c', 'units.c', 'warning.c', 'weights.c',
  dependencies: [elf_dep, m_dep, dependency('sqlite3'), dependency('libzstd')],
)
model_dep = declare_dependency(link_with: model_lib, dependencies: [elf_dep, m_dep])
