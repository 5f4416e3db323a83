"""Expressions to watch. Each is judged by the first value that its layout finds in the ELF."""

import random
import struct
import subprocess
from collections import namedtuple

import pytest
from resolver import COMPILERS, FIRMWARE, FLASH, INSPECT, rows, section_headers
from support.firmware import CORTEX_M4, run

Watch = namedtuple("Watch", "name type encoding bits first_bit is_raw way enumerators")

VALUES = {
    "state": 200, "direction": -1, "reading": 40000, "armed": 1, "letter": ord("x"),
    "position": -5000000000, "ratio": 0.25, "taps[3]": -4, "grid[1][2]": 6, "(*row)[1]": 5,
    "buffer[99]": 9, "*cursor": -2, "cursor[2]": -4, "*taps": 1,
    "frame.length": 0xAABBCCDD, "frame.low": 21, "frame.across": -123456789,
    "frame.wide": 0xFEDCBA9876,
    "motor.speed": -300, "motor.gain.i": 2.5, "motor.on": 1, "motor.trim": -3, "motor.turning": -1,
    "motor.count": 5000, "current->next->next->speed": 77,
    "variables.c::count": 11, "variables-other.cpp::count": 22, "calls": 33, "tick::calls": 33,
    "undescribed": -9, "untyped": 0xFFFFFFFE,
    "dsp::level": -7, "level": -7, "dsp::hidden": 8, "dsp::Filter::instances": 6,
    "dsp::Ring<int,4>::head": 4, "dsp::mode": -2,
    "dsp::filter.id": 5, "dsp::filter.Left.id": 1, "dsp::filter.only": 4,
    "dsp::filter.Right.shared": 3,
}
UNDESCRIBED = "short undescribed = -9; int untyped = -2; char block[3] = {1};"


def build(directory, compiler="gcc", flags="-O2 -g"):
    common = [*COMPILERS[compiler], *CORTEX_M4, "-ffreestanding", "-w"]
    run(*common, *flags.split(), "-fdata-sections", "-c", FIRMWARE / "variables.c",
        FIRMWARE / "variables-other.cpp", cwd=directory)
    (directory / "plain.c").write_text(UNDESCRIBED)
    run(*common, "-c", "plain.c", cwd=directory)
    run(*common, *flags.split(), "-nostdlib", "variables.o", "variables-other.o", "plain.o",
        f"-Wl,-e,start,--gc-sections,-Ttext={FLASH:#x},-Tdata=0x20000000",
        "-Wl,--defsym=uart_data=0x40004404", "-o", "image.elf", cwd=directory)
    return directory / "image.elf"


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return build(tmp_path_factory.mktemp("variables"))


def lines_of(command, image, lines):
    return subprocess.check_output([INSPECT, command, image], text=True, timeout=120,
                                   input="".join(line + "\n" for line in lines)).splitlines()


def parse(text):
    name, kind, encoding, bits, first_bit, is_raw, way, enumerators = text.split("|")
    return Watch(name, kind, encoding, int(bits), int(first_bit), is_raw == "1",
                 [int(number) for number in way.split()], enumerators.split())


def ask(image, expressions):
    """{expression: (watches, error)}"""
    answers = [line.split("\t") for line in lines_of("watches", image, expressions)]
    return {expression: ([parse(text) for text in answer[:-1]], answer[-1])
            for expression, answer in zip(expressions, answers, strict=True)}


def first_value(image, watch):
    data = image.read_bytes()

    def read(address, size):
        for header, offset, length in section_headers(data).values():
            flags, start = struct.unpack_from("<II", data, header + 8)
            if flags & 2 and start <= address < start + length:
                return int.from_bytes(data[offset + address - start:][:size], "little")
        raise AssertionError(f"{watch.name} leads to {address:#x}")

    address, *hops, offset = watch.way
    for hop in hops:
        address = read(address + hop, 4)
    value = read(address + offset, 8) >> watch.first_bit & (1 << watch.bits) - 1
    if watch.encoding == "float":
        return struct.unpack("<f" if watch.bits == 32 else "<d",
                             value.to_bytes(watch.bits // 8, "little"))[0]
    is_negative = watch.encoding == "signed" and value >> watch.bits - 1
    return value - (1 << watch.bits) if is_negative else value


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O0 -gdwarf-5"), ("gcc", "-O2 -gdwarf-2 -gstrict-dwarf"), ("gcc", "-Os -gdwarf-3"),
    ("gcc", "-O2 -gdwarf-4 -fno-short-enums"), ("gcc", "-O2 -g -flto"),
    ("clang", "-O0 -gdwarf-2"), ("clang", "-O2 -gdwarf-4 -fshort-enums"),
    ("clang", "-O3 -gdwarf-5"),
])
def test_each_expression_leads_to_its_value(tmp_path, compiler, flags):
    image = build(tmp_path, compiler, flags)
    answers = ask(image, [*VALUES, "dropped", "folded", "scratch", "count"])
    # Clang does not describe what it only declares.
    expected = VALUES | ({"undescribed": 0xFFF7} if compiler == "clang" else {})
    assert {name: answers[name][1] or first_value(image, *answers[name][0])
            for name in VALUES} == expected
    watch = {name: answers[name][0][0] for name in VALUES}
    assert [w.name for w in watch.values()] == list(VALUES)
    assert watch["state"].enumerators == ["IDLE=0", "RUN=5", "FAULT=200"]
    assert watch["motor.turning"].enumerators == ["REVERSE=3", "STOP=0", "FORWARD=1"]
    assert watch["dsp::mode"].enumerators == ["Low=254", "High=2"]
    assert watch["armed"].encoding == "boolean"
    assert [watch[name].type for name in ("state", "reading", "grid[1][2]", "untyped")] == [
        "enum state", "Reading", "uint16_t", "uint32_t"]
    assert "optimised away" in answers["dropped"][1]
    assert "-O0" in flags or "optimised away" in answers["folded"][1]
    assert "local variable, as in tick" in answers["scratch"][1]
    assert all(text in answers["count"][1]
               for text in ("Several", "variables.c::count", "variables-other.cpp::count"))


def test_an_expression_has_one_spelling(image):
    spellings = {" ( * current ) . gain . p ": "current->gain.p", "taps [ 0x2 ]": "taps[2]",
                 "((state))": "state", "'variables.c' :: count": "variables.c::count",
                 "::dsp :: level": "dsp::level", "0X20000010 : U16": "0x20000010:u16",
                 "(*(*current).next).speed;current->next->speed": "current->next->speed"}
    answers = ask(image, spellings)
    assert {text: [w.name for w in answers[text][0]] for text in spellings} == {
        text: [name] for text, name in spellings.items()}


def test_an_address_is_taken_as_given_even_a_peripherals(image):
    answers = ask(image, ["0x40004404:i8", "0x20000000:f64"])
    assert [(w.encoding, w.bits, w.is_raw, w.way) for (w,), _ in answers.values()] == [
        ("signed", 8, True, [0x40004404, 0]), ("float", 64, True, [0x20000000, 0])]


def test_an_aggregate_gives_each_scalar_and_a_failure_adds_none(image):
    answers = ask(image, ["grid", "*current", "dsp::filter", "state;buffer"])
    assert [first_value(image, w) for w in answers["grid"][0]] == [1, 2, 3, 4, 5, 6]
    assert [w.name for w in answers["*current"][0]] == [
        f"current->{name}" for name in "speed gain.p gain.i raw on trim turning count next".split()]
    assert sorted(first_value(image, w) for w in answers["dsp::filter"][0]) == [1, 2, 3, 4, 5]
    watches, error = answers["state;buffer"]
    assert [w.name for w in watches] == ["state"] and "more than 32" in error


def test_each_mistake_is_named(image):
    mistakes = {
        "stat": "no variable “stat”. The nearest name is state.",
        "moter.speed": "nearest name is motor",
        "motor.sped": "“motor” has no member “sped”. The nearest name is speed.",
        "main.c::count": "no variable “main.c::count”. The nearest names are variables",
        "taps[4]": "[4] is past the bounds of “taps”, whose last element is [3]",
        "grid[1][3]": "past the bounds of “grid[1]”",
        "dropped": "the linker dropped it", "argument": "local variable, as in tick",
        "tick": "is a function", "current.speed": "Write “->speed”",
        "motor->speed": "neither a pointer nor an array: its type is struct motor",
        "state.x": "has no members", "*anything": "its type is void *",
        "wave": "holds no integer", "block": "has 3 bytes", "untyped.x": "does not give the type",
        "dsp::filter.shared": "several members “shared”. The nearest names are Left.shared and",
        "current" + "->next" * 5: "at most 4 pointers",
        "uart_data": "give the address itself: 0x40004404:u32",
        "cursor[4294967296]": "an index from 0", "row[4294967295][0]": "beyond the 32 bits",
        "taps[i]": "needs an index", "taps[1": "needs “]” at its end", "motor.": "needs a name",
        "state + 1": "at “+ 1”", "(state": "needs “)”", "(" * 99 + "state": "needs a name",
        " ": "empty", "x" * 2000: "too long", "0x20000000": "no address with a type",
        "0x20000000:u24": "u8, u16", "0xFFFFFFFE:u32": "beyond the 32 bits",
    }
    answers = ask(image, mistakes)
    assert {text: answers[text] for text, words in mistakes.items()
            if answers[text][0] or words not in answers[text][1]} == {}


@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_str"])
def test_damaged_dwarf_gives_each_expression_a_watch_or_a_reason(image, elf, section):
    sound, chance = image.read_bytes(), random.Random(section)
    _, offset, size = section_headers(sound)[section]
    expressions = ["state", "frame", "*current", "dsp::filter", "grid[1]", "calls", "scratch"]
    for _ in range(15):
        data = bytearray(sound)
        for _ in range(3):
            data[offset + chance.randrange(size)] = chance.randrange(256)
        elf.write_bytes(data)
        answers = [line.split("\t") for line in lines_of("watches", elf, expressions)]
        assert [bool(answer[:-1]) != bool(answer[-1]) for answer in answers] == [True] * 7


def test_an_offset_moves_constants_but_not_ram(tmp_path):
    (tmp_path / "a.c").write_text("const int limit = 1; int level = 2; void start(void) {}")
    run(*COMPILERS["gcc"], *CORTEX_M4, "-g", "-nostdlib", "a.c", "-o", "a.elf",
        f"-Wl,-e,start,-Ttext={FLASH:#x},-Tdata=0x20000000", cwd=tmp_path)
    plain, moved = ([watches[0].way[0] for watches, _ in ask(name, ["limit", "level"]).values()]
                    for name in (tmp_path / "a.elf", f"{tmp_path}/a.elf@0x8000"))
    assert moved == [plain[0] + 0x8000, 0x20000000]


def test_the_list_has_live_variables_with_their_types_and_parts(image):
    listed = {name: rest for name, *rest in rows("globals", image)}
    assert listed["grid"] == ["uint16_t[2][3]", "grid[0]|uint16_t[3]", "grid[1]|uint16_t[3]"]
    assert listed["row"][:2] == ["uint16_t (*)[3]", "(*row)[0]|uint16_t"]
    assert listed["cursor"] == ["int8_t *", "*cursor|int8_t"]
    assert listed["current"][:3] == ["struct motor *", "current->speed|int16_t",
                                     "current->gain|struct"]
    assert listed["untyped"] == [""] and listed["tick::calls"] == ["uint8_t"]
    assert {"variables.c::count", "variables-other.cpp::count"} <= set(listed)
    assert not {"count", "dropped", "folded", "scratch", "calls"} & set(listed)


def test_the_expression_under_the_pointer_ends_with_that_name(image):
    lines = {"x = motor.g@ain.p;": "motor.gain", "f(@current->speed)": "current",
             "a[2].b[10]->@c[1][i]": "a[2].b[10]->c[1]", "m[i + n[1]].@x = 1": "m",
             "taps[@i]": "i", "dsp::@level++": "dsp::level", "f().@x": "", "y = 1.@5f": "",
             "a @+ b": "", "]].@x": ""}
    assert dict(zip(lines, lines_of("pointed-at", image, lines), strict=True)) == lines
