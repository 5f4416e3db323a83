swo_lib = static_library('swoop-swo',
  'decoder.c', 'noise-gate.c', 'slice-decoder.c',
  'itm/evidence.c', 'itm/itm.c', 'itm/packet.c',
  'records/collector.c', 'records/counters.c', 'records/event-sink.c', 'records/interrupts.c',
  'records/itm-text.c', 'records/key-cache.c', 'records/stamp-bias.c', 'records/thread-tracker.c',
  'records/timebase.c', 'records/context.c', 'records/markers.c', 'records/run-tracker.c',
  'records/time-slices.c', 'records/variables.c',
  'tpiu/framing.c', 'tpiu/stream.c', 'tpiu/tpiu.c',
  dependencies: model_dep,
)
swo_dep = declare_dependency(link_with: swo_lib, dependencies: model_dep)
