"""Timing functions by breakpoints, on cores that have no other way."""

import json
import os
import re
import signal
import time
from pathlib import Path

import pytest

from calls import time_calls
from recording import build, record, started, ticker
from support.cli import cli_json

F4 = "--probe stlink-v3"
CROWDED_CYCLES = 25  # for stacking, and for a halt whose cost could not be measured


def halting(folder, *macros, board=F4, options="", duration="1s", **keywords):
    timing = time_calls(folder, *macros, board=board, options=f"--time-by-halting {options}",
                        duration=duration, untouched=False, **keywords)
    truth = timing.recording.truth
    if "--halt-at" in board:  # the other debugger needs C_DEBUGEN for its halt
        truth["changed_registers"].pop("DHCSR", None)
    assert_left_running(truth)
    assert "halting the core" in timing.recording.stderr
    return timing


def assert_left_running(truth):
    assert (truth["halted"], truth["changed_registers"], truth["violations"]) == (False, {}, [])
    assert truth["halts"] > 0


def halted_share(truth):
    return truth["halted_cycles"] / (truth["halted_cycles"] + truth["traced"]["cycles"])


def assert_some_true_calls(timing, slack=0):
    """Each run is one of the true calls, and they are in order."""
    truth = iter(timing.truth)
    for run in timing.runs:
        assert any(all(seen is None or call[field] - seen in (0, call["return_cycles"], -slack)
                       for field, seen in (("own", run.own), ("elapsed", run.elapsed)))
                   for call in truth), run


@pytest.mark.parametrize("board", [
    F4, "--probe stlink-v2-1 --timestamps-in-halt stop", "--probe jlink", "--probe stlink-old",
    "--chip stm32h7 --probe stlink-v3", "--probe cmsis-dap-stream",
    "--chip stm32u5 --probe stlink-v3 --no-instruction-match"])
def test_a_rare_function_has_every_call_timed(tmp_path, board):
    timing = halting(tmp_path, "PAUSE=400000", "TICKS", board=board, duration="4s", settles=True)
    assert len(timing.align()) >= 8 and not timing.row["count_is_lower_bound"]
    assert timing.share_timed() == 1
    assert timing.share_timed("own") > 0.7 or timing.row["includes_interrupts"]


@pytest.mark.parametrize("subject", ["plain", "returns_in_it", "ends_in_tail_call", "recurses",
                                     "loops_to_entry"])
def test_a_busy_function_has_some_calls_timed_within_a_third_of_the_time(tmp_path, subject):
    timing = halting(tmp_path, "TICKS", subject=subject)
    assert_some_true_calls(timing)
    assert len(timing.runs) > 20 and timing.share_timed("own") > 0.6
    assert timing.row["count_is_lower_bound"] and timing.row["max_elapsed_is_lower_bound"]
    assert halted_share(timing.recording.truth) < 0.42
    assert timing.recording.codes == set()
    timing.recording.assert_true_shares()


@pytest.mark.parametrize("macros, subject", [(["IN_HANDLER"], "plain"), (["THREADS"], "plain"),
                                             (["IN_HANDLER"], "ends_in_tail_call")])
def test_handlers_and_threads_give_the_right_time_or_none(tmp_path, macros, subject):
    timing = halting(tmp_path, *macros, subject=subject)
    assert_some_true_calls(timing)
    assert timing.share_timed() > 0.6


def test_peripherals_that_are_kept_waiting_get_fewer_halts_and_stay_out_of_the_time(tmp_path):
    timing = halting(tmp_path, "TIMER", duration="3s")
    assert_some_true_calls(timing, slack=CROWDED_CYCLES)
    assert timing.share_timed("own") > 0.8 and timing.share_timed() == 0
    assert halted_share(timing.recording.truth) < 0.08


@pytest.mark.parametrize("counter", ["run", "stop"])
def test_the_samples_inside_the_calls_are_found(tmp_path, counter):
    timing = halting(tmp_path, subject="ends_in_tail_call", duration="2s",
                     board=f"{F4} --timestamps-in-halt {counter}")
    rows = cli_json("report", timing.session, "--during", "ends_in_tail_call")["rows"]
    assert {row["function"] for row in rows} == {"helper", "ends_in_tail_call"}


def test_without_swo_timing_and_polling_take_turns(tmp_path):
    timing = halting(tmp_path, "TICKS", board="--no-swo-wire", duration="2s")
    assert_some_true_calls(timing)
    assert timing.recording.report["mode"] == "poll" and timing.share_timed() > 0.9
    assert len(timing.runs) > 20 and timing.row["count_is_lower_bound"]


def test_code_in_ram_is_refused_where_breakpoints_do_not_reach_it(tmp_path):
    run = record("", "--time work --time-by-halting", firmware=ticker(tmp_path, "WORKS_IN_RAM"),
                 status=1)
    assert "runs from RAM" in run.stderr


def test_functions_take_turns(tmp_path):
    timing = halting(tmp_path, subject="ends_in_tail_call", options="--time helper")
    rows = cli_json("events", timing.session)["rows"]
    assert sorted(row["name"] for row in rows) == ["ends_in_tail_call", "helper"]
    assert all(row["count_is_lower_bound"] and row["timed"] > 10 for row in rows)


@pytest.mark.parametrize("event, code", [
    ("--reset-at 600ms", "target-reset"), ("--power-cycle-at 600ms", "target-reset"),
    ("--unplug-at 600ms --replug-at 800ms", "probe-lost"),
    ("--halt-at 600ms --resume-at 800ms", "halted")])
def test_the_core_runs_on_after_any_interruption(tmp_path, event, code):
    timing = halting(tmp_path, "PAUSE=100000", board=f"{F4} {event}", duration="2s")
    assert code in timing.recording.codes
    assert_some_true_calls(timing)
    assert cli_json("events", timing.session, "--from", "1500ms")["rows"][0]["timed"] > 3


@pytest.mark.parametrize("milliseconds", range(596, 612, 2))
def test_a_reset_during_a_halt_is_seen(tmp_path, milliseconds):
    timing = halting(tmp_path, "PAUSE=100000", board=f"{F4} --reset-at {milliseconds}ms",
                     duration="600ms")
    assert timing.recording.codes == {"target-reset"}


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGUSR1"])
def test_no_signal_leaves_a_breakpoint_behind(tmp_path, name):
    elf, truth = build(tmp_path, "calls"), tmp_path / "truth.json"
    with started(["--elf", elf, "--truth", truth], "--elf", elf, "--time", "recalibrate",
                 "--time-by-halting") as (process, pid):
        while not holds_signals(pid):
            time.sleep(0.005)
        os.kill(pid, signal.Signals[name])
        process.communicate(timeout=60)
    assert process.returncode == (128 + signal.SIGUSR1 if name == "SIGUSR1" else 0)
    changed = json.loads(truth.read_text())["changed_registers"]
    assert not [register for register in changed if register.startswith(("FP_", "DHCSR"))]


def holds_signals(pid):
    """It does so while a breakpoint is set."""
    caught = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{pid}/status").read_text())[1]
    return int(caught, 16) >> signal.SIGUSR2 - 1 & 1
