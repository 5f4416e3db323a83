"""A profile that may mislead says so."""

import pytest
from recording import record, ticker
from support.cli import SWOOP_CLI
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


def test_code_that_cannot_be_read_is_reported():
    result, _ = run_sim([SWOOP_CLI, "record", "--duration", "300ms", "--elf", demo_elf(),
                         "--elf", f"{demo_elf()}@0x88000000"], "--lockstep")
    assert result.returncode == 0 and "[flash-unchecked]" in result.stderr
