"""Reports pytest's results as TAP, so that meson counts them with the C tests."""

import signal
import sys

import pytest
from _pytest._io import TerminalWriter


class TapReporter:
    def __init__(self):
        self.count = 0

    def emit(self, report):
        self.count += 1
        verdict = "not ok" if report.failed else "ok"
        skip = f" # SKIP {report.longrepr[2]}" if report.skipped else ""
        print(f"{verdict} {self.count} {report.nodeid.replace('#', '')}{skip}", flush=True)
        if report.failed:
            print(report.longreprtext, report.capstderr, file=sys.stderr, flush=True)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.emit(report)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.emit(report)

    def pytest_sessionfinish(self):
        print(f"1..{self.count}", flush=True)


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="print results as TAP")


def pytest_configure(config):
    # A shell's background job and nohup ignore these, and would pass that on to every program.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    if config.getoption("--tap"):
        config.pluginmanager.register(TapReporter())
        # The terminal plugin's, without which no assertion is explained.
        config.option.verbose = 0
        config.get_terminal_writer = lambda: TerminalWriter(sys.stderr)


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Keeps each test from the user's settings and recordings, and from other tests'."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    return home
