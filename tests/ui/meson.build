test_inputs += swoop
py_tests += [
  'ui/test_recording.py',
  'ui/test_reset_and_record.py',
  'ui/test_window.py',
  'ui/test_software_gl.py',
  'ui/test_tiles.py',
  'ui/test_panels.py',
  'ui/test_fault_panel.py',
  'ui/test_time_and_stacks.py',
  'ui/test_slow_runs.py',
  'ui/test_stack_use_panel.py',
  'ui/test_plots.py',
  'ui/test_compare_and_export.py',
  'ui/test_idle_and_images.py',
  'ui/test_instruments.py',
  'ui/test_target_profilers.py',
]

c_tests += {
  'name': 'ui/tiling',
  'sources': files('test-tiling.c', '../../src/ui/tiles/tiling.c',
    '../../src/ui/tiles/tiling-file.c'),
  'dependencies': capture_dep,
}
c_tests += {
  'name': 'ui/options-model',
  'sources': files('test-options-model.c', '../../src/ui/document/options-model.c',
    '../../src/ui/document/preferences.c'),
  'dependencies': [capture_dep, declare_dependency(compile_args: pkgdatadir_arg)],
}
c_tests += {
  'name': 'ui/hand-over',
  'sources': files('test-hand-over.c', '../../src/ui/document/hand-over.c'),
  'dependencies': capture_dep,
}
c_tests += {
  'name': 'ui/ranking',
  'sources': files('test-ranking.c', '../../src/ui/panels/functions/ranking.c'),
  'dependencies': capture_dep,
}
c_tests += {
  'name': 'ui/wording',
  'sources': files('test-wording.c', '../../src/ui/document/wording.c'),
  'dependencies': capture_dep,
}
