"""Polls eight variables through each simulated probe, beside PC sampling, and prints the rates.

Usage: watches.py SWOOP-SIM SWOOP-CLI SOURCE-ROOT
"""

import json
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

SECONDS = 3
USB_LATENCY = "1ms"
PROBES = ["stlink-v3", "jlink", "cmsis-dap", "stlink-v2-1", "cmsis-dap-hid", "stlink-old"]


def read_json(*command: str | Path) -> Any:
    return json.loads(subprocess.run([*command, "--format", "json"], check=True,
                                     capture_output=True).stdout)


def figures(sim: str, cli: str, elf: Path, probe: str) -> str:
    session = elf.with_suffix(".swoop")
    report = read_json(sim, "--lockstep", "--probe", probe, "--usb-latency", USB_LATENCY, "--elf",
                       elf, "--", cli, "record", "--elf", elf, "--mode", "poll", "--watch", "taps",
                       "--duration", f"{SECONDS}s", "-o", session, "--force")
    rate = min(row["rate_hz"] for row in read_json(cli, "variables", session)["rows"])
    readings = read_json(cli, "variables", session, "--values", "taps[0]")["rows"]
    pause = max(later["time_s"] - earlier["time_s"] for earlier, later in pairwise(readings))
    return f"{rate:12,.0f}{pause * 1000:12.0f} ms{report['samples'] / report['span_s']:14,.0f}"


def main(sim: str, cli: str, source: Path) -> None:
    print(f"Eight polled variables, with {USB_LATENCY} of USB latency, for {SECONDS} s\n\n"
          f"{'':16}{'each, a second':>12}{'longest pause':>15}{'PC samples':>12}")
    with tempfile.TemporaryDirectory() as folder:
        elf = Path(folder) / "variables.elf"
        subprocess.run(["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16",
                        "-mfloat-abi=softfp", "-O2", "-g", "-nostdlib", "-ffreestanding", "-T",
                        source / "data/demo/stm32f407.ld",
                        source / "tests/capture/firmware/variables.c", "-o", elf], check=True)
        for probe in PROBES:
            print(f"{probe:16}{figures(sim, cli, elf, probe)}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
