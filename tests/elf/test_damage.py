"""A damaged ELF costs only what is damaged. SWOOP_MUTATIONS sets the length of the random runs."""

import os
import random
import struct

import pytest
from resolver import ANY, addresses_of, build, frames, inspect, rows, section_headers
from support.firmware import run

MUTATIONS = int(os.environ.get("SWOOP_MUTATIONS", "40"))
SOURCES = ["startup.c", "filter.c", "app.c"]


def unit_spans(data, section):
    _, at, size = section_headers(data)[section]
    end = at + size
    while at < end:
        length = 4 + struct.unpack_from("<I", data, at)[0]
        yield at, length
        at += length


def units_changed(found, answers):
    assert [chain[-1].name for chain in found] == [chain[-1].name for chain in answers]
    return {os.path.basename(expected[-1].file)
            for chain, expected in zip(found, answers) if chain != expected}


DAMAGE = {
    "length too large": (".debug_info", 0, b"\xf0\xff\xff\x7f"),
    "length too small": (".debug_info", 0, b"\x20\0\0\0"),
    "version": (".debug_info", 4, b"\x63\0"),
    "header wiped": (".debug_info", 0, bytes(32)),
    "first entry": (".debug_info", 12, b"\xff\xff\x7f"),
    "later entries": (".debug_info", 60, b"\xff" * 100),
    "line table": (".debug_line", 4, b"\xff" * 24),
    "range table length": (".debug_rnglists", 0, b"\x10\0\0\0"),
    "range table header": (".debug_rnglists", 0, b"\xff" * 12),
}


@pytest.mark.parametrize("victim", range(3))
@pytest.mark.parametrize("damage", DAMAGE)
def test_only_the_damaged_unit_is_lost(firmware, elf, addresses, answers, damage, victim):
    section, offset, junk = DAMAGE[damage]
    data = bytearray(firmware.read_bytes())
    at = list(unit_spans(data, section))[victim][0] + offset
    data[at:at + len(junk)] = junk
    elf.write_bytes(data)

    found = frames(elf, addresses, problem="has damaged debug information")
    assert units_changed(found, answers) <= {SOURCES[victim]}


def test_loading_reads_no_dwarf(firmware, elf):
    data = bytearray(firmware.read_bytes())
    _, at, size = section_headers(data)[".debug_info"]
    data[at:at + size] = b"\xff" * size
    elf.write_bytes(data)
    assert rows("instructions", elf) == rows("instructions", firmware)
    rows("functions", elf, problem="damaged")


def mutate(data, spans, rng):
    data = bytearray(data)
    start, size = rng.choice(spans)
    for _ in range(rng.choice([1, 2, 8, 32])):
        at = start + rng.randrange(size)
        junk = rng.choice([rng.randbytes(1), rng.randbytes(4), b"\xff" * 4, bytes(4), b"\x80" * 12])
        data[at:min(at + len(junk), start + size)] = junk[:start + size - at]
    return data


def test_random_damage_to_one_unit_spares_the_others(firmware, elf, addresses, answers):
    data = firmware.read_bytes()
    parts = list(zip(*(unit_spans(data, section)
                       for section in [".debug_info", ".debug_line", ".debug_rnglists"])))
    for seed in range(MUTATIONS):
        victim = seed % len(SOURCES)
        elf.write_bytes(mutate(data, parts[victim], random.Random(seed)))
        found = frames(elf, addresses, problem=ANY)
        assert units_changed(found, answers) <= {SOURCES[victim]}, f"seed {seed}"


@pytest.mark.parametrize("compiler, flags", [("gcc", ["-O2", "-flto", "-gdwarf-4"]),
                                             ("clang", ["-O2", "-gdwarf-5"])])
def test_random_damage_to_dwarf_leaves_the_functions(tmp_path, elf, compiler, flags):
    image = build(tmp_path, compiler, flags, "app.cpp")
    data, addresses = image.read_bytes(), addresses_of(image)
    expected = [chain[-1].name for chain in frames(image, addresses)]
    spans = [(at, size) for name, (_, at, size) in section_headers(data).items()
             if name.startswith(".debug") and not name.startswith((".debug_loc", ".debug_fr"))]
    noticed = 0
    for seed in range(MUTATIONS):
        elf.write_bytes(mutate(data, spans, random.Random(seed)))
        result = inspect("frames", elf, numbers=addresses)
        assert result.returncode == 0, f"seed {seed}: {result.stderr}"
        found = [line.split("\t")[-4] for line in result.stdout.split("\n")[:-1]]
        assert found == expected, f"seed {seed}"
        noticed += "damaged" in result.stderr
    assert noticed > 0


@pytest.mark.parametrize("options", [["--compress-debug-sections=zlib"],
                                     ["--strip-all", "--keep-section=.debug*"]])
def test_random_damage_anywhere_never_crashes(tmp_path, elf, options):
    image = build(tmp_path, app="app.cpp", base=0)
    addresses = addresses_of(image)
    run("arm-none-eabi-objcopy", *options, image)
    data = image.read_bytes()
    headers = section_headers(data).values()
    table = (min(header for header, _, _ in headers), 40 * len(headers))
    spans = [(0, 128), table] * 4 + [(at, size) for _, at, size in headers if size and at]
    for seed in range(MUTATIONS):
        elf.write_bytes(mutate(data, spans, random.Random(seed)))
        result = inspect("everything", elf, numbers=addresses)
        assert result.returncode in (0, 1), f"seed {seed}: {result.stderr}"
        # Whatever names the file is a message; a sanitizer's or GLib's complaint would not.
        assert all(str(elf) in line for line in result.stderr.split("\n")[:-1]), f"seed {seed}"
