"""Builds the test firmware, and asks src/elf about images through elf-inspect."""

import struct
import subprocess
from collections import namedtuple

from support import BUILD, SOURCE
from support.firmware import CORTEX_M4, run

FIRMWARE = SOURCE / "tests/elf/firmware"
INSPECT = BUILD / "tests/elf/elf-inspect"
FLASH = 0x08000000
ANY = ""  # as a `problem`: whatever is reported, or nothing
COMPILERS = {
    "gcc": ["arm-none-eabi-gcc"],
    "clang": ["clang", "--target=arm-none-eabi", "-fuse-ld=lld"],
}

Function = namedtuple("Function", "address size name short_name symbol isr is_section file line")
Frame = namedtuple("Frame", "name file line")
Instruction = namedtuple(
    "Instruction", "address size function kind raw mnemonic operands target target_name")


def compile_objects(directory, compiler="gcc", flags=("-O2", "-g"), app="app.c"):
    sources = ["startup.c", "filter.c", app]
    run(*COMPILERS[compiler], *CORTEX_M4, *flags, "-ffreestanding", "-ffunction-sections",
        "-fno-exceptions", *(["-fno-rtti", "-w"] if app.endswith("pp") else []), "-c",
        *(FIRMWARE / name for name in sources), cwd=directory)
    return [directory / (name.split(".")[0] + ".o") for name in sources]


def link(output, objects, compiler="gcc", flags=("-O2", "-g"), base=FLASH):
    run(*COMPILERS[compiler], *CORTEX_M4, *flags, "-nostdlib", "-ffunction-sections",
        f"-Wl,--gc-sections,--defsym=FLASH_START={base:#x}", "-T", FIRMWARE / "flash.ld", *objects,
        "-o", output)
    return output


def build(directory, compiler="gcc", flags=("-O2", "-g"), app="app.c", base=FLASH):
    objects = compile_objects(directory, compiler, flags, app)
    return link(directory / "firmware.elf", objects, compiler, flags, base)


def inspect(command, *images, numbers=()):
    """The timeout only keeps a hang from stalling the other tests."""
    return subprocess.run([INSPECT, command, *images], capture_output=True, text=True, timeout=120,
                          input="".join(f"{number:x}\n" for number in numbers))


def rows(command, *images, numbers=(), problem=None):
    """`problem` is text that must be reported. Without it, nothing may be."""
    result = inspect(command, *images, numbers=numbers)
    assert result.returncode == 0, result.stderr
    assert result.stderr == "" if problem is None else problem in result.stderr, result.stderr
    return [line.split("\t") for line in result.stdout.splitlines()]


def functions(*images, command="functions", **options):
    return [Function(int(r[0], 16), int(r[1], 16), *r[2:5], r[5] == "1", r[6] == "1", r[7],
                     int(r[8]))
            for r in rows(command, *images, **options)]


def named(*images, **options):
    return {f.name: f for f in functions(*images, **options) if not f.is_section}


def badged(*images, **options):
    return {f.name for f in functions(*images, **options) if f.isr}


def frames(image, addresses, *more_images, command="frames", **options):
    """The inline chain of each address, innermost first."""
    return [[Frame(r[i], r[i + 1], int(r[i + 2])) for i in range(0, len(r) - 1, 3)]
            for r in rows(command, image, *more_images, numbers=addresses, **options)]


def owners(image, addresses, *more_images, **options):
    chains = frames(image, addresses, *more_images, **options)
    return [chain[-1].name if chain else None for chain in chains]


def instructions(*images, **options):
    return [Instruction(int(r[0], 16), int(r[1]), *r[2:7], int(r[7], 16), r[8])
            for r in rows("instructions", *images, **options)]


def addresses_of(image, step=2):
    """Every halfword of every function, according to readelf."""
    table = [line.split() for line in run("llvm-readelf", "-s", image).splitlines()]
    spans = [(int(r[1], 16) // step * step, int(r[2])) for r in table if r[3:4] == ["FUNC"]]
    return sorted({a for start, size in spans for a in range(start, start + size, step)})


def function(name, size, *, binding="global", sized=True, body=None):
    """Assembly for a function of `size` bytes."""
    return "\n".join([
        f'.{binding} "{name}"', f'.type "{name}", %function', f'"{name}":',
        body or f".rept {size // 2}\nnop\n.endr", f'.size "{name}", {size}' if sized else "", ""])


def alias(name, target, binding="weak"):
    return f".{binding} {name}\n.thumb_set {name}, {target}\n"


def section_headers(data):
    """Of a 32-bit little-endian ELF: {name: (offset of the header, offset, size)}."""
    (table,) = struct.unpack_from("<I", data, 32)
    count, names = struct.unpack_from("<HH", data, 48)
    headers = [(at, *struct.unpack_from("<I12xII", data, at))
               for at in range(table, table + 40 * count, 40)]
    strings = bytes(data[headers[names][2]:])
    return {strings[name:strings.index(0, name)].decode(): (at, offset, size)
            for at, name, offset, size in headers}
