swo_lib = static_library('swoop-swo',
  'collector.c', 'decoder.c', 'evidence.c', 'itm.c', 'packet.c', 'stamp-bias.c', 'stream.c', 'survey.c',
  'noise-gate.c', 'timebase.c', 'tpiu.c',
  'counters.c', 'event-sink.c', 'interrupts.c', 'itm-text.c', 'key-cache.c', 'watch.c',
  dependencies: model_dep,
)
swo_dep = declare_dependency(link_with: swo_lib, dependencies: model_dep)
