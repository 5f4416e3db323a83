"""The core: exceptions, sleep, halting, reset and its clock."""

import signal
import time

import pytest

from stlink_client import (AIRCR, BUILT, CHATTER, CPUID, DBGMCU_CR, DCRDR, DCRSR, DEMCR, DHCSR,
                           DWT_CTRL, DWT_CYCCNT, DWT_PCSR, FLASH, GPIOB_MODER, HALT, PC, RAM,
                           RCC_AHB1ENR, RUN, S_HALT, S_LOCKUP, S_RESET_ST, S_SLEEP, STEP, Stlink,
                           boot)

NVIC_ISPR, RCC_APB1ENR = 0xE000E200, 0x40023840
TIM2_CR1, TIM2_DIER, TIM2_SR, TIM2_EGR, TIM2_CNT, TIM2_PSC, TIM2_ARR = (
    0x40000000 + offset for offset in (0, 0x0C, 0x10, 0x14, 0x24, 0x28, 0x2C))


@pytest.fixture(scope="module")
def exception_log():
    with Stlink("--elf", BUILT / "exceptions.elf") as probe:
        probe.wait_until(lambda: b"end=" in probe.read_block(RAM, 1024)[0])
        text = probe.read_block(RAM, 1024)[0].rstrip(b"\0").decode()
    return dict(line.split("=") for line in text.split())


@pytest.mark.parametrize("case, expected", {
    "nesting": "ABba",
    "nested_return": "fffffff1",
    "tail_chain": "BbAa",
    "urgent_first": "BbAa",
    "unimplemented_bits": "AaBb",
    "subpriority": "AaBb",
    "disabled": "-Aa",
    "primask": "-Aa",
    "basepri": "Bb-Aa",
    "masked_svc": "Hh",
    "pendsv": "SsPp",
    "main_stack": "fffffff9",
    "interrupted_work": "same,often",
    "fp_frame": "Ssffffffe9",
    "process_stack": "Ssfffffffd,kept",
}.items())
def test_exceptions(exception_log, case, expected):
    assert exception_log[case] == expected


def test_identifies_as_an_stm32f407():
    with Stlink(*CHATTER) as probe:
        assert probe.read(CPUID) == 0x410FC241
        assert probe.read(0xE0042000) & 0xFFF == 0x413
        pid1, pid2 = probe.read_words(0xE00FFFE4, 2)
        assert (probe.read(0xE00FFFD0), pid1 >> 4 | (pid2 & 7) << 4, pid2 & 8) == (0, 0x20, 8)
        assert probe.read(GPIOB_MODER) == 0  # its clock is off
        probe.write(GPIOB_MODER, 0)
        probe.write(RCC_AHB1ENR, probe.read(RCC_AHB1ENR) | 2)
        assert probe.read_words(GPIOB_MODER, 4) == [0x280, 0, 0xC0, 0x100]
    assert probe.violated("GPIOB was written while its clock was off")


@pytest.mark.parametrize("base", [0, FLASH])
def test_cycles_go_to_the_instructions_that_spend_them(tmp_path, base):
    with Stlink(*boot(tmp_path, "nop\nudiv r0, r0, r0\nb start", base)) as probe:
        assert probe.read(DWT_PCSR) == 0
        probe.write(DEMCR, 1 << 24)
        sampled = probe.read_words(DWT_PCSR, 1100, "F254")
    cycles = {int(address, 16) - base: n for address, n in probe.truth["addresses"].items()}
    assert cycles == {8: cycles[8], 10: 7 * cycles[8], 14: 3 * cycles[8]}
    assert [sampled.count(base + offset) for offset in cycles] == pytest.approx([100, 700, 300],
                                                                                abs=60)


def test_halts_steps_and_resumes(tmp_path):
    with Stlink(*boot(tmp_path, "adds r0, #1\nadds r0, #2\nb start")) as probe:
        probe.write(DEMCR, 1 << 24)
        probe.write(DWT_CTRL, 1)
        probe.write(DHCSR, HALT)
        assert probe.read(DHCSR) & S_HALT
        assert probe.read(DWT_PCSR) == 0xFFFFFFFF
        assert probe.read(DWT_CYCCNT) == probe.read(DWT_CYCCNT)

        probe.write(DCRDR, FLASH + 8)
        probe.write(DCRSR, 1 << 16 | PC)
        probe.write(DCRDR, 100)
        probe.write(DCRSR, 1 << 16)
        for expected in [(101, 10), (103, 12), (103, 8), (104, 10)]:
            probe.write(DHCSR, STEP)
            assert (probe.register(0), probe.register(PC) - FLASH) == expected

        probe.write(DHCSR, RUN)
        assert not probe.read(DHCSR) & S_HALT
        probe.write(DHCSR, HALT)
        assert probe.register(0) > 110
    assert probe.truth["halts"] == 2 and probe.violated()


def test_misuse_of_the_debug_registers():
    with Stlink(*CHATTER) as probe:
        probe.write(DHCSR, 3)
        assert not probe.read(DHCSR) & S_HALT
        probe.write(DCRSR, PC)
        probe.read_block(DWT_CTRL, 2, "F20C")
        probe.write(DWT_CYCCNT, 0)
    assert probe.violated("without its key", "not halted", "smaller than 32", "firmware used it")


def test_a_fault_without_a_handler_locks_up(tmp_path):
    with Stlink(*boot(tmp_path, "udf #0")) as probe:
        assert probe.read(DHCSR) & S_LOCKUP


@pytest.mark.parametrize("instruction", ["wfi", "wfe"])
def test_sleep_stops_the_bus_unless_the_debugger_keeps_it_on(tmp_path, instruction):
    with Stlink(*boot(tmp_path, f"yield\n{instruction}\nb start")) as probe:
        probe.write(DEMCR, 1 << 24)
        probe.write(DWT_CTRL, 1)
        assert probe.read(DHCSR) & S_SLEEP
        assert probe.read(DWT_PCSR) == FLASH + 12
        assert (probe.read(DWT_CYCCNT), probe.read(FLASH)) == (0, 0)
        probe.write(DBGMCU_CR, 1)
        assert probe.read(DWT_CYCCNT) > 0 and probe.read(FLASH) == 0x20001000
    assert probe.truth["cycles"] - probe.truth["sleep_cycles"] == 2
    assert probe.violated("while the core slept")


def test_reset_clears_the_system_but_not_the_debug_blocks():
    with Stlink(*CHATTER) as probe:
        assert probe.read(DHCSR) & S_RESET_ST  # from power-on
        assert not probe.read(DHCSR) & S_RESET_ST
        probe.write(DBGMCU_CR, 0x21)
        probe.write(RCC_AHB1ENR, 2)
        probe.write(AIRCR, 0x05FA0004)
        assert probe.read(DHCSR) & S_RESET_ST
        assert (probe.read(DBGMCU_CR), probe.read(RCC_AHB1ENR)) == (0x21, 0x00100000)
        probe.command("F23C02", 2)
        assert probe.read(DHCSR) & S_RESET_ST
    assert probe.truth["resets"] == 2
    assert list(probe.truth["changed_registers"]) == ["DBGMCU_CR"]


def test_the_reset_button_is_not_the_debuggers_doing(tmp_path):
    count_boots = "mov r1, #0x20000000\nldr r0, [r1]\nadds r0, #1\nstr r0, [r1]\nb ."
    with Stlink(*boot(tmp_path, count_boots), "--reset-at", "100ms") as probe:
        probe.wait_until(lambda: probe.read(RAM) == 2)
    assert probe.truth["resets"] == 0


def test_changed_registers_are_those_that_the_debugger_left():
    with Stlink(*CHATTER) as probe:
        probe.write(DBGMCU_CR, 0x21)
        probe.write(DBGMCU_CR, 0)
        probe.write(DEMCR, 0)
        probe.write(RCC_AHB1ENR, 0x00100002)
        probe.write(RAM, 1)
        probe.wait_until(lambda: probe.read(RAM) == 2)
    assert probe.truth["changed_registers"] == {
        "DEMCR": {"was": "0x01000000", "now": "0x00000000"},
        "RCC_AHB1ENR": {"was": "0x00100001", "now": "0x00100003"},
    }


@pytest.mark.parametrize("hz", [16e6, 480e6])
def test_the_clock_keeps_time_however_late_the_simulator_is(hz):
    with Stlink(*CHATTER, "--clock", int(hz), real_time=True) as probe:
        def timed_read():
            return time.monotonic(), probe.read(DWT_CYCCNT), time.monotonic()

        early, first, late = timed_read()
        probe.process.send_signal(signal.SIGSTOP)
        time.sleep(0.2)
        probe.process.send_signal(signal.SIGCONT)
        early_again, second, late_again = timed_read()
    assert early_again - late <= (second - first) % 2**32 / hz <= late_again - early


def test_the_timer_needs_its_clock_and_runs_on_through_a_halt(tmp_path):
    with Stlink(*boot(tmp_path, "b start")) as probe:
        probe.write(TIM2_PSC, 15)
        probe.write(RCC_APB1ENR, 1)
        assert probe.read(TIM2_PSC) == 0
        probe.write(DHCSR, HALT)
        for address, value in [(TIM2_PSC, 15), (TIM2_ARR, 999), (TIM2_EGR, 1), (TIM2_SR, 0),
                               (TIM2_CR1, 1)]:
            probe.write(address, value)
        probe.wait_until(lambda: probe.read(TIM2_SR) == 1)
        assert probe.read(NVIC_ISPR) == 0
        counts = probe.read_words(TIM2_CNT, 500, "F254")
        assert 950 < max(counts) <= 999 and min(counts) < 50
        probe.write(TIM2_DIER, 1)
        assert probe.read(NVIC_ISPR) == 1 << 28
