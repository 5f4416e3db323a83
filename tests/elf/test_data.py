"""Variables by name, and the layout of their members."""

import subprocess

import pytest
from resolver import COMPILERS, FIRMWARE, FLASH, INSPECT
from support.firmware import CORTEX_M4, run

RAM = 0x20000000

# path: kind, size, element size, then the offset before each pointer and the last one
LAYOUT = {
    "counter": ("integer", 4, 0, 0),
    "current": ("pointer", 4, 52, 0),
    "kernel": ("struct", 20, 0, 0),
    "kernel.cpus[1].current": ("pointer", 4, 52, 16),
    "kernel.cpus[0].current->next->name": ("array", 10, 1, 8, 20, 8),
    "current->priority": ("integer", 2, 0, 0, 6),
    "current[1].top": ("pointer", 4, 4, 0, 52),
    "current->grid[1]": ("array", 12, 4, 0, 36),
    "current->grid[1][2]": ("other", 4, 0, 0, 44),
    "current->state": ("integer", 4, 0, 0, 48),
    "opaque->second": ("integer", 4, 0, 0, 4),
    "table": ("array", 12, 4, 0),
    "struct thread.name[3]": ("integer", 1, 0, 11),
    "struct Thread.next": ("pointer", 4, 52, 20),
}
UNKNOWN = ["absent", "current.name", "kernel->ticks", "kernel.cpus[2]", "current->flag", "kernel.",
           "kernel.cpus[", "kernel.cpus[-1]", "kernel-", "counter.x", "struct absent.x", "",
           "current" + "->next" * 5]


def build(elf, compiler, *flags):
    run(*COMPILERS[compiler], *CORTEX_M4, "-O2", "-nostdlib", *flags, FIRMWARE / "kernel.c",
        FIRMWARE / "kernel-port.c", f"-Wl,-e,start,-Ttext={FLASH:#x},-Tbss={RAM:#x}", "-o", elf)
    return elf


def ask(image, paths):
    lines = subprocess.check_output([INSPECT, "members", image], text=True,
                                    input="".join(path + "\n" for path in paths)).splitlines()
    return {path: [word if i == 2 else int(word, 16) for i, word in enumerate(line.split("\t"))]
            for path, line in zip(paths, lines, strict=True)}


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-gdwarf-5"), ("gcc", "-gdwarf-2 -gstrict-dwarf"), ("clang", "-g"),
    ("gcc", "-g -flto -flto-partition=max -Wl,-u,current,-u,kernel,-u,opaque,-u,table,-u,instance"),
])
def test_members_are_found_through_typedefs_pointers_arrays_and_other_units(elf, compiler, flags):
    answers = ask(build(elf, compiler, *flags.split()), [*LAYOUT, *UNKNOWN])
    assert {path: (*answers[path][2:5], *answers[path][6:]) for path in LAYOUT} == LAYOUT
    assert [path for path in UNKNOWN if answers[path][2:]] == []

    symbols = [line.split() for line in run("llvm-nm", elf).splitlines()]
    for name, size in [("counter", 4), ("kernel", 20)]:
        addresses = [int(s[0], 16) for s in symbols if s[-1].split(".")[0] == name]
        assert answers[name][0] in addresses and answers[name][1] == size
    assert answers["kernel.cpus[1].current"][5] == answers["kernel"][0]
    if "-flto" in flags:
        assert "counter" not in [s[-1] for s in symbols]


def test_an_offset_moves_constants_but_not_ram_and_symbols_need_no_dwarf(elf):
    plain = ask(build(elf, "gcc"), ["table", "kernel"])
    moved = ask(f"{elf}@0x8000", ["table", "kernel"])
    assert moved == {"table": [plain["table"][0] + 0x8000, 12], "kernel": plain["kernel"]}
    assert RAM <= plain["kernel"][0] < RAM + 64
