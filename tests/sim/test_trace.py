"""SWO: what reaches the probe, and what keeps it from getting there."""

import signal
import time
from collections import Counter

import pytest

from stlink_client import (CHATTER, DBGMCU_CR, DEMCR, DWT_CTRL, DWT_CYCCNT, EXCTRCENA, GPIOB_MODER,
                           ITM_LAR, ITM_TCR, ITM_TER, PCSAMPLENA, RCC_AHB1ENR, TPIU_ACPR, TPIU_FFCR,
                           TPIU_SPPR, Stlink, interval_bits)
from support.sim import demo_elf, function_cycles
from swo_reader import Garbage, packets, unframe, values

FASTEST = ("--probe", "stlink-v3")
BUFFER = 16384
GPIOB_AFRL = GPIOB_MODER + 0x20


def record(seconds, *options, **setup):
    with Stlink(*FASTEST, *options) as probe:
        probe.start_trace(buffer=BUFFER, **setup)
        data = probe.capture(seconds)
    return data, probe


def assert_matches_truth(found, truth, interval):
    sampled = Counter(hex(pc) for pc in values(found, "pc"))
    total = len(values(found, "pc", "sleep"))
    traced = truth["traced"]
    assert total == truth["samples_emitted"] == pytest.approx(traced["cycles"] / interval, abs=2)
    assert {int(pc, 16) for pc in sampled} <= {int(pc, 16) for pc in traced["addresses"]}

    counts = {**function_cycles(demo_elf(), {"addresses": sampled}),
              "asleep": len(values(found, "sleep"))}
    cycles = {**function_cycles(demo_elf(), traced), "asleep": traced["sleep_cycles"]}
    for name in cycles:
        expected = cycles[name] / interval
        assert counts.get(name, 0) == pytest.approx(expected, abs=5 * expected**0.5 + 5), name


@pytest.mark.parametrize("interval", [4096, 16384])
def test_samples_agree_with_the_truth(interval):
    data, probe = record(1, interval=interval)
    assert_matches_truth(packets(data), probe.truth, interval)
    assert probe.violated()


def test_the_simulators_lateness_costs_the_host_nothing():
    with Stlink(*FASTEST, real_time=True) as probe:
        # The buffer holds about a second of samples, far more than this test is ever late by.
        probe.start_trace(interval=16384, buffer=4096)
        probe.process.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        probe.process.send_signal(signal.SIGCONT)
        data = probe.capture(0.05)
    assert len(data) > 4096 and probe.violated()
    assert len(values(packets(data), "pc", "sleep")) == probe.truth["samples_emitted"]


@pytest.mark.parametrize("interval", [64, 960, 1024, 2048, 15360])
def test_intervals(interval):
    # A slow clock keeps even the densest interval within the probe's means.
    data, probe = record(0.3, *CHATTER, "--clock", "250k", interval=interval, baud=250_000,
                         changes={TPIU_ACPR: 0})
    count = len(values(packets(data), "pc"))
    assert count > 0 and count == pytest.approx(probe.truth["traced"]["cycles"] / interval, abs=2)


@pytest.mark.parametrize("changes", [
    {DEMCR: None},
    {DBGMCU_CR: 0x01},
    {DBGMCU_CR: 0x61},
    {ITM_LAR: None},
    {ITM_TCR: 0x1000C},
    {ITM_TCR: 0x10001},
    {TPIU_SPPR: 0},
    {DWT_CTRL: interval_bits(16384) & ~1},
    {RCC_AHB1ENR: 2, GPIOB_MODER: 0x240},
    {RCC_AHB1ENR: 2, GPIOB_AFRL: 0x5000},
], ids=["TRCENA", "TRACE_IOEN", "TRACE_MODE", "lock", "ITMENA", "DWTENA", "parallel", "CYCCNTENA",
        "pin-is-output", "pin-is-spi"])
def test_silent_unless_every_enable_is_set(changes):
    with Stlink() as probe:
        probe.start_trace(changes=changes)
        probe.poll_trace()  # from before the pin was taken
        probe.sleep(0.02)
        assert probe.capture(0) == b""


def test_silent_without_the_wire():
    data, probe = record(0.05, "--no-swo-wire")
    assert data == b"" and probe.truth["samples_emitted"] > 0


def test_no_sleep_samples_without_the_sleep_bit():
    data, probe = record(0.5, changes={DBGMCU_CR: 0x20})
    assert probe.truth["traced"]["sleep_cycles"] > 0
    assert values(packets(data), "pc") and not values(packets(data), "sleep")


@pytest.mark.parametrize("changes", [{TPIU_ACPR: 3}, {TPIU_ACPR: 6}, {TPIU_ACPR: 15},
                                     {TPIU_SPPR: None}], ids=["4M", "2.3M", "1M", "manchester"])
def test_garbage_at_a_wrong_baud_or_encoding(changes):
    data, _ = record(0.1, *CHATTER, changes=changes)
    with pytest.raises(Garbage):
        packets(data)


def test_a_baud_within_three_percent_works():
    data, probe = record(0.1, *CHATTER, "--clock", "16.45M")
    sampled = {f"{pc:#010x}" for pc in values(packets(data), "pc")}
    assert sampled and sampled <= set(probe.truth["addresses"])


@pytest.mark.parametrize("interval", [1024, 16384])
def test_the_formatter_is_on_after_reset(interval):
    data, probe = record(0.1, interval=interval, changes={TPIU_FFCR: None, ITM_TCR: 0x5000F})
    streams = unframe(data)
    assert data.startswith(b"\xff\xff\xff\x7f") and set(streams) <= {0, 5}
    assert len(values(packets(streams[5]), "pc", "sleep")) == probe.truth["samples_emitted"] > 0


def test_a_slow_link_overflows():
    data, probe = record(0.3, *CHATTER, interval=1024, baud=100_000)
    found, truth = packets(data), probe.truth
    assert values(found, "overflow") and truth["samples_dropped"] > truth["samples_emitted"]
    assert len(values(found, "pc")) == truth["samples_emitted"]
    assert len(data) == pytest.approx(truth["traced"]["cycles"] / 1600, abs=20)


def test_a_late_poll_loses_data_silently():
    with Stlink(*CHATTER) as probe:
        probe.start_trace(interval=1024, buffer=64)
        probe.sleep(0.3)
        data = probe.capture(0)
    assert len(data) < 5 * probe.truth["samples_emitted"]
    assert probe.truth["samples_dropped"] == 0 and probe.violated("polled too late")


def test_timestamps_measure_the_interval():
    data, _ = record(0.1, changes={ITM_TCR: 0x1010F})  # one tick in four cycles
    assert set(values(packets(data), "time")[1:]) == {16384 // 4}


def test_sync_follows_the_cycle_counter():
    changes = {DWT_CTRL: interval_bits(16384) | 1 << 10, DWT_CYCCNT: 2**24 - 1_000_000}
    data, _ = record(0.2, changes=changes)
    assert values(packets(data), "sync")


def test_stimulus_ports():
    data, _ = record(0.1, *CHATTER, sources=0, changes={ITM_TER: 1})
    assert b"hello from the board\n" * 2 in bytes(values(packets(data), "port0"))


def test_exception_trace_shows_tail_chaining():
    letters = {14: "p", 15: "s", 16 + 3: "r", 16 + 18: "a", 16 + 38: "u"}
    data, _ = record(0.3, baud=16_000_000, sources=EXCTRCENA)
    names = {0x3000: " "}
    for number, letter in letters.items():
        names |= {0x1000 | number: letter.upper(), 0x2000 | number: letter, 0x3000 | number: "-"}
    runs = "".join(names[value] for value in values(packets(data), "exception")).split()
    assert {"SsAa", "SsAaUuPp", "Pp"} <= set(runs)


def test_set_up_out_of_order():
    with Stlink() as probe:
        probe.write(DWT_CTRL, 1)
        probe.write(DEMCR, 1 << 24)
        probe.write(ITM_TCR, 1)
        assert (probe.read(DWT_CTRL), probe.read(ITM_TCR)) == (0x40000000, 0)
        probe.write(TPIU_ACPR, 1)
        probe.start_trace(sources=0)
        probe.write(TPIU_ACPR, 1)
        probe.write(DWT_CTRL, interval_bits(8192) | PCSAMPLENA)
    assert probe.violated("TRCENA was clear", "while locked", "trace clock was off",
                          "ITM was enabled", "second write", "released while it was capturing")


def test_misuse_of_the_trace_commands():
    with Stlink() as probe:
        probe.command("F240", 2, "HI", 16384, 2_000_000)
        probe.command("F240", 2, "HI", 4096, 4_000_000)
        probe.start_trace()
        probe.sleep(0.02)
        assert probe.fetch(64, probe.trace_in, timeout_ms=1)[1] == b""
        assert probe.command("F242", 2) != b"\0\0"
        probe.command("F241", 2)
    assert probe.violated("buffer of 16384", "above this probe's", "announced trace")
