project('swoop', 'c',
  version: '0.1.0',
  license: 'GPL-2.0-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
fs = import('fs')
app_id = 'app.swoop.Swoop'
pkgdatadir = get_option('datadir') / 'swoop'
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

src_inc = include_directories('src')
gio_dep = [dependency('gio-2.0', version: '>= 2.74'), dependency('gio-unix-2.0')]
m_dep = cc.find_library('m')

subdir('data')
subdir('src/elf')
subdir('src/model')
subdir('src/swo')
subdir('src/formats')
subdir('src/probe')
subdir('src/capture')
subdir('src/cli')

# The programs are declared here so that they lie side by side in the build directory, as they do
# once installed: that is how they find each other.
swoop_cli = executable('swoop-cli', cli_sources, dependencies: capture_dep, install: true)
if get_option('gui')
  subdir('src/ui')
  swoop = executable('swoop', ui_sources, dependencies: ui_dep, install: true)
endif
if get_option('sim')
  subdir('src/sim')
  swoop_sim = executable('swoop-sim', sim_sources, dependencies: sim_dep, install: true)
endif

python = find_program('/usr/bin/python3', 'python3', required: get_option('tests'))
if python.found() and get_option('sim')
  subdir('tests')
  subdir('bench')
endif
