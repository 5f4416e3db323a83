"""Each chip's identity, and what stands between its ITM and its SWO pin."""

import struct

import pytest

from stlink_client import (BAD_AP, CHATTER, CPUID, DEMCR, DWT_CTRL, DWT_CYCCNT, DWT_PCSR, FLASH,
                           ITM_TCR, NO_TARGET, OK, Stlink)
from support.sim import demo_elf, function_cycles
from swd_client import SELECT, JLink
from swo_reader import Garbage, packets, values


@pytest.mark.parametrize("chip", ["stm32h7", "stm32g0", "stm32u5", "nrf52", "rp2040", "rp2350"])
def test_the_demo_runs(chip):
    with Stlink("--chip", chip, attach=False) as probe:
        probe.sleep(0.1)
    truth = probe.truth
    ran = function_cycles(demo_elf(), truth)
    assert "SysTick_Handler" in ran and "Fault_Handler" not in ran and truth["sleep_cycles"] > 0


@pytest.mark.parametrize("chip, part, maker, address, identity, foreign", [
    ("stm32f4", 0xC24, 0x020, 0xE0042000, 0x10076413, 0x5C001000),
    ("stm32h7", 0xC27, 0x020, 0x5C001000, 0x20036450, 0x10000100),
    ("stm32g0", 0xC60, 0x020, 0x40015800, 0x10006467, 0xE0042000),
    ("nrf52", 0xC24, 0x244, 0x10000100, 0x52840, 0xE0042000),
])
def test_identity(chip, part, maker, address, identity, foreign):
    with JLink("--chip", chip, *CHATTER) as probe:
        table = probe.port_register(0xF0, 0x9) & ~0xFFF
        probe.put(SELECT, 0)
        low, high, count = (probe.read(table + offset) for offset in (0xFE4, 0xFE8, 0xFD0))
        assert (count & 15) << 8 | (high & 7) << 4 | low >> 4 == maker
        assert probe.read(CPUID) >> 4 & 0xFFF == part
        assert probe.read(address) == identity
        assert probe.faults(foreign)


def test_an_m0plus_has_pcsr_and_nothing_else():
    with JLink("--chip", "stm32g0") as probe:
        assert probe.read(DWT_PCSR) == 0
        probe.write(DEMCR, 1 << 24)
        probe.write(DWT_CTRL, 0x1001)
        assert (probe.read(DWT_CTRL), probe.read(DWT_CYCCNT)) == (0x20000000, 0)
        assert probe.read(DWT_PCSR) >> 16 == FLASH >> 16
        assert probe.faults(ITM_TCR)


def hear(chip, changes, *options):
    """What the pin carries during ten sampling intervals, and the client."""
    with JLink("--chip", chip, *CHATTER, *options) as probe:
        probe.start_swo()
        probe.start_sampling(chip, changes)
        start = probe.read(DWT_CYCCNT)
        probe.wait_until(lambda: probe.read(DWT_CYCCNT) - start > 12 * 16384)
        data = probe.poll_swo()[1][:50]
        probe.stop_swo()
    if not data:
        return "silence", probe
    try:
        good = [pc for pc in values(packets(data), "pc") if pc >> 12 == FLASH >> 12]
    except Garbage:
        good = []
    return "samples" if len(good) >= 5 else "garbage", probe


@pytest.mark.parametrize("chip, changes, heard, violations", [
    ("stm32h7", {}, "samples", []),
    ("stm32h7", {0x5C003010: 7}, "garbage", []),  # the divider for the core's clock
    ("stm32h7", {0x5C003010: 7, 0x58024430: 0x01010280}, "samples", []),
    ("stm32h7", {0x5802442C: 0x01FB0000}, "silence", []),
    ("stm32h7", {0x5C004000: None}, "silence", []),
    ("stm32h7", {0x5C004FB0: None}, "silence", ["funnel was written while locked"]),
    ("stm32h7", {0x5C003010: None, 0x5C0030F0: None, 0xE0040010: 3, 0xE00400F0: 2}, "garbage", []),
    ("stm32h7", {0x5C001004: 0x100001}, "silence", ["funnel", "SWO block"]),
    ("stm32h7", {0xE0001FB0: None}, "silence", ["DWT was written while locked"]),
    ("nrf52", {}, "samples", []),
    ("nrf52", {0xE0040010: 7}, "garbage", []),
    ("nrf52", {0xE0040010: 7, 0x4000055C: 0x10001}, "samples", []),
    ("nrf52", {0x4000055C: None}, "silence", ["trace clock was off"]),
    ("nrf52", {0x50000A00: None}, "silence", []),
])
def test_swo_needs_the_vendors_steps(chip, changes, heard, violations):
    result, probe = hear(chip, changes)
    assert result == heard
    assert probe.violated(*violations)


def test_the_nrf52s_trace_clock_ignores_the_cores():
    assert hear("nrf52", {}, "--clock", "64M")[0] == "samples"


@pytest.mark.parametrize("chip, claim", [
    ("stm32f4", {0x40020400: 0x280}),
    ("stm32h7", {0x58020400: 0xFFFFFEBF}),
    ("nrf52", {0x50000A00: 0x301}),
])
def test_a_pin_in_use_is_silent_until_claimed(chip, claim):
    for changes, heard in (dict.fromkeys(claim), "silence"), (claim, "samples"):
        result, probe = hear(chip, changes, "--swo-pin-in-use")
        assert (result, probe.truth["swo_pin_claimed"]) == (heard, heard == "samples")


def test_an_stlink_reaches_another_port_but_no_dormant_one():
    with Stlink("--core-ap", 1) as probe:
        assert probe.command("F24B02", 2)[0] == BAD_AP
        assert probe.command("F24B01", 2)[0] == OK
        assert probe.command("F207", 4, "IHB", CPUID, 4, 1) == struct.pack("<I", 0x410FC241)
        assert probe.read_block(CPUID, 4)[1] != OK
    assert probe.violated()
    with Stlink("--chip", "rp2040", attach=False) as probe:
        probe.command("F307", 0)
        assert probe.command("F230A3", 2)[0] == NO_TARGET
