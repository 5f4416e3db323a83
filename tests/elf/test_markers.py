"""swoop-markers.h, and what src/elf reads of its records. objdump tells which ids are sent."""

import random
import re

import pytest
from resolver import ANY, COMPILERS, FIRMWARE, FLASH, rows, section_headers
from support import SOURCE
from support.firmware import run

SITES = [("begin", "filter", ""), ("end", "filter", ""), ("value", "level", "int32_t"),
         ("value", 'duty in % "µ"', "uint32_t"), ("value", "gain", "float"),
         ("begin", "filter", ""), ("end", "filter", "")]


def build(directory, compiler="gcc", flags="-O2", cpu="cortex-m4", source=FIRMWARE / "markers.c",
          name="image.elf"):
    common = [*COMPILERS[compiler][:2], f"-mcpu={cpu}", "-mthumb", "-g", "-ffunction-sections"]
    run(*common, *flags.split(), "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", "-I",
        SOURCE / "data/include", "-c", source, "-o", "a.o", cwd=directory)
    options = ["-e", "start", "--gc-sections", f"--defsym=FLASH_START={FLASH:#x}"]
    linker = (["ld.lld", *options] if compiler == "clang" else
              [*common, "-O2", "-nostdlib", "-Wl," + ",".join(options)])
    run(*linker, "-T", FIRMWARE / "flash.ld", "a.o", "-o", name, cwd=directory)
    return directory / name


def markers(*images):
    return {(int(port), int(number)): tuple(rest)
            for port, number, *rest in rows("markers", *images, problem=ANY)}


def instructions(image):
    listing = run("arm-none-eabi-objdump", "-d", "--disassemble=start", image)
    return [" ".join(line.split("\t")[2:4]) for line in listing.splitlines() if ":\t" in line]


def sent(image):
    """The port and id of each 16-bit store, in the order of the code."""
    constants, found = {}, []
    for text in instructions(image):
        if match := re.match(r"movw (\w+), #(\d+)", text):
            constants[match[1]] = int(match[2])
        elif match := re.match(r"strh\S* (\w+), \[\w+(?:, #(\d+))?\]", text):
            found.append((int(match[2] or 0) // 4, constants[match[1]]))
    return found


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("flags, cpu", [
    ("-O0 -std=c89", "cortex-m3"), ("-O3 -flto", "cortex-m7"),
    ("-Os -mfloat-abi=hard -mfpu=fpv5-sp-d16", "cortex-m33"),
    ("-O2 -xc++ -fno-exceptions -Wold-style-cast", "cortex-m55"),
])
def test_each_id_that_the_code_sends_names_its_marker(tmp_path, compiler, flags, cpu):
    image = build(tmp_path, compiler, flags, cpu)
    known = markers(image)
    assert [known[key] for key in sent(image)] == SITES
    assert {port for port, _ in known} == {29}
    run("llvm-objcopy", "-O", "binary", image, tmp_path / "flash.bin", "-j", ".text", "-j", ".data")
    assert b"filter" not in (tmp_path / "flash.bin").read_bytes()


def test_a_value_follows_its_id_under_primask_and_nothing_waits(tmp_path):
    mnemonics = " ".join(text.split()[0].split(".")[0] for text in instructions(build(tmp_path)))
    assert mnemonics.count("movw mrs cpsid strh str msr") == 3
    assert mnemonics.count("movw strh") == 4
    assert [word for word in mnemonics.split() if word.startswith(("b", "cb"))] == ["bx"]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("flags, cpu", [
    ("-O2", "cortex-m0"), ("-O2", "cortex-m23"), ("-O2 -DSWOOP_NO_MARKERS", "cortex-m4"),
    ("-O2 -U__GNUC__", "cortex-m4"),
])
def test_they_are_nothing_where_they_cannot_work(tmp_path, compiler, flags, cpu):
    image = build(tmp_path, compiler, flags, cpu)
    assert ".swoop_markers" not in section_headers(image.read_bytes())
    assert not [text for text in instructions(image) if text.startswith(("strh", "cpsid"))]


def test_images_share_a_port_only_where_their_ids_agree(tmp_path):
    first = build(tmp_path)
    (tmp_path / "b.c").write_text('''#include "swoop-markers.h"
        void start(void) { SWOOP_BEGIN("other"); SWOOP_VALUE_F32("level", 1); }''')
    apart = build(tmp_path, flags="-O2 -DSWOOP_MARKER_PORT=0", source="b.c", name="apart.elf")
    both = markers(first, f"{apart}@0x10000")
    assert [both[key] for key in sent(apart)] == [("begin", "other", ""),
                                                  ("value", "level:f32", "float")]
    assert markers(first).items() < both.items()

    rival = build(tmp_path, source="b.c", name="rival.elf")
    assert (29, 0) in markers(first) and (29, 0) not in markers(first, f"{rival}@0x10000")


def test_the_records_may_be_in_either_half_of_a_split_elf(tmp_path):
    image = build(tmp_path)
    expected = markers(image)
    run("arm-none-eabi-objcopy", "--only-keep-debug", image, tmp_path / "image.debug")
    for removed in [[], ["-R", ".swoop_markers"]]:
        run("arm-none-eabi-objcopy", "--strip-all", *removed, "--add-gnu-debuglink=image.debug",
            image, "stripped.elf", cwd=tmp_path)
        assert markers(tmp_path / "stripped.elf") == expected


def test_damage_costs_only_the_records_that_it_touches(tmp_path):
    image = build(tmp_path)
    sound, data = markers(image), bytearray(image.read_bytes())
    _, offset, size = section_headers(data)[".swoop_markers"]
    middle = sorted(number for _, number in sound)[3]
    data[offset:offset + middle - 1] = random.Random(1).randbytes(middle - 1)
    data[offset + size - 1] = ord("x")
    image.write_bytes(data)
    assert markers(image) == dict(sorted(sound.items())[3:-1])
