fuzz_dep = declare_dependency(
  sources: files(
    'board.c', 'debug-info.c', 'elf.c', 'fake-hid.c', 'fake-usb.c', 'faults.c', 'fuzz.c',
    'imports.c', 'layout.c', 'libraries.c', 'probes.c', 'queries.c', 'session.c', 'shell.c',
    'trace.c', 'variables.c', '../formats/inputs.c', '../model/scratch.c',
    '../../src/ui/tiles/tiling.c', '../../src/ui/tiles/tiling-file.c',
  ),
  compile_args: [
    '-DFUZZ_ELF="@0@"'.format(demo_elf.full_path()),
    '-DFUZZ_FINDINGS="@0@"'.format(meson.current_source_dir() / 'findings'),
  ],
  link_args: [
    '-Wl,--wrap=fsync,--wrap=g_usleep,--wrap=g_get_monotonic_time',
    '-Wl,--wrap=g_socket_client_connect,--wrap=g_output_stream_write_all',
    '-Wl,--wrap=json_from_string,--wrap=json_parser_load_from_data,--wrap=g_intern_string',
    '-Wl,--wrap=swoop_connection_open,--wrap=swoop_connection_write,--wrap=swoop_read_briefly',
  ],
  dependencies: [
    capture_dep, export_dep, dependency('sqlite3'), dependency('libusb-1.0'),
    dependency('hidapi-hidraw'),
  ],
)
test_inputs += demo_elf
c_tests += {'name': 'fuzz/targets', 'sources': files('test-targets.c'), 'dependencies': fuzz_dep}

# Only tools/fuzz builds this, with clang.
executable('fuzzer', 'libfuzzer.c', include_directories: tests_inc, dependencies: fuzz_dep,
  link_args: '-fsanitize=fuzzer', build_by_default: false)
py_tests += 'fuzz/test_limits.py'
