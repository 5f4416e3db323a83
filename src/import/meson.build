import_lib = static_library('swoop-import',
  'detect.c', 'format.c', 'import.c', 'inputs.c', 'lines.c',
  'liteos/liteos-records.c', 'liteos/liteos-samples.c', 'liteos/liteos-text.c', 'liteos/liteos.c',
  'nrf/nrf-dataset.c', 'nrf/nrf-events.c', 'nrf/nrf-row.c', 'nrf/nrf-types.c',
  'overtos/overtos-messages.c', 'overtos/overtos.c',
  'plain/folded.c', 'plain/gmon.c', 'plain/pc-columns.c', 'plain/pc-list.c', 'plain/pc-row.c',
  'plain/pcsr-log.c',
  'swo/oflow.c', 'swo/swo-text.c', 'swo/swo.c',
  'zephyr/zephyr-text.c', 'zephyr/zephyr.c',
  dependencies: swo_dep,
)
import_dep = declare_dependency(link_with: import_lib, dependencies: swo_dep)
