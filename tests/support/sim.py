"""Runs commands with a simulated probe plugged in."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from support import BUILD

SWOOP_SIM = Path(os.environ.get("SWOOP_SIM") or BUILD / "swoop-sim")


def sim_argv(command, *options):
    """The command line that runs `command` under swoop-sim, for tests that start it themselves."""
    return [str(word) for word in (SWOOP_SIM, *options, "--", *command)]


def run_sim(command, *options, timeout=120, **keywords):
    """Returns the CompletedProcess, with its output as text, and the truth.

    The truth is None if swoop-sim wrote none. Other keywords go to subprocess.run.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "truth.json"
        result = subprocess.run(sim_argv(command, "--truth", path, *options), capture_output=True,
                                text=True, timeout=timeout, **keywords)
        return result, json.loads(path.read_text()) if path.exists() else None


def demo_elf():
    return Path(subprocess.check_output([SWOOP_SIM, "--print-elf"], text=True).strip())


def function_cycles(elf, counts):
    """Cycles by function name, from the truth or its "traced" part, using binutils alone."""
    listing = subprocess.check_output(["arm-none-eabi-nm", "-S", elf], text=True)
    symbols = [(int(row[0], 16) & ~1, int(row[1], 16), row[3])
               for row in map(str.split, listing.splitlines()) if len(row) == 4 and row[2] in "tTW"]
    cycles = {}
    for address, count in counts["addresses"].items():
        name = next((name for start, size, name in symbols if 0 <= int(address, 16) - start < size),
                    None)
        cycles[name] = cycles.get(name, 0) + count
    return cycles
