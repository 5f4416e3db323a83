"""Polling over SWD."""

import pytest
from recording import record, ticker
from support.cli import cli_json


@pytest.mark.parametrize("probe, asleep", [("stlink-v2-1", "wfi"), ("jlink", "ones"),
                                           ("stlink-old", "wfi"), ("stlink-old", "ones")])
def test_shares_are_true_however_sleep_reads(probe, asleep):
    run = record(f"--probe {probe} --sleep-pcsr {asleep}", "--mode poll", duration="600ms")
    assert (run.codes, run.report["unavailable"]) == (set(), 0)
    run.assert_true_shares()
    single_reads = run.report["effective_samples"] == run.report["samples"]
    assert single_reads == (probe == "stlink-old")


def test_sleep_on_return_from_a_handler_is_not_taken_for_code(tmp_path):
    record("", "--mode poll", firmware=ticker(tmp_path, "SLEEPS_ON_EXIT")).assert_true_shares()


def test_intervals_allow_for_bursts_in_a_reopened_session_too(tmp_path):
    session = tmp_path / "run.swoop"
    report = record("", f"--mode poll -o {session}").report
    assert report["effective_samples"] < report["samples"] / 50
    top = report["rows"][0]
    error = (top["share"] * (1 - top["share"]) / report["effective_samples"]) ** 0.5
    assert top["share_high"] - top["share_low"] == pytest.approx(2 * 1.96 * error, rel=0.15)
    assert cli_json("report", session)["rows"] == report["rows"]

    halves = [cli_json("report", session, option, "500ms")["samples"]
              for option in ("--until", "--from")]
    assert sum(halves) == report["samples"] and min(halves) > 0


def test_a_rate_is_not_exceeded():
    assert 50 < record("", "--mode poll --rate 300").report["samples"] <= 310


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
