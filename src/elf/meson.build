# The dated releases of libdwarf come without a pkg-config file, and keep their headers in a folder.
# Debian 13 keeps them in that folder too, though its pkg-config file names another.
libdwarf_dep = dependency('libdwarf', required: false)
if not (libdwarf_dep.found() and cc.has_header('libdwarf.h', dependencies: libdwarf_dep))
  libdwarf_dep = declare_dependency(
    dependencies: cc.find_library('dwarf', has_headers: 'libdwarf/libdwarf.h'),
    compile_args: '-DSWOOP_LIBDWARF_FOLDER',
  )
endif

elf_lib = static_library('swoop-elf',
  'call-graph.c',
  'data.c',
  'debug-info.c',
  'disasm.c',
  'dwarf-attributes.c',
  'dwarf-file.c',
  'dwarf-frames.c',
  'dwarf-lines.c',
  'dwarf-repair.c',
  'dwarf-server.c',
  'dwarf-types.c',
  'dwarf-unit.c',
  'endless-loop.c',
  'exidx.c',
  'file.c',
  'flow-state.c',
  'flow.c',
  'idle-code.c',
  'hazards.c', 'image.c', 'instructions.c',
  'layout.c',
  'mentions.c',
  'names.c',
  'object.c',
  'program.c',
  'reader.c',
  'source-facts.c', 'spans.c',
  'symbol-table.c',
  'text.c',
  'thumb-effect.c',
  'thumb.c',
  'unit.c',
  'unwind-site.c',
  'unwind.c',
  'vectors.c',
  'wait-loops.c',
  'wire.c',
  include_directories: src_inc,
  dependencies: [
    gio_dep,
    libdwarf_dep,
    dependency('libelf'),
    dependency('capstone'),
    dependency('zlib'),
    dependency('libzstd'),
    cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  ],
)

elf_dep = declare_dependency(link_with: elf_lib, include_directories: src_inc,
  dependencies: gio_dep)
