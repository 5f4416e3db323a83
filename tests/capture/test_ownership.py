"""Firmware that sets up trace for itself in the middle of a recording keeps what it set."""

import pytest

from recording import record
from support import SOURCE
from support.firmware import CORTEX_M4, run

TRCENA = 1 << 24
PRINTS = ("DEMCR |= 1 << 24; DBGMCU_CR |= 0x20; ITM_LAR = 0xC5ACCE55; TPIU_SPPR = 2; "
          "TPIU_FFCR = 0x100; TPIU_ACPR = {}; ITM_TCR |= 1; ITM_TER = 3")
PARKS_PIN = "RCC_AHB1ENR |= 2; GPIOB_MODER |= 0xC0; GPIOB_OSPEEDR = 0"
SPI_PIN = "RCC_AHB1ENR |= 2; GPIOB_AFRL = 0x5000; GPIOB_OSPEEDR = 0xC0; GPIOB_MODER = 0x280"


def left(folder, midway, before="", options=""):
    """Returns the registers in which bits that Swoop flipped have stayed so. The truth cannot
    credit the firmware with setting a bit that was already set. The interval keeps the samples on
    SWO, although the firmware has to do with the DWT."""
    elf = folder / "meddler.elf"
    run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-nostdlib", f"-DBEFORE={before}",
        f"-DMIDWAY={midway}", *["-DPOLLED"] * ("poll" in options), "-T",
        SOURCE / "data/demo/stm32f407.ld", SOURCE / "tests/capture/firmware/meddler.c", "-o", elf)
    truth = record("", f"--clock 16M --interval 576 {options}", firmware=elf, duration="200ms",
                   untouched=False).truth
    return {name: int(change["now"], 16) for name, change in truth["changed_registers"].items()}


@pytest.mark.parametrize("divider", [7, 15], ids=["same-baud", "other-baud"])
def test_its_printing_goes_on_working_without_the_samples(tmp_path, divider):
    now = left(tmp_path, PRINTS.format(divider), before=PARKS_PIN)
    assert now["ITM_TCR"] & 1 and "ITM_LAR" in now
    assert [now[name] for name in ("DEMCR", "DBGMCU_CR", "TPIU_SPPR", "TPIU_FFCR", "TPIU_ACPR",
                                   "GPIOB_MODER")] == [TRCENA, 0x20, 2, 0x100, divider, 0x280]
    assert "DWT_CTRL" not in now


def test_its_printing_keeps_trcena_while_swoop_polls(tmp_path):
    assert left(tmp_path, PRINTS.format(7), options="--mode poll") == {
        "DEMCR": TRCENA, "DBGMCU_CR": 0x27}


def test_its_counters_keep_the_cycle_counter(tmp_path):
    assert left(tmp_path, "DEMCR |= 1 << 24; DWT_CTRL |= 1 << 19 | 1") == {
        "DEMCR": TRCENA, "DWT_CTRL": 0x40080001}


def test_its_own_sampling_goes_on(tmp_path):
    now = left(tmp_path, "DWT_CTRL = 0x121F")
    assert now["DWT_CTRL"] == 0x4000121F and now["ITM_TCR"] & 9 == 9 and now["DEMCR"] == TRCENA


def test_a_pin_that_it_makes_an_spi_clock_is_not_parked_again(tmp_path):
    assert left(tmp_path, SPI_PIN, before=PARKS_PIN) == {
        "GPIOB_MODER": 0x280, "GPIOB_OSPEEDR": 0xC0}


@pytest.mark.parametrize("before, midway, options", [
    (PARKS_PIN, "GPIOB_MODER |= 1; GPIOB_AFRL |= 7", ""),
    ("", "ITM_TCR = 0", ""),
    (PRINTS.format(31) + "; ITM_TCR |= 2", "ITM_TER = 7", ""),
    (SPI_PIN, "GPIOB_OSPEEDR = 0x40", "--claim-swo-pin"),
], ids=["other-pins", "switched-off", "printed-before", "claimed-pin"])
def test_what_is_no_takeover_is_all_undone(tmp_path, before, midway, options):
    assert left(tmp_path, midway, before, options) == {}
