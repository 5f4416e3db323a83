"""Instruction matches, timestamps, and the truth's calls."""

import pytest

from stlink_client import EXCTRCENA, ITM_TER, PCSAMPLENA, RAM, Stlink, boot, symbols
from support.sim import demo_elf, function_cycles, run_sim
from swo_reader import timed, values
from test_events import FAST, ON_REQUEST, TIMESTAMPS, run_on_request

U5 = ("--chip", "stm32u5")
MATCH, MATCHED = 0x422, 1 << 24
PAUSE = 1 + 250 * 3 + 3  # the cycles of `pause`, with its return


def comparators(folder, body, *labels, function=MATCH, offset=0):
    """Registers that set a comparator on each label."""
    addresses = symbols(boot(folder, ON_REQUEST % body)[1])
    return [pair for n, label in enumerate(labels) for pair in (
        (0xE0001020 + 16 * n, addresses[label] + offset), (0xE0001028 + 16 * n, function))]


def cycles_of(found, kind):
    return [cycle for cycle, other, _ in timed(found) if other == kind]


STRAIGHT = """bl pause
              nop
       first: udiv r0, r0, r0
              cmp r0, r0
              it ne
     skipped: movne r1, r1
              ldr r0, [r4]"""


def test_a_match_has_its_instructions_cycle_among_the_samples(tmp_path):
    registers = comparators(tmp_path, STRAIGHT, "first", "skipped")
    found, probe = run_on_request(tmp_path, STRAIGHT, 300, *U5, registers=registers, interval=320,
                                  changes=TIMESTAMPS, **FAST)
    first, skipped = cycles_of(found, "match0"), cycles_of(found, "match1")
    assert len(first) == 300 and set(values(found, "match0", "match1")) == {1}
    assert [b - a for a, b in zip(first, skipped)] == [8] * 300
    # Samples keep their own grid, and those in the division name it.
    samples = [(cycle, pc) for cycle, kind, pc in timed(found) if kind == "pc"]
    assert len({cycle % 320 for cycle, _ in samples}) == 1
    inside = [pc for cycle, pc in samples if any(0 <= cycle - a < 7 for a in first)]
    assert set(inside) == {registers[0][1]} and probe.violated()


@pytest.mark.parametrize("options, function, offset, packets, matched", [
    (U5, MATCH, 0, 2, True),
    ((*U5, "--no-instruction-match"), MATCH, 0, 0, True),
    (U5, 0x402, 0, 0, True),
    (U5, MATCH, 1, 0, False),
    (U5, MATCH, 2, 0, False),
    (U5, 0x432, 0, 0, False),
    (U5, 0x022, 0, 0, False),
    (U5, 0x822, 0, 0, False),
    ((), MATCH, 0, 0, False),
])
def test_only_the_documented_setting_matches(tmp_path, options, function, offset, packets, matched):
    body = STRAIGHT + "\nldr r0, =0xE0001028\nldr r0, [r0]\nstr r0, [r4, #8]"
    found, probe = run_on_request(
        tmp_path, body, 2, *options, "--writes", f"{RAM:#x}+8:4", sources=0,
        registers=comparators(tmp_path, body, "first", function=function, offset=offset))
    assert found == [("match0", 1)] * packets
    (reads,) = probe.truth["writes"].values()
    assert [int(read["value"], 16) & MATCHED != 0 for read in reads] == [matched] * 2


def test_an_abandoned_instruction_matches_twice(tmp_path):
    body = "movs r0, #2\nstr r0, [r5]\nisb\nnext: bl pause"
    found, _ = run_on_request(tmp_path, body, 1, *U5, sources=EXCTRCENA, changes=TIMESTAMPS,
                              registers=comparators(tmp_path, body, "next", "inner"), **FAST)
    events = timed(found)
    assert [(cycle - events[0][0], kind, value) for cycle, kind, value in events] == [
        (0, "match0", 1), (12, "exception", 0x1011), (12, "match1", 1),
        (15 + PAUSE, "exception", 0x2011), (25 + PAUSE, "exception", 0x3000),
        (25 + PAUSE, "match0", 1)]


FUNCTIONS = """bl early
               movs r0, #2
               bl recurse
               movs r0, #3
               bl again
               bl before
               bl preempted
        after: b 5f
        early: cmp r0, r0
               it ne
               bxne lr
               it eq
               bxeq lr
               udf #0
      recurse: push {lr}
               subs r0, #1
               it pl
               blpl recurse
               pop {pc}
        again: subs r0, #1
               bne again
               bx lr
       before: b.w tail
         tail: b pause
    preempted: movs r0, #1
               str r0, [r5]
               isb
               bx lr
        5:"""


def test_the_truth_times_every_shape_of_call(tmp_path):
    names = ["early", "recurse", "again", "before", "tail", "preempted", "inner"]
    found, probe = run_on_request(
        tmp_path, FUNCTIONS, 3, *U5, *(f"--time={name}" for name in names), sources=EXCTRCENA,
        registers=comparators(tmp_path, FUNCTIONS, "preempted", "after"), changes=TIMESTAMPS,
        **FAST)
    calls = probe.truth["calls"]
    outer = probe.truth["exceptions"]["16"]["elapsed"]["max"]
    assert {name: [(call["elapsed"], call["own"], call["return_cycles"]) for call in rows]
            for name, rows in calls.items()} == {
        "early": [(8, 8, 3)] * 3,
        "recurse": [(30, 30, 4), (20, 20, 4), (10, 10, 4)] * 3,
        "again": [(12, 12, 3)] * 3,
        "before": [(6 + PAUSE, 6 + PAUSE, 3)] * 3,
        "tail": [(3 + PAUSE, 3 + PAUSE, 3)] * 3,
        "preempted": [(8 + 22 + outer, 8 + 22, 3)] * 3,
        "inner": [(3 + PAUSE, 3 + PAUSE, 3)] * 3}
    entries, exits = cycles_of(found, "match0"), cycles_of(found, "match1")
    assert [b - a for a, b in zip(entries, exits)] == [8 + 22 + outer] * 3
    assert len({call["begin_cycle"] - a for call, a in zip(calls["preempted"], entries)}) == 1
    assert not any(call["traced"] for call in calls["early"])


def test_own_time_leaves_out_other_threads():
    with Stlink("--time", "fir_filter") as probe:
        probe.sleep(0.5)
        probe.start_trace(sources=PCSAMPLENA)
        probe.capture(0.5)
        probe.sleep(0.5)
    calls = probe.truth["calls"]["fir_filter"]
    interrupted = [call for call in calls if call["elapsed"] > call["own"]]
    assert len(interrupted) > 10
    # What is left over is the entries and returns of exceptions, and one unfinished call.
    executed = function_cycles(demo_elf(), probe.truth)["fir_filter"]
    own = [call["own"] for call in calls]
    assert -max(own) < sum(own) - executed < 0.005 * executed
    traced = "".join("T" if call["traced"] else "-" for call in calls)
    assert set(traced.strip("-")) == {"T"} and traced[0] == traced[-1] == "-"


def test_a_function_that_is_not_there_is_refused():
    result, _ = run_sim(["true"], "--time", "absent")
    assert result.returncode == 1 and "no symbol 'absent' for --time" in result.stderr


@pytest.mark.parametrize("options, expected", [
    ((), [("port1", 0), ("time", 0), ("byte-port2", 2), ("time", 2), ("byte-port2", 4),
          ("time", 4)]),
    # Five bytes, a stamp of three and two packets of two take ten cycles a byte.
    (("--late-timestamps",), [("port1", 0), ("time", 0), ("byte-port2", 120), ("byte-port2", 120),
                              ("late", 120)]),
])
def test_a_packet_that_finds_the_link_busy_may_be_stamped_late(tmp_path, options, expected):
    body = "bl pause\nmov r0, #0xE0000000\nstr r6, [r0, #4]\nstrb r6, [r0, #8]\nstrb r6, [r0, #8]"
    found, _ = run_on_request(tmp_path, body, 2, *options, sources=0, registers=[(ITM_TER, 6)],
                              changes=TIMESTAMPS, **FAST)
    assert [kind for kind, _ in found] == [kind for kind, _ in expected] * 2
    cycles = [cycle for cycle, _, _ in timed(found)][3:]
    assert [cycle - cycles[0] for cycle in cycles] == [
        cycle for kind, cycle in expected if "port" in kind]
