"""Who owns an address, and under which name."""

import struct

import pytest
from resolver import (FIRMWARE, FLASH, alias, build, function, functions, named, owners, rows,
                      section_headers)
from support.firmware import assemble, run

NO_DWARF = {"problem": "has no debug information"}


def owners_at(image, *offsets):
    return owners(image, [FLASH + offset for offset in offsets], **NO_DWARF)


def test_labels_and_constants_own_nothing(elf):
    body = ('nop\nloop: nop\n.global exported\nexported: nop\n'
            '.type "??outer_0", %function\n"??outer_0": nop\n'
            '.type entry, %function\nentry: nop\nnop')
    constants = (f".global limit\n.set limit, {FLASH + 2}\n"
                 f".global rom\n.type rom, %function\n.set rom, {FLASH + 13}\n.size rom, 2\n")
    assemble(elf, function("outer", 12, body=body) + "stray: nop\nnop\n" + constants)
    assert owners_at(elf, 0, 2, 4, 6, 8, 10, 12, 14, 16) == ["outer"] * 6 + [".text"] * 2 + [None]


def test_an_unsized_function_reaches_to_the_next(elf):
    body = 'nop\n.type "??first_1", %function\n"??first_1": nop\nnop'
    assemble(elf, function("first", 6, sized=False, body=body) + function("second", 4) + "nop\n"
             + function("last", 4, sized=False))
    assert owners_at(elf, 0, 4, 6, 10, 12, 14, 16) == [
        "first", "first", "second", ".text", "last", "last", None]


def test_of_overlapping_routines_the_latest_entry_owns(elf):
    inner = function("add", 8, body="nop\n" + function("round", 2) + "nop\nnop")
    assemble(elf, function("subtract", 12, body="nop\nnop\n" + inner))
    assert owners_at(elf, 0, 2, 4, 6, 8, 10) == [
        "subtract", "subtract", "add", "round", "add", "add"]


@pytest.mark.parametrize("definition", [
    function("Default_Handler", 2),
    function("Default_Handler", 2, binding="local"),
    function("Default_Handler", 2, binding="weak"),
    ".global Default_Handler\nDefault_Handler: b .\n.size Default_Handler, 2\n",
])
def test_aliases_make_one_row(elf, definition):
    aliases = "".join(alias(f"IRQ{i}_IRQHandler", "Default_Handler") for i in range(141))
    assemble(elf, definition + aliases)
    assert list(named(elf, **NO_DWARF)) == ["Default_Handler"]


def test_a_strong_name_beats_a_weak_one(elf):
    assemble(elf, alias("a_weak", "strong") + function("strong", 2) + alias("z_weak", "strong"))
    assert list(named(elf, **NO_DWARF)) == ["strong"]


def test_a_handler_with_only_weak_names_takes_dwarfs(tmp_path, elf):
    source = tmp_path / "startup.c"
    source.write_text((FIRMWARE / "startup.c").read_text().replace("Default_Handler", "trap"))
    run("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-g", "-nostdlib", "-I", FIRMWARE, source,
        FIRMWARE / "filter.c", FIRMWARE / "app.c", "-o", elf)
    run("arm-none-eabi-objcopy", "--strip-symbol=trap", elf)
    assert named(elf)["trap"].isr
    run("arm-none-eabi-objcopy", "--strip-debug", elf)
    assert named(elf, **NO_DWARF)["(shared handler)"].isr


def test_namesakes_are_told_apart_by_file(tmp_path):
    image = build(tmp_path, flags=["-O1", "-g"])
    steps = [f for f in functions(image) if f.name == "step"]
    assert [f.file for f in steps] == [str(FIRMWARE / "filter.c"), str(FIRMWARE / "app.c")]
    for step in steps:
        assert "static int step(" in open(step.file).readlines()[step.line - 1]

    run("arm-none-eabi-objcopy", "--strip-debug", "--keep-file-symbols", image)
    files = [(f.name, f.file) for f in functions(image, **NO_DWARF) if f.file]
    assert files == [("step", "filter.c"), ("step", "app.c")]


NAMES = [
    ("fir.constprop.0", "fir", "fir"),
    ("fir.lto_priv.3", "fir", "fir"),
    ("fir.part.1.isra.0", "fir", "fir"),
    ("fir.cold", "fir", "fir"),
    ("fir.llvm.1234567", "fir", "fir"),
    ("fir.partial", "fir.partial", "fir.partial"),
    ("__fir_veneer", "fir [veneer]", "fir [veneer]"),
    ("__Thumbv7ABSLongThunk__ZN3dsp3firEi", "dsp::fir(int) [veneer]", "dsp::fir [veneer]"),
    ("_ZN3dsp3firEPKfi.isra.0", "dsp::fir(float const*, int)", "dsp::fir"),
    ("_ZNK3dsp4RingIiLi4EE4sizeEv", "dsp::Ring<int, 4>::size() const", "dsp::Ring<…>::size"),
    ("_Z3maxIiET_S0_S0_", "int max<int>(int, int)", "max<…>"),
    ("_ZN3VecltERKS_", "Vec::operator<(Vec const&)", "Vec::operator<"),
    ("_ZN3VecclEi", "Vec::operator()(int)", "Vec::operator()"),
    ("_ZN3VecptEv", "Vec::operator->()", "Vec::operator->"),
    ("_ZlsIiEvR3LogT_", "void operator<< <int>(Log&, int)", "operator<<<…>"),
    ("_ZrsIiEvR3LogT_", "void operator>><int>(Log&, int)", "operator>><…>"),
    ("_ZN12_GLOBAL__N_14tickEv", "(anonymous namespace)::tick()", "tick"),
    ("_ZN3Log4textB5cxx11Ev", "Log::text[abi:cxx11]()", "Log::text"),
    ("_ZZ3runvENKUliE_clEi", "run()::{lambda(int)#1}::operator()(int) const",
     "run::{lambda#1}::operator()"),
    ("_ZN3app3fir17h0123456789abcdefE", "app::fir", "app::fir"),
    ("_ZN3app3fir17h0123456789abcdefE.llvm.42", "app::fir", "app::fir"),
    ("_ZN50_$LT$app..Ring$LT$T$GT$$u20$as$u20$core..Debug$GT$3fmt17h0123456789abcdefE",
     "<app::Ring<T> as core::Debug>::fmt", "app::Ring<…>::fmt"),
    ("_RINvCs1234_3app3sumlE", "app::sum::<i32>", "app::sum<…>"),
    ("_ZN" + "10namespaces" * 12 + "4lastEv", "namespaces::" * 12 + "last()",
     "…::" + "namespaces::" * 6 + "last"),
    ("_Znot_mangled", "_Znot_mangled", "_Znot_mangled"),
]


def test_names_whole_and_short(elf):
    assemble(elf, "".join(function(symbol, 2) for symbol, _, _ in NAMES))
    found = [f for f in functions(elf, **NO_DWARF) if not f.is_section]
    assert [(f.symbol, f.name, f.short_name) for f in found] == NAMES


def test_a_name_that_expands_without_bound_stays_mangled(elf):
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    symbol = "_Z1f1AIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits)
    assemble(elf, function(symbol, 2))
    assert list(named(elf, **NO_DWARF)) == [symbol]


def test_names_cannot_drive_a_terminal(elf):
    assemble(elf, function("aXXXb", 2))
    elf.write_bytes(elf.read_bytes().replace(b"aXXXb", b"a\x1b\xff\nb"))
    assert list(named(elf, **NO_DWARF)) == ["a\ufffd\ufffd\ufffdb"]


def test_a_real_veneer(elf):
    far = '.section .far, "ax"\n' + function("in_ram", 2)
    assemble(elf, function("caller", 4, body="bl in_ram") + far,
             "-Wl,--section-start=.far=0x20000000")
    assert set(named(elf, **NO_DWARF)) == {"caller", "in_ram", "in_ram [veneer]"}


def link_with_script(elf, text, sections, base=FLASH):
    script = elf.with_suffix(".ld")
    script.write_text("SECTIONS { " + sections + " }")
    return assemble(elf, text, "-T", script, base=base)


def code_of(image):
    return [tuple(int(word, 16) for word in row) for row in rows("code", image, **NO_DWARF)]


def test_a_function_in_data_runs_in_ram_and_loads_in_flash(elf):
    text = function("main", 4) + ".data\n.word 1\n" + function("fast", 8) + ".word 2"
    link_with_script(elf, text,
                     ".text : { *(.text) } .data 0x20000000 : AT(0x08000100) { *(.data) }")
    assert owners(elf, [0x20000000, 0x20000004, 0x2000000A, 0x2000000C, 0x08000104],
                  **NO_DWARF) == [None, "fast", "fast", None, None]
    assert code_of(elf) == [(FLASH, FLASH, 4, 1), (0x20000004, 0x08000104, 8, 1)]


def test_two_images_that_copy_code_to_the_same_ram(tmp_path):
    def image(name, base):
        return link_with_script(
            tmp_path / f"{name}.elf", function(name, 4) + ".data\n" + function(f"{name}_ram", 4),
            ".text : { *(.text) } .data 0x20000000 : AT(%d) { *(.data) }" % (base + 4), base)

    assert owners(image("boot", FLASH), [FLASH, FLASH + 0x4000, 0x20000000],
                  image("app", FLASH + 0x4000), problem="same RAM") == ["boot", "app", "app_ram"]


def test_an_image_that_runs_at_an_alias_of_its_flash(elf):
    link_with_script(elf, '.section .code, "ax"\n' + function("main", 4),
                     ".code 0x00200000 : AT(0x08000000) { *(.code) }")
    assert owners(elf, [0x00200002, FLASH], **NO_DWARF) == ["main", None]
    assert code_of(elf) == [(0x00200000, FLASH, 4, 1)]


def test_keils_single_segment_with_compressed_data(elf):
    # As armlink has it: the section runs in RAM, but lies in the flash segment, and is shorter.
    link_with_script(elf, function("main", 8) + '.section .ram, "awx"\n' + function("fast", 64),
                     ".text : { *(.text) } .ram 0x20000000 : AT(0x08000008) { *(.ram) }")
    data = bytearray(elf.read_bytes())
    headers = section_headers(data)
    struct.pack_into("<II", data, headers[".ram"][0] + 16, headers[".text"][1] + 8, 16)
    struct.pack_into("<H", data, 44, 1)
    struct.pack_into("<I", data, 52 + 16, 24)
    elf.write_bytes(data)
    assert owners(elf, [0x2000003E], **NO_DWARF) == ["fast"]
    assert code_of(elf) == [(FLASH, FLASH, 8, 1), (0x20000000, FLASH + 8, 64, 0)]


def test_sections_go_by_their_flags(elf):
    text = ('.section .one, "ax"\nnop\n' + function("first", 2) + '.section .two, "ax"\nnop\n'
            + function("second", 2) + '.section .three, "a"\n.word 0\n')
    link_with_script(elf, text, ".one 0x08000000 : { *(.one) } .two : { *(.two) }"
                                ".three : { *(.three) }")
    run("arm-none-eabi-objcopy", "--rename-section=.one=P1 ro", "--rename-section=.two=P1 ro",
        "--rename-section=.three=.text", elf)
    assert owners_at(elf, 0, 2, 4, 6, 8) == ["P1 ro", "first", "P1 ro", "second", None]
