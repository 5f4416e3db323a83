subdir('src')

arm_gcc = find_program('arm-none-eabi-gcc')
arm_include = run_command(arm_gcc, '-print-file-name=include', check: true).stdout().strip()
cortex_m4_args = [
  '-mcpu=cortex-m4', '-mthumb', '-mfloat-abi=hard', '-mfpu=fpv4-sp-d16',
  '-std=c11', '-O2', '-g', '-ffreestanding', '-nostdlib', '-Wall', '-Wextra',
  get_option('werror') ? ['-Werror'] : [],
]
demo_linker_script = files('stm32f407.ld')

# It is compiled from the copies beside it, with every path in its DWARF made relative to its own
# folder, so that the sources are found wherever that folder is installed.
demo_command = [
  arm_gcc, cortex_m4_args, '-fno-math-errno', '-fno-ipa-sra', '-fno-ipa-cp',
  '-ffile-prefix-map=@0@=.'.format(meson.project_build_root()),
  '-ffile-prefix-map=@0@=toolchain'.format(arm_include),
  '-ffile-prefix-map=@OUTDIR@/=',
  '-T', demo_linker_script, '@INPUT@', '-o', '@OUTPUT@',
]

demo_elf = custom_target('demo.elf',
  input: demo_sources,
  output: 'demo.elf',
  depends: demo_headers,
  depend_files: demo_linker_script,
  command: demo_command,
  env: {'PWD': meson.project_build_root()},
  build_by_default: true,
  install: true,
  install_dir: pkgdatadir / 'demo',
  install_mode: 'rw-r--r--',
)

# For tests of comparisons: goertzel_power() takes two thirds more time, and nothing else changes.
demo_slower_elf = custom_target('demo-slower.elf',
  input: demo_sources,
  output: 'demo-slower.elf',
  depends: demo_headers,
  depend_files: demo_linker_script,
  command: [demo_command, '-DHARMONICS=40'],
  env: {'PWD': meson.project_build_root()},
)
