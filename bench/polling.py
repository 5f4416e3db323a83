"""Polls each simulated probe with Swoop and with OpenOCD's `profile`, and prints both rates.

Usage: polling.py SWOOP-SIM SWOOP-CLI
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass

SECONDS = 2
ROUNDS = 3
USB_LATENCY = "1ms"
SWD_KHZ = 4000
GOAL = 10_000


@dataclass
class Probe:
    name: str
    openocd_interface: str
    has_goal: bool


# OpenOCD reads blocks only through its direct ST-LINK driver, so that is the one it gets.
PROBES = [
    Probe("stlink-v2-1", "stlink-dap", True),
    Probe("stlink-v3", "stlink-dap", True),
    Probe("jlink", "jlink", True),
    Probe("cmsis-dap", "cmsis-dap", True),
    Probe("cmsis-dap-hid", "cmsis-dap", False),
    Probe("stlink-old", "stlink-dap", False),
]


def simulate(sim: str, probe: Probe, command: list[str],
             *options: str) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([sim, "--probe", probe.name, "--usb-latency", USB_LATENCY, *options,
                             "--", *command], capture_output=True, text=True, timeout=120)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed on {probe.name}:\n{result.stderr}")
    return result


def swoop_rates(sim: str, cli: str, probe: Probe) -> tuple[float, float]:
    """Samples a second: all of them, and those that count as independent."""
    report = json.loads(simulate(sim, probe, [cli, "record", "--mode", "poll", "--duration",
                                              f"{SECONDS}s", "--format", "json"],
                                 "--lockstep").stdout)
    return report["samples"] / report["span_s"], report["effective_samples"] / report["span_s"]


def openocd_rate(sim: str, probe: Probe) -> float:
    with tempfile.TemporaryDirectory() as folder:
        log = simulate(sim, probe, [
            "openocd", "-c", "gdb_port disabled; tcl_port disabled; telnet_port disabled",
            "-f", f"interface/{probe.openocd_interface}.cfg",
            "-c", "transport select " + ("dapdirect_swd" if "stlink" in probe.name else "swd"),
            "-f", "target/stm32f4x.cfg", "-c", f"adapter speed {SWD_KHZ}; init",
            "-c", f"set start [ms]; profile {SECONDS} {folder}/gmon.out",
            "-c", 'echo "took [expr {[ms] - $start}] ms"; shutdown']).stderr
    samples, took = re.search(r"completed\. (\d+) samples", log), re.search(r"took (\d+) ms", log)
    if samples is None or took is None:
        sys.exit(f"OpenOCD did not profile on {probe.name}:\n{log}")
    return int(samples[1]) * 1000 / int(took[1])


def main(sim: str, cli: str) -> int:
    print(f"Samples a second, with {USB_LATENCY} of USB latency and SWD at up to {SWD_KHZ} kHz; "
          f"the median of {ROUNDS} runs of {SECONDS} s\n")
    print(f"{'':16}{'Swoop':>10}{'independent':>13}{'OpenOCD':>10}")
    missed = False
    for probe in PROBES:
        rate, independent = statistics.median_low(swoop_rates(sim, cli, probe)
                                                  for _ in range(ROUNDS))
        theirs = statistics.median(openocd_rate(sim, probe) for _ in range(ROUNDS))
        short = probe.has_goal and rate < GOAL
        missed |= short
        print(f"{probe.name:16}{rate:10,.0f}{independent:13,.0f}{theirs:10,.0f}"
              + (f"  below the goal of {GOAL:,}" if short else ""), flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2]))
