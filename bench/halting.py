"""Measures how long a stack sample halts the demo firmware on each simulated probe.

Usage: halting.py SWOOP-SIM SWOOP-CLI

The length is given in USB round trips: what a halt gains when each takes longer. The board runs in
lockstep, so nothing depends on how fast or busy this machine is.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

PROBES = ["stlink-v2-1", "stlink-v3", "jlink", "cmsis-dap", "cmsis-dap-hid", "stlink-old"]
CLOCK_HZ = 8_000_000
LATENCIES_MS = (1, 21)


def measure(sim: str, cli: str, probe: str, latency_ms: int) -> tuple[float, float]:
    """The mean halt in milliseconds: by the simulator, and by Swoop."""
    elf = subprocess.check_output([sim, "--print-elf"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "truth.json"
        result = subprocess.run(
            [sim, "--lockstep", "--probe", probe, "--usb-latency", f"{latency_ms}ms", "--clock",
             str(CLOCK_HZ), "--truth", path, "--", cli, "record", "--elf", elf, "--mode", "stacks",
             "--rate", "50", "--duration", "3s" if latency_ms == min(LATENCIES_MS) else "15s",
             "--format", "json"],
            capture_output=True, text=True, timeout=120)
        if result.returncode != 0:
            sys.exit(f"Recording failed on {probe}:\n{result.stderr}")
        truth = json.loads(path.read_text())
    report = json.loads(result.stdout)
    return (1000 * truth["halted_cycles"] / CLOCK_HZ / truth["halts"],
            1000 * report["halted_share"] * report["span_s"] / truth["halts"])


def main(sim: str, cli: str) -> None:
    print(f"{'':16}{'round trips':>12}{f'halt at {LATENCIES_MS[0]} ms':>14}{'shown / true':>14}")
    for probe in PROBES:
        (short, shown), (long, _) = (measure(sim, cli, probe, ms) for ms in LATENCIES_MS)
        trips = (long - short) / (LATENCIES_MS[1] - LATENCIES_MS[0])
        print(f"{probe:16}{trips:12.1f}{short:11.1f} ms{shown / short:14.2f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
