"""Polling over SWD."""

import pytest
from recording import build, record, ticker
from support.cli import cli_json


@pytest.mark.parametrize("probe, asleep", [("stlink-v2-1", "wfi"), ("jlink", "ones"),
                                           ("stlink-old", "wfi"), ("stlink-old", "ones")])
def test_shares_are_true_however_sleep_reads(probe, asleep):
    run = record(f"--probe {probe} --sleep-pcsr {asleep}", "--mode poll", duration="600ms")
    assert (run.codes, run.report["unavailable"]) == (set(), 0)
    run.assert_true_shares()


def test_sleep_on_return_from_a_handler_is_not_taken_for_code(tmp_path):
    record("", "--mode poll", firmware=ticker(tmp_path, "SLEEPS_ON_EXIT")).assert_true_shares()


def assert_load(run, within):
    truth = run.truth["polled"]
    assert run.codes == set()
    assert run.report["load"] == pytest.approx(1 - truth["sleep_cycles"] / truth["cycles"],
                                               abs=within)


@pytest.mark.parametrize("board, tick, options, duration, within", [
    ("--chip stm32g0", "TICK=16000", "", "1s", 0.02),
    ("--chip stm32g0 --usb-latency 1ms --sleep-pcsr ones", "TICK=16001", "", "1s", 0.02),
    ("", "TIMER=16000", "--rate 100", "3s", 0.11),
    ("", "TICK=16000", "--rate 3000", "2s", 0.05),
    ("--packet-count 1", "TICK=16000", "--rate 100000", "10s", 0.03),
    ("--packet-count 1", "TICK=16000", "--rate 30", "10s", 0.11),
    ("--packet-count 1", "TICK=16000", "--rate 500", "4s", 0.05),
])
def test_usb_frames_do_not_lock_to_a_1_khz_tick(tmp_path, board, tick, options, duration, within):
    run = record(f"--probe cmsis-dap-hid {board}", f"--mode poll {options}", duration=duration,
                 firmware=build(tmp_path, "shapes", tick, "IDLE=1"))
    assert_load(run, within)
    assert options or run.report["samples"] > 7500


@pytest.mark.parametrize("hz, duration", [(10, "30s"), (100, "3s")])
def test_a_rate_does_not_lock_to_a_tick_of_that_rate(tmp_path, hz, duration):
    cycles = 100_000 // hz
    firmware = build(tmp_path, "shapes", f"TICK={cycles}", "ISR_WORK", "IDLE=1",
                     f"A={cycles // 20}", f"B={cycles // 20}")
    run = record("--clock 100k", f"--mode poll --rate {hz}", firmware=firmware, duration=duration)
    assert_load(run, 0.11)


@pytest.mark.parametrize("way, asleep", [
    ("IDLE=1", "ones"), ("IDLE=2", "wfi"), ("IDLE=3", "ones"), ("IDLE=4", "wfi"), ("IDLE=5", "wfi"),
    ("IDLE=6", "wfi"), ("ON_EXIT=1", "wfi"), ("ON_EXIT=2", "wfi"), ("ON_EXIT=2", "ones")])
def test_a_little_sleep_is_found_however_the_firmware_idles(tmp_path, way, asleep):
    firmware = build(tmp_path, "shapes", "TIMER=2000", "ISR_WORK", way, "A=250", "B=80")
    run = record(f"--clock 2M --sleep-pcsr {asleep}", "--mode poll", firmware=firmware,
                 duration="500ms")
    assert_load(run, 0.015)


def test_sleep_that_is_shorter_than_a_read_is_found(tmp_path):
    firmware = build(tmp_path, "shapes", "TICK=1601", "ISR_WORK", "IDLE=1", "A=200", "B=80")
    run = record("--clock 8M", "--mode poll", firmware=firmware, duration="500ms")
    assert 0.05 < run.truth["polled"]["sleep_cycles"] / run.truth["polled"]["cycles"] < 0.1
    assert_load(run, 0.015)


def test_long_sleep_on_exit_is_found_without_a_wfi(tmp_path):
    firmware = build(tmp_path, "shapes", "TICK=100000", "ISR_WORK", "ON_EXIT=2", "A=17000")
    assert_load(record("--clock 2M", "--mode poll", firmware=firmware), 0.04)


def test_a_reopened_session_has_the_same_intervals(tmp_path):
    session = tmp_path / "run.swoop"
    report = record("", f"--mode poll -o {session}").report
    assert cli_json("report", session)["rows"] == report["rows"]

    halves = [cli_json("report", session, option, "500ms")["samples"]
              for option in ("--until", "--from")]
    assert sum(halves) == report["samples"] and min(halves) > 0


def test_a_rate_is_kept():
    samples = record("--clock 2M", "--mode poll --rate 300").report["samples"]
    assert samples == pytest.approx(300, abs=20)


@pytest.mark.parametrize("habit, mode, words", [
    ("STUCK", "poll", "stuck at 0x08"),
    ("STUCK", "swo", "in Reset_Handler"),
    ("NEVER_WAKES", "poll", "asleep the whole time"),
    ("LOCKS_UP", "poll", "locked up"),
    ("LOCKS_UP", "swo", "locked up"),
])
def test_a_pc_that_never_changes_is_reported(tmp_path, habit, mode, words):
    run = record("", f"--mode {mode}", firmware=ticker(tmp_path, habit), duration="300ms")
    assert words in run.warning("stuck")
    assert (run.report["samples"] == 0) == (habit == "LOCKS_UP")
