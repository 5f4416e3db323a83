"""Halts: where they land, the registers that they show, and the true stacks in the truth."""

import struct
from collections import Counter

import pytest

from stlink_client import (DBGMCU_CR, DCRDR, DCRSR, DEMCR, DHCSR, FLASH, HALT, PC, RAM, RUN,
                           S_REGRDY, Stlink, boot, symbols)

V3 = ("--probe", "stlink-v3")
FASTEST_SWD = ("F2610000", 8, "I", 24000)
SP, XPSR, MSP, PSP, MASKS = 13, 16, 17, 18, 20
COMP0, FUNCTION0, MATCHED = 0xE0001020, 0xE0001028, 1 << 24
FPCCR, FPCAR = 0xE000EF34, 0xE000EF38


def halts(probe, count):
    """Halts the core `count` times, and yields R0-R15, xPSR, MSP and PSP while it is halted."""
    probe.command(*FASTEST_SWD)
    for _ in range(count):
        probe.write(DHCSR, HALT)
        yield struct.unpack("<4x19I8x", probe.command("F23A", 88))
        probe.write(DHCSR, RUN)


def test_a_halt_lands_on_each_instruction_by_its_cycles(tmp_path):
    # R0 counts the instructions that have run, so it says whether the PC is the true one.
    code = "movs r0, #0\nadds r0, #1\nudiv r1, r1, r1\nadds r0, #1\nb start"
    with Stlink(*boot(tmp_path, code), *V3) as probe:
        seen = Counter((r[PC] - FLASH, r[0]) for r in halts(probe, 650))
    expected = {(8, 2): 50, (10, 0): 50, (12, 1): 350, (16, 1): 50, (18, 2): 150}
    assert set(seen) == set(expected)
    assert all(abs(seen[key] - n) < 5 * n**0.5 for key, n in expected.items())
    assert probe.truth["halted_cycles"] > 0 and not probe.truth["halted"] and probe.violated()


def test_a_halt_inside_an_it_block_keeps_its_conditions(tmp_path):
    code = """movs r4, #0
              movs r5, #0
        loop: cmp r0, r0
              itete eq
              addeq r4, #1
              addne r5, #1
              addeq r4, #1
              addne r5, #1
              b loop"""
    with Stlink(*boot(tmp_path, code), *V3) as probe:
        seen = {(r[PC] - FLASH, r[XPSR] & 0x0600FC00 != 0, r[4] % 2, r[5])
                for r in halts(probe, 200)}
    assert seen == {(12, False, 0, 0), (16, True, 0, 0), (18, True, 1, 0), (20, True, 1, 0),
                    (22, True, 0, 0), (24, False, 0, 0)}


@pytest.mark.parametrize("chip", ["stm32f4", "stm32u5"])
def test_thousands_of_halts_disturb_nothing(tmp_path, chip):
    # Unprivileged and on PSP, it counts in R4, in S0 and in a word that a comparator watches.
    code = """.fpu fpv4-sp-d16
              mov r1, #0x20000000
              msr psp, r1
              movs r0, #3
              msr control, r0
              isb
        loop: vmov r0, s0
              cmp r0, r4
              it ne
              movne r5, #1
              udiv r2, r2, r2
              udiv r2, r2, r2
              adds r4, #1
              vmov s0, r4
              str r4, [r1]
              b loop"""
    with Stlink(*boot(tmp_path, code), "--chip", chip, *V3, "--clock", "1M") as probe:
        probe.command(*FASTEST_SWD)
        probe.write(DEMCR, 1 << 24)
        probe.write(COMP0, RAM)
        probe.write(FUNCTION0, 0x82D if chip == "stm32u5" else 0xD)
        for _ in range(2500):  # more than one Unicorn engine serves
            probe.write(DHCSR, HALT)
            probe.write(DHCSR, RUN)
        probe.read(FUNCTION0)
        probe.wait_until(lambda: probe.read(FUNCTION0) & MATCHED)
        probe.write(DHCSR, HALT)
        assert probe.register(4) - probe.read(RAM) in (0, 1)
        assert [probe.register(n) for n in (5, SP, MASKS)] == [0, RAM, 7 << 24]


def test_a_register_is_stale_until_it_is_ready(tmp_path):
    with Stlink(*boot(tmp_path, "movs r0, #42\nb ."), "--clock", "100k", *V3) as probe:
        probe.command(*FASTEST_SWD)
        probe.write(DHCSR, HALT)
        for address, mask, early in (DHCSR, S_REGRDY, 0), (DCRDR, 0xFF, 7):
            probe.write(DCRDR, 7)
            # One batch writes DCRSR and reads a few core cycles later.
            probe.command("F251", 0, "I", 4)
            probe.send(struct.pack("<4B4I", 5, 1, 2, 3, 0, DCRSR, 0, address))
            assert struct.unpack("<12xI16x", probe.command("F252", 32))[0] & mask == early
            probe.wait_until(lambda: probe.read(DHCSR) & S_REGRDY)
            assert probe.read(DCRDR) == 42

        probe.write(DHCSR, RUN)
        assert probe.command("F233", 8, "B", PC)[4:] == struct.pack("<I", 42)
        assert not probe.read(DHCSR) & S_REGRDY
    assert probe.violated("not halted")


# An unprivileged thread with floating-point state and an odd stack takes an SVC. The handler waits
# for the debugger, and then uses the FPU.
FP_FRAME = """.fpu fpv4-sp-d16
          b 1f
          .org 11 * 4
          .word handler
    1:    ldr r0, =0x20000804
          msr psp, r0
          movs r0, #3
          msr control, r0
          isb
          vmov s0, r0
          bl caller
    back: b .
    caller:
          svc 0
    after: vmov r0, s0
          mov r1, #0x20000000
          str r0, [r1, #4]
          bx lr
    .thumb_func
    handler:
          mov r1, #0x20000000
          ldr r0, [r1]
          cmp r0, #0
          beq handler
          vmov s0, r1
    2:    ldr r0, [r1]
          cmp r0, #1
          beq 2b
          bx lr"""


def test_a_floating_point_frame_is_padded_and_filled_lazily(tmp_path):
    options = boot(tmp_path, FP_FRAME)
    at = symbols(options[1])
    frame = 0x20000804 - 4 - 0x68
    with Stlink(*options) as probe:
        probe.write(DHCSR, HALT)
        assert [probe.register(n) for n in (SP, 14, MSP, PSP, MASKS)] == [
            0x20001000, 0xFFFFFFED, 0x20001000, frame, 1 << 24]
        assert probe.register(XPSR) & 0x1FF == 11
        pc, xpsr, s0 = probe.read_words(frame + 0x18, 3)
        assert (pc, xpsr & 0x3FF, s0) == (at["after"], 0x200, 0)
        assert (probe.read(FPCCR) & 1, probe.read(FPCAR)) == (1, frame + 0x20)

        probe.write(RAM, 1)
        probe.write(DHCSR, RUN)
        probe.wait_until(lambda: not probe.read(FPCCR) & 1)
        assert probe.read(frame + 0x20) == 3
        probe.write(RAM, 2)
        probe.wait_until(lambda: probe.read(RAM + 4) == 3)
        probe.write(DHCSR, HALT)
    inside, outside = probe.truth["halt_stacks"]
    assert [int(address, 16) for address in inside["frames"][1:]] == [at["after"], at["back"]]
    assert [inside[key] for key in ("interrupted", "exception", "fp_frames", "padded_frames")] == [
        [1], 11, 1, 1]
    assert outside["frames"] == [f"{at['back']:#010x}"] and probe.truth["halted"]


def test_true_stacks_follow_recursion_tail_calls_and_failed_conditions(tmp_path):
    # R4 is the depth of the recursion, whose base case branches to the return address.
    code = """movs r4, #0
              bl recurse
        back: cmp r0, r0
              it ne
              blne recurse
              b start
        recurse:
              push {lr}
              adds r4, #1
              cmp r4, #3
              beq again
              bl recurse
        again: pop {lr}
              ldr r0, =leaf
              bx r0
        .thumb_func
        leaf: subs r4, #1
        last: bx lr"""
    options = boot(tmp_path, code)
    at = symbols(options[1])
    with Stlink(*options, *V3) as probe:
        seen = list(halts(probe, 300))
    depths = set()
    for registers, halt in zip(seen, probe.truth["halt_stacks"], strict=True):
        pc = registers[PC]
        depth = registers[4] + (pc in (at["recurse"], at["recurse"] + 2, at["last"]))
        callers = [at["again"]] * (depth - 1) + [at["back"]] * (depth > 0)
        assert [int(address, 16) for address in halt["frames"]] == [pc, *callers]
        depths.add(depth)
    assert depths == {0, 1, 2, 3}


@pytest.mark.parametrize("chip", ["stm32f4", "stm32u5"])
def test_a_halt_wakes_a_sleeping_core(tmp_path, chip):
    code = "mov r1, #0x20000000\nwfi\nstr r1, [r1]\nb ."
    with Stlink(*boot(tmp_path, code), "--chip", chip, *V3) as probe:
        if chip == "stm32f4":
            probe.write(DBGMCU_CR, 1)
        assert [r[PC] for r in halts(probe, 1)] == [FLASH + 14]
        probe.wait_until(lambda: probe.read(RAM) == RAM)
    assert probe.truth["halt_stacks"][0]["asleep"]
