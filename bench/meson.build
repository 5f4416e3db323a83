# Run these with `meson test --benchmark --verbose`.
benchmark('resolve', python, args: [files('resolve.py'), elf_inspect, meson.current_build_dir()],
  timeout: 600)
