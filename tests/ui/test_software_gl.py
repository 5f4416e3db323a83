"""The window on a machine without a GPU, which is what Xvfb is to all of these tests."""

import subprocess
from itertools import pairwise
from pathlib import Path

from support import SOURCE
from support.desktop import Window
from support.scheduler import Stopwatch


class TimedWindow(Window):
    """Its stopwatch starts when the X server first shows it."""

    def wait_open(self):
        search = ["xdotool", "search", "--onlyvisible", "--pid", str(self.process.pid)]
        self.root()  # starts the registry
        self.wait(lambda: subprocess.run(search, capture_output=True).stdout, "the window")
        self.stopwatch = Stopwatch(*self.tree.daemons())


def has_loaded_software_gl(window):
    libraries = Path(f"/proc/{window.process.pid}/maps").read_text()
    return "swrast_dri" in libraries or "libgallium" in libraries


def test_tools_run_shows_live_panels_within_three_seconds():
    def shows_samples():
        window.stopwatch.read()
        places = window.places()
        figures = {title: value for (_, title), (_, value) in pairwise(places)}
        panels = [place for place in places if place[1] in ("Functions", "Load over time")]
        return figures.get("Samples", "0") not in ("", "0") and len(panels) == 2 and all(
            window.box(panel).width > 0 for panel in window.nodes_at(panels))

    with TimedWindow(program=SOURCE / "tools" / "run", calm=False) as window:
        window.wait(shows_samples, "the table and the timeline")
        assert window.stopwatch.read() < 3
        window.wait(window.functions, "functions")
        assert has_loaded_software_gl(window)
        first = window.samples()
        window.wait(lambda: window.samples() > first > 0, "the count to grow")
