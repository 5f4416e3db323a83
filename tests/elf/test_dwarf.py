"""The forms that DWARF takes, some written out as other vendors' tools write them."""

import shutil

import pytest
from resolver import (COMPILERS, FIRMWARE, FLASH, addresses_of, build, frames, function, inspect,
                      link, named, owners, rows)
from support.firmware import CORTEX_M4, assemble, run

# Abbreviations: a unit with a range list, a function, and an inlined call. The function's name and
# line have DW_FORM_indirect, as in Keil's output.
ABBREVIATIONS = """
.section .debug_abbrev
.Labbreviations:
.byte 1, 0x11, 1, 0x1b, 0x08, 0x10, 0x17, 0x11, 0x01, 0x55, 0x17, 0, 0
.byte 2, 0x2e, 1, 0x03, 0x16, 0x3a, 0x0b, 0x3b, 0x16, 0x11, 0x01, 0x12, 0x01, 0, 0
.byte 3, 0x1d, 1, 0x03, 0x08, 0x58, 0x0b, 0x59, 0x0b, 0x11, 0x01, 0x12, 0x01, 0, 0
.byte 4, 0x2e, 0, 0x55, 0x17, 0, 0
.byte 0
"""


def unit(entries, ranges, build_dir=""):
    return f"""{ABBREVIATIONS}
.section .debug_line
.Llines:
.section .debug_ranges
.Lranges: .word {ranges}, 0, 0
.section .debug_info
.word .Lend - . - 4
.short 4
.word .Labbreviations
.byte 4, 1
.asciz "{build_dir}"
.word .Llines, 0, .Lranges
{entries}
.byte 0
.Lend:
"""


def subprogram(name, line, start, end, children=""):
    return (f'.byte 2, 0x08\n.asciz "{name}"\n.byte 1, 0x0b, {line}\n.word {start}, {end}\n'
            f"{children}.byte 0\n")


def two_functions(path="main.c"):
    return (f'.file 1 "{path}"\n'
            + function("first", 4, body=".loc 1 11\nnop\n.loc 1 12 0 epilogue_begin\nnop")
            + function("second", 4, body=".loc 1 21\nnop\nnop"))


BOTH = subprogram("first", 10, FLASH, FLASH + 4) + subprogram("second", 20, FLASH + 4, FLASH + 8)


def lines(image):
    return [chain[0].line for chain in frames(image, range(FLASH, FLASH + 8, 2))]


def test_indirect_forms_and_epilogue_marks(elf):
    assemble(elf, two_functions() + unit(BOTH, f"{FLASH}, {FLASH + 8}"))
    assert [(f.name, f.file, f.line) for f in named(elf).values()] == [
        ("first", "main.c", 10), ("second", "main.c", 20)]
    assert lines(elf) == [11, 12, 21, 21]


def test_a_range_list_that_a_dropped_function_cuts_short(elf):
    assemble(elf, two_functions()
             + unit(BOTH, f"{FLASH}, {FLASH + 4}, 0, 0, {FLASH + 4}, {FLASH + 8}"))
    assert lines(elf) == [11, 12, 21, 21]


def test_a_dropped_function_that_keeps_its_offset(elf):
    inlined = f'.byte 3\n.asciz "ghost"\n.byte 1, 99\n.word {FLASH + 2}, {FLASH + 6}\n.byte 0\n'
    dropped = subprogram("dropped", 90, FLASH + 2, FLASH + 8, inlined)
    assemble(elf, two_functions() + unit(BOTH + dropped, f"{FLASH}, {FLASH + 8}"))
    assert frames(elf, [FLASH + 2, FLASH + 4]) == [
        [("first", "main.c", 12)], [("second", "main.c", 21)]]


def test_a_dropped_function_as_long_as_the_live_one_at_zero(elf):
    def section(name, line):
        return (f'.section .text.{name}, "ax"\n.L{name}:\n'
                + function(name, 4, body=f".loc 1 {line + 1}\nnop\nnop"))

    names = {"before": 10, "live": 20, "after": 30}
    entries = "".join(subprogram(name, line, 0, 4) for name, line in names.items())
    assemble(elf, '.file 1 "main.c"\n' + "".join(section(*item) for item in names.items())
             + unit(entries, "0, 4"), "-Wl,--gc-sections,-u,live", base=0)
    assert frames(elf, [0]) == [[("live", "main.c", 21)]]
    assert named(elf)["live"].line == 20


@pytest.mark.parametrize("depth", [10, 100])
def test_deep_inline_chains(elf, depth):
    calls = "".join(f'.byte 3\n.asciz "level{i}"\n.byte 1, {i + 1}\n.word {FLASH}, {FLASH + 2}\n'
                    for i in range(depth)) + ".byte 0\n" * depth
    assemble(elf, two_functions()
             + unit(subprogram("first", 10, FLASH, FLASH + 4, calls), f"{FLASH}, {FLASH + 8}"))
    [chain] = frames(elf, [FLASH])
    levels = [f"level{i}" for i in reversed(range(depth))]
    assert [frame.name for frame in chain] == levels[:63] + ["first"]
    assert [frame.line for frame in chain] == [11, *range(depth, 1, -1)][:63] + [1]


@pytest.mark.parametrize("build_dir, path, expected", [
    (r"C:\\Work\\app", r"..\\lib/fir.c", "C:/Work/lib/fir.c"),
    ("/home/me/app", "D:/sdk//src/./fir.c", "D:/sdk/src/fir.c"),
    ("/home/me/app/", "/rustc/0123abc/library/core/src/mod.rs",
     "/rustc/0123abc/library/core/src/mod.rs"),
    ("/app", "../../../fir.c", "/fir.c"),
    (".", "src/../lib/fir.c", "lib/fir.c"),
    ("build", "../../../fir.c", "../../fir.c"),
    ("", "./fir.c", "fir.c"),
])
def test_paths(elf, build_dir, path, expected):
    assemble(elf, two_functions(path) + unit(BOTH, f"{FLASH}, {FLASH + 8}", build_dir))
    assert named(elf)["first"].file == expected


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("dwarf", [4, 5])
def test_a_relative_build_directory(tmp_path, elf, compiler, dwarf):
    shutil.copytree(FIRMWARE, tmp_path / "src")
    shutil.copy(FIRMWARE / "app.c", tmp_path)
    run(*COMPILERS[compiler], *CORTEX_M4, f"-gdwarf-{dwarf}", f"-fdebug-prefix-map={tmp_path}=out",
        "-nostdlib", "-Isrc", "src/startup.c", "src/filter.c", "app.c", "-o", elf, cwd=tmp_path)
    found = named(elf)
    assert (found["filter"].file, found["run"].file) == ("out/src/filter.c", "out/app.c")


def test_mixed_versions_type_units_and_a_short_aranges(tmp_path, elf, addresses, answers):
    for flags in [["-gdwarf-2", "-gdwarf-5", "-gdwarf-3"],
                  ["-gdwarf-4 -fdebug-types-section", "-gdwarf-5 -fdebug-types-section", "-g3"]]:
        objects = [tmp_path / f"{name}.o" for name in ["startup", "filter", "app"]]
        for output, flag in zip(objects, flags):
            source = tmp_path / "typed.c"
            source.write_text(f'struct s {{ int x; }} *{output.stem}_type;\n'
                              f'#include "{FIRMWARE / output.stem}.c"\n')
            run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-ffreestanding", "-ffunction-sections",
                "-fdata-sections", *flag.split(), "-c", source, "-o", output)
        link(elf, objects)
        (tmp_path / "short").write_bytes(bytes(8))
        run("arm-none-eabi-objcopy", f"--update-section=.debug_aranges={tmp_path}/short", elf)
        assert frames(elf, addresses) == answers
    assert b".debug_types" in elf.read_bytes()


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(firmware, elf, addresses, answers, method):
    run("arm-none-eabi-objcopy", f"--compress-debug-sections={method}", firmware, elf)
    assert elf.stat().st_size < firmware.stat().st_size
    assert frames(elf, addresses) == answers


def test_symbols_without_dwarf(firmware, elf, addresses, answers):
    run("arm-none-eabi-objcopy", "--strip-debug", firmware, elf)
    assert owners(elf, addresses, problem="Build with -g") == [c[-1].name for c in answers]


@pytest.mark.parametrize("base", [FLASH, 0])
def test_dwarf_without_symbols(tmp_path, elf, base):
    image = build(tmp_path, base=base)
    run("arm-none-eabi-objcopy", "--strip-all", "--keep-section=.debug*", image, elf)
    assert b".symtab" not in elf.read_bytes()
    addresses = [base, *addresses_of(image)]
    assert frames(elf, addresses) == frames(image, addresses)
    assert named(elf)["SysTick_Handler"].isr


@pytest.mark.parametrize("folder", [".", ".debug"])
def test_a_debug_link(firmware, elf, addresses, answers, folder):
    companion = elf.parent / folder / "image.debug"
    companion.parent.mkdir(exist_ok=True)
    run("arm-none-eabi-objcopy", "--only-keep-debug", firmware, companion)
    run("arm-none-eabi-objcopy", "--strip-all", f"--add-gnu-debuglink={companion}", firmware, elf)
    assert frames(elf, addresses) == answers
    assert frames(elf, addresses, command="frames-from-bytes") == answers
    assert rows("instructions", elf) == rows("instructions", firmware)
    assert named(elf) == named(firmware)

    companion.write_bytes(companion.read_bytes() + b"another build")
    assert "image.debug is missing or from another build" in inspect("functions", elf).stderr


def test_a_unit_that_never_finishes_costs_only_itself(tmp_path, elf):
    # Each of 100,000 entries leads through the same 100,000 empty ranges.
    endless = (".rept 100000\n.byte 4\n.word .Lempty\n.endr\n.pushsection .debug_ranges\n"
               ".Lempty: .fill 200000, 4, 1\n.word 0, 0\n.popsection\n")
    sound = tmp_path / "sound.c"
    sound.write_text('__attribute__((section(".late")))\nvoid sound(void) {}\n')
    run("arm-none-eabi-gcc", *CORTEX_M4, "-g", "-c", sound, cwd=tmp_path)
    assemble(elf, two_functions() + unit(BOTH + endless, f"{FLASH}, {FLASH + 8}"),
             tmp_path / "sound.o")
    assert frames(elf, [FLASH, FLASH + 8], problem="damaged") == [
        [("first", "", 0)], [("sound", str(sound), 2)]]
