# Run these with `meson test --benchmark --verbose`.
benchmark('resolve', python, args: [files('resolve.py'), elf_inspect, meson.current_build_dir()],
  timeout: 600)
benchmark('polling', python, args: [files('polling.py'), swoop_sim, swoop_cli,
  meson.project_source_root()], depends: [sim_preload], timeout: 900)
benchmark('halting', python, args: [files('halting.py'), swoop_sim, swoop_cli],
  depends: [sim_preload, demo_elf], timeout: 600)
benchmark('watches', python, args: [files('watches.py'), swoop_sim, swoop_cli,
  meson.project_source_root()], depends: [sim_preload], timeout: 600)
benchmark('rtt', python, args: [files('rtt.py'), swoop_sim, swoop_cli, meson.project_source_root()],
  depends: [sim_preload], timeout: 600)
if get_option('gui') and cc.has_link_argument('-Wl,--wrap=swoop_window_new')
  refresh = executable('refresh', 'refresh.c', objects: swoop.extract_all_objects(recursive: false),
    dependencies: ui_dep, build_by_default: false,
    link_args: '-Wl,--wrap=swoop_window_new,--wrap=swoop_capture_run')
  benchmark('window', python, args: [files('window.py'), refresh], timeout: 600)
endif

speed_programs = []
foreach name : ['core', 'endurance']
  speed_programs += executable('bench-' + name, name + '.c', 'workload.c',
    dependencies: [import_dep, export_dep], build_by_default: false)
endforeach
benchmark('speed', python,
  args: [files('speed.py'), swoop_cli, speed_programs, meson.current_build_dir()], timeout: 1800)
benchmark('interrupts', executable('bench-interrupts', 'interrupts.c',
  dependencies: [import_dep, export_dep], build_by_default: false),
  args: meson.current_build_dir() / 'interrupts.swoop', timeout: 600)
