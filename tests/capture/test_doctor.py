"""swoop-cli doctor names the first step that fails."""

import re

import pytest
from recording import assert_untouched, ticker
from support.cli import SWOOP_CLI
from support.sim import demo_elf, run_sim


def doctor(board, *options):
    """Returns the result, and each step's verdict by its title."""
    result, truth = run_sim([SWOOP_CLI, "doctor", *options], "--lockstep", *board.split())
    assert_untouched(truth)
    return result, {line.split()[1]: line.split()[0] for line in result.stdout.splitlines()}


def test_a_healthy_board_passes_and_the_log_has_the_exchange(tmp_path):
    log = tmp_path / "usb.log"
    result, verdicts = doctor("", "--elf", demo_elf(), "--log", log)
    assert result.returncode == 0, result.stdout
    assert list(verdicts) == ["Probe", "Target", "Chip", "ELF", "Clock", "SWO", "Polling", "Timing"]
    assert set(verdicts.values()) == {"ok"}
    text = log.read_text()
    assert "# Chip: STM32F4" in text and len(text.splitlines()) > 100

    result, verdicts = doctor("", "--log", log)
    assert (result.returncode, verdicts, log.read_text()) == (1, {"Log": "FAILED"}, text)


def test_a_chip_without_swo_passes_with_a_warning():
    result, verdicts = doctor("--chip stm32g0")
    assert (result.returncode, verdicts["SWO"], verdicts["Polling"]) == (0, "warning", "ok")


@pytest.mark.parametrize("board, options, step", [
    ("--no-probe", [], "Probe"),
    ("--locked", [], "Target"),
    ("", ["--clock", "72M"], "Clock"),
    ("--no-swo-wire", [], "SWO"),
    ("--chip stm32g0 --no-pcsr", [], "Polling"),
])
def test_the_first_failing_step_is_named(board, options, step):
    result, verdicts = doctor(board, *options)
    assert (result.returncode, verdicts[step]) == (1, "FAILED")
    assert f"The first step that failed: {step}." in result.stderr


def test_an_elf_that_was_not_flashed_fails(tmp_path):
    result, _ = doctor("", "--elf", ticker(tmp_path))
    assert "The first step that failed: ELF." in result.stderr


def test_an_stlink_sends_no_memory_access_through_a_control_port(tmp_path):
    doctor("--chip nrf52 --locked", "--log", tmp_path / "log")
    log = (tmp_path / "log").read_text()
    assert "f2 45 01 00 fc" in log and not re.search(r"f2 07( \w\w){6} 01", log)


def test_debug_power_is_given_back(tmp_path):
    doctor("--probe cmsis-dap", "--log", tmp_path / "log")
    assert "08 00 00 00 00 04 00 00 00 00" in (tmp_path / "log").read_text()  # SELECT, CTRL/STAT
