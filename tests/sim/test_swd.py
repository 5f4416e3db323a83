"""The SWD wire and the ports behind it, clocked bit by bit through the J-Link."""

import pytest

from stlink_client import CHATTER, CPUID, FLASH, RAM
from swd_client import (ABORT, CSW, CTRL_STAT, DORMANT_TO_SWD, DPIDR, DRW, FAULT, JTAG_TO_DORMANT,
                        JTAG_TO_SWD, LINE_RESET, OK, ORUNDETECT, PARITY, POWER_UP, RDBUFF, READ,
                        SELECT, SILENT, STICKYERR, STICKYORUN, SWD_TO_DORMANT, TAR, TARGETSEL, WAIT,
                        WDATAERR, JLink, header)

SPARE = RAM + 0x40000  # which no firmware here uses
POWERED = 0xF0000000


def test_a_port_in_jtag_needs_the_switch_and_a_whole_line_reset():
    with JLink(attach=False) as probe:
        for wrong in LINE_RESET, JTAG_TO_DORMANT + DORMANT_TO_SWD, JTAG_TO_SWD[:-6] + "00":
            probe.sequence(wrong)
            assert probe.get(DPIDR)[0] == SILENT
        probe.sequence(LINE_RESET)
        assert probe.get(DPIDR) == (OK, 0x2BA01477)


def test_dpidr_comes_first_after_a_line_reset():
    with JLink() as probe:
        probe.sequence(LINE_RESET)
        assert probe.get(CTRL_STAT)[0] == probe.get(DPIDR)[0] == SILENT
        probe.sequence(LINE_RESET)
        assert probe.get(DPIDR)[0] == OK
        assert probe.get(CTRL_STAT) == (OK, POWERED | ORUNDETECT | STICKYORUN)
    assert probe.violated("not a read of DPIDR")


def test_a_version_2_port_goes_dormant_from_jtag_and_from_swd():
    with JLink("--chip", "stm32h7", attach=False) as probe:
        for to_dormant in JTAG_TO_DORMANT, SWD_TO_DORMANT:
            probe.sequence(to_dormant + JTAG_TO_SWD)
            assert probe.get(DPIDR)[0] == SILENT
            probe.sequence(DORMANT_TO_SWD)
            assert probe.get(DPIDR) == (OK, 0x6BA02477)
    assert probe.violated()


def test_a_malformed_request_loses_the_link():
    with JLink() as probe:
        assert probe.shift(46, 0xFF, header(DPIDR | READ) ^ 0x20) >> 8 & 7 == SILENT
        assert probe.get(DPIDR)[0] == SILENT


def test_reads_are_posted():
    with JLink(*CHATTER) as probe:
        probe.write(SPARE, 11)
        probe.write(SPARE + 4, 22)
        probe.put(TAR, SPARE)
        values = [probe.get(register)[1] for register in (DRW, DRW, RDBUFF, RDBUFF)]
        assert values[0] != 11 and values[1:] == [11, 22, 22]


@pytest.mark.parametrize("chip, block", [("stm32f4", 4096), ("stm32g0", 1024)])
def test_tar_wraps(chip, block):
    with JLink("--chip", chip) as probe:
        probe.write(SPARE + block - 4, 1)
        assert probe.port_register(0, TAR) == SPARE


def test_a_fault_sticks_until_abort():
    with JLink(*CHATTER) as probe:
        assert (probe.put(TAR, 0x70000000), probe.put(DRW, 0)) == (OK, OK)
        assert probe.get(RDBUFF)[0] == probe.put(TAR, FLASH) == probe.put(SELECT, 0) == FAULT
        assert probe.get(CTRL_STAT) == (OK, POWERED | ORUNDETECT | STICKYORUN | STICKYERR)
        probe.put(ABORT, 0x04)
        assert probe.put(TAR, FLASH) == FAULT  # the overrun is still flagged
        probe.put(ABORT, 0x10)
        assert probe.read(FLASH) == 0x20020000
    assert probe.violated()


def test_with_orundetect_a_wait_fails_the_rest_of_the_batch():
    with JLink("--wait-every", 4) as probe:
        assert [probe.get(CSW)[0] for _ in range(5)] == [OK, OK, WAIT, FAULT, FAULT]
        probe.put(ABORT, 0x10)
        assert probe.get(CSW)[0] == OK


def test_without_orundetect_a_wait_has_no_data_phase():
    with JLink("--wait-every", 2) as probe:
        probe.put(CTRL_STAT, POWER_UP)
        assert probe.shift(13, 0xFF, header(CSW | READ)) >> 8 & 7 == WAIT
        assert probe.get(CSW)[0] == OK
        assert probe.get(CSW)[0] == WAIT  # and its 33 clocks too many look like a bad request
        assert probe.get(DPIDR)[0] == SILENT


def test_a_write_needs_idle_clocks_to_land():
    for idle, resets in (7, 0), (8, 1):
        with JLink() as probe:
            probe.put(TAR, 0xE000ED0C)
            assert probe.put(DRW, 0x05FA0004, idle=idle) == OK
        assert probe.truth["resets"] == resets


@pytest.mark.parametrize("following, ack", [
    ((DRW, None), WAIT), ((SELECT, 0), WAIT), ((DRW, 0), OK), ((CTRL_STAT, None), OK)])
def test_a_request_straight_after_a_write_is_answered_as_by_an_stm32f429(following, ack):
    """As in sigrok's capture of one, where only a write to the access port can follow at once."""
    with JLink(*CHATTER) as probe:
        assert probe.batch((TAR, SPARE), following, idle=0)[1][0] == ack


def test_readok_follows_a_read():
    with JLink(*CHATTER) as probe:
        probe.read(FLASH)
        assert probe.get(CTRL_STAT) == (OK, POWERED | ORUNDETECT | 0x40)


def test_a_step_keeps_the_interrupt_mask():
    """The writes and replies are those of sigrok's capture of an STM32F429."""
    with JLink(*CHATTER) as probe:
        for written, control in (0x3, 0x3), (0xB, 0xB), (0x5, 0xF), (0x3, 0x3), (0x1, 0x1):
            probe.write(0xE000EDF0, 0xA05F0000 | written)
            assert probe.read(0xE000EDF0) & 0xF == control


def test_bad_write_parity_and_contention_are_noticed():
    with JLink() as probe:
        assert probe.put(TAR, SPARE, flip=1) == OK
        assert probe.get(CTRL_STAT)[1] & WDATAERR
        probe.shift(46, (1 << 46) - 1, header(DPIDR | READ))
    assert probe.violated("wrong parity", "drove SWDIO")


def test_an_access_port_needs_power():
    with JLink() as probe:
        probe.put(CTRL_STAT, ORUNDETECT)
        assert probe.faults(FLASH)
    assert probe.violated("power off")


def test_too_fast_a_clock_damages_some_transfers():
    with JLink("--max-swd-clock", "4M") as probe:
        assert {probe.get(DPIDR)[0] for _ in range(6)} == {OK}
        probe.command("05401F", reply=False)
        assert {probe.get(DPIDR)[0] for _ in range(6)} == {OK, PARITY}
        assert [probe.put(ABORT, 0) for _ in range(4)] == [OK, OK, SILENT, SILENT]


def test_multidrop_ports_answer_only_when_selected():
    with JLink("--chip", "rp2040", attach=False) as probe:
        probe.sequence(DORMANT_TO_SWD)
        assert probe.get(DPIDR)[0] == SILENT
        for target in 0x01002925, 0x21002927, 0xF1002927:
            probe.sequence(LINE_RESET)
            probe.put(TARGETSEL, target)
            assert probe.get(DPIDR)[0] == SILENT
        for core in 0, 1:
            probe.sequence(LINE_RESET)
            assert probe.put(TARGETSEL, core << 28 | 0x01002927) == SILENT
            probe.power_up()
            assert probe.read(FLASH) == 0x20020000
            assert probe.read(0xE000EDFC) == 0  # each core has its own DEMCR
            probe.write(0xE000EDFC, 1 << 24)
            assert (probe.read(0xE000101C) > FLASH) == (core == 0)
            probe.put(SELECT, 3)
            assert probe.get(CTRL_STAT) == (OK, core << 28 | 1)
    assert probe.violated("rescue")
    assert set(probe.truth["changed_registers"]) == {"DEMCR", "CORE1_DEMCR"}


def test_adiv6_ports_have_addresses():
    with JLink("--chip", "rp2350", attach=False) as probe:
        probe.sequence(DORMANT_TO_SWD)
        probe.power_up(POWER_UP | ORUNDETECT, 0x2D00)
        assert probe.read(CPUID) >> 4 & 0xFFF == 0xD21
        assert [probe.port_register(0, entry) for entry in (0x1, 0x5, 0x9)] == [0x2003, 0x4003, 0]
        assert probe.port_register(0x4DF0, 0xD) == 0x34770008
        assert probe.port_register(0x20F0, 0xD) == 0  # where ADIv5 has IDR
        probe.put(SELECT, 2)
        assert (probe.get(DPIDR)[1], probe.get(CTRL_STAT)[1]) == (1, 0x00040927)
        probe.sequence(LINE_RESET)
        assert probe.get(DPIDR) == (OK, 0x4C013477)
    assert probe.violated()


def test_the_core_can_sit_behind_another_port():
    with JLink("--core-ap", 2) as probe:
        assert probe.faults(CPUID)
        assert [probe.port_register(port << 24 | 0xF0, 0xD) for port in range(4)] == [
            0x54770002, 0x54770002, 0x24770011, 0]
        probe.power_up(POWER_UP | ORUNDETECT, 2 << 24)
        assert probe.read(CPUID) == 0x410FC241
