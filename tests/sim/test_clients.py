"""Unmodified OpenOCD, pyOCD and stlink-tools accept the simulated probes."""

import json
import re
import shlex
import signal
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from stlink_client import CHATTER
from support.sim import demo_elf, function_cycles, run_sim, sim_argv

PROBES = ["stlink-v2", "stlink-v2-1", "stlink-v3"]


def openocd(driver, *commands, target="stm32f4x"):
    argv = ["openocd", "-c", "gdb_port disabled; tcl_port disabled; telnet_port disabled",
            "-f", f"interface/{driver}.cfg"]
    if not driver.startswith("stlink"):
        argv += ["-c", "transport select swd; adapter speed 4000"]
    argv += ["-f", f"target/{target}.cfg"]
    for command in ("init", *commands, "shutdown"):
        argv += ["-c", command]
    return argv


def gmon_counts(path):
    data = path.read_bytes()
    low, high, buckets = struct.unpack_from("<3I", data, 21)
    counts = struct.unpack_from(f"<{buckets}H", data, 53)
    return {hex(low + (2 * index + 1) * (high - low) // (2 * buckets)): count
            for index, count in enumerate(counts) if count}


@pytest.mark.parametrize("driver", ["stlink", "stlink-dap"])
@pytest.mark.parametrize("probe", PROBES + ["stlink-old"])
def test_openocd_reads_memory_and_profiles(probe, driver, tmp_path):
    gmon = tmp_path / "gmon.out"
    result, truth = run_sim(openocd(driver, "mdw 0x08000000", f"profile 1 {gmon}"),
                            "--probe", probe)

    assert result.returncode == 0, result.stderr
    assert "Cortex-M4 r0p1 processor detected" in result.stderr
    assert "0x08000000: 20020000" in result.stderr
    assert "Sampling DWT_PCSR" in result.stderr
    sampled = function_cycles(demo_elf(), {"addresses": gmon_counts(gmon)})
    assert "prvIdleTask" in sampled  # where the core sleeps
    executed = function_cycles(demo_elf(), truth)
    # A histogram's bucket can straddle two functions.
    assert sum(sampled.get(name, 0) for name in executed) > 0.95 * sum(sampled.values())
    assert (truth["halts"], truth["resets"], truth["violations"]) == (0, 0, [])


# Left to itself, the dap driver steps by way of a breakpoint, and the simulator has none.
@pytest.mark.parametrize("driver, setup", [("stlink", []), ("stlink-dap", ["cortex_m maskisr on"])])
def test_openocd_resets_steps_and_survives_a_fault(driver, setup):
    result, truth = run_sim(openocd(driver, "reset halt", *setup, "reg pc", "step", "reg pc",
                                    "catch {mdw 0x70000000}", "mww 0x20010000 0x1234",
                                    "mdw 0x20010000", "resume"))

    assert result.returncode == 0, result.stderr
    first, second = (int(pc, 16) for pc in re.findall(r"pc \(/32\): (\w+)", result.stderr))
    assert function_cycles(demo_elf(), {"addresses": {hex(first): 1}}) == {"Reset_Handler": 1}
    assert second - first in (2, 4)
    assert "0x20010000: 00001234" in result.stderr
    assert truth["resets"] >= 1 and truth["halts"] >= 1


@pytest.mark.parametrize("probe, chip, target, core", [
    ("jlink", "stm32f4", "stm32f4x", "M4"),
    ("jlink", "nrf52", "nrf52", "M4"),
    ("jlink", "stm32h7", "stm32h7x", "M7"),
    ("cmsis-dap", "stm32f4", "stm32f4x", "M4"),
    ("cmsis-dap", "rp2040", "rp2040", "M0+"),
    ("cmsis-dap-hid", "stm32f4", "stm32f4x", "M4"),
    ("cmsis-dap-hid", "stm32g0", "stm32g0x", "M0+"),
])
def test_openocd_moves_memory_over_raw_swd(probe, chip, target, core):
    words = [0x01010101 * (index % 251) for index in range(600)]
    commands = ["catch {mdw 0x70000000}", "mdw 0x08000000",
                f"write_memory 0x20010F00 32 {{{' '.join(map(str, words))}}}",
                'echo "back: [read_memory 0x20010F00 32 600]"']
    result, truth = run_sim(openocd(probe.removesuffix("-hid"), *commands, target=target),
                            "--probe", probe, "--chip", chip)

    assert result.returncode == 0, result.stderr
    assert f"Cortex-{core} r" in result.stderr
    assert "0x08000000: 20020000" in result.stderr
    assert f"back: {' '.join(map(hex, words))}" in result.stderr
    assert (truth["halts"], truth["resets"], truth["violations"]) == (0, 0, [])


def test_commands_in_turn_share_one_board():
    turns = [openocd("stlink", "mww 0x20010000 0x1234"), openocd("stlink", "mdw 0x20010000")]
    result, _ = run_sim(["sh", "-c", " && ".join(map(shlex.join, turns))])
    assert "0x20010000: 00001234" in result.stderr


@pytest.mark.parametrize("probe", PROBES)
def test_st_info_identifies_probe_and_chip(probe):
    serial = "80FF6C0684875055813900A7"
    result, _ = run_sim(["st-info", "--probe"], "--probe", probe, "--serial", serial)

    assert result.returncode == 0, result.stderr
    assert "Found 1 stlink programmers" in result.stdout
    assert serial in result.stdout
    assert re.search(r"chipid: +0x0?413", result.stdout)
    assert re.search(r"flash: +1048576", result.stdout)


@pytest.mark.parametrize("probe", PROBES)
def test_st_trace_prints_the_firmwares_text(probe):
    if subprocess.check_output(["st-info", "--version"], text=True).strip() == "v1.8.0":
        pytest.skip("st-trace 1.8.0 reads trace into a null pointer, from real probes too")
    # stlink-tools 1.7 takes the clock in megahertz and ignores the unit, which 1.8 needs.
    command = ["timeout", "60", "st-trace", "--clock=16m"]
    with subprocess.Popen(sim_argv(command, "--probe", probe, *CHATTER), stdout=subprocess.PIPE,
                          errors="replace") as process:
        heard = any(line == "hello from the board\n" for line in process.stdout)
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert heard


@pytest.mark.parametrize("probe", ["stlink-v2", "stlink-v2-1", "stlink-old", "cmsis-dap-hid"])
def test_pyocd_halts_reads_and_writes(probe):
    """Debian 12's knows no STLINK-V3 or bulk CMSIS-DAP, nor takes an ST-LINK out of DFU mode."""
    client = shlex.join([sys.executable, str(Path(__file__).with_name("pyocd_client.py"))])
    leave_dfu = shlex.join(openocd("stlink-dap")) + " && " if "stlink" in probe else ""
    result, truth = run_sim(["sh", "-c", leave_dfu + client], "--probe", probe)

    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout.splitlines()[-1])
    assert (seen["cpuid"], seen["stack"]) == (0x410FC241, 0x20020000)
    assert seen["scratch"] == [0xAB00, *range(1, 40)]
    assert seen["pc"] == int(truth["halt_stacks"][0]["frames"][0], 16)
    assert (truth["halted"], truth["violations"]) == (False, [])
