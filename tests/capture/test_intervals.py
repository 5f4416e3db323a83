"""Intervals and weights, held against the simulator's truth."""

import os
import statistics
from pathlib import Path

import pytest

from recording import GAP, build, marks, record
from support.cli import cli, cli_json, codes

RATE = 6


def shares(report):
    return {row["function"]: row["share"] for row in report["rows"]}


@pytest.mark.parametrize("mode", ["poll", "swo"])
def test_intervals_hold_and_are_as_wide_as_the_scatter_of_repeated_runs(tmp_path, mode):
    """Each run draws other jobs, as each run on a board would."""
    runs = [record("--clock 4M", f"--mode {mode}", duration="500ms", seed=seed,
                   firmware=build(tmp_path, "shapes", "MANY=100", "TICK=16001", f"SEED={seed}"))
            for seed in range(1, 21)]
    covered, widths = [], []
    for name in (f"f{i}" for i in range(10)):
        rows = [row for run in runs for row in run.report["rows"] if row["function"] == name]
        found = [row["share"] for row in rows]
        covered += [row["share_low"] <= statistics.fmean(found) <= row["share_high"]
                    for row in rows]
        widths.append(statistics.fmean(row["share_high"] - row["share_low"] for row in rows) /
                      (2 * 1.96 * statistics.stdev(found)))
    assert len(covered) == 200 and statistics.fmean(covered) >= 0.92
    assert 0.9 <= statistics.fmean(widths) <= 1.5
    runs[0].assert_true_shares()


def test_intervals_hold_for_brief_handlers_in_step_with_the_samples(tmp_path):
    """Each is met by only a few shifts of the grid, and then in every period. The coverage of
    40 runs would vary by two points with the compiler, and that of 120 varies by one."""
    firmware = build(tmp_path, "shapes", f"TIMER={23 * 704}", "ISR_WORK", "IDLE=1", "A=4", "B=1")
    covered = []
    for seed in range(1, 121):
        run = record(firmware=firmware, seed=seed)
        assert run.report["settings"]["interval_cycles"] == 704
        truth = run.true_shares()
        covered += [row["share_low"] <= truth[row["function"]] <= row["share_high"]
                    for row in run.report["rows"]]
    assert len(covered) > 450 and statistics.fmean(covered) >= 0.92


def test_a_change_of_phase_does_not_hide_the_errors_between_two_shifts_of_the_grid(tmp_path):
    firmware = build(tmp_path, "shapes", "TIMER=4608", "ISR_WORK", "IDLE=1", "LATE=3200000")
    errors, reaches = [], []
    for seed in range(1, 25):
        run = record(firmware=firmware, duration="2s", seed=seed)
        [row] = [row for row in run.report["rows"] if row["function"] == "control"]
        errors.append(row["share"] - run.true_shares()["control"])
        reaches.append(row["share_high"] - row["share"])
    assert 0.7 <= statistics.fmean(reaches) / (1.96 * statistics.pstdev(errors, 0)) <= 1.5


def test_a_fall_back_to_polling_is_weighed_by_time(tmp_path):
    session = tmp_path / "run.swoop"
    run = record("--probe stlink-old --clock 4M --steal-swo-at 1s", f"-o {session}",
                 firmware=build(tmp_path, "shapes", "TICK=4001", "PHASES=1000"), duration="2s")
    counts = {row["function"]: row["samples"] for row in run.report["rows"]}
    assert counts["control"] > 4 * counts["filter"]
    folded = dict(line.rsplit(" ", 1) for line in
                  cli("export", session, "--to", "folded", "-o", "-").stdout.splitlines())
    exported = sum(int(count) for stack, count in folded.items() if stack.startswith("control"))
    annotated = cli_json("annotate", session, "control", "--asm")["rows"]
    share = shares(run.report)["control"]
    assert [shares(cli_json("report", session))["control"], exported / run.report["samples"],
            sum(row["share"] for row in annotated)] == pytest.approx([share] * 3, abs=0.002)

    # The gap in which SWO is found to be silent belongs to neither function.
    (lost,), (polling,) = marks(session, GAP), marks(session, RATE)
    assert share == pytest.approx(1 / (run.report["span_s"] - (polling - lost)), abs=0.03)


def test_a_locked_raw_capture_is_noticed_and_is_no_change(tmp_path):
    firmware = build(tmp_path, "shapes", "PACED=512")
    paths = [tmp_path / "one.swo", tmp_path / "other.swo"]
    for seed, path in enumerate(paths, 1):
        run = record("--clock 4M", f"--mode swo --interval 1024 --save-raw {path}",
                     firmware=firmware, duration="500ms", seed=seed, untouched=False)
        for report in run.report, cli_json("report", path, "--elf", firmware):
            assert "aliasing" in codes(report) and report["effective_samples"] <= 2
            for row in report["rows"]:
                assert row["share_low"] <= run.true_shares()[row["function"]] <= row["share_high"]
    diff = cli_json("diff", *paths, "--elf", firmware)
    assert not any(row["significant"] for row in diff["rows"])


@pytest.mark.skipif("SWOOP_CAPTURES" not in os.environ, reason="SWOOP_CAPTURES is not set")
@pytest.mark.parametrize("name", ["stm32f105.tpiu", "stm32f105.itm"])
def test_a_real_capture_of_a_delay_loop_is_not_locked(name):
    assert "aliasing" not in codes(cli_json("report", Path(os.environ["SWOOP_CAPTURES"]) / name))
