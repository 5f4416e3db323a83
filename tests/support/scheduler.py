"""What Linux's scheduler knows of processes, so that a test can tell a slow program from a busy
host."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Thread(NamedTuple):
    busy: bool  # it runs, or waits for a processor or the disk
    ran_s: float
    queued_s: float  # spent waiting for a processor


def threads_of(*pids):
    """The threads of these processes and of their descendants, by id."""
    threads = {}
    for task in (task for pid in pids for task in tasks_of(pid)):
        with suppress(FileNotFoundError, ProcessLookupError):  # it has ended
            state = (task / "stat").read_text().rpartition(")")[2].split()[0]
            ran_ns, queued_ns, _ = map(int, (task / "schedstat").read_text().split())
            threads[int(task.name)] = Thread(state in "RD", ran_ns / 1e9, queued_ns / 1e9)
            threads.update(threads_of(*(task / "children").read_text().split()))
    return threads


def tasks_of(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return list(Path(f"/proc/{pid}/task").iterdir())
    return []


def are_asleep(pids, seconds):
    """Whether none of their threads runs or wants to, for so long."""
    before = threads_of(*pids)
    if any(thread.busy for thread in before.values()):
        return False
    time.sleep(seconds)
    return threads_of(*pids) == before


class Stopwatch:
    """Times the test and all that it has started, as if the host had nothing else to do.

    Waits for a processor are taken off. They may overlap, so the result is never less than the
    processor time of the busiest thread, which no host could have shortened.
    """

    def __init__(self):
        self.first = threads_of(os.getpid())
        self.last = {}
        self.began = time.monotonic()

    def read(self):
        """Seconds so far. A thread that has ended counts as it was when last read."""
        elapsed_s = time.monotonic() - self.began
        self.last.update(threads_of(os.getpid()))
        pairs = [(self.first.get(id, Thread(False, 0, 0)), last) for id, last in self.last.items()]
        return max(elapsed_s - sum(last.queued_s - first.queued_s for first, last in pairs),
                   *(last.ran_s - first.ran_s for first, last in pairs))
