"""Exception trace, console text and counters, against the simulator's truth."""

import os
from pathlib import Path

import pytest
from recording import build, missing, query, record
from support.cli import cli
from support.firmware import stm32f105_stand_in
from support.sim import function_cycles

NUMBERS = {"on_tick": "15", "on_nested": "16", "on_chained": "17", "on_rare": "18"}
TEXT = 5

# An exit whose timestamp a sample took is timed by the return, which is this much later.
RETURN_CYCLES = 12


@pytest.fixture
def session(tmp_path):
    return tmp_path / "run.swoop"


def runs(session, clock_hz):
    """For each handler, its runs as (elapsed, own) in cycles, or None without exact ones."""
    found = {}
    for name, elapsed, paused in query(
            session, "SELECT name, iif(slack_ns OR own_is_unknown, NULL, end_ns - begin_ns), "
                     "paused_ns FROM spans WHERE lane = 'Interrupts'"):
        found.setdefault(name, []).append(None if elapsed is None else (
            round(elapsed * clock_hz / 1e9), round((elapsed - paused) * clock_hz / 1e9)))
    return found


def assert_no_duration_invented(run, found):
    for name, number in NUMBERS.items():
        for timed in filter(None, found.get(name, [])):
            for cycles, kind in zip(timed, ("elapsed", "own")):
                truth = run.truth["exceptions"][number][kind]
                assert truth["min"] - RETURN_CYCLES <= cycles <= truth["max"] + RETURN_CYCLES, name


def test_counts_and_durations_are_exact(tmp_path, session):
    run = record("--probe stlink-v3", f"--exceptions -o {session}", duration="1500ms",
                 firmware=build(tmp_path, "handlers", "LONG", "PRINTS"))
    found = runs(session, 16e6)
    assert (run.codes, run.report["mode"], run.truth["packets_dropped"]) == (set(), "swo", 0)
    assert run.report["settings"]["baud"] == 16e6
    assert found.keys() == NUMBERS.keys()
    assert all(elapsed > own for elapsed, own in filter(None, found["on_tick"]))
    assert all(elapsed == own for elapsed, own in filter(None, found["on_chained"]))
    assert {row[0] for row in query(session, "SELECT exception FROM keys")} >= {1, 16, 17, 18}

    assert_no_duration_invented(run, found)
    for name, number in NUMBERS.items():
        truth, timed = run.truth["exceptions"][number], list(filter(None, found[name]))
        # The truth leaves out a run that the end of the recording cut short.
        assert len(found[name]) - truth["count"] in ((0, 1) if found[name][-1] is None else (0,))
        assert len(timed) >= 0.9 * truth["count"]
        mean = sum(own for _, own in timed) / len(timed)
        assert mean == pytest.approx(truth["own"]["total"] / truth["count"], rel=0.05)
    assert min(filter(None, found["on_rare"]))[1] == run.truth["exceptions"]["18"]["own"]["min"]
    assert query(session, f"SELECT count, text FROM marks WHERE kind = {TEXT}")[0] == (0, "21 °C")


def test_bursts_that_overflow_cost_interrupts_their_times_but_no_samples(tmp_path, session):
    run = record("", f"--exceptions -o {session}", duration="1500ms",
                 firmware=build(tmp_path, "handlers", "TICK_CYCLES=16000"))
    found = runs(session, 16e6)
    assert run.codes == {"fell-back", "link-full", "overflow"}
    assert "bursts" in run.warning("link-full") and "only the events" in run.warning("fell-back")
    assert None in found["on_tick"] + found["on_chained"]
    for name, seen in found.items():
        assert 0 < len(seen) <= run.truth["exceptions"][NUMBERS[name]]["count"] + 1
    assert_no_duration_invented(run, found)
    assert (run.report["mode"], run.report["samples"]) == ("poll", run.report["expected_samples"])
    run.assert_true_shares()


def test_samples_that_must_stay_on_swo_are_counted_as_lost(tmp_path, session):
    run = record("", f"--exceptions --mode swo -o {session}",
                 firmware=build(tmp_path, "handlers", "TICK_CYCLES=16000"))
    assert run.report["mode"] == "swo" and "bursts" in run.warning("link-full")
    assert run.truth["samples_dropped"] > 50
    assert missing(session) == pytest.approx(run.truth["samples_dropped"], abs=10)


def test_samples_make_room_for_interrupts(tmp_path, session):
    run = record("", f"--exceptions --mode swo --rate 20k -o {session}",
                 firmware=build(tmp_path, "handlers", "LONG", "TICK_CYCLES=7993"))
    assert run.report["settings"]["interval_cycles"] >= 2048 and "on_tick" in runs(session, 16e6)


def test_interrupts_that_cannot_fit_are_left_out(tmp_path, session):
    run = record("", f"--exceptions --baud 250k -o {session}", duration="400ms",
                 firmware=build(tmp_path, "handlers", "LONG", "TICK_CYCLES=7993"))
    assert "interrupts are not traced" in run.warning("link-full")
    assert run.report["mode"] == "swo"
    run.assert_true_shares()


def test_a_link_too_slow_for_timestamps_keeps_its_samples(tmp_path):
    run = record("", "--exceptions --baud 64k", duration="300ms",
                 firmware=build(tmp_path, "kernel"))
    assert "with the timestamps" in run.warning("link-full")
    assert run.report["mode"] == "swo" and run.report["samples"] > 0


def test_without_swo_there_are_no_interrupts():
    assert "only over SWO" in record("--chip stm32g0", "--exceptions",
                                     duration="200ms").warning("no-events")
    assert "no trace unit" in record("--chip stm32g0", "--exceptions --mode swo",
                                     status=None).stderr
    assert "--exceptions needs SWO" in record("", "--exceptions --mode poll", status=2).stderr


@pytest.mark.parametrize("options, prints", [("", False), ("--console", True),
                                             ("--exceptions --no-console", False)])
def test_the_console_is_turned_on_only_when_asked(tmp_path, session, options, prints):
    run = record("", f"{options} -o {session}", duration="1300ms",
                 firmware=build(tmp_path, "handlers", "LONG", "PRINTS"))
    assert "on_rare" in function_cycles(run.elf, run.truth)
    assert bool(query(session, f"SELECT text FROM marks WHERE kind = {TEXT}")) == prints


def test_counters_are_shares_of_the_cycles(session):
    run = record("--probe stlink-v3", f"--counters -o {session}", duration="1s")
    means = dict(query(session, "SELECT name, avg(value) FROM counters GROUP BY 1"))
    assert run.codes == set()
    for name, field in [("Sleep", "sleep"), ("Load and store", "lsu"), ("CPI", "cpi")]:
        share = run.truth["counters"][field] / (run.report["span_s"] * 16e6)
        assert means[name] == pytest.approx(share, abs=0.01), name


@pytest.mark.parametrize("name", ["stm32f105.tpiu", "stm32f105.itm"])
def test_a_real_capture_with_entries_and_no_exits(tmp_path, name):
    if "SWOOP_CAPTURES" not in os.environ:
        pytest.skip("SWOOP_CAPTURES is not set")
    session = tmp_path / "capture.swoop"
    cli("import", Path(os.environ["SWOOP_CAPTURES"]) / name, "--elf", stm32f105_stand_in(tmp_path),
        "--clock", "8M", "--interval", "1024", "-o", session)
    assert runs(session, 8e6) == {"TIM2_IRQ": [None] * 8}
    assert query(session, f"SELECT count, text FROM marks WHERE kind = {TEXT}") == [
        (0, "OnOff" * 5 + " […]")]
