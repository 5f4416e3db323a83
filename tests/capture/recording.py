"""Records from the simulator, and holds the result against its truth."""

import json
import os
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from support import SOURCE
from support.cli import SWOOP_CLI, codes
from support.firmware import CORTEX_M4, run
from support.sim import demo_elf, function_cycles, run_sim, sim_argv
from support.tracks import query

GAP, RESET, MISSING = 0, 3, 8


def build(folder, name, *macros, origin="0x08000000"):
    """Builds firmware/NAME.c, or the file at a path, with these macros or flags. Returns the path
    of the ELF."""
    source = name if isinstance(name, Path) else SOURCE / f"tests/capture/firmware/{name}.c"
    elf = folder / ("-".join([source.stem, *macros]) + ".elf")
    script = folder / "memory.ld"
    script.write_text((SOURCE / "data/demo/stm32f407.ld").read_text().replace("0x08000000", origin))
    run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-g", "-nostdlib", "-ffreestanding",
        *(macro if macro[0] == "-" else f"-D{macro}" for macro in macros), "-T", script,
        source, "-o", elf)
    return elf


def ticker(folder, *macros, **keywords):
    return build(folder, "ticker", *macros, **keywords)


def assert_untouched(truth):
    assert truth["changed_registers"] == {}
    assert (truth["halts"], truth["resets"]) == (0, 0)
    assert truth["violations"] == []


def marks(session, kind):
    """The times of a session's marks of one kind, in seconds."""
    return [row[0] / 1e9
            for row in query(session, f"SELECT time_ns FROM marks WHERE kind = {kind}")]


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
    board: tuple = ()
    options: tuple = ()

    @property
    def codes(self):
        return set(codes(self.report))

    def warning(self, code):
        return " ".join(item["message"] for item in self.report["warnings"] if item["code"] == code)

    def lead_in(self):
        """The truth of the reads with which polling is tried, before its first sample. In lockstep,
        the same recording cut short holds just those."""
        options = [*self.options, "--duration", "1ms"]
        if "-o" in options:
            del options[options.index("-o"):options.index("-o") + 2]
        return run_sim([SWOOP_CLI, "record", "--elf", self.elf, *options], *self.board)[1]["polled"]

    def true_shares(self):
        """Of each function, over the time that the recording covers."""
        polled = self.report["mode"] == "poll"
        truth = self.truth["polled" if polled else "traced"]
        total, cycles = truth["cycles"], Counter(function_cycles(self.elf, truth))
        if polled:
            lead_in = self.lead_in()
            total -= lead_in["cycles"]
            cycles -= Counter(function_cycles(self.elf, lead_in))
        return {name: count / total for name, count in cycles.items()}

    def assert_true_shares(self):
        """Each true share lies within twice the reach of its 95 % interval. A function without
        samples has no row, and may hold what eight independent samples would."""
        report, expected = self.report, self.true_shares()
        rows = {row["function"]: row for row in report["rows"]}
        unseen = {"share": 0, "share_low": 0, "share_high": 4 / report["effective_samples"]}

        assert report["outside_elf"] == 0
        assert report["samples"] > 20
        for name in expected.keys() | rows.keys():
            row, true = rows.get(name, unseen), expected.get(name, 0)
            reach = row["share_high" if true > row["share"] else "share_low"] - row["share"]
            assert abs(true - row["share"]) <= 2 * abs(reach), (name, row, true)
        assert (report["sleep"] > 0) == (self.truth["sleep_cycles"] > 0)


def record(board="", options="", *, firmware=None, elf=None, duration="1s", status=0,
           untouched=True, seed=1):
    """`board` holds the simulator's options, `options` the recording's. The ELF that Swoop is given
    is the firmware's, unless `elf` names another. A `status` of None accepts any. The board
    runs in lockstep, so the result depends on `seed` and not on the host."""
    firmware = firmware or demo_elf()
    elf = elf or firmware
    board = ("--lockstep", "--seed", seed, "--elf", firmware, *board.split())
    result, truth = run_sim([SWOOP_CLI, "record", "--elf", elf, "--duration", duration, "--format",
                             "json", *options.split()], *board)
    assert status in (None, result.returncode), result.stderr
    if untouched:
        assert_untouched(truth)
    return Recording(elf, json.loads(result.stdout or "null"), truth, result.stderr,
                     result.returncode, board, tuple(options.split()))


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
