"""What the options do to a board that is being watched, and what polling sees of it."""

import pytest

from stlink_client import (AIRCR, BUILT, CHATTER, DEMCR, DHCSR, DWT_CTRL, DWT_CYCCNT, DWT_PCSR,
                           FLASH, GPIOB_MODER, NO_TARGET, S_HALT, Stlink)
from support.sim import demo_elf, run_sim
from swd_client import (CSW, CTRL_STAT, DPIDR, DRW, JTAG_TO_SWD, OK, POWER_UP, SILENT, TAR, WORDS,
                        JLink)
from swo_reader import Garbage, packets

SOON = "100ms"


def pcsr_values(probe):
    """Forty values, spread over about 50 ms of the board's time."""
    probe.write(DEMCR, 1 << 24)
    probe.command("052800", reply=False)
    results = probe.batch((CSW, 0x23000002), (TAR, DWT_PCSR), *[(DRW, None)] * 41)
    return {value for _, value in results[3:]}


@pytest.mark.parametrize("style", ["wfi", "ones"])
def test_a_sleeping_cores_pcsr(style):
    seen = set()
    with JLink("--sleep-pcsr", style) as probe:
        probe.wait_until(lambda: seen.update(pcsr_values(probe)) or len(seen) > 5)
        if style == "ones":
            probe.wait_until(lambda: 0xFFFFFFFF in pcsr_values(probe))
    assert {pc >> 16 for pc in seen} <= {FLASH >> 16, 0xFFFF if style == "ones" else None}
    assert probe.truth["polled"]["sleep_cycles"] > 0


def test_a_core_without_pcsr():
    with JLink("--no-pcsr") as probe:
        assert pcsr_values(probe) == {0}


def test_polled_counts_between_the_first_and_the_last_read():
    with JLink(*CHATTER) as probe:
        marks = []
        for _ in range(2):
            start = probe.read(DWT_CYCCNT)
            probe.wait_until(lambda: probe.read(DWT_CYCCNT) - start > 400_000)
            marks += [probe.read(DWT_CYCCNT), probe.read(DWT_PCSR), probe.read(DWT_CYCCNT)][::2]
        probe.wait_until(lambda: probe.read(DWT_CYCCNT) - marks[-1] > 400_000)
    polled = probe.truth["polled"]
    assert marks[2] - marks[1] < polled["cycles"] < marks[3] - marks[0]
    assert sum(polled["addresses"].values()) == polled["cycles"]
    assert probe.truth["pcsr_reads"] == 2


def test_a_locked_chip_shows_its_ports_but_no_memory():
    with JLink("--chip", "nrf52", "--locked") as probe:
        assert probe.faults(FLASH) and probe.faults(DHCSR)
        assert not probe.port_register(0, CSW) & 0x40
        assert probe.port_register(1 << 24, 0xD) == 0
        probe.put(0x5, 1)
    assert probe.violated("erase")
    with JLink("--chip", "nrf52") as probe:
        assert probe.port_register(0, CSW) & 0x40 and probe.port_register(1 << 24, 0xD) == 1


def test_an_stlink_fails_above_the_wires_clock():
    with Stlink("--max-swd-clock", "1M", attach=False) as probe:
        probe.command("F307", 0)
        assert probe.command("F230A3", 2)[0] == NO_TARGET
        probe.command("F243", 2, "H", 3)
        probe.attach()
        assert probe.read(AIRCR) >> 16 == 0xFA05


def test_another_debuggers_halt_is_not_the_hosts():
    with JLink("--halt-at", "1ms") as probe:
        probe.wait_until(lambda: probe.read(DHCSR) & S_HALT)
        assert pcsr_values(probe) == {0xFFFFFFFF}
        probe.write(DHCSR, 0xA05F0001)
    assert probe.truth["halts"] == 0 and probe.violated("another debugger")

    with JLink(*CHATTER, "--halt-at", "1ms", "--resume-at", SOON) as probe:
        probe.wait_until(lambda: probe.read(DWT_CYCCNT) > 32000)
        assert probe.read(DHCSR) & (S_HALT | 1) == 1
    assert probe.truth["changed_registers"] == {}


def test_a_clock_change_moves_the_baud():
    def readable(divider):
        with JLink(*CHATTER, "--clock-change-at", "1ms", "--clock-to", "32M") as probe:
            probe.start_swo()
            probe.start_sampling(changes={0xE0040010: divider - 1})
            data = probe.collect(50)[:50]
            probe.stop_swo()
        try:
            return bool(packets(data))
        except Garbage:
            return False

    assert readable(16) and not readable(8)


def test_the_firmware_steals_the_pin_again_after_a_reset():
    with JLink(*CHATTER, "--steal-swo-at", SOON) as probe:
        probe.wait_until(lambda: probe.read(GPIOB_MODER) == 0x240)
        probe.write(AIRCR, 0x05FA0004)
        assert probe.read(GPIOB_MODER) == 0x240
    assert probe.truth["changed_registers"] == {}


def test_a_reflash_runs_the_new_image():
    reflash = "--reflash-at", SOON, "--reflash-elf", demo_elf()
    with JLink(*CHATTER, "--chip", "nrf52", *reflash) as probe:
        probe.wait_until(lambda: probe.read(0xE000E014) == 63996)  # the demo's SysTick period
        assert probe.read(FLASH + 0x3C) >> 16 == FLASH >> 16  # and its vector
    assert probe.truth["resets"] == 0

    result, _ = run_sim(["true"], "--reflash-at", "1s", "--reflash-elf", __file__)
    assert result.returncode == 1 and "not an ELF" in result.stderr


def test_a_power_cycle_clears_the_set_up_and_the_link():
    settings = {DEMCR: 1 << 24, 0xE0042004: 0x21, 0xE00400F0: 2, DWT_CTRL: 1}
    writes = [step for item in settings.items() for step in zip((TAR, DRW), item)]
    power_up = (DPIDR, None), (CTRL_STAT, POWER_UP), (CSW, WORDS)
    with JLink("--power-cycle-at", SOON, attach=False) as probe:
        probe.sequence(JTAG_TO_SWD)
        assert {ack for ack, _ in probe.batch(*power_up, *writes)} == {OK}
        probe.wait_until(lambda: probe.get(DPIDR)[0] == SILENT)
        probe.sequence(JTAG_TO_SWD)
        probe.power_up()
        assert [probe.read(address) for address in settings] == [0, 0, 1, 0x40000000]
    assert probe.truth["changed_registers"] == {} and probe.violated()


def test_libusb_finds_the_probe_again_after_a_replug():
    result, truth = run_sim([BUILT / "usb-client", "claim", "departure", "version", "return"],
                            "--lockstep", "--unplug-at", "300ms", "--replug-at", "400ms")
    assert result.stdout.split() == ["ok", "ok", "NO_DEVICE", "ok"], result.stderr
    assert truth["violations"] == []
