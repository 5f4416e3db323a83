"""Intervals and weights, held against the simulator's truth."""

import math
import os
import statistics
from pathlib import Path

import pytest

from recording import GAP, build, marks, record
from support.cli import cli, cli_json, codes
from support.sim import function_cycles

RATE = 6


def true_shares(run):
    truth = run.truth["traced" if run.report["mode"] == "swo" else "polled"]
    return {name: cycles / truth["cycles"]
            for name, cycles in function_cycles(run.elf, truth).items()}


def shares(report):
    return {row["function"]: row["share"] for row in report["rows"]}


@pytest.mark.parametrize("mode", ["poll", "swo"])
def test_intervals_hold_and_are_as_wide_as_the_scatter(tmp_path, mode):
    """The firmware draws the same jobs in every run, so independent runs are ranges of one."""
    session, ranges = tmp_path / "run.swoop", 12
    run = record("--clock 4M", f"--mode {mode} -o {session}", duration=f"{ranges * 500}ms",
                 firmware=build(tmp_path, "shapes", "MANY=100", "TICK=16001"))
    truth = true_shares(run)
    errors = []  # in half widths
    for start in range(0, ranges * 500, 500):
        report = cli_json("report", session, "--from", f"{start}ms", "--until", f"{start + 500}ms")
        for row in report["rows"][:10]:
            true = truth[row["function"]]
            edge = row["share_high"] if true > row["share"] else row["share_low"]
            errors.append((true - row["share"]) / (edge - row["share"]))
    assert sum(error <= 1 for error in errors) >= 0.92 * len(errors)
    assert 1 / (1.96 * math.sqrt(statistics.fmean(error ** 2 for error in errors))) <= 1.5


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
                assert row["share_low"] <= true_shares(run)[row["function"]] <= row["share_high"]
    diff = cli_json("diff", *paths, "--elf", firmware)
    assert not any(row["significant"] for row in diff["rows"])


@pytest.mark.skipif("SWOOP_CAPTURES" not in os.environ, reason="SWOOP_CAPTURES is not set")
@pytest.mark.parametrize("name", ["stm32f105.tpiu", "stm32f105.itm"])
def test_a_real_capture_of_a_delay_loop_is_not_locked(name):
    assert "aliasing" not in codes(cli_json("report", Path(os.environ["SWOOP_CAPTURES"]) / name))
