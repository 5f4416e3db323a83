"""Every row of the chip table, against a chip that the simulator describes for itself. Each
recording also checks that no rule was broken and that no register was left changed."""

import subprocess

import pytest
from probe.rig import CLIENT
from recording import record

# Each chip's row, and its trace clock in MHz with the core at 16; None if it is polled.
CHIPS = {
    "stm32c0": ("STM32C0", None), "stm32f0": ("STM32F0", None), "stm32f1": ("STM32F1", 16),
    "stm32f2": ("STM32F2", 16), "stm32f3": ("STM32F3", 16), "stm32f4": ("STM32F4", 16),
    "stm32f7": ("STM32F7", 16), "stm32g0": ("STM32G0", None), "stm32g4": ("STM32G4", 16),
    "stm32h5": ("STM32H5", 16), "stm32h7": ("STM32H74x/75x", 8), "stm32h723": ("STM32H72x/73x", 8),
    "stm32h7a3": ("STM32H7Ax/Bx", 8), "stm32h7s3": ("STM32H7Rx/Sx", None),
    "stm32l0": ("STM32L0", None), "stm32l1": ("STM32L1", 16), "stm32l4": ("STM32L4", 16),
    "stm32l5": ("STM32L5", 16), "stm32n6": ("STM32N6", None), "stm32u0": ("STM32U0", None),
    "stm32u3": ("STM32U3", 16), "stm32u5": ("STM32U5", 16), "stm32wb": ("STM32WB", 16),
    "stm32wba": ("STM32WBA", 16), "stm32wl": ("STM32WL", 16),
    "nrf52": ("nRF52840", 32), "nrf52810": ("nRF52805/810/811/820", None),
    "nrf52832": ("nRF52832", 16), "nrf52833": ("nRF52833", 16), "nrf5340": ("nRF5340", 32),
    "nrf54l10": ("nRF54L05/10/15", 8), "nrf54ls05": ("nRF54LS05", None),
    "nrf54lv10": ("nRF54LV10", None), "nrf9160": ("nRF91", None),
    "samd21": ("SAMD21", None), "same54": ("SAMD5x/E5x", 16), "same70": ("SAME70/S70/V70/V71", 8),
    "lpc55": ("LPC55", 32), "kinetis-k64": ("Kinetis K", 16), "imxrt1011": ("i.MX RT101x", 132),
    "imxrt1021": ("i.MX RT102x", 132), "imxrt1052": ("i.MX RT105x", 132),
    "imxrt1062": ("i.MX RT106x", 132), "imxrt1176": ("i.MX RT117x", 132),
    "efr32mg12": ("EFR32xG12", 19), "efr32mg21": ("EFR32xG21/25/27/29", None),
    "efr32mg22": ("EFR32xG22", 8), "efr32mg23": ("EFR32xG23", 8),
    "efr32mg24": ("EFR32xG24/26/28", 8), "ra6m3": ("Renesas RA", None),
    "rp2040": ("RP2040", None), "rp2350": ("RP2350", None),
}

# What SWO needs from the user. An i.MX RT10's pin resets to GPIO, and so may always be in use.
OPTIONS = {"imxrt1176": "--trace-clock 132M",
           **{chip: "--claim-swo-pin" for chip in CHIPS if chip.startswith("imxrt10")}}


def board_of(chip):
    return f"--chip {chip} --probe {'stlink-v3' if chip.startswith('stm32') else 'jlink'}"


def test_every_row_has_a_chip():
    rows = subprocess.check_output([CLIENT], input="chips\n", text=True)[3:].split(",")[:-1]
    assert sorted(map(str.strip, rows)) == sorted(name for name, _ in CHIPS.values())


@pytest.mark.parametrize("chip", CHIPS)
def test_each_chip_is_known_and_gives_the_true_shares(chip):
    name, trace_mhz = CHIPS[chip]
    run = record(board_of(chip), OPTIONS.get(chip, ""), duration="300ms")
    settings = run.report["settings"]
    assert settings["target"].replace(" (experimental)", "").split(", ")[0] == name
    assert (run.report["mode"], run.codes) == (("swo", set()) if trace_mhz else
                                               ("poll", {"fell-back"}))
    run.assert_true_shares()
    if trace_mhz:
        assert settings["trace_clock_hz"] == pytest.approx(trace_mhz * 1e6, rel=0.01)


@pytest.mark.parametrize("chip", [chip for chip, (_, swo) in CHIPS.items() if swo])
def test_a_pin_that_may_be_in_use_is_not_driven(chip):
    run = record(board_of(chip) + " --swo-pin-in-use", "--trace-clock 132M" * (chip == "imxrt1176"),
                 duration="50ms")
    assert run.report["mode"] == "poll" and "--claim-swo-pin" in run.warning("fell-back")
    assert not run.truth["swo_pin_claimed"]


def test_an_unknown_chip_is_polled_unless_swo_is_asked_for():
    run = record("--chip unknown", duration="300ms")
    assert run.report["settings"]["target"] == "Cortex-M4"
    assert run.report["mode"] == "poll" and "--claim-swo-pin" in run.warning("fell-back")
    for options in "--claim-swo-pin", "--mode swo":
        assert record("--chip unknown-traced", options, duration="300ms").report["mode"] == "swo"
