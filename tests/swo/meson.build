c_tests += [
  {'name': 'swo/packet', 'sources': files('test-packet.c'), 'dependencies': swo_dep},
  {'name': 'swo/stream', 'sources': files('test-stream.c', 'wire.c'), 'dependencies': swo_dep},
  {'name': 'swo/captures', 'sources': files('test-captures.c', 'wire.c'), 'dependencies': swo_dep},
  {'name': 'swo/events', 'sources': files('test-events.c', 'wire.c'), 'dependencies': swo_dep},
  {'name': 'swo/variables', 'sources': files('test-variables.c'), 'dependencies': swo_dep},
  {'name': 'swo/timebase', 'sources': files('test-timebase.c'), 'dependencies': swo_dep},
]
