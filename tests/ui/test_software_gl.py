"""The window on a machine without a GPU, which is what Xvfb is to all of these tests."""

import subprocess
from pathlib import Path

from support import SOURCE
from support.desktop import Window
from support.scheduler import Stopwatch


class TimedWindow(Window):
    """Its stopwatch starts when the X server first shows it."""

    def wait_open(self):
        search = ["xdotool", "search", "--onlyvisible", "--pid", str(self.process.pid)]
        self.wait(lambda: subprocess.run(search, capture_output=True).stdout, "the window")
        self.stopwatch = Stopwatch()


def has_loaded_software_gl(window):
    libraries = Path(f"/proc/{window.process.pid}/maps").read_text()
    return "swrast_dri" in libraries or "libgallium" in libraries


def test_tools_run_shows_live_panels_within_three_seconds():
    def has_laid_out(title):
        window.stopwatch.read()
        return any(window.box(node).width > 0 for node in window.matching(title))

    with TimedWindow(program=SOURCE / "tools" / "run", calm=False) as window:
        window.wait(lambda: has_laid_out("Load over time"), "the timeline")
        window.wait(lambda: has_laid_out("Functions") and window.rows(1), "a function")
        assert window.stopwatch.read() < 3
        assert has_loaded_software_gl(window)
        first = window.samples()
        window.wait(lambda: window.samples() > first > 0, "the count to grow")
