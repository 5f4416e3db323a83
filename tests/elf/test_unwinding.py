"""The unwinder on made-up stacks: what no simulated core shows, and what no sound core would."""

import random
import subprocess

import pytest
from resolver import INSPECT, addresses_of, function, section_headers
from support import SOURCE
from support.firmware import CORTEX_M4, assemble, run
from test_damage import MUTATIONS, mutate

SP = 0x20001000
THUMB = 1 << 24
PERSONALITIES = [f"-Wl,--defsym=__aeabi_unwind_cpp_pr{n}=0" for n in range(3)]

CODE = """.word 0x20010000, reset, handler
.type reset, %function
reset: bl worker
in_reset: b reset
.type worker, %function
worker: push {r4, lr}
in_worker: bl worker
after_call: pop {r4, pc}
.type handler, %function
handler: bx lr
.type forever, %function
forever: bl worker
in_forever: b forever
.type thread_exit, %function
thread_exit: b thread_exit
"""


class Image:
    def __init__(self, elf):
        self.elf = elf
        self.at = {name: int(address, 16) & ~1 for address, _, name in
                   map(str.split, run("llvm-nm", elf).splitlines())}

    def word(self, value):
        """A name stands for a return address, and one after a colon for an instruction's own."""
        if isinstance(value, int):
            return value
        return self.at[value[1:]] if value[0] == ":" else self.at[value] | 1

    def unwind(self, pc, stack=(), process_stack=(), *, lr=0, r7=0, exception=0, secure_fp=False):
        """How it ended, and the frames by their labels."""
        numbers = [self.word(pc), self.word(lr), r7, exception, secure_fp, len(stack),
                   *map(self.word, [*stack, *process_stack])]
        [(end, *frames)] = unwind(self.elf, [numbers])
        names = {address: name for name, address in self.at.items()}
        return end, [names[int(frame, 16)] for frame in frames]


def unwind(elf, cores):
    result = subprocess.run([INSPECT, "unwind", elf], capture_output=True, text=True, timeout=120,
                            input="".join(" ".join(f"{n:x}" for n in c) + "\n" for c in cores))
    assert result.returncode in (0, 1), result.stderr
    assert all(str(elf) in line for line in result.stderr.splitlines())
    return [line.split("\t") for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    return Image(assemble(tmp_path_factory.mktemp("image") / "image.elf", CODE))


def frame(xpsr=THUMB):
    return [0, 0, 0, 0, 0, 0, ":in_worker", xpsr]


REST = [0, "in_reset"]
SIGNED = [0xFEFA125B] + [0] * 9


@pytest.mark.parametrize("exc_return, stack, secure_fp", [
    (0xFFFFFFF9, frame() + REST, False),
    (0xFFFFFFF9, frame(THUMB | 1 << 9) + [0] + REST, False),
    (0xFFFFFFE9, frame() + [0] * 18 + REST, False),
    (0xFFFFFFB8, frame() + REST, False),  # Armv8-M, Non-secure
    (0xFFFFFFA8, frame() + [0] * 18 + REST, True),
    (0xFFFFFFE9, frame() + [0] * 34 + REST, True),
    (0xFFFFFFD9, SIGNED + frame() + REST, False),
])
def test_exception_frames_on_either_stack(image, exc_return, stack, secure_fp):
    whole = ("finished", ["handler", "in_worker", "in_reset"])
    options = {"exception": 15, "secure_fp": secure_fp}
    assert image.unwind("handler", stack, lr=exc_return, **options) == whole
    assert image.unwind("handler", [], stack, lr=exc_return | 4, **options) == whole
    assert image.unwind("handler", stack[:-1], lr=exc_return, **options) == ("short", whole[1][:2])


@pytest.mark.parametrize("exc_return, stack, end", [
    (0xFFFFFFF8, frame(), "security"),
    (0xFFFFFFB9, frame(), "security"),
    (0xFEFFFFFF, [], "security"),
    (0xFFFFFFD9, [0] * 10 + frame(), "bad-stack"),
    (0xFFFFFFF9, frame(0), "bad-stack"),
    (0xFFFFFFF9, frame(THUMB | 11), "bad-stack"),
    (0xFFFFFFF1, frame(), "bad-stack"),
    (0, [], "bad-stack"),
])
def test_a_handler_that_leads_nowhere_is_marked(image, exc_return, stack, end):
    assert image.unwind("handler", stack + REST, lr=exc_return, exception=15) == (end, ["handler"])


@pytest.mark.parametrize("link, end", [
    ("thread_exit", "finished"), (0, "finished"), (0xFFFFFFFF, "finished"),
    ("in_worker", "bad-stack"), (":after_call", "bad-stack"), (0x1FFF0001, "bad-stack"),
    (0xFFFFFFFD, "bad-stack"),
])
def test_only_a_call_is_returned_to_and_only_a_kernels_link_ends_a_thread(image, link, end):
    assert image.unwind("in_worker", [0, link]) == (end, ["in_worker"])


def test_a_function_that_keeps_no_link_is_a_threads_entry_if_nothing_calls_it(image, elf):
    assert image.unwind("in_forever", lr="in_forever") == ("finished", ["in_forever"])
    called = Image(assemble(elf, CODE + "bl forever"))
    assert called.unwind("in_forever", lr="in_forever") == ("no-rule", ["in_forever"])


def test_the_limit_of_frames(image):
    end, frames = image.unwind("in_worker", [0, "after_call"] * 1022 + REST)
    assert (end, len(frames)) == ("finished", 1024)
    end, frames = image.unwind("in_worker", [0, "after_call"] * 1023 + REST)
    assert (end, len(frames)) == ("too-deep", 1024)


# The code does not tell this frame's size, so only a table can.
OPAQUE = """.type opaque, %function
opaque: {}
push {{r4, lr}}
add sp, r4
{}
bl worker
in_opaque: nop
{}
.size opaque, . - opaque
"""


@pytest.mark.parametrize("directives, words", [
    (".save {r4, lr}; .pad #16", 5),
    (".save {r0-r3}; .save {r4, r6, r9, lr}; .pad #1200", 303),
    (".save {r4-r11, lr}; .vsave {d8-d10}; .vsave {d1-d2}; .pad #4", 19),
    (".save {r7, lr}; .setfp r7, sp, #4; .pad #400", 3),
    (".personality worker; .save {r4, lr}; .save {r8}; .pad #300; .pad #8", 79),
    (".unwind_raw 4, 0xb4; .save {lr}; .unwind_raw 4, 0xb4", 1),
])
def test_exidx(elf, directives, words):
    text = ".fpu vfpv3\n" + CODE + OPAQUE.format(".fnstart", directives, ".fnend")
    image = Image(assemble(elf, text, *PERSONALITIES))
    stack = [0] * words + ["in_reset"] + [0] * 4
    assert image.unwind("in_opaque", stack, r7=SP + 12) == ("finished", ["in_opaque", "in_reset"])
    assert image.unwind("worker", stack, lr="in_opaque", r7=SP + 12)[0] == "finished"


def test_debug_frame_goes_before_exidx_and_without_either_nothing_is_guessed(elf):
    stack = [0, "after_call", 0, "in_reset"]
    both = OPAQUE.format(".cfi_sections .debug_frame; .cfi_startproc; .fnstart",
                         ".cfi_def_cfa_offset 16; .cfi_offset lr, -4; .save {r4, lr}",
                         ".fnend; .cfi_endproc")
    image = Image(assemble(elf, CODE + both, "-g", *PERSONALITIES))
    assert image.unwind("in_opaque", stack) == ("finished", ["in_opaque", "in_reset"])
    for ending in ("", ".fnstart; .cantunwind; .fnend"):
        image = Image(assemble(elf, CODE + OPAQUE.format(ending, "", "")))
        assert image.unwind("in_opaque", stack) == ("no-rule", ["in_opaque"])


def test_the_frames_of_dropped_functions_are_ignored_when_flash_starts_at_zero(elf):
    dead = ('.section .text.dead, "ax"\n.cfi_startproc\n.cfi_def_cfa_offset 8\n.cfi_offset lr, -4\n'
            + function("dead", 400) + ".cfi_endproc\n.text\n")
    text = ".cfi_sections .debug_frame\n" + dead + ".global reset\n" + CODE
    image = Image(assemble(elf, text + OPAQUE.format("", "", ""), "-g",
                           "-Wl,--gc-sections,-u,reset", base=0))
    assert "dead" not in image.at
    assert image.unwind("in_opaque", REST) == ("no-rule", ["in_opaque"])


@pytest.mark.parametrize("body, words", [
    # The call does not return, and the code behind it has no frame.
    ("cbz r0, 1f; push {r4, lr}; bl worker; nop; 1: here: bx lr", None),
    ("push {r4, lr}; bl worker; cbz r0, 1f; pop {r4, lr}; b here; 1: bl worker; here: bx lr", None),
    ("push {r4, lr}; itt eq; popeq {r4, lr}; beq worker; here: pop {r4, pc}", 1),
    ("tbb [pc, r0]; .byte 1, 3; push {r4, lr}; b here; bx lr; here: pop {r4, pc}", 1),
    ("push {lr}; mov pc, r0; .word 0xb082b082; sub sp, #8; here: add sp, #8; pop {pc}", 2),
    ("strd r4, lr, [sp, #-16]!; sub.w sp, sp, #1024; vpush {s16}; here: b here", 258),
])
def test_frames_are_worked_out_from_the_code(elf, body, words):
    text = f".fpu vfpv3\n{CODE}.type subject, %function\nsubject: {body}\n.size subject, .-subject"
    image = Image(assemble(elf, text))
    if words is None:
        found = image.unwind("here", [0] * 8, lr="in_reset")
    else:
        found = image.unwind("here", [0] * words + ["in_reset"])
    assert found == ("finished", ["here", "in_reset"])


def test_hostile_stacks_code_and_tables(tmp_path, elf):
    sound = tmp_path / "sound.elf"
    run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-g", "-funwind-tables", "-nostdlib",
        *PERSONALITIES, "-T", SOURCE / "data/demo/stm32f407.ld",
        SOURCE / "tests/capture/firmware/nested.c", "-o", sound)
    data, addresses = sound.read_bytes(), addresses_of(sound)
    headers = section_headers(data)
    spans = [headers[name][1:] for name in (".text", ".debug_frame", ".ARM.exidx")]
    ends = set()
    for seed in range(MUTATIONS):
        rng = random.Random(seed)

        def word():
            return rng.choice([rng.choice(addresses) | 1] * 4 + [
                0xFFFFFF80 | rng.getrandbits(7), THUMB, rng.getrandbits(32), SP + 8, 0xFFFFFFFC])

        cores = [[pc, word(), word(), rng.choice([0, 15]), 1, 40, *(word() for _ in range(80))]
                 for pc in rng.sample(addresses, 60)]
        elf.write_bytes(mutate(data, spans, rng))
        results = unwind(elf, cores)
        assert len(results) == len(cores), f"seed {seed}"
        ends |= {result[0] for result in results}
    assert ends >= {"finished", "bad-stack", "security"}
