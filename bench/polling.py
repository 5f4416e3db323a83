"""Polls each simulated probe with Swoop and with OpenOCD's `profile`, and prints how fast and how
accurately each finds the shares of ten functions that run in random order.

Usage: polling.py SWOOP-SIM SWOOP-CLI SOURCE-ROOT
"""

import bisect
import json
import statistics
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

SECONDS = 2
ROUNDS = 8
USB_LATENCY = "1ms"
SWD_KHZ = 4000
CLOCK_HZ = 16e6

# OpenOCD reads blocks only through its direct ST-LINK driver, so that is the one it gets.
INTERFACES = {"stlink-v2-1": "stlink-dap", "stlink-v3": "stlink-dap", "jlink": "jlink",
              "cmsis-dap": "cmsis-dap", "cmsis-dap-hid": "cmsis-dap", "stlink-old": "stlink-dap"}


@dataclass
class Run:
    samples: Counter[str]
    cycles: Counter[str]  # the truth

    def seconds(self) -> float:
        return self.cycles.total() / CLOCK_HZ

    def error(self) -> float:
        """The squared error of the shares, as a multiple of that of one random sample a second."""
        shares = {name: count / self.cycles.total() for name, count in self.cycles.items()}
        return self.seconds() * sum((self.samples[name] / self.samples.total() - share) ** 2
                                    for name, share in shares.items()) / sum(
            share * (1 - share) for share in shares.values())


class Bench:
    def __init__(self, sim: str, cli: str, source: Path, folder: Path) -> None:
        self.sim, self.cli, self.folder, self.elf = sim, cli, folder, folder / "shapes.elf"
        subprocess.run(["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-O2", "-g", "-nostdlib",
                        "-DMANY=100", "-DTICK=16001", "-T", source / "data/demo/stm32f407.ld",
                        source / "tests/capture/firmware/shapes.c", "-o", self.elf], check=True)
        listing = subprocess.check_output(["arm-none-eabi-nm", "-n", self.elf], text=True)
        self.symbols = [(int(row[0], 16), row[2]) for row in map(str.split, listing.splitlines())]

    def name(self, address: int) -> str:
        return self.symbols[bisect.bisect(self.symbols, (address + 1,)) - 1][1]

    def simulate(self, probe: str, command: list[str], *options: str) -> tuple[str, Counter[str]]:
        """The command's output, and each function's cycles while it polled."""
        truth = self.folder / "truth.json"
        result = subprocess.run([self.sim, "--probe", probe, "--usb-latency", USB_LATENCY, "--elf",
                                 self.elf, "--truth", truth, *options, "--", *command],
                                capture_output=True, text=True, timeout=120)
        if result.returncode != 0:
            sys.exit(f"{command[0]} failed on {probe}:\n{result.stderr}")
        cycles: Counter[str] = Counter()
        for address, count in json.loads(truth.read_text())["polled"]["addresses"].items():
            cycles[self.name(int(address, 16))] += count
        return result.stdout, cycles

    def swoop(self, probe: str, seed: int) -> Run:
        """The same recording cut short holds just the reads with which polling is tried."""
        (_, trial), (report, cycles) = (self.simulate(
            probe, [self.cli, "record", "--elf", str(self.elf), "--mode", "poll", "--duration",
                    duration, "--format", "json"], "--lockstep", "--seed", str(seed))
            for duration in ("1ms", f"{SECONDS}s"))
        return Run(Counter({row["function"]: row["samples"] for row in json.loads(report)["rows"]}),
                   cycles - trial)

    def openocd(self, probe: str, seed: int) -> Run:
        """`profile` stops at 10,000 samples, so it is repeated."""
        _, cycles = self.simulate(probe, [
            "openocd", "-c", "gdb_port disabled; tcl_port disabled; telnet_port disabled",
            "-f", f"interface/{INTERFACES[probe]}.cfg",
            "-c", "transport select " + ("dapdirect_swd" if "stlink" in probe else "swd"),
            "-f", "target/stm32f4x.cfg", "-c", f"adapter speed {SWD_KHZ}; init",
            "-c", f"set end [expr {{[ms] + {SECONDS * 1000}}}]",
            "-c", f"while {{[ms] < $end}} {{profile 1 {self.folder}/gmon.[ms]}}; shutdown"])
        samples: Counter[str] = Counter()
        for path in self.folder.glob("gmon.*"):
            data = path.read_bytes()
            path.unlink()
            low, high, buckets = struct.unpack_from("<3I", data, 21)
            for index, count in enumerate(struct.unpack_from(f"<{buckets}H", data, 53)):
                samples[self.name(low - (-index * (high - low) // buckets) + 1 & ~1)] += count
        return Run(samples, cycles)


def figures(runs: list[Run]) -> str:
    rate = statistics.median(run.samples.total() / run.seconds() for run in runs)
    return f"{rate:10,.0f}{1 / statistics.fmean(run.error() for run in runs):10,.0f}"


def main(sim: str, cli: str, source: str) -> None:
    print(f"Samples a second, and how many random ones a second would be as accurate, with "
          f"{USB_LATENCY} of USB latency\nand SWD at up to {SWD_KHZ} kHz, over {ROUNDS} runs of "
          f"{SECONDS} s\n\n{'':16}{'Swoop':>10}{'worth':>10}{'OpenOCD':>10}{'worth':>10}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(sim, cli, Path(source), Path(folder))
        for probe in INTERFACES:
            print(f"{probe:16}", *(figures([poll(probe, seed + 1) for seed in range(ROUNDS)])
                                   for poll in (bench.swoop, bench.openocd)), sep="", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
