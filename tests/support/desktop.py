"""A private X server and accessibility bus, and the real window driven on them.

Widgets are found and read through AT-SPI, and clicked and typed at with xdotool.
"""

import os
import signal
import subprocess
import tempfile
import time

from support import BUILD

PATIENCE_S = 40


def wait_for(probe, what):
    """Returns probe()'s first true result."""
    from gi.repository import GLib

    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        try:
            if result := probe():
                return result
        except GLib.Error:
            pass  # a widget went away while it was being read
        time.sleep(0.1)
    raise AssertionError(f"gave up waiting for {what}")


class Desktop:
    def __init__(self, size="1400x900"):
        self.processes = []
        self.runtime = tempfile.TemporaryDirectory()
        for name in ("WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS", "NO_AT_BRIDGE", "GTK_A11Y"):
            os.environ.pop(name, None)
        os.environ.update(XDG_RUNTIME_DIR=self.runtime.name, GSETTINGS_BACKEND="memory",
                          GSK_RENDERER="cairo", GDK_BACKEND="x11", GTK_USE_PORTAL="0",
                          GIO_USE_VFS="local", ADW_DISABLE_PORTAL="1", LC_ALL="C.UTF-8")
        os.environ["DISPLAY"] = ":" + self.start(
            "Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", size + "x24")
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = self.start(
            "dbus-daemon", "--session", "--nofork", "--print-address")

        # By default the window manager grabs each click first, which can upset GTK's bookkeeping.
        config = os.path.join(self.runtime.name, "rc.xml")
        with open(config, "w") as file:
            file.write('<openbox_config xmlns="http://openbox.org/3.4/rc"><mouse><context '
                       'name="Root"><mousebind button="Right" action="Press"/></context></mouse>'
                       '</openbox_config>')
        self.start("openbox", "--config-file", config, "--startup", "echo ready")

    def start(self, *command):
        """Returns the first line that it prints."""
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                   text=True, start_new_session=True)
        self.processes.append(process)
        return process.stdout.readline().strip()

    def close(self):
        for process in reversed(self.processes):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait()
            process.stdout.close()
        self.runtime.cleanup()


def xdotool(*arguments):
    return subprocess.check_output(["xdotool", *map(str, arguments)], text=True, timeout=20).strip()


def children(node):
    found = map(node.get_child_at_index, range(node.get_child_count()))
    return [child for child in found if child is not None]


def walk(node):
    """The node and all below it, with their names, but not the function table's many cells."""
    name = node.name
    yield name, node
    if name not in ("Functions", "GtkScrollbar"):
        for child in children(node):
            yield from walk(child)


def text_of(node):
    return node.queryText().getText(0, -1)


class Window:
    """The swoop program. Any GTK warning ends it, and fails the test."""

    def __init__(self, *arguments, prefix=(), **keywords):
        import pyatspi

        self.atspi = pyatspi
        self.found_table = None
        self.log = tempfile.TemporaryFile("w+")
        # GTK and fontconfig keep their caches to the end, which LeakSanitizer would report.
        environment = dict(os.environ, G_DEBUG="fatal-warnings", ASAN_OPTIONS="detect_leaks=0")
        self.process = subprocess.Popen([*map(str, (*prefix, BUILD / "swoop", *arguments))],
                                        env=environment, stderr=self.log, start_new_session=True,
                                        **keywords)
        self.wait(self.nodes, "the window")

    def __enter__(self):
        return self

    def __exit__(self, kind, *details):
        try:
            if self.process.poll() is None and kind is None:
                self.quit()
        finally:
            if self.process.poll() is None:
                self.kill()
            self.log.close()

    def errors(self):
        self.log.seek(0)
        return self.log.read()

    def wait(self, probe, what):
        def while_alive():
            assert self.process.poll() is None, self.errors()
            return probe()
        return wait_for(while_alive, what)

    def quit(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_S) == 0, self.errors()

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def nodes(self):
        from gi.repository import GLib

        while GLib.MainContext.default().iteration(False):
            pass
        for application in self.atspi.Registry.getDesktop(0):
            if application is not None and self.owns(application.get_process_id()):
                application.clearCache()
                return [named for frame in application for named in walk(frame)]
        return []

    def owns(self, pid):
        try:
            return pid > 0 and os.getsid(pid) == self.process.pid
        except ProcessLookupError:
            return False

    def box(self, node):
        return node.queryComponent().getExtents(self.atspi.WINDOW_COORDS)

    def matching(self, words, role=None):
        """The widgets whose name holds the words; those with exactly that name come first."""
        named = sorted(self.nodes(), key=lambda named: named[0] != words)
        return [node for name, node in named
                if words in name and role in (None, node.getRoleName())]

    def find(self, words, role=None):
        return self.wait(lambda: self.matching(words, role), f"“{words}”")[0]

    def press(self, name):
        self.find(name, "push button").queryAction().doAction(0)

    def click(self, node, button=1):
        box = self.box(node)
        xdotool("mousemove", "--window", xdotool("getactivewindow"), box.x + box.width // 2,
                box.y + box.height // 2, "sleep", 0.3, "click", button)

    def key(self, *keys):
        xdotool("key", *keys)

    def choose_file(self, title, path):
        """Types a path into the file chooser that has this title."""
        def active():
            return subprocess.run(["xdotool", "getactivewindow", "getwindowname"],
                                  capture_output=True, text=True).stdout
        self.wait(lambda: title in active(), "the file chooser")
        time.sleep(0.5)
        self.key("ctrl+l", "ctrl+a")
        xdotool("type", path)

        def accepted():
            time.sleep(0.7)  # it ignores Return until it has looked the path up
            if title in active():
                self.key("Return")
            time.sleep(0.5)
            return title not in active()
        self.wait(accepted, "the file chooser to close")

    def figure(self, title):
        """A value of the band."""
        return self.find(title, "label").parent[1].name

    def table(self):
        self.found_table = self.found_table or self.find("Functions")
        return self.found_table

    def headers(self):
        return dict(walk(self.table()[0]))

    def row_nodes(self):
        return children(self.table()[1])

    def rows(self, count=None):
        """The table's text, a list for each row."""
        return [[name for name, node in walk(row) if node.getRoleName() == "label"]
                for row in self.row_nodes()[:count]]

    def click_row(self, function):
        """Rows move while recording, so it tries until the right one is selected and open."""
        def clicked():
            for row in self.row_nodes():
                if cell := dict(walk(row[0])).get(function):
                    self.click(cell)
                    time.sleep(0.2)
                    return function in self.selected() and self.matching("Source code")
        self.wait(clicked, f"the row of {function}")

    def selected(self):
        selection = self.table()[1].querySelection()
        return dict(walk(selection.getSelectedChild(0))) if selection.nSelectedChildren else {}

    def cursor_line(self):
        """The number and the text of the line that the newest source tab is at."""
        view = self.wait(lambda: self.matching("Source code"), "source code")[-1]
        text = text_of(view)
        number = text.count("\n", 0, view.queryText().caretOffset)
        return number + 1, text.split("\n")[number]

    def screenshot(self, path):
        subprocess.run(["import", "-window", xdotool("getactivewindow"), str(path)], check=True)
