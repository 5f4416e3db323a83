"""Records the nRF Profiler's events and PC samples together on each simulated probe, and prints how
far apart their times are, and what reading RTT costs the sampling.

Usage: rtt.py SWOOP-SIM SWOOP-CLI SOURCE-ROOT
"""

import bisect
import itertools
import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

SECONDS = 3
USB_LATENCY = "250us"
PROBES = ["stlink-v2-1", "stlink-v3", "jlink", "cmsis-dap"]
HALF_IDLE_NS = 6_000_000  # the firmware handles an event for 8 ms in every 20


def output(*command: object, stdin: bytes = b"") -> bytes:
    return subprocess.run([str(word) for word in command], input=stdin, capture_output=True,
                          check=True, timeout=120).stdout


def signed_numbers(blob: bytes) -> Iterator[int]:
    value = shift = 0
    for byte in blob:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            yield value >> 1 ^ -(value & 1)
            value = shift = 0


def handler_times(database: sqlite3.Connection) -> list[int]:
    """The times of the samples in handle_button(), read as docs/session-format.md describes."""
    starts = database.execute("SELECT address, function FROM functions ORDER BY address").fetchall()
    wanted = {key for key, address in database.execute("SELECT id, address FROM keys WHERE address")
              if starts[bisect.bisect(starts, (address + 1,)) - 1][1] == "handle_button"}
    found = []
    chunks = database.execute("SELECT samples, keys, times FROM chunks")
    for count, packed_keys, packed_times in chunks:
        planes = output("zstd", "-d", stdin=packed_keys)
        steps = itertools.accumulate(signed_numbers(output("zstd", "-d", stdin=packed_times)))
        found += [time for i, time in enumerate(itertools.accumulate(steps))
                  if int.from_bytes(planes[i::count], "little") in wanted]
    return sorted(found)


def errors_ms(cli: str, session: Path) -> list[float]:
    """For each event, how far outside it the farthest sample of its handler lies."""
    with closing(sqlite3.connect(session)) as database:
        times = handler_times(database)
    trace = json.loads(output(cli, "export", session, "--to", "trace", "-o", "-"))
    events = [(event["ts"] * 1000, (event["ts"] + event["dur"]) * 1000)
              for event in trace["traceEvents"] if event["ph"] == "X" and event["cat"] == "Events"]
    errors = []
    for begin, end in events:
        near = times[bisect.bisect(times, begin - HALF_IDLE_NS):
                     bisect.bisect(times, end + HALF_IDLE_NS)]
        if near:
            errors.append(max(begin - near[0], near[-1] - end, 0) / 1e6)
    return sorted(errors)


def main(sim: str, cli: str, source: Path, folder: Path) -> None:
    elf, session = folder / "events.elf", folder / "run.swoop"
    output("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-O2", "-g", "-nostdlib",
           "-ffreestanding", "-T", source / "data/demo/stm32f407.ld",
           source / "tests/capture/firmware/events.c", "-o", elf)
    print("probe        mode  events  error in ms: median   95 %  worst  samples kept")
    for probe, mode in itertools.product(PROBES, ("swo", "poll")):
        plain, with_rtt = (json.loads(output(
            sim, "--elf", elf, "--probe", probe, "--usb-latency", USB_LATENCY, "--", cli, "record",
            "--elf", elf, "--mode", mode, "--duration", f"{SECONDS}s", "--format", "json", "-o",
            session, "--force", *options.split()))["samples"] for options in ("", "--rtt"))
        errors = errors_ms(cli, session)
        print(f"{probe:12} {mode:5} {len(errors):6} {statistics.median(errors):20.2f} "
              f"{errors[len(errors) * 95 // 100]:6.2f} {errors[-1]:6.2f} {with_rtt / plain:13.0%}",
              flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(scratch))
