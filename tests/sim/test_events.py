"""What the DWT reports besides samples: writes, exceptions and counters, beside their truth."""

from collections import Counter

import pytest

from stlink_client import (DBGMCU_CR, DWT_CTRL, EXCTRCENA, ITM_TCR, RAM, Stlink, boot,
                           interval_bits)
from support.sim import run_sim
from swo_reader import packets, timed, values

COMP1, MASK1, FUNCTION1 = 0xE0001030, 0xE0001034, 0xE0001038
TIMESTAMPS = {ITM_TCR: 0x1000F}
FAST = {"baud": 16_000_000, "buffer": 16384}
U5_DBGMCU_CR = 0xE0044004
WATCHED = RAM + 8

# Waits for a non-zero word at RAM, and clears it when done. `pause` lets a slow link drain.
ON_REQUEST = """b 8f
          .org 16 * 4
          .word outer, inner
    pause: movs r3, #250
    9:    subs r3, #1
          bne 9b
          bx lr
    .thumb_func
    outer: push {r4, lr}
          bl pause
          movs r0, #2
          str r0, [r5]
          isb
          bl pause
          pop {r4, pc}
    .thumb_func
    inner: b pause
    8:    mov r4, #0x20000000
          ldr r5, =0xE000E200
          movs r0, #0x80
          str r0, [r5, #0x200]
          movs r0, #3
          ldr r1, =0xE000E100
          str r0, [r1]
    7:    ldr r6, [r4]
          cmp r6, #0
          beq 7b
    6:    %s
          subs r6, #1
          bne 6b
          str r6, [r4]
          b 7b"""


def run_on_request(folder, body, times, *options, registers=(), **setup):
    with Stlink(*boot(folder, ON_REQUEST % body), "--probe", "stlink-v3", *options) as probe:
        if "stm32u5" in options:
            probe.write(U5_DBGMCU_CR, 0x30)
            setup["changes"] = {DBGMCU_CR: None, **setup.get("changes", {})}
        probe.start_trace(**setup)
        for address, value in registers:
            probe.write(address, value)
        probe.write(RAM, times)
        probe.wait_until(lambda: probe.read(RAM) == 0)
        return packets(probe.capture(0)), probe


WRITES = """str r6, [r4, #8]
            bl pause
            cmp r6, r6
            ite eq
            strbeq r6, [r4, #9]
            strne r4, [r4, #8]
            bl pause
            ldr r0, [r4, #8]
            str r4, [r4, #4]
            str r4, [r4, #12]"""
EVERY_WRITE = [("write1", 2), ("byte-write1", 2), ("write1", 1), ("byte-write1", 1)]


@pytest.mark.parametrize("chip, mask, function, expected", [
    ("stm32f4", 2, 0xD, EVERY_WRITE),
    ("stm32f4", 0, 0xD, EVERY_WRITE[::2]),
    ("stm32f4", 2, 0x2D, [("address1", 8), ("address1", 9)] * 2),
    ("stm32f4", 2, 0x6, []),
    ("stm32u5", 0, 0x82D, EVERY_WRITE),
    ("stm32u5", 2, 0xD, []),
])
def test_data_trace_in_each_architectures_encoding(tmp_path, chip, mask, function, expected):
    found, probe = run_on_request(
        tmp_path, WRITES, 2, "--chip", chip, sources=0,
        registers=[(COMP1, WATCHED), (MASK1, mask), (FUNCTION1, function)])
    assert found == expected and probe.violated()
    assert "DWT_FUNCTION1" in probe.truth["changed_registers"]


def test_cycles_under_each_value_of_a_word_match_the_timestamps(tmp_path):
    found, probe = run_on_request(
        tmp_path, "str r6, [r4, #8]\nbl pause", 20, "--watch", f"{RAM:#x}+8", sources=0,
        registers=[(COMP1, WATCHED), (FUNCTION1, 0xD)], changes=TIMESTAMPS, **FAST)
    writes = [(cycle, value) for cycle, kind, value in timed(found) if kind == "write1"]
    assert [value for _, value in writes] == list(range(20, 0, -1))
    for (begin, value), (end, _) in zip(writes, writes[1:]):
        assert probe.truth["watched"][f"{value:#010x}"] == {
            "cycles": end - begin, "sleep_cycles": 0, "handler_cycles": 0, "switches": 1}


@pytest.mark.parametrize("word, cause", [
    ("absent", "no symbol 'absent'"), ("", "no symbol ''"), ("pxCurrentTCB+x", "a word in memory"),
    ("0x40000000", "a word in memory")])
def test_a_word_that_cannot_be_watched_is_refused(word, cause):
    result, _ = run_sim(["true"], "--watch", word)
    assert result.returncode == 1 and cause in result.stderr


def test_nested_exceptions_last_as_their_timestamps_say(tmp_path):
    found, probe = run_on_request(tmp_path, "movs r0, #1\nstr r0, [r5]\nisb\nbl pause", 50,
                                  sources=EXCTRCENA, changes=TIMESTAMPS, **FAST)
    events = [(cycle, value) for cycle, kind, value in timed(found) if kind == "exception"]
    assert [value for _, value in events] == [0x1010, 0x1011, 0x2011, 0x3010, 0x2010, 0x3000] * 50

    def spread(cycles):
        return {"total": sum(cycles), "min": min(cycles), "max": max(cycles)}

    runs = [[cycle for cycle, _ in events[at:at + 6]] for at in range(0, len(events), 6)]
    inner, outer = [t[2] - t[1] for t in runs], [t[4] - t[0] for t in runs]
    assert probe.truth["exceptions"] == {
        "16": {"count": 50, "elapsed": spread(outer),
               "own": spread([a - b for a, b in zip(outer, inner)])},
        "17": {"count": 50, "elapsed": spread(inner), "own": spread(inner)}}


def test_a_burst_of_writes_overflows(tmp_path):
    found, probe = run_on_request(tmp_path, "str r6, [r4, #8]\n" * 10, 1, sources=0,
                                  registers=[(COMP1, WATCHED), (FUNCTION1, 0xD)])
    assert found == [("write1", 1)] * 3 + [("overflow", None)]
    assert probe.truth["packets_dropped"] == 7


def test_counters_wrap_every_256_events(tmp_path):
    # Each tick wakes the core for one division (7 cycles), one load (2), one folded IT, and
    # two branches (3 each). Entry and return take 22.
    code = """b 1f
              .org 15 * 4
              .word tick
        .thumb_func
        tick: bx lr
        1:    ldr r1, =0xE000E010
              movs r0, #250
              str r0, [r1, #4]
              movs r0, #7
              str r0, [r1]
        2:    wfi
              udiv r0, r0, r0
              ldr r0, [sp]
              it eq
              moveq r0, #1
              b 2b"""
    names = ["cpi", "exc", "sleep", "lsu", "fold"]
    with Stlink(*boot(tmp_path, code), "--probe", "stlink-v3", "--clock", "1M") as probe:
        probe.start_trace(sources=0x1F << 17, baud=1_000_000, buffer=16384,
                          changes={0xE0040010: 0, DWT_CTRL: interval_bits(1024) & ~1})
        data = bytearray()
        probe.wait_until(lambda: data.extend(probe.poll_trace()) or b"\x05\x10" in data)
        wraps = Counter(values(packets(bytes(data) + probe.capture(0)), "wrap"))
        left = probe.read_words(0xE0001008, 5)
    counters = probe.truth["counters"]
    assert [256 * wraps[1 << i] + left[i] for i in range(5)] == [counters[name] for name in names]
    assert [counters[name] / counters["fold"] for name in names] == pytest.approx(
        [10, 22, 213, 1, 1], rel=0.1)
