"""Names and lines from toolchains and options that have ways of their own."""

import pytest
from resolver import FLASH, frames, function, named, owners
from support.cli import cli, cli_json, counts
from support.firmware import CORTEX_M4, assemble, run

NO_DWARF = {"problem": "has no debug information"}


def compiled(tmp_path, text, *flags, compiler=("arm-none-eabi-gcc",)):
    (tmp_path / "app.c").write_text("volatile unsigned sink;\n" + text)
    run(*compiler, *CORTEX_M4, "-O2", "-g", "-nostdlib", f"-Wl,-Ttext={FLASH:#x},-e,{FLASH:#x}",
        *flags, "app.c", "-o", "app.elf", cwd=tmp_path)
    return tmp_path / "app.elf"


def samples(*pairs):
    return "".join(f"{address:#x} {count}\n" for address, count in pairs).encode()


def test_a_trustzone_entry_has_its_plain_name(tmp_path):
    elf = compiled(tmp_path, "__attribute__((cmse_nonsecure_entry)) void sign(unsigned n)"
                   "{ while (n--) sink += n; }\nvoid start(void) { for (;;) sink++; }",
                   "-mcpu=cortex-m33", "-mcmse", "-Wl,--section-start=.gnu.sgstubs=0x08001000")
    found = named(elf)
    assert found.keys() == {"sign", "sign [veneer]", "start"}
    assert found["sign [veneer]"].address == 0x08001000
    capture = samples((found["sign"].address + 4, 900), (0x08001000, 5),
                      (found["start"].address, 95))
    cli("check", "-", "--elf", elf, "--max", "sign=10%", input=capture, status=3)


def with_dwarf(elf, code, functions, extra=("", "")):
    """Describes functions, given as symbol and name, with one more attribute each."""
    return assemble(elf, code + f"""
        .section .debug_abbrev
        .uleb128 1, 0x11; .byte 1; .uleb128 0x11, 1, 0x12, 1, 0, 0
        .uleb128 2, 0x2e; .byte 0; .uleb128 0x03, 8, 0x11, 1, 0x12, 6, {extra[0]}, 0, 0, 0
        .section .debug_info
        .word 2f - 1f
        1: .hword 4; .word 0; .byte 4; .uleb128 1; .word {FLASH}, {FLASH + 0x100}
        """ + "".join(f'.uleb128 2; .asciz "{name}"; .word {FLASH + 4 * i}, 4; '
                      f"{extra[1].format(symbol=symbol)}\n"
                      for i, (symbol, name) in enumerate(functions)) + ".byte 0\n2:")


def test_instances_of_a_rust_generic_are_told_apart(elf, tmp_path):
    poll = "_ZN16embassy_executor3raw20TaskStorage$LT$F$GT$4poll17h{:016x}E"
    tasks = [(poll.format(0x0123456789abcdef + i), f"poll<app::__{task}_task::{{async_fn_env#0}}>")
             for i, task in enumerate(["motor", "radio"])]
    with_dwarf(elf, "".join(function(symbol, 4) for symbol, _ in tasks), tasks,
               ("0x6e, 8", '.asciz "{symbol}"'))
    motor, radio = ("embassy_executor::raw::TaskStorage<F>::" + name for _, name in tasks)
    assert [found.short_name for found in named(elf).values()] == [
        f"embassy_executor::raw::TaskStorage<…>::poll<app::__{task}_task>"
        for task in ("motor", "radio")]
    (tmp_path / "old").write_bytes(samples((FLASH, 8000), (FLASH + 4, 2000)))
    (tmp_path / "new").write_bytes(samples((FLASH, 2000), (FLASH + 4, 8000)))
    rows = cli_json("diff", tmp_path / "old", tmp_path / "new", "--elf", elf)["rows"]
    assert {row["function"]: row["change"] for row in rows} == pytest.approx(
        {motor: -0.6, radio: 0.6})


def test_tis_attributes_are_no_damage(elf):
    with_dwarf(elf, function("filter", 4), [("filter", "filter")], ("0x2007, 0x0b", ".byte 11"))
    assert owners(elf, [FLASH]) == ["filter"]


def test_tis_labels_and_a_groups_marker_are_no_functions(elf):
    assemble(elf, function("filter", 6, sized=False, body='nop\n.type "$C$L1", %function\n'
                           '"$C$L1": nop\nnop')
             + ".global __default_handlers_begin\n__default_handlers_begin:\n"
             + function("on_bad_vector", 2, binding="weak", sized=False))
    assert owners(elf, [FLASH + 2, FLASH + 6], **NO_DWARF) == ["filter", "on_bad_vector"]


@pytest.mark.parametrize("second, options", [
    ('void other(unsigned) __attribute__((alias("heavy")));', {}),
    ("void other(unsigned n) { while (n--) sink += n; }",
     {"compiler": ("clang", "--target=arm-none-eabi", "-ffunction-sections", "-Wl,--icf=all")}),
], ids=["alias", "folded"])
def test_any_of_a_functions_symbols_will_do(tmp_path, second, options):
    elf = compiled(tmp_path, "void heavy(unsigned n) { while (n--) sink += n; }\n" + second,
                   **options)
    [only] = named(elf).values()
    capture = samples((only.address, 1000))
    assert counts(cli_json("report", "-", "--elf", elf, input=capture)) == {"heavy": 1000}
    for name in "heavy", "other":
        assert "1,000 samples" in cli("annotate", "-", name, "--elf", elf, input=capture).stdout
        cli("check", "-", "--elf", elf, "--max", f"{name}=50%", input=capture, status=3)


@pytest.mark.parametrize("version", [4, 5])
def test_split_dwarf_is_not_passed_over_in_silence(tmp_path, version):
    elf = compiled(tmp_path, "void start(void) { for (;;) sink++; }", "-gsplit-dwarf",
                   f"-gdwarf-{version}")
    assert frames(elf, [FLASH], problem="-gsplit-dwarf")[0][-1].name == "start"


def sequence(start, end, line):
    return (f".byte 0, 5, 2; .word {start}; .byte 3; .sleb128 {line - 1}; .byte 1, 2; "
            f".uleb128 {(end - start) // 2}; .byte 0, 1, 1\n")


@pytest.mark.parametrize("second, line", [(sequence(FLASH + 8, FLASH + 16, 20), 20), ("", 0)],
                         ids=["with lines", "without"])
def test_a_sequence_that_runs_on_leaves_the_next_function_its_own_line(elf, second, line):
    assemble(elf, function("first", 8) + function("second", 8) + f"""
        .section .debug_abbrev
        .uleb128 1, 0x11; .byte 0; .uleb128 0x10, 6, 0, 0, 0
        .section .debug_info
        .word 12; .hword 3; .word 0; .byte 4; .uleb128 1; .word 0
        .section .debug_line
        .word 3f - 1f
        1: .hword 3; .word 2f - 4f
        4: .byte 2, 1, -5, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0
        .asciz "app.c"; .byte 0, 0, 0, 0
        2: {second} {sequence(FLASH, FLASH + 10, 10)}
        3:""")
    assert [chain[0].line for chain in frames(elf, [FLASH + 6, FLASH + 8])] == [10, line]


@pytest.mark.parametrize("compiler", [("arm-none-eabi-gcc",), ("clang", "--target=arm-none-eabi")])
def test_a_headers_function_that_comes_first_keeps_its_file(tmp_path, compiler):
    (tmp_path / "first.h").write_text("void first(void)\n{\n    sink++;\n}\n")
    elf = compiled(tmp_path, '#include "first.h"\nvoid second(void) { sink--; }\n', "-gdwarf-5",
                   "-O0", compiler=compiler)
    report = cli_json("report", "-", "--elf", elf, "--by", "line",
                      input=samples(*((FLASH + 2 * n, 1) for n in range(40))))
    assert {(row["function"], row["file"].split("/")[-1]) for row in report["rows"]
            if row["file"]} == {("first", "first.h"), ("second", "app.c")}
