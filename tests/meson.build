# Every test program prints TAP. A folder's meson.build adds to these lists:
#   c_tests  += [{'name': 'swo/itm', 'sources': files(...), 'dependencies': [...]}]
#   py_tests += ['cli/test_report.py']
#   test_inputs += [targets that tests read at run time]
c_tests = []
py_tests = []
test_inputs = []
tests_inc = include_directories('.')

subdir('elf')
subdir('swo')
subdir('model')
subdir('formats')
subdir('probe')
subdir('capture')
subdir('cli')
subdir('fuzz')
if get_option('gui')
  subdir('ui')
endif
subdir('sim')
subdir('install')

test_env = {
  'SWOOP_BUILD': meson.project_build_root(),
  'SWOOP_SOURCE': meson.project_source_root(),
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTEST_DISABLE_PLUGIN_AUTOLOAD': '1',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}
suite_env = sanitized ? {'sim': {'SWOOP_SIM': swoop_sim_sanitized.full_path()}} : {}

foreach t : c_tests
  program = executable('test-' + t['name'].replace('/', '-'), t['sources'],
    include_directories: tests_inc, dependencies: t['dependencies'], build_by_default: false)
  test(t['name'], program, suite: t['name'].split('/')[0], protocol: 'tap', env: test_env,
    depends: test_inputs, timeout: 300)
endforeach

# The folders with the longest tests start first, so that none is left running alone at the end.
priorities = {'ui': 3, 'capture': 2, 'probe': 1, 'sim': 1}

foreach path : py_tests
  suite = path.split('/')[0]
  test(path, python, args: ['-m', 'pytest', '-p', 'no:terminal', '--tap', files(path)],
    suite: suite, priority: priorities.get(suite, 0), protocol: 'tap',
    env: test_env + suite_env.get(suite, {}), depends: test_inputs, timeout: 600)
endforeach
