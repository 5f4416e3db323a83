"""With no options, each chip is set up, sampled truly and left as it was."""

import json
import shlex

import pytest
from recording import build, record, ticker
from support.cli import SWOOP_CLI, cli
from support.sim import run_sim


@pytest.mark.parametrize("chip, probe, name, mode", [
    ("stm32f4", "stlink-v2-1", "STM32F4, Cortex-M4", "swo"),
    ("stm32h7", "cmsis-dap", "STM32H74x/75x, Cortex-M7", "swo"),
    ("stm32u5", "stlink-v3", "STM32U5, Cortex-M33", "swo"),
    ("nrf52", "jlink", "nRF52840, Cortex-M4", "swo"),
    ("stm32g0", "stlink-v3", "STM32G0, Cortex-M0+", "poll"),
    ("rp2040", "cmsis-dap", "RP2040, Cortex-M0+", "poll"),
    ("rp2350", "jlink", "RP2350, Cortex-M33", "poll"),
])
def test_each_chip_gives_the_true_shares(chip, probe, name, mode):
    run = record(f"--chip {chip} --probe {probe}", duration="500ms")
    settings = run.report["settings"]
    assert (settings["target"], run.report["mode"]) == (name, mode)
    assert run.codes == (set() if mode == "swo" else {"fell-back"})
    run.assert_true_shares()
    if mode == "swo":
        assert settings["clock_hz"] == pytest.approx(16e6, rel=0.01)
        trace_clock_hz = {"stm32h7": 8e6, "nrf52": 32e6}.get(chip, 16e6)
        assert settings["trace_clock_hz"] == pytest.approx(trace_clock_hz, rel=0.01)


def test_a_second_core_is_chosen_by_its_number():
    run = record("--chip rp2040 --probe cmsis-dap", "--core 1 --mode poll", duration="200ms")
    assert run.report["settings"]["target"].endswith("core 1")
    assert run.report["samples"] == run.report["sleep"] > 0  # it waits in the boot ROM


def test_a_core_behind_another_port_is_found_over_poor_wires():
    run = record("--core-ap 3 --max-swd-clock 1M", "--mode poll", duration="500ms")
    assert run.report["settings"]["swd_hz"] <= 1e6
    run.assert_true_shares()


@pytest.mark.parametrize("board, options, cause", [
    ("--no-swo-wire", "", "wired"),
    ("--swo-pin-in-use", "", "--claim-swo-pin"),
    ("", "--clock 72M", "--clock says 72 MHz and the core runs at 1"),
    ("", "--trace-clock 24M", "--trace-clock"),
    ("", "--baud 40k", "cannot carry"),
])
def test_swo_that_cannot_work_gives_way_to_polling(board, options, cause):
    run = record(board, options, duration="300ms")
    assert (run.report["mode"], run.codes) == ("poll", {"fell-back"})
    assert cause in run.warning("fell-back")
    run.assert_true_shares()


@pytest.mark.parametrize("board, options, cause", [
    ("--no-swo-wire", "--mode swo", "wired"),
    ("", "--mode swo --clock 72M", "--clock says 72 MHz"),
    ("--locked", "", "never unlocks"),
    ("--no-target", "", "power"),
    ("", "--core 1", "no core 1"),
    ("--chip stm32g0 --no-pcsr", "", "--mode stacks"),
    ("--busy", "", "other program"),
    ("--no-permission", "", "udev"),
])
def test_what_cannot_be_recorded_is_an_error_with_its_cause(board, options, cause):
    run = record(board, options, status=1)
    assert run.report is None
    assert cause in run.stderr


def test_a_pin_in_use_is_taken_only_when_told():
    run = record("--swo-pin-in-use", "--claim-swo-pin", duration="300ms")
    assert (run.report["mode"], run.codes) == ("swo", set())


@pytest.mark.parametrize("chip, clocks, moder, mode", [("stm32f4", 0x40023830, 0x40020400, "swo"),
                                                       ("stm32u5", 0x46020C8C, 0x42020400, "poll")])
def test_an_analog_pin_is_left_where_a_comparator_can_use_it(tmp_path, chip, clocks, moder, mode):
    analog = f"BEFORE=REGISTER({clocks}) |= 2; REGISTER({moder}) |= 0xC0"
    firmware = build(tmp_path, "meddler", analog, "MIDWAY=")
    run = record(f"--chip {chip}", "--interval 1024", firmware=firmware, duration="300ms")
    assert run.report["mode"] == mode
    assert mode == "swo" or "may be using PB3" in run.warning("fell-back")


def test_an_h7s_swo_block_is_not_touched_without_its_clock(tmp_path):
    firmware = build(tmp_path, "meddler", "BEFORE=REGISTER(0x5802442C) &= ~(1 << 18)")
    run = record("--chip stm32h7", "--interval 1024", firmware=firmware, duration="300ms")
    assert run.report["mode"] == "poll" and "DIVR1EN" in run.warning("fell-back")
    assert run.truth["violations"] == []


def test_debug_bits_that_the_firmware_set_stay(tmp_path):
    run = record("", "--mode swo", firmware=ticker(tmp_path, "COUNTS"), duration="200ms")
    assert run.report["samples"] > 0


@pytest.mark.parametrize("mode", ["swo", "poll"])
def test_a_counter_that_the_firmware_starts_meanwhile_is_left_running(tmp_path, mode):
    run = record("", f"--mode {mode}", firmware=ticker(tmp_path, "COUNTS_LATE"), untouched=False)
    # The truth cannot credit the firmware with setting a bit that was already set.
    left = {name: change["now"] for name, change in run.truth["changed_registers"].items()}
    assert left == {"DEMCR": "0x01000000", **({"DWT_CTRL": "0x40000001"} if mode == "swo" else {})}


def test_a_recording_that_was_killed_does_not_hinder_the_next(tmp_path):
    command = f"{shlex.quote(str(SWOOP_CLI))} record --format json"
    killed = f"mkfifo said; {command} 2>said & read -r recording_from <said; kill -9 $!; wait"
    result, _ = run_sim(["sh", "-c", f"{killed}; {command} --duration 200ms"], "--lockstep",
                        cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["mode"] == "swo" and report["samples"] > 0


def test_modes_that_do_not_exist_are_usage_errors():
    assert "poll or stacks" in cli("record", "--mode", "halt", status=2).stderr
    assert "no SWO" in cli("record", "--mode", "stacks", "--stream", "-", status=2).stderr
