"""The fault status registers, vector catch and lock-up."""

import pytest

from stlink_client import (AIRCR, DEMCR, DHCSR, FLASH, HALT, PC, RUN, S_HALT, S_LOCKUP, Stlink,
                           boot)
from support.firmware import assemble

ICSR, CFSR, HFSR, DFSR, BFAR = 0xE000ED04, 0xE000ED28, 0xE000ED2C, 0xE000ED30, 0xE000ED38
PRECISERR, BFARVALID, FORCED, VCATCH = 1 << 9, 1 << 15, 1 << 30, 1 << 3
VC_STATERR, VC_BUSERR, VC_HARDERR = 1 << 7, 1 << 8, 1 << 10
HANDLER = FLASH + 7 * 4
ENABLE = "ldr r0, =0xE000ED24; ldr r1, =0x70000; str r1, [r0]"


def bad_read(folder, set_up=""):
    return "--elf", assemble(folder / "fault.elf", f"""
        .word 0x20001000, start, 0, handler, handler, handler, handler
        .thumb_func
        handler: b handler
        .thumb_func
        start: {set_up}
        ldr r0, =0x30000004; ldr r0, [r0]""")


@pytest.mark.parametrize("set_up, taken", [("", 3), (ENABLE, 5), (ENABLE + "; cpsid i", 3)])
def test_a_fault_escalates_unless_its_own_handler_can_run(tmp_path, set_up, taken):
    with Stlink(*bad_read(tmp_path, set_up)) as probe:
        assert probe.read(ICSR) & 0x1FF == taken
        assert (probe.read(CFSR), probe.read(BFAR)) == (PRECISERR | BFARVALID, 0x30000004)
        assert probe.read(HFSR) == (FORCED if taken == 3 else 0)
        probe.write(CFSR, BFARVALID)
        assert probe.read(CFSR) == PRECISERR
    assert "CFSR" in probe.truth["changed_registers"]


@pytest.mark.parametrize("set_up, catch, halts", [("", VC_HARDERR, True), (ENABLE, VC_BUSERR, True),
                                                  (ENABLE, VC_HARDERR | VC_STATERR, False)])
def test_a_vector_catch_halts_before_the_handler(tmp_path, set_up, catch, halts):
    with Stlink(*bad_read(tmp_path, set_up)) as probe:
        probe.write(DHCSR, RUN)
        probe.write(DEMCR, catch)
        probe.write(AIRCR, 0x05FA0004)
        probe.wait_until(lambda: probe.read(CFSR) != 0)
        assert bool(probe.read(DHCSR) & S_HALT) == bool(probe.read(DFSR) & VCATCH) == halts
        assert not halts or probe.register(PC) == HANDLER


def test_a_lock_up_keeps_no_pc_and_returns_after_a_halt(tmp_path):
    with Stlink(*boot(tmp_path, "udf #0")) as probe:
        probe.write(DHCSR, HALT)
        assert probe.read(DHCSR) & (S_HALT | S_LOCKUP) == S_HALT
        assert probe.register(PC) == 0xFFFFFFFE
        probe.write(DHCSR, RUN)
        assert probe.read(DHCSR) & (S_HALT | S_LOCKUP) == S_LOCKUP
