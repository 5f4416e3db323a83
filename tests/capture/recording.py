"""Records from the simulator, and holds the result against its truth."""

import json
import math
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from support import SOURCE
from support.cli import SWOOP_CLI, codes
from support.firmware import CORTEX_M4, run
from support.sim import demo_elf, function_cycles, run_sim, sim_argv

GAP, RESET, MISSING = 0, 3, 8


def build(folder, name, *macros):
    """Builds firmware/NAME.c, or the file at a path, with these macros or flags. Returns the path
    of the ELF."""
    source = name if isinstance(name, Path) else SOURCE / f"tests/capture/firmware/{name}.c"
    elf = folder / ("-".join([source.stem, *macros]) + ".elf")
    run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-g", "-nostdlib", "-ffreestanding",
        *(macro if macro[0] == "-" else f"-D{macro}" for macro in macros), "-T",
        SOURCE / "data/demo/stm32f407.ld", source, "-o", elf)
    return elf


def ticker(folder, *macros):
    return build(folder, "ticker", *macros)


def query(session, sql):
    with closing(sqlite3.connect(session)) as database:
        return database.execute(sql).fetchall()


def assert_untouched(truth):
    assert truth["changed_registers"] == {}
    assert (truth["halts"], truth["resets"]) == (0, 0)
    assert truth["violations"] == []


def marks(session, kind):
    """The times of a session's marks of one kind, in seconds."""
    with closing(sqlite3.connect(session)) as database:
        return [row[0] / 1e9 for row in
                database.execute("SELECT time_ns FROM marks WHERE kind = ?", (kind,))]


def missing(session):
    """How many samples a session knows to be lost."""
    return query(session, f"SELECT total(count) FROM marks WHERE kind = {MISSING}")[0][0]


@dataclass
class Recording:
    elf: object
    report: dict
    truth: dict
    stderr: str
    status: int

    @property
    def codes(self):
        return set(codes(self.report))

    def warning(self, code):
        return " ".join(item["message"] for item in self.report["warnings"] if item["code"] == code)

    def assert_true_shares(self, slack=0, independent=None):
        """Each true share lies within twice the reach of its 95 % interval. `slack` is for a truth
        that covers more time than the samples do. No reach is taken to be less than that of so
        many `independent` samples, which also bounds a function that has no samples."""
        report = self.report
        truth = self.truth["traced" if report["mode"] == "swo" else "polled"]
        expected = {name: cycles / truth["cycles"]
                    for name, cycles in function_cycles(self.elf, truth).items()}
        rows = {row["function"]: row for row in report["rows"]}
        independent = independent or report["effective_samples"]
        unseen = {"share": 0, "share_low": 0, "share_high": 4 / independent}

        assert report["outside_elf"] == 0
        assert report["samples"] > 20
        # The truth of polling starts with the trial reads, which are not in the recording.
        reads = self.truth["pcsr_reads"] if report["mode"] == "poll" else 0
        trial = min(1 - report["samples"] / max(reads, report["samples"]), 0.25)
        for name in expected.keys() | rows.keys():
            row, true = rows.get(name, unseen), expected.get(name, 0)
            reach = row["share_high" if true > row["share"] else "share_low"] - row["share"]
            # A row's own scatter is itself an estimate, so a typical row's sets a floor.
            typical = 2 * math.sqrt(true * (1 - true) / independent)
            most = 2 * max(abs(reach), typical) + trial * max(true, row["share"]) + slack
            assert abs(true - row["share"]) <= most, (row, true)
        assert (report["sleep"] > 0) == (truth["sleep_cycles"] > 0)


def record(board="", options="", *, firmware=None, elf=None, duration="1s", status=0,
           untouched=True, seed=1):
    """`board` holds the simulator's options, `options` the recording's. The ELF that Swoop is given
    is the firmware's, unless `elf` names another. A `status` of None accepts any. The board
    runs in lockstep, so the result depends on `seed` and not on the host."""
    firmware = firmware or demo_elf()
    elf = elf or firmware
    result, truth = run_sim([SWOOP_CLI, "record", "--elf", elf, "--duration", duration, "--format",
                             "json", *options.split()], "--lockstep", "--seed", seed, "--elf",
                            firmware, *board.split())
    assert status in (None, result.returncode), result.stderr
    if untouched:
        assert_untouched(truth)
    return Recording(elf, json.loads(result.stdout or "null"), truth, result.stderr,
                     result.returncode)


@contextmanager
def started(board, *options):
    """Gives the simulator's process, whose output is the report, and the id of swoop-cli's."""
    command = ["sh", "-c", 'echo $$; exec "$@"', "sh", SWOOP_CLI, "record", "--format", "json",
               *options]
    argv = sim_argv(command, "--lockstep", *board)
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as process:
        pid = int(process.stdout.readline())
        try:
            yield process, pid
        finally:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)


def of_threads(pid, file):
    """What this file in /proc holds for each of a process's threads."""
    texts = []
    for path in Path(f"/proc/{pid}/task").glob(f"*/{file}"):
        with suppress(OSError):
            texts.append(path.read_text().strip())
    return texts


def await_thread(pid, name, exists=True):
    deadline = time.monotonic() + 60
    while (name in of_threads(pid, "comm")) != exists:
        assert time.monotonic() < deadline, f"gave up waiting for the thread {name}"
        time.sleep(0.005)
