elf_inspect = executable('elf-inspect', 'inspect.c', dependencies: elf_dep)
test_inputs += elf_inspect

py_tests += [
  'elf/test_agreement.py',
  'elf/test_call_bounds.py',
  'elf/test_damage.py',
  'elf/test_data.py',
  'elf/test_disassembly.py',
  'elf/test_dwarf.py',
  'elf/test_loading.py',
  'elf/test_markers.py',
  'elf/test_symbols.py',
  'elf/test_toolchains.py',
  'elf/test_unwinding.py',
  'elf/test_vectors.py',
  'elf/test_watches.py',
]
