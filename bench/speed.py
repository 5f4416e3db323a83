"""Measures reports, imports, sessions and live recording on 20 million samples, against md5sum.

Usage: speed.py SWOOP-CLI BENCH-CORE BENCH-ENDURANCE WORK-DIRECTORY

ORBTOP may name Orbuculum's orbtop, which is then measured too. ENDURANCE_HOURS shortens the last
part, which needs some 7 GB of disk for its 24 hours; 0 leaves it out.
"""

import contextlib
import json
import os
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from resolve import Cost, build_image, measure, measure_memory, measure_time, output_of

SAMPLES = 20_000_000
LIVE_HZ = 480_000
LIVE_SENDS_PER_S = 200
PACE = ["--interval", "1024", "--clock", str(1024 * LIVE_HZ)]
NO_INPUT = Path(os.devnull)


@dataclass
class Bench:
    cli: str
    core: str
    image: Path
    capture: Path
    session: Path

    def report(self, capture: Path) -> list[str]:
        return [self.cli, "report", str(capture), "--elf", str(self.image), "--format", "json"]

    def saving(self) -> list[str]:
        return ["--elf", str(self.image), *PACE, "-o", str(self.session), "--force"]


def show(name: str, measured: str, target: str, met: bool) -> None:
    print(f"{name:34}{measured:46}{target:24}{'met' if met else 'NOT MET'}", flush=True)


def show_cost(name: str, cost: Cost, baseline: Cost, most: int) -> None:
    ratio = cost.wall_s / baseline.wall_s
    show(name, f"{ratio:.1f}x ({cost.wall_s:.2f} s, {cost.cpu_s:.2f} s CPU, "
         f"{cost.memory_mb:.0f} MB)", f"at most {most}x md5sum", ratio <= most)


def files(bench: Bench) -> Cost:
    commands = {
        "md5sum": ["md5sum", str(bench.capture)],
        "report": bench.report(bench.capture),
        "import": [bench.cli, "import", str(bench.capture), *bench.saving()],
        "reopen": [bench.cli, "report", str(bench.session), "--format", "json"],
    }
    costs = measure(commands, NO_INPUT)
    md5sum, report = costs["md5sum"], costs["report"]
    raw_mb = bench.capture.stat().st_size / 1e6
    print(f"md5sum of {raw_mb:.0f} MB takes {md5sum.wall_s:.3f} s\n")
    show_cost("report", report, md5sum, 4)
    show("  its memory", f"{report.memory_mb:.0f} MB", "under 100 MB", report.memory_mb < 100)
    show_cost("import", costs["import"], md5sum, 10)
    with contextlib.closing(sqlite3.connect(bench.session)) as db:
        (stored,) = db.execute("SELECT sum(pgsize) FROM dbstat WHERE name IN ('chunks', 'keys')"
                               ).fetchone()
    show("  the samples' room", f"{stored / 1e6 / raw_mb:.2f}x the capture ({stored / 1e6:.0f} MB)",
         "under 1x", stored / 1e6 < raw_mb)
    show_cost("reopening to a full table", costs["reopen"], md5sum, 3)
    median_s, most_s = map(float, output_of([bench.core, "ranges", str(bench.session)]).split())
    show("a new time range", f"{median_s * 1000:.0f} ms; the longest of 21, {most_s * 1000:.0f} ms",
         "under 50 ms", most_s < 0.05)
    return report


def has_read_all(pid: int, capture: Path) -> bool:
    with contextlib.suppress(OSError):
        for link in Path(f"/proc/{pid}/fd").iterdir():
            if link.resolve() == capture.resolve():
                position = Path(f"/proc/{pid}/fdinfo/{link.name}").read_text().split()[1]
                return int(position) == capture.stat().st_size
    return False


def orbtop(bench: Bench, program: str, report: Cost) -> None:
    """It never ends by itself, so it is timed until it has read the last byte."""
    command = [program, "-e", str(bench.image), "-f", str(bench.capture), "-n", "-p", "ITM"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not has_read_all(process.pid, bench.capture):
            if process.poll() is not None:
                raise subprocess.CalledProcessError(process.returncode, command)
            time.sleep(0.02)
        wall_s = time.perf_counter() - began
        process.kill()
    show("orbtop", f"{wall_s / report.wall_s:.1f}x report ({wall_s:.1f} s)", "over 15x",
         wall_s > 15 * report.wall_s)


def decoding(bench: Bench) -> None:
    for form, least in (("bare", 100), ("framed", 40), ("stamped", 40)):
        seconds = float(output_of([bench.core, "decode", str(bench.image), form, str(SAMPLES)]))
        millions = SAMPLES / seconds / 1e6
        show(f"decoding and counting, {form}", f"{millions:.0f} million samples/s",
             f"at least {least} million", millions >= least)


def ten_times(bench: Bench, once: Cost) -> None:
    longer = bench.capture.with_suffix(".10.itm")
    try:
        with longer.open("wb") as file:
            file.writelines([bench.capture.read_bytes()] * 10)
        wall_s = min(measure_time(bench.report(longer), NO_INPUT)[0] for _ in range(2))
        memory = measure_memory(bench.report(longer), NO_INPUT) / once.memory_mb
    finally:
        longer.unlink()
    show("report of ten times the samples",
         f"{wall_s / once.wall_s:.1f}x the time, {memory:.2f}x the memory", "10x, the same",
         wall_s <= 10 * once.wall_s and memory < 1.1)


def send(listener: socket.socket, data: bytes, late_s: list[float]) -> None:
    """Keeps the pace of a probe, and notes how late each send ends."""
    connection, _ = listener.accept()
    sends = SAMPLES * LIVE_SENDS_PER_S // LIVE_HZ
    began = time.perf_counter()
    with connection:
        for i in range(sends):
            due = began + i / LIVE_SENDS_PER_S
            time.sleep(max(due - time.perf_counter(), 0))
            connection.sendall(data[len(data) * i // sends:len(data) * (i + 1) // sends])
            late_s.append(time.perf_counter() - due)


def live(bench: Bench) -> None:
    late_s: list[float] = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        sender = threading.Thread(target=send, args=(listener, bench.capture.read_bytes(), late_s))
        sender.start()
        command = [bench.cli, "record", "--stream", f"tcp:127.0.0.1:{listener.getsockname()[1]}",
                   *bench.saving()]
        wall_s, cpu_s = measure_time(command, NO_INPUT)
        sender.join()
    report = json.loads(output_of([bench.cli, "report", str(bench.session), "--format", "json"]))
    lost = SAMPLES - report["samples"]
    show(f"live, {LIVE_HZ:,} samples/s, saved",
         f"{cpu_s / wall_s:.1%} of a core, {lost} lost, {max(late_s) * 1000:.0f} ms late at most",
         "under 10%, none lost", cpu_s < wall_s / 10 and lost == 0)


def main(cli: str, core: str, endurance: str, directory: str) -> int:
    bench = Bench(cli, core, *(Path(directory, name)
                               for name in ("large.elf", "workload.itm", "workload.swoop")))
    build_image(bench.image)
    with bench.capture.open("wb") as file:
        subprocess.run([core, "capture", str(bench.image), "bare", str(SAMPLES)], stdout=file,
                       check=True)
    report = files(bench)
    if "ORBTOP" in os.environ:
        orbtop(bench, os.environ["ORBTOP"], report)
    decoding(bench)
    ten_times(bench, report)
    live(bench)
    print(flush=True)
    hours = os.environ.get("ENDURANCE_HOURS", "24")
    if hours != "0":
        subprocess.run([endurance, str(bench.image), str(bench.session), hours], check=True)
    return 0


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
