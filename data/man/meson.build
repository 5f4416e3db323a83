# Man pages and completion are made from each program's --help, so that they cannot fall behind.
manuals = []
foreach program : programs
  name = program.name()
  manuals += custom_target(name + '-manuals',
    input: [name + '.1.in', 'completion.sh'],
    output: [name + '.1', name],
    command: [python, files('../../tools/make_manuals.py'), program, '@INPUT@', '@OUTPUT@'],
    install: true,
    install_dir: [get_option('mandir') / 'man1', datadir / 'bash-completion/completions'],
  )
endforeach
