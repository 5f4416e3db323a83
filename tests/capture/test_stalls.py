"""The probe's thread never waits for the session's. Here that one is held up until the probe's has
made the whole recording and ended, which it could not if it needed anything of the other."""

import fcntl
import json
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from recording import Recording, assert_untouched, await_thread, of_threads, started
from support.sim import demo_elf

PIPE_BYTES = 4096


def test_a_disk_that_takes_nothing_loses_no_trace(tmp_path):
    fifo, truth = tmp_path / "raw", tmp_path / "truth.json"
    os.mkfifo(fifo)
    with open(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        with started(("--truth", truth), "--elf", demo_elf(), "--mode", "swo", "--duration",
                     "700ms", "--save-raw", fifo) as (process, pid):
            await_thread(pid, "swoop-source")
            await_thread(pid, "swoop-source", exists=False)
            os.set_blocking(pipe.fileno(), True)
            raw = pipe.read()
            report = json.loads(process.communicate(timeout=120)[0])
    run = Recording(demo_elf(), report, json.loads(truth.read_text()), "", process.returncode)
    assert (run.status, run.codes) == (0, set())
    assert len(raw) > 2 * PIPE_BYTES
    assert_untouched(run.truth)
    run.assert_true_shares()
    assert report["samples"] == run.truth["samples_emitted"]


def dwarf_readers(pid):
    found = []
    for child in " ".join(of_threads(pid, "children")).split():
        with suppress(OSError):
            if Path(f"/proc/{child}/cmdline").read_text().startswith("swoop-dwarf-reader"):
                found.append(int(child))
    return found


@pytest.mark.parametrize("mode", ["swo", "stacks"])
def test_dwarf_that_never_comes_holds_up_no_sample(tmp_path, mode):
    with started((), "--elf", demo_elf(), "--mode", mode, "--threads", "--duration", "700ms",
                 "-o", tmp_path / "run.swoop") as (process, pid):
        await_thread(pid, "libusb_event")  # the kernel is looked up before the probe is opened
        [reader] = dwarf_readers(pid)
        os.kill(reader, signal.SIGSTOP)
        try:
            await_thread(pid, "swoop-source", exists=False)
            assert process.poll() is None
        finally:
            os.kill(reader, signal.SIGCONT)
        report = json.loads(process.communicate(timeout=120)[0])
    assert process.returncode == 0 and report["samples"] > 0
