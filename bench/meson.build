# Run these with `meson test --benchmark --verbose`.
benchmark('resolve', python, args: [files('resolve.py'), elf_inspect, meson.current_build_dir()],
  timeout: 600)
benchmark('polling', python, args: [files('polling.py'), swoop_sim, swoop_cli],
  depends: [sim_preload, demo_elf], timeout: 600)
benchmark('halting', python, args: [files('halting.py'), swoop_sim, swoop_cli],
  depends: [sim_preload, demo_elf], timeout: 600)
benchmark('rtt', python, args: [files('rtt.py'), swoop_sim, swoop_cli, meson.project_source_root()],
  depends: [sim_preload], timeout: 600)
