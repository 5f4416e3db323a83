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
  'code/call-bounds.c', 'code/call-graph.c', 'code/disasm.c', 'code/endless-loop.c',
  'code/hazards.c', 'code/idle-code.c',
  'code/embassy-tasks.c', 'code/first-argument.c', 'code/instructions.c', 'code/mentions.c',
  'code/thumb-effect.c', 'code/thumb.c', 'code/timed-function.c', 'code/transfers.c',
  'code/wait-loops.c',
  'dwarf/data-facts.c', 'dwarf/debug-info.c', 'dwarf/dwarf-client.c', 'dwarf/dwarf-protocol.c',
  'dwarf/source-facts.c', 'dwarf/unit.c',
  'dwarf/helper/dwarf-attributes.c', 'dwarf/helper/dwarf-fields.c', 'dwarf/helper/dwarf-file.c',
  'dwarf/helper/dwarf-frames.c', 'dwarf/helper/dwarf-lines.c', 'dwarf/helper/dwarf-paths.c',
  'dwarf/helper/dwarf-repair.c', 'dwarf/helper/dwarf-scalars.c', 'dwarf/helper/dwarf-server.c',
  'dwarf/helper/dwarf-types.c', 'dwarf/helper/dwarf-unit.c', 'dwarf/helper/dwarf-variables.c',
  'image/data.c', 'image/function-map.c', 'image/function-names.c', 'image/image.c',
  'image/marker-table.c', 'image/program.c', 'image/symbol-table.c', 'image/vectors.c',
  'object/build-path.c', 'object/file.c', 'object/names.c', 'object/object.c', 'object/range-map.c',
  'unwind/exidx.c', 'unwind/flow-state.c', 'unwind/flow.c', 'unwind/unwind-site.c',
  'unwind/fault-frame.c', 'unwind/unwind.c',
  'variables/expression.c', 'variables/globals.c', 'variables/place.c', 'variables/value-type.c',
  'variables/watch.c',
  dependencies: [
    base_dep,
    libdwarf_dep,
    dependency('libelf'),
    dependency('capstone'),
    dependency('zlib'),
    dependency('libzstd'),
    cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  ],
)

elf_dep = declare_dependency(link_with: elf_lib, dependencies: base_dep)
