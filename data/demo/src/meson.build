demo_sources = []
demo_headers = []

foreach name : [
  'board.c', 'board.h', 'bytes.c', 'bytes.h', 'console.c', 'console.h', 'control.c', 'control.h',
  'diagnosis.c', 'diagnosis.h', 'dsp.c', 'dsp.h', 'fft.c', 'fft.h', 'kernel.c', 'kernel.h', 'main.c',
  'modbus.c', 'modbus.h', 'motor.c', 'motor.h', 'recorder.c', 'recorder.h', 'sensor.c', 'sensor.h',
  'startup.c',
]
  copy = fs.copyfile(name, install: true, install_dir: pkgdatadir / 'demo' / 'src')
  if name.endswith('.c')
    demo_sources += copy
  else
    demo_headers += copy
  endif
endforeach
