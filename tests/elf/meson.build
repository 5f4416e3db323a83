elf_inspect = executable('elf-inspect', 'inspect.c', dependencies: elf_dep)
test_inputs += elf_inspect
