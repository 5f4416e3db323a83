"""The demo firmware: what it shows, and that its sources travel with it."""

import re
import struct
import subprocess
from statistics import median

import pytest

from stlink_client import (DBGMCU_CR, DHCSR, EXCTRCENA, HALT, ITM_TCR, ITM_TER, PCSAMPLENA, RUN,
                           Stlink, symbols)
from support.sim import SWOOP_SIM, demo_elf, function_cycles
from swo_reader import packets, values

TURN_MS = 3000
HOTTEST = ["fir_filter", "fft_transform", "autocorrelate", "crc32"]
THREADS = {"analysis": "analysis_thread", "modbus": "modbus_thread", "logger": "logger_thread",
           "idle": "prvIdleTask"}
SLOW_FUNCTION = "recalibrate_torque_table"
RUNNING, OVERLOADED = 1, 2
DEMO_INTERVAL = 3072  # the cycles between samples that Swoop chooses for it


def run_turn(turn):
    """Sets the firmware's clock to the start of a turn, and returns the truth of part of it."""
    uptime = symbols(demo_elf())["uptime_ms"]
    with Stlink() as probe:
        probe.write(DBGMCU_CR, 1)
        probe.wait_until(lambda: probe.read(uptime) > 0)
        while probe.read(uptime) < turn * TURN_MS:  # the tick may undo a write
            probe.write(uptime, turn * TURN_MS)
        probe.start_trace()  # only to mark the stretch that the truth calls traced
        probe.wait_until(lambda: probe.read(uptime) > turn * TURN_MS + 700)
    return probe.truth["traced"]


def test_the_hotspot_moves_while_the_load_stays_moderate():
    visible = set()
    for turn, hottest in enumerate(HOTTEST):
        truth = run_turn(turn)
        cycles = function_cycles(demo_elf(), truth)
        assert max(cycles, key=cycles.get) == hottest
        assert 0.3 < 1 - truth["sleep_cycles"] / truth["cycles"] < 0.9
        visible |= {name for name, count in cycles.items() if count > truth["cycles"] / 500}
    assert len(visible) >= 15 and {"ADC_IRQHandler", "USART2_IRQHandler"} <= visible


def test_its_kernel_has_handlers_as_short_as_a_real_one():
    at = symbols(demo_elf())
    with Stlink("--probe", "stlink-v3", "--watch", "pxCurrentTCB") as probe:
        probe.start_trace(interval=4096, buffer=16384, sources=PCSAMPLENA | EXCTRCENA, changes={
            ITM_TCR: 0x1000F, ITM_TER: 1, 0xE0001020: at["pxCurrentTCB"], 0xE0001028: 0xD})
        data, end = b"", probe.read(at["uptime_ms"]) + 1100
        while probe.read(at["uptime_ms"]) < end:
            data += probe.poll_trace()
            probe.sleep(0.002)
        found = packets(data + probe.capture(0))
    truth, switches = probe.truth, values(found, "write0")

    assert set(switches) == {at[name] for name in THREADS}
    assert truth["packets_dropped"] > len(switches)  # at 2 Mbaud
    assert all(truth["exceptions"][number]["own"]["max"] < 9 * 16 for number in ("14", "15"))
    assert re.search(rb"\n\d+ ms: level \d+ mg, ", bytes(values(found, "port0")))
    assert set(truth["exceptions"]) == {"14", "15", "19", "34", "54"}
    assert truth["exceptions"]["19"]["own"]["min"] >= 280
    assert {int(value, 16) for value, row in truth["watched"].items() if row["sleep_cycles"]} == {
        at["idle"]}


def test_one_control_step_in_500_overruns_as_the_motor_is_overloaded():
    with Stlink("--probe", "stlink-v3", "--time", "control_step", "--time", SLOW_FUNCTION,
                "--writes", "motor:1", "--writes", "motor+4:4") as probe:
        probe.sleep(6.2)
    calls, writes = probe.truth["calls"], probe.truth["writes"]
    steps = calls["control_step"]
    usual = median(step["elapsed"] for step in steps)
    slow = [n for n, step in enumerate(steps) if step["elapsed"] > 1.5 * usual]
    assert len(steps) == pytest.approx(6.2 * 250, rel=0.01)
    # The load has a period of 499, and the encoder's noise may delay its detection by a step.
    assert [b - a for a, b in zip(slow, slow[1:])] == pytest.approx([499, 499], abs=1)

    # The start-up code clears the variables, and fills the table once.
    states = [(write["cycle"], int(write["value"], 16)) for write in writes["motor:1"][1:]]
    assert [state for _, state in states] == [RUNNING] + [OVERLOADED, RUNNING] * 3
    for n, call, (cycle, _) in zip(slow, calls[SLOW_FUNCTION][1:], states[1::2], strict=True):
        assert 0 < cycle - steps[n]["begin_cycle"] < usual
        assert 8 < call["own"] / DEMO_INTERVAL < 12
        assert steps[n]["elapsed"] - call["elapsed"] == pytest.approx(usual, rel=0.05)

    speeds = [struct.unpack(">f", bytes.fromhex(write["value"][2:]))[0]
              for write in writes["motor+4:4"][1:]]
    assert len(speeds) == len(steps) // 5 and speeds[0] < 100
    assert median(speeds[60:]) == pytest.approx(2940, abs=5) and 2700 < min(speeds[60:]) < 2850


def test_true_stacks_follow_the_threads():
    at = symbols(demo_elf())
    with Stlink("--watch", "pxCurrentTCB") as probe:
        probe.write(DBGMCU_CR, 1)
        probe.wait_until(lambda: probe.read(at["uptime_ms"]) > 0)
        end, count = probe.read(at["uptime_ms"]) + 200, 0
        while probe.read(at["uptime_ms"]) < end or count < 500:
            count += 1
            probe.write(DHCSR, HALT)
            probe.write(DHCSR, RUN)
    roots = {}
    for halt in probe.truth["halt_stacks"]:
        if halt["exception"] == 0:
            roots.setdefault(int(halt["watched"], 16), {})[halt["frames"][-1]] = 1
    assert len(roots) >= 3
    for tcb, addresses in roots.items():
        assert list(function_cycles(demo_elf(), {"addresses": addresses})) == [
            entry for name, entry in THREADS.items() if at[name] == tcb]


def test_sources_lie_beside_the_elf_under_relative_paths():
    elf = demo_elf()
    info = subprocess.check_output(["arm-none-eabi-readelf", "--debug-dump=info", elf], text=True)
    units = re.findall(r"DW_AT_name .*: (\S+\.c)\n.*DW_AT_comp_dir .*: (\S+)\n", info)

    assert ("src/dsp.c", ".") in units and "DW_TAG_inlined_subroutine" in info
    for name, folder in units:
        assert (elf.parent / folder / name).stat().st_mtime <= elf.stat().st_mtime
    assert str(SWOOP_SIM.parent).encode() not in elf.read_bytes()
