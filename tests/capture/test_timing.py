"""Timing functions by Armv8-M's comparators, and regions by markers."""

import pytest

from calls import V8_M, cycles, time_calls
from recording import build, record
from support.cli import SWOOP_CLI, cli, cli_json
from support.sim import run_sim

MARKER_CYCLES = 12  # of the two markers themselves, and of the call between them
SWITCH_CYCLES = 1200  # of a tick and a PendSV
F4 = "--probe stlink-v3"
SETTLES = {"settles": True, "duration": "2s"}


def assert_every_call_exact(timing, slack=0, own=0.98):
    pairs = timing.align(slack)
    assert len(pairs) > 300 and timing.row["count"] == len(timing.runs)
    assert timing.share_timed() >= 0.98 and timing.share_timed("own") >= own
    return pairs


@pytest.mark.parametrize("macros", [[], ["TICKS"]])
@pytest.mark.parametrize("subject", ["plain", "returns_early", "returns_in_it", "ends_in_tail_call",
                                     "loops_to_entry", "returns_often"])
def test_every_call_has_its_true_times(tmp_path, subject, macros):
    timing = time_calls(tmp_path, *macros, subject=subject)
    pairs = assert_every_call_exact(timing)
    assert timing.recording.codes == set() and not timing.row["count_is_lower_bound"]
    assert any(run.own and run.elapsed > run.own for run, _ in pairs) == bool(macros)
    for (run, call), (_, earlier) in zip(pairs[2:], pairs[1:]):
        assert run.period in (None, call["begin_cycle"] - earlier["begin_cycle"])
    assert timing.share_timed("period") >= 0.98


@pytest.mark.parametrize("subject", ["returns_early", "returns_in_it", "ends_in_tail_call"])
def test_a_function_called_through_a_pointer_is_timed_by_its_returns(tmp_path, subject):
    assert_every_call_exact(time_calls(tmp_path, "TICKS", "BY_POINTER", subject=subject))


@pytest.mark.parametrize("subject", ["plain", "ends_in_tail_call", "returns_often"])
def test_a_handlers_tail_call_is_timed(tmp_path, subject):
    assert_every_call_exact(time_calls(tmp_path, "IN_HANDLER", subject=subject, **SETTLES), own=0)


def test_recursion_gives_each_level_its_time(tmp_path):
    assert_every_call_exact(time_calls(tmp_path, subject="recurses"))


@pytest.mark.parametrize("subject", ["plain", "returns_in_it"])
def test_own_time_leaves_other_threads_and_their_switches_out(tmp_path, subject):
    timing = time_calls(tmp_path, "THREADS", subject=subject, options="--exceptions --rate 1000")
    true = {(call["own"] - less, call["elapsed"] - less) for call in timing.truth
            for less in (0, call["return_cycles"])}
    exact = [(run.own, run.elapsed) for run in timing.runs if run.own and run.elapsed]
    assert set(exact) <= true and len(exact) > 0.95 * len(timing.runs)
    assert sum(elapsed > 10 * own for own, elapsed in exact) > 5


def test_where_interrupts_would_cost_calls_the_own_time_includes_them_and_says_so(tmp_path):
    timing = time_calls(tmp_path, "THREADS", **SETTLES)
    assert_every_call_exact(timing, own=0)
    assert timing.row["includes_interrupts"] and not timing.row["count_is_lower_bound"]
    longest = max(call["own"] for call in timing.truth)
    assert longest - 100 < cycles(timing.row["max_s"]) < longest + SWITCH_CYCLES
    assert "plain (with interrupts)" in cli("events", timing.session).stdout


@pytest.mark.parametrize("macros, known", [([], True), (["turn=ch_system"], False)])
def test_a_kernel_that_switches_in_thread_mode_may_have_done_so_unseen(tmp_path, macros, known):
    timing = time_calls(tmp_path, *macros, duration="100ms")
    timing.align()
    whole = [run for run in timing.runs if run.elapsed]
    assert len(whole) > 20 and {run.own is not None for run in whole} == {known}


def test_with_too_few_comparators_all_calls_count_and_some_have_times(tmp_path):
    timing = time_calls(tmp_path, "BY_POINTER", subject="returns_often")
    timing.align()
    assert timing.recording.codes == {"partly-timed"} and 0.5 < timing.share_timed() < 0.9
    assert timing.row["max_elapsed_is_lower_bound"] and not timing.row["count_is_lower_bound"]


@pytest.mark.parametrize("board", ["--late-timestamps", "--probe stlink-v2-1",
                                   "--probe jlink", "--probe cmsis-dap-stream"])
def test_a_slower_link_gives_the_right_time_or_none(tmp_path, board):
    timing = time_calls(tmp_path, "TICKS", board=f"{V8_M} {board}", subject="returns_in_it")
    timing.align()
    assert timing.share_timed() > 0.5 and not timing.row["count_is_lower_bound"]


def test_a_maximum_with_losses_is_a_lower_bound(tmp_path):
    timing = time_calls(tmp_path, "TICKS", "TICK_WORK=1", board="--chip stm32u5",
                        options="--exceptions")
    assert "overflow" in timing.recording.codes and timing.row["max_elapsed_is_lower_bound"]
    true = {call["elapsed"] - less for call in timing.truth for less in (0, call["return_cycles"])}
    assert {run.elapsed for run in timing.runs} - {None} <= true
    assert "may be above" in cli("check", timing.session, "--max-time", "plain=1s", status=1).stderr


def test_an_overrun_in_one_run_of_500_is_traced_to_its_function(tmp_path):
    timing = time_calls(tmp_path, "TICKS", "OVERRUNS", duration="1500ms")
    slow = [call for _, call in timing.align() if call["elapsed"] > 16000]
    rows = cli_json("events", timing.session, "--deadline", "plain=1ms")["rows"]
    assert rows[0]["over_deadline"] == len(slow) >= 3
    assert cycles(rows[0]["max_s"]) == max(call["own"] for call in slow)
    report = cli_json("report", timing.session, "--during", "plain", "--longer-than", "1ms")
    assert report["rows"][0]["function"] == "recalibrate" and report["rows"][0]["share"] > 0.8
    assert {row["function"] for row in report["rows"]} <= {"recalibrate", "plain", "on_tick"}
    cli("check", timing.session, "--max-time", "plain=1ms", status=3)
    cli("check", timing.session, "--max-time", "plain=4ms")


def test_threads_timing_and_watches_share_the_comparators_and_the_link(tmp_path):
    timing = time_calls(tmp_path, "THREADS", board=f"{V8_M} --writes turn:4",
                        options="--threads --watch turn --watch seed "
                                "--watch blocks[0].pxTopOfStack")
    assert_every_call_exact(timing, own=0)
    assert timing.recording.codes == set()
    timing.recording.assert_true_shares()
    rows = cli_json("variables", timing.session)["rows"]
    assert [row["method"] for row in rows] == ["every write", "polled", "polled"]
    values = [row["value"] for row in
              cli_json("variables", timing.session, "--values", "turn")["rows"]]
    written = [int(write["value"], 16) for write in timing.recording.truth["writes"]["turn:4"]]
    first = written.index(values[1])
    assert values[1:] == written[first:first + len(values) - 1] and len(values) > 300
    assert min(row["count"] for row in rows[1:]) > 300

    threads = [row for row in cli_json("events", timing.session)["rows"]
               if row["lane"] == "Threads"]
    assert sorted(row["name"] for row in threads) == ["a", "b"]
    for row in threads:
        assert cycles(row["p50_s"]) == pytest.approx(47994, abs=200)
        assert cycles(row["period_mean_s"]) == pytest.approx(2 * 47994, abs=10)


def test_a_function_that_floods_the_link_is_given_up_and_the_profile_stays(tmp_path):
    run = record("--chip stm32u5", "--time plain",
                 firmware=build(tmp_path, "calls", "PAUSE=0", "BRIEF"))
    assert run.codes == {"not-timed"} and "cannot carry its calls" in run.warning("not-timed")
    run.assert_true_shares()


def test_a_handler_is_timed_on_any_core_with_swo(tmp_path):
    timing = time_calls(tmp_path, "IN_HANDLER", subject="plain", board=F4, name="on_tick",
                        options="--time on_tick")
    assert timing.row["count"] - timing.recording.truth["exceptions"]["15"]["count"] in (0, 1)


def test_inlined_copies_make_the_count_a_lower_bound(tmp_path):
    timing = time_calls(tmp_path, "BY_POINTER", subject="also_inlined")
    assert timing.recording.codes == {"partly-timed"} and timing.row["count_is_lower_bound"]
    timing.align()


@pytest.mark.parametrize("board, name, words", [
    ("", "plain", ["Cortex-M4 cannot", "--time-by-halting", "markers"]),
    ("--chip stm32g0", "plain", ["no cycle counter"]),
    ("--chip stm32u5 --no-instruction-match", "plain", ["failed the check", "--time-by-halting"]),
    ("--chip stm32u5 --no-swo-wire", "plain", ["only over SWO", "wired"]),
    ("--chip stm32u5", "plane", ["plain"]),
    ("--chip stm32u5", "only_inlined", ["inlined", "work"])])
def test_what_cannot_be_timed_is_refused_with_the_ways_that_there_are(tmp_path, board, name, words):
    run = record(board, f"--time {name}", firmware=build(tmp_path, "calls"), status=1)
    assert all(word in run.stderr for word in words), run.stderr


@pytest.mark.parametrize("board, words", [
    ("--chip stm32u5", "(experimental)"), ("--chip stm32f4", "--time-by-halting"),
    ("--chip stm32u5 --no-instruction-match", "failed the check")])
def test_the_doctor_says_which_methods_the_core_has(board, words):
    result, truth = run_sim([SWOOP_CLI, "doctor"], "--lockstep", *board.split())
    assert words in " ".join(result.stdout.split()) and truth["changed_registers"] == {}


@pytest.mark.parametrize("macros, board", [
    ([], F4), (["TICKS"], F4), (["THREADS"], F4), (["TICKS"], "--chip stm32h7 --probe stlink-v3")])
def test_markers_are_recorded_with_no_option(tmp_path, macros, board):
    timing = time_calls(tmp_path, "MARKS", *macros, board=board, name="step", **SETTLES)
    ids = [write for write in timing.recording.truth["stimulus"] if write["size"] == 2]
    if "THREADS" not in macros:
        true = [end["cycle"] - begin["cycle"] for begin, end in zip(ids, ids[1:])
                if begin["value"] == min(write["value"] for write in ids[:3])]
        seen = [run.elapsed for run in timing.runs[1:-1]]
        assert any(all(elapsed in (None, cycles) for elapsed, cycles in zip(seen, true[first:]))
                   for first in range(len(true) - len(seen) + 1))
    owns = {call["own"] for call in timing.truth}
    assert all(any(run.own - extra in owns for extra in range(MARKER_CYCLES + 50))
               for run in timing.runs if run.own)
    assert len(timing.runs) > 300 and timing.share_timed() > 0.97


def test_a_markers_values_come_in_order_under_their_name(tmp_path):
    timing = time_calls(tmp_path, "MARKS", board=F4, name="step")
    sent = [write["value"] - 2**32 for write in timing.recording.truth["stimulus"]
            if write["size"] == 4 and write["sent"]]
    rows = cli_json("variables", timing.session, "--values", "turn")["rows"]
    first = sent.index(rows[0]["value"])
    assert [row["value"] for row in rows] == sent[first:first + len(rows)] and len(rows) > 300


@pytest.mark.parametrize("board, options, codes", [
    ("", "--no-markers", set()), ("--no-swo-wire", "", {"fell-back", "no-events"})])
def test_markers_never_hold_the_firmware_up(tmp_path, board, options, codes):
    run = record(f"{board} --time plain", options, firmware=build(tmp_path, "calls", "MARKS"))
    begins = [call["begin_cycle"] for call in run.truth["calls"]["plain"]]
    assert run.codes == codes and max(b - a for a, b in zip(begins, begins[1:])) < 16000
