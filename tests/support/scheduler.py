"""What Linux's scheduler knows of processes, so that a test can tell a slow program from a busy
host."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Thread(NamedTuple):
    name: str
    busy: bool  # it runs, or waits for a processor or the disk
    ran_s: float
    queued_s: float  # spent waiting for a processor


def threads_of(*pids):
    """The threads of these processes and of their descendants, by id."""
    threads = {}
    for task in (task for pid in pids for task in tasks_of(pid)):
        with suppress(FileNotFoundError, ProcessLookupError):  # it has ended
            name, state = re.match(r"\d+ \((.*)\) (.)", (task / "stat").read_text()).groups()
            ran_ns, queued_ns, _ = map(int, (task / "schedstat").read_text().split())
            threads[int(task.name)] = Thread(name, state in "RD", ran_ns / 1e9, queued_ns / 1e9)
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


def disk_stall_s():
    """For how long some thread of the host has waited for a disk, if Linux keeps count."""
    with suppress(OSError):
        return int(re.search(r"total=(\d+)", Path("/proc/pressure/io").read_text())[1]) / 1e6
    return 0


class Stopwatch:
    """Times the test, all that it has started, and the other processes, as on an idle host.

    Waits for a processor or a disk are taken off. They may overlap, so the result is never less
    than the processor time of the busiest thread, which no host could have shortened. The test's
    own processor time is not the program's doing, and does not count as that thread's.
    """

    def __init__(self, *others):
        self.pids = os.getpid(), *others
        self.first, self.last = threads_of(*self.pids), {}
        self.first_stall_s = disk_stall_s()
        self.began = time.monotonic()

    def read(self):
        """Seconds so far. A thread that has ended counts as it was when last read."""
        elapsed_s = time.monotonic() - self.began
        self.last.update(threads_of(*self.pids))
        waited_s, busiest_s = disk_stall_s() - self.first_stall_s, 0
        for tid, last in self.last.items():
            first = self.first.get(tid, Thread("", False, 0, 0))
            waited_s += last.queued_s - first.queued_s
            if tid != os.getpid():
                busiest_s = max(busiest_s, last.ran_s - first.ran_s)
        return max(elapsed_s - waited_s, busiest_s)
