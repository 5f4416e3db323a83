"""The FPB's breakpoints, and what CYCCNT and timestamps do in a halt."""

import pytest

from stlink_client import (AIRCR, DEMCR, DHCSR, DWT_CTRL, DWT_CYCCNT, FLASH, HALT, ITM_PORT0,
                           ITM_TCR, ITM_TER, PC, RAM, RUN, S_HALT, STEP, Stlink, boot, symbols)
from swo_reader import packets, timed

FP_CTRL, FP_COMP0, DFSR, ICSR = 0xE0002000, 0xE0002008, 0xE000ED30, 0xE000ED04
DWT_EXCCNT, DWT_LAR = 0xE000100C, 0xE0001FB0
BKPT, PENDSVSET, C_MASKINTS = 2, 1 << 28, 8
XPSR = 16
HALT_CYCLES = 3

# R4 counts the calls, R5 the handler's runs, and R6 an instruction that must never execute.
CODE = """b loop
          .org 3 * 4
          .word fault
          .org 14 * 4
          .word pendsv
    .thumb_func
    fault: b fault
    .thumb_func
    pendsv: cmp r4, #0
          add r5, #1
          bx lr
    loop: bl work
    back: b loop
    work: adds r4, #1
    divide: udiv r0, r0, r0
          cmp r0, r0
          ite ne
    skipped: addne r6, #1
    leave: bxeq lr
          udf #0"""


def revision_1(address):
    return address & 0x1FFFFFFC | (2 if address & 2 else 1) << 30 | 1


class Board(Stlink):
    def __init__(self, folder, *options):
        elf = boot(folder, CODE)
        super().__init__(*elf, *options)
        self.labels = symbols(elf[1])
        self.write(DEMCR, 1 << 24)
        if "stm32f7" in options:
            self.write(DWT_LAR, 0xC5ACCE55)
        self.write(DWT_CTRL, 1)
        self.write(DHCSR, RUN)
        self.write(FP_CTRL, 3)
        self.revision = 1 + (self.read(FP_CTRL) >> 28)

    def arm(self, label):
        address = self.labels[label]
        self.write(FP_COMP0, revision_1(address) if self.revision == 1 else address | 1)

    def run_to(self, label):
        """Returns the cycles that CYCCNT counted on the way."""
        before = self.read(DWT_CYCCNT)
        self.arm(label)
        self.write(DHCSR, RUN)
        self.wait_until(lambda: self.read(DHCSR) & S_HALT)
        assert self.register(PC) == self.labels[label]
        return self.read(DWT_CYCCNT) - before


@pytest.mark.parametrize("chip, revision", [
    ("stm32f4", 1), ("stm32g0", 1), ("stm32f7", 2), ("stm32u5", 2)])
def test_a_breakpoint_halts_before_its_instruction(tmp_path, chip, revision):
    with Board(tmp_path, "--chip", chip, "--time", "work") as probe:
        probe.write(DHCSR, HALT)
        probe.run_to("work")
        probe.write(DFSR, 0x1F)
        calls = probe.register(4)
        cycles = [probe.run_to(label) for label in ("divide", "skipped", "leave", "back", "work")]
        assert probe.revision == revision and probe.read(DFSR) == BKPT
        assert (probe.register(4), probe.register(6)) == (calls + 1, 0)
    if chip != "stm32g0":
        assert [n - HALT_CYCLES for n in cycles] == [1, 8, 1, 3, 6]
    assert {call["elapsed"] for call in probe.truth["calls"]["work"][-1:]} == {13}
    assert probe.truth["halts"] == 7 and probe.violated()
    assert {"FP_CTRL", "FP_COMP0"} <= set(probe.truth["changed_registers"])


@pytest.mark.parametrize("label", ["work", "skipped", "leave"])
def test_resuming_on_a_breakpoint_serves_interrupts_and_halts_again(tmp_path, label):
    with Board(tmp_path) as probe:
        probe.run_to(label)
        state = [probe.register(n) for n in (4, XPSR)]
        assert probe.run_to(label) == HALT_CYCLES
        probe.write(DWT_CTRL, 1 | 1 << 18)
        probe.write(ICSR, PENDSVSET)
        assert probe.run_to(label) == HALT_CYCLES + 22 + 5
        assert [probe.register(n) for n in (4, XPSR, 5)] == [*state, 1]
        assert probe.read(DWT_EXCCNT) == 22
        probe.run_to("back")
        assert probe.register(6) == 0


def test_a_step_meets_breakpoints_and_interrupts(tmp_path):
    with Board(tmp_path) as probe:
        def step(mask=0):
            before = probe.read(DWT_CYCCNT)
            probe.write(DHCSR, HALT | mask)
            probe.write(DHCSR, STEP | mask)
            return probe.register(PC), probe.read(DWT_CYCCNT) - before - HALT_CYCLES

        probe.write(DHCSR, HALT)
        probe.run_to("work")
        assert step() == (probe.labels["work"], 0)
        probe.write(FP_COMP0, 0)
        probe.write(ICSR, PENDSVSET)
        assert step(C_MASKINTS) == (probe.labels["divide"], 1)
        assert step() == (probe.labels["pendsv"], 12)


def test_a_breakpoint_set_during_a_halt_is_never_missed(tmp_path):
    with Board(tmp_path) as probe:
        for _ in range(40):
            probe.write(DHCSR, HALT)
            calls, pc = probe.register(4), probe.register(PC)
            probe.run_to("leave")
            assert probe.register(4) == calls + (pc <= probe.labels["work"])
            probe.write(FP_COMP0, 0)
            probe.write(DHCSR, RUN)


def test_a_breakpoint_survives_a_reset_and_faults_without_a_debugger(tmp_path):
    with Board(tmp_path) as probe:
        probe.run_to("divide")
        probe.write(AIRCR, 0x05FA0004)
        assert probe.read(DHCSR) & S_HALT and probe.register(PC) == probe.labels["divide"]
        probe.write(DHCSR, 0xA05F0000)
        assert probe.read(ICSR) & 0x1FF == 3
    assert probe.violated("C_DEBUGEN")


@pytest.mark.parametrize("chip, base, encode, halts, violations", [
    ("stm32f4", FLASH, revision_1, True, ()),
    ("stm32f4", RAM, revision_1, False, ()),
    ("stm32f4", FLASH, lambda address: address | 1, False, ("REPLACE",)),
    ("stm32u5", RAM, lambda address: address | 1, True, ()),
    ("stm32u5", FLASH, revision_1, False, ()),
])
def test_each_revision_has_its_own_encoding(tmp_path, chip, base, encode, halts, violations):
    with Stlink(*boot(tmp_path, "nop\nb start", base), "--chip", chip) as probe:
        probe.write(DHCSR, RUN)
        probe.write(FP_COMP0, encode(base + 10))
        assert not probe.read(DHCSR) & S_HALT
        probe.write(FP_CTRL, 3)
        assert bool(probe.read(DHCSR) & S_HALT) == halts
    assert probe.violated(*violations)


@pytest.mark.parametrize("choice, seconds", [("run", 0.2), ("stop", 0)])
def test_timestamps_may_stop_in_a_halt(tmp_path, choice, seconds):
    with Board(tmp_path, "--timestamps-in-halt", choice) as probe:
        probe.start_trace(sources=0, changes={ITM_TCR: 0x1000F, ITM_TER: 1})
        probe.write(ITM_PORT0, 1)
        probe.write(DHCSR, HALT)
        probe.sleep(0.2)
        probe.write(DHCSR, RUN)
        probe.write(ITM_PORT0, 2)
        (before, _, _), (after, _, _) = timed(packets(probe.capture(0)))
    assert 0 < (after - before) / 16e6 - seconds < 0.002
