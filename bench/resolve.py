"""Resolves the addresses of a large image with Swoop, addr2line and llvm-symbolizer, side by side.

Usage: resolve.py ELF-INSPECT WORK-DIRECTORY
"""

import os
import random
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ADDRESSES = 119_000
ROUNDS = 5
COMPILER = ["arm-none-eabi-g++", "-mcpu=cortex-m4", "-mthumb"]


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    memory_mb: float


def output_of(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, check=True, stdout=subprocess.PIPE, text=True).stdout


def build_image(image: Path) -> None:
    """Links all of newlib and libstdc++, which Debian ships with their DWARF."""
    output_of([*COMPILER, "-g", "-x", "c++", "-", "--specs=nosys.specs", "-o", str(image),
               "-Wl,-Ttext=0x08000000,--allow-multiple-definition,--unresolved-symbols=ignore-all",
               "-Wl,--whole-archive,-lstdc++,-lc,-lm,--no-whole-archive"], "int main() {}")


def choose_addresses(image: Path) -> list[int]:
    """Distinct instructions in ascending order, which suits the other tools best."""
    listing = output_of(["arm-none-eabi-objdump", "-d", "--no-show-raw-insn", str(image)])
    found = re.findall(r"^ *([0-9a-f]+):\t[a-z]", listing, re.MULTILINE)
    return sorted(random.Random(1).sample([int(address, 16) for address in found], ADDRESSES))


def count_differences(commands: dict[str, list[str]], addresses: str) -> tuple[int, int]:
    """On how many line chains the two tools agree, and on how many of those Swoop does not."""
    ours = [row.split("\t")[2::3] for row in output_of(commands["Swoop"], addresses).splitlines()]
    theirs = []
    for command in (commands["addr2line"], [*commands["llvm-symbolizer"], "--output-style=GNU"]):
        answers = re.split(r"^0x\w+\n", output_of([*command, "-a"], addresses), flags=re.MULTILINE)
        theirs.append([re.findall(r":(\d+)(?: \(.*\))?\n", answer.replace(":?", ":0"))
                       for answer in answers[1:]])
    agreed = [own == gnu for own, gnu, llvm in zip(ours, *theirs, strict=True) if gnu == llvm]
    return len(agreed), agreed.count(False)


def start(command: list[str], addresses: Path) -> subprocess.Popen[bytes]:
    with addresses.open() as source:
        return subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL,
                                stderr=subprocess.DEVNULL)


def measure_time(command: list[str], addresses: Path) -> tuple[float, float]:
    """Wall and processor seconds, the latter with those of child processes."""
    began = time.perf_counter()
    process = start(command, addresses)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime


def measure_memory(command: list[str], addresses: Path) -> float:
    """The peak of a process and its children together; wait4() gives only the largest. Swoop's
    child is the same program, so their mapped files count once."""
    process = start(command, addresses)
    peak_kib = 0
    while process.poll() is None:
        try:
            pids = [str(process.pid)]
            for task in Path(f"/proc/{process.pid}/task").iterdir():
                pids += (task / "children").read_text().split()
            sizes = [dict(re.findall(r"Rss(\w+):\s*(\d+)", Path(f"/proc/{pid}/status").read_text()))
                     for pid in pids]
            peak_kib = max(peak_kib, sum(int(size.get("Anon", 0)) for size in sizes)
                           + max(int(size.get("File", 0)) for size in sizes))
        except OSError:
            pass  # one of them has just ended
        time.sleep(0.001)
    return peak_kib * 1024 / 1e6


def measure(commands: dict[str, list[str]], addresses: Path) -> dict[str, Cost]:
    """Takes turns, so that other load on the machine falls on all alike, and keeps the best."""
    rounds = [{name: measure_time(command, addresses) for name, command in commands.items()}
              for _ in range(ROUNDS)]
    return {name: Cost(min(times[name][0] for times in rounds),
                       min(times[name][1] for times in rounds), measure_memory(command, addresses))
            for name, command in commands.items()}


def main(inspect: str, directory: str) -> int:
    image, addresses = Path(directory, "large.elf"), Path(directory, "addresses.txt")
    build_image(image)
    addresses.write_text("".join(f"{address:#x}\n" for address in choose_addresses(image)))
    commands = {
        "Swoop": [inspect, "frames", str(image)],
        "addr2line": ["arm-none-eabi-addr2line", "-fiC", "-e", str(image)],
        "llvm-symbolizer": ["llvm-symbolizer", "-e", str(image)],
    }

    agreed, differences = count_differences(commands, addresses.read_text())
    print(f"{ADDRESSES:,} addresses in an image of {image.stat().st_size / 1e6:.1f} MB")
    print(f"The tools agree on {agreed:,}; Swoop differs on {differences:,} of those")
    load_s = min(measure_time([inspect, "code", str(image)], addresses)[0] for _ in range(ROUNDS))
    print(f"Loading the functions alone takes {load_s:.3f} s\n")

    costs = measure(commands, addresses)
    ours = costs["Swoop"]
    print(f"{'':16}{'wall':>16}{'CPU':>16}{'peak memory':>17}")
    for name, cost in costs.items():
        print(f"{name:16}{cost.wall_s:7.2f} s {cost.wall_s / ours.wall_s:5.2f}x"
              f"{cost.cpu_s:7.2f} s {cost.cpu_s / ours.cpu_s:5.2f}x"
              f"{cost.memory_mb:7.0f} MB {cost.memory_mb / ours.memory_mb:5.2f}x")
    return 1 if differences else 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2]))
