"""Where calls begin and end. objdump judges compiled code, and labels judge assembly."""

import re
import subprocess
from collections import namedtuple

import pytest
from resolver import COMPILERS, FIRMWARE, FLASH, INSPECT, link
from support.firmware import CORTEX_M4, run

Bounds = namedtuple("Bounds", "name address flags returns landings")
RETURN = re.compile(r"bx(?P<a>\w\w)?\s+lr|(?:pop|ldmia)(?P<b>\w\w)?(?:\.w)?\s.*pc}|"
                    r"ldr(?P<c>\w\w)?(?:\.w)?\s+pc, \[sp\]")
TWIN = """extern volatile int port;
static __attribute__((noinline)) int twin(int x) { return x ^ port; }
int other_twin(int x) { return twin(x) + 1; }"""


def ask(image, names):
    """{name: Bounds or an error}. An end is its address, with ? if conditional and + if shared."""
    lines = subprocess.check_output([INSPECT, "call-bounds", image], text=True, timeout=120,
                                    input="".join(name + "\n" for name in names)).splitlines()
    answers = [line.split("\t") for line in lines]
    return {name: Bounds(a[0], int(a[1], 16), *(set(words.split()) for words in a[2:]))
            if a[1:] else a[0] for name, a in zip(names, answers, strict=True)}


def disassemble(image):
    """{function's address: [(address, address after, text)]}"""
    functions = {}
    for line in run("arm-none-eabi-objdump", "-d", image).splitlines():
        if match := re.match(r"([0-9a-f]+) <", line):
            body = functions[int(match[1], 16)] = []
        elif match := re.match(r" *([0-9a-f]+):\t([0-9a-f ]+)\t(.*)", line):
            if match[2].strip() == "d4d4":  # lld's padding
                continue
            at = int(match[1], 16)
            body.append((at, at + len(match[2].replace(" ", "")) // 2, match[3]))
    return functions


def target_of(text):
    match = re.match(r"(b|cb)\S*\s+(?:r\d, )?([0-9a-f]+) <", text)
    return match and int(match[2], 16)


def is_call(text):
    return text.split()[0] == "bl"


def returns_by_objdump(code, entry):
    found = set()
    for at, _, text in code[entry]:
        if match := RETURN.match(text):
            found.add(f"{at:x}{'?' if any(match.groups()) else ''}")
        elif not is_call(text) and target_of(text) in code.keys() - {entry}:
            found |= returns_by_objdump(code, target_of(text))
    return found


def landings_by_objdump(code, entry):
    found = set()
    for caller, body in code.items():
        for _, after, text in body:
            if target_of(text) == entry and is_call(text):
                found.add(f"{after:x}")
            elif target_of(text) == entry != caller:
                found |= landings_by_objdump(code, caller)
    return found


def addresses(ends):
    return {end.rstrip("+") for end in ends - {"complete", "handler"}}


def build(directory, compiler, flags):
    (directory / "twin.c").write_text(TWIN)
    run(*COMPILERS[compiler], *CORTEX_M4, *flags, "-ffreestanding", "-ffunction-sections", "-c",
        FIRMWARE / "calls.c", FIRMWARE / "startup.c", "twin.c", cwd=directory)
    return link(directory / "image.elf", sorted(directory.glob("*.o")), compiler, flags)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
def test_compiled_functions_end_where_objdump_says(tmp_path, compiler, level):
    image = build(tmp_path, compiler, [level, "-g"])
    code = disassemble(image)
    names = ["leaf", "early", "private_tail", "tail_caller", "choose", "walk", "through_pointer",
             "pointed_to", "also_inlined", "calls.c:twin", "twin.c:twin", "run", "SysTick_Handler"]
    bounds = ask(image, names)
    targets = {f"{target_of(text):x}" for body in code.values() for _, _, text in body
               if target_of(text)}
    for name, found in bounds.items():
        assert found.name == name
        assert addresses(found.returns) == returns_by_objdump(code, found.address), name
        assert addresses(found.landings) == landings_by_objdump(code, found.address), name
        assert "complete" in found.returns, name
        assert not found.landings & targets, name

    def having(field, word):
        return {name for name, found in bounds.items() if word in getattr(found, field)}

    assert having("flags", "recurses") == {"walk", "through_pointer", "pointed_to"}
    assert having("flags", "copies") == {"also_inlined"}
    assert having("landings", "handler") == {"SysTick_Handler"}
    assert set(names) - having("landings", "complete") == {"pointed_to", "also_inlined"}
    assert not any(end.endswith("+") for end in bounds["tail_caller"].returns)

    errors = ask(image, ["twin", "only_inlined", "erly", "Reset_Handler", ""])
    assert "calls.c:twin" in errors["twin"] and "twin.c:twin" in errors["twin"]
    assert "inlined into run." in errors["only_inlined"]
    assert "The nearest name is early." in errors["erly"]
    assert "never returns" in errors["Reset_Handler"] and "no function" in errors[""]


# Each case is functions, and what is said of `f`: its flags, returns and landings, by their labels.
CASES = {
    "IT block": ("f: cmp r0, #0; it eq; a: bxeq lr; push {r4, lr}; itt ne; movne r0, #1;"
                 "b: popne {r4, pc}; pop {r4}; c: ldr pc, [sp], #4 | main: bl f; d: b .",
                 "", "complete a? b? c", "complete d+"),
    "data": ("f: tbb [pc, r0]; .byte 3, 3, 0x70, 0x47, 0x00, 0xbd; a: bx lr | main: bl f; d: nop",
             "", "complete a", "complete d"),
    "case after a call": ("f: a: bx lr | main: tbb [pc, r0]; 1: .byte (2f-1b)/2, (d-1b)/2;"
                          "2: bl f; d: bl f; e: bx lr", "", "complete a", "complete d+ e"),
    "case by address": ("f: a: bx lr | main: ldr pc, [r1, r0, lsl #2]; .align 2; .word d + 1;"
                        "bl f; d: bl f; e: bx lr", "", "complete a", "complete d+ e"),
    "computed goto": ("f: a: bx lr | main: adr.w r4, d + 1; bl f; d: bx r4", "", "complete a",
                      "complete d+"),
    "conditional call": ("f: a: bx lr | main: it ne; blne f; d: nop", "", "complete a",
                         "complete d+"),
    "shared tail": ("f: b.w g | g: b.w h | h: a: bx lr | main: bl f; d: bl g; nop",
                    "", "complete a+", "complete d"),
    "tail that is called too": ("f: push {lr}; bl h; cbz r0, 1f; a: pop {pc}; 1: pop {lr}; b.w g |"
                                "g: bx lr | h: b.w g | main: bl f; d: nop", "", "a", "complete d"),
    "tail behind a pointer": ("f: blx r0; b.w g | g: bx lr | main: bl f; d: nop; .word g",
                              "", "", "complete d"),
    "indirect tail": ("f: cbz r0, a; bx r0; a: bx lr | main: bl f; d: nop", "", "a", "complete d"),
    "tail callers": ("f: a: bx lr | g: b.w f | h: cbz r0, 1f; b.w g; 1: bx lr | k: b.w h |"
                     "main: bl g; d: bl h; e: bl k; i: nop", "", "complete a", "complete d e+ i+"),
    "handler": ("f: a: bx lr | tick: b.w f | main: nop", "", "complete a", "complete handler"),
    "halves": ("f: a: bx lr | main: movw r0, #:lower16:f; nop; movt r0, #:upper16:f; bl f; d: nop",
               "", "complete a", "d"),
    "pointer in a packed structure": ("f: a: bx lr | main: bl f; d: bx lr; .byte 1; .4byte f",
                                      "", "complete a", "d"),
    "loop": ("f: 1: subs r0, #1; bne 1b; a: bx lr | main: bl f; d: nop",
             "loops", "complete a", "complete d"),
    "mutual": ("f: push {lr}; bl g; a: pop {pc} | g: push {lr}; bl f; e: pop {pc} |"
               "main: bl f; d: nop", "recurses", "complete a", "complete d e"),
    "cold piece": ("f: beq.w f.cold; 1: a: bx lr | f.cold: bne.w 1b; b: bx lr | main: bl f; d: nop",
                   "", "complete a b", "complete d"),
    "fall": ("f: negs r0, r0 | g: a: bx lr | main: bl f; d: bl g; nop", "", "complete a+",
             "complete d"),
    "entered midway": ("f: nop; 1: a: bx lr | g: b.w 1b | main: bl f; d: bl g; nop",
                       "", "complete a+", "complete d"),
    "local subroutine": ("f: push {lr}; bl 1f; pop {pc}; 1: bx lr | main: bl f; d: nop",
                         "", "", "complete d"),
    "clones": ("f.constprop.0: bx lr | f.isra.0: a: bx lr | main: bl f.isra.0; d: nop",
               "copies", "complete a", "complete d"),
    "sole clone": ("f.isra.0: a: bx lr | main: bl f.isra.0; d: nop", "", "complete a",
                   "complete d"),
    "uncalled": ("f: a: bx lr | main: nop", "", "complete a", ""),
}


def assemble(directory, text, compiler="gcc", cpu="cortex-m4"):
    source = [".syntax unified; .thumb"]
    if "tick:" not in text:
        text += " | tick: bx lr"
    for body in text.split("|"):
        name = body.split(":")[0].strip()
        section = '.section .data.code, "awx"' if name.startswith("far") else ".text"
        source += [f"{section}; .align 1; .global {name}; .type {name}, %function", body,
                   "9: b 9b" if name == "main" else "", f".size {name}, . - {name}"]
    source += ['.section .vectors, "a"; g_pfnVectors: .word 0x20001000, main',
               ".fill 13, 4, 0; .word tick; .global Reset_Handler; .thumb_set Reset_Handler, main"]
    (directory / "a.s").write_text("\n".join(source) + "\n")
    run(*COMPILERS[compiler], f"-mcpu={cpu}", "-mthumb", "-nostdlib", "a.s", "-o", "a.elf",
        f"-Wl,--defsym=FLASH_START={FLASH:#x}", "-T", FIRMWARE / "flash.ld", cwd=directory)
    labels = {line.split()[2]: line.split()[0].lstrip("0")
              for line in run("llvm-nm", directory / "a.elf").splitlines()}
    return directory / "a.elf", lambda ends: {
        re.sub(r"^\w\b", lambda match: labels[match[0]], end) for end in ends.split()}


@pytest.mark.parametrize("case", CASES)
def test_hand_written_ways_in_and_out(tmp_path, case):
    text, flags, returns, landings = CASES[case]
    image, placed = assemble(tmp_path, text)
    assert ask(image, ["f"])["f"][2:] == (set(flags.split()), placed(returns), placed(landings))


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("cpu", ["cortex-m4", "cortex-m0"])
def test_a_veneer_is_followed_both_ways(tmp_path, compiler, cpu):
    image, placed = assemble(tmp_path, "far: a: bx lr | main: bl far; d: nop", compiler, cpu)
    for found in ask(image, ["far", "far [veneer]"]).values():
        assert (found.returns, found.landings) == (placed("complete a"), placed("complete d"))


def test_a_library_alias_keeps_the_name_that_was_asked_for(tmp_path):
    image, _ = assemble(tmp_path, "f: bx lr; .global __f; .thumb_set __f, f | main: bl f; nop")
    assert [found.name for found in ask(image, ["f", "__f"]).values()] == ["f", "__f"]


def test_folded_functions_are_named_together(tmp_path):
    (tmp_path / "a.c").write_text("""volatile int port;
        __attribute__((noinline)) void left(void) { port = 1; }
        __attribute__((noinline)) void right(void) { port = 1; }
        void start(void) { left(); right(); port = 2; }""")
    run(*COMPILERS["clang"], *CORTEX_M4, "-O1", "-g", "-nostdlib", "-ffunction-sections", "a.c",
        "-Wl,--icf=all,-e,start", "-o", "a.elf", cwd=tmp_path)
    bounds = ask(tmp_path / "a.elf", ["left", "right"])
    assert [found.name for found in bounds.values()] == ["left or right", "right or left"]


def test_code_that_cannot_be_told_from_data_is_refused(tmp_path):
    image = build(tmp_path, "gcc", ["-O2", "-g"])
    run("llvm-objcopy", "--wildcard", "--strip-symbol=$*", image)
    assert "before any strip step" in ask(image, ["leaf"])["leaf"]
