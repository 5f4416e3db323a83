project('swoop', 'c',
  version: '0.1.0',
  license: 'GPL-2.0-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
fs = import('fs')
app_id = 'app.swoop.Swoop'
datadir = get_option('datadir')
pkgdatadir = datadir / 'swoop'
pkglibdir = get_option('libdir') / 'swoop'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DSWOOP_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wshadow', '-Wformat=2', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla',
    '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  ),
  language: 'c',
)
if cc.get_id() == 'clang'
  # It takes a g_autoptr(GMutexLocker) for unused. GCC reports the variables that really are.
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif

src_inc = include_directories('src')
gio_dep = [dependency('gio-2.0', version: '>= 2.74'), dependency('gio-unix-2.0')]
m_dep = cc.find_library('m')
python = find_program('/usr/bin/python3', 'python3')

# What only the window or the simulator needs is looked for first, to say how to do without it.
if get_option('gui')
  foreach name : ['gtk4', 'libadwaita-1', 'gtksourceview-5', 'epoxy']
    dependency(name, not_found_message: 'Only the window needs it: -Dgui=false builds the rest.')
  endforeach
endif
if get_option('sim')
  without_sim = 'Only the simulator and its demo need it: -Dsim=false builds the rest.'
  foreach name : ['unicorn', 'umockdev-1.0']
    dependency(name, not_found_message: without_sim)
  endforeach
  if not find_program('arm-none-eabi-gcc', required: false).found()
    error('arm-none-eabi-gcc is missing. ' + without_sim)
  endif
endif
build_tests = get_option('tests').require(get_option('sim'),
  error_message: 'the tests run on the simulator, which -Dsim=false leaves out').allowed()

sanitized = get_option('b_sanitize') != 'none'
sanitize_threads = get_option('b_sanitize') == 'thread'
if build_tests or sanitize_threads
  subdir('tests/threads')
endif
subdir('data')
subdir('src/base')
subdir('src/elf')
subdir('src/model')
subdir('src/swo')
subdir('src/import')
subdir('src/export')
subdir('src/probe')
subdir('src/target')
subdir('src/capture')
subdir('src/cli')

# The programs are declared here so that they lie side by side in the build directory, as they do
# once installed: that is how they find each other.
swoop_cli = executable('swoop-cli', cli_sources, dependencies: [capture_dep, export_dep],
  install: true)
programs = [swoop_cli]
if get_option('gui')
  subdir('src/ui')
  swoop = executable('swoop', ui_sources, dependencies: ui_dep, install: true)
  programs += swoop
endif
if get_option('sim')
  subdir('src/sim')
  # Under a sanitizer it needs three times the processor, and a board that falls behind the host's
  # clock upsets whatever records from it. Its own tests get a sanitized copy.
  swoop_sim = executable('swoop-sim', sim_sources, dependencies: sim_dep, install: true,
    override_options: sanitized ? ['b_sanitize=none', 'optimization=2'] : [])
  if sanitized
    swoop_sim_sanitized = executable('swoop-sim-sanitized', sim_sources, dependencies: sim_dep,
      build_by_default: false)
  endif
  programs += swoop_sim
endif

if meson.can_run_host_binaries()
  subdir('data/man')
endif
install_data('README.md', 'CHANGELOG.md', 'COPYING', install_dir: datadir / 'doc/swoop')
install_subdir('docs', install_dir: datadir / 'doc/swoop')

if build_tests
  subdir('tests')
  subdir('bench')
endif

summary({
  'window (-Dgui)': get_option('gui'),
  'simulator and demo board (-Dsim)': get_option('sim'),
  'tests (-Dtests, need the simulator)': build_tests,
  'man pages and completion (not in cross builds)': meson.can_run_host_binaries(),
}, bool_yn: true)
