"""A profile that may mislead says so."""

import pytest
from recording import record, ticker
from support.cli import SWOOP_CLI, codes
from support.sim import demo_elf, run_sim


@pytest.mark.parametrize("mode, habits", [("swo", []), ("poll", ["WORKS_IN_RAM"])])
def test_the_first_function_that_differs_from_the_flash_is_named(tmp_path, mode, habits):
    run = record("", f"--mode {mode}", firmware=ticker(tmp_path, *habits),
                 elf=ticker(tmp_path, *habits, "STEP=5"), duration="200ms")
    assert "first in work " in run.warning("elf-mismatch")


def test_code_in_ram_is_compared_where_it_is_stored(tmp_path):
    run = record(firmware=ticker(tmp_path, "WORKS_IN_RAM"), duration="200ms")
    top = run.report["rows"][0]
    assert (top["function"], top["address"], run.codes) == ("work", "0x20000000", set())


def test_badges_come_from_the_vector_table_in_use(tmp_path):
    run = record(firmware=ticker(tmp_path, "MOVES_VECTORS"), duration="300ms")
    assert (run.report["rows"][0]["function"], run.report["rows"][0]["isr"]) == \
        ("on_moved_tick", True)


def test_the_interval_is_chosen_not_to_lock_to_the_tick(tmp_path):
    run = record(firmware=ticker(tmp_path, "TICK_CYCLES=16384"), duration="500ms")
    settings = run.report["settings"]
    assert (settings["tick_cycles"], settings["interval_cycles"]) == (16384, 576)
    assert run.codes == set()
    run.assert_true_shares()


def test_an_interval_that_locks_is_kept_and_warned_of(tmp_path):
    run = record("", "--interval 16384", firmware=ticker(tmp_path, "TICK_CYCLES=64000"),
                 duration="300ms")
    assert run.report["settings"]["interval_cycles"] == 16384
    assert "only 125 points" in run.warning("aliasing")


def test_a_lock_that_no_interval_avoids_is_warned_of(tmp_path):
    run = record(firmware=ticker(tmp_path, "TICK_CYCLES=8000"), duration="300ms")
    assert "only 125 points" in run.warning("aliasing")


def test_samples_that_a_slow_link_loses_are_counted():
    report = record("", "--interval 128 --baud 500k", duration="500ms").report
    assert report["expected_samples"] == pytest.approx(0.5 * 16e6 / 128, rel=0.5)
    assert report["samples"] < report["expected_samples"] / 3
    assert {"overflow", "missing-samples"} <= set(codes(report))


def test_a_rate_chooses_the_interval():
    report = record("", "--rate 2k", duration="500ms").report
    assert report["settings"]["interval_cycles"] == 8192
    assert report["samples"] == pytest.approx(report["expected_samples"], rel=0.2)


def test_code_that_cannot_be_read_is_reported():
    result, _ = run_sim([SWOOP_CLI, "record", "--duration", "300ms", "--elf", demo_elf(),
                         "--elf", f"{demo_elf()}@0x88000000"], "--lockstep")
    assert result.returncode == 0 and "[flash-unchecked]" in result.stderr
