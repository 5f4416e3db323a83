"""A private X server and accessibility bus, and the real window driven on them.

Widgets are found and read through AT-SPI, and clicked and typed at with xdotool. A test may look
as often as it likes, but acts once: each action waits until the window has finished with the last.
"""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import cache
from itertools import islice
from pathlib import Path

from support import BUILD
from support.scheduler import are_asleep, threads_of
from support.tree import OPAQUE, Tree

PATIENCE_S = 90
FRAMES_S = 0.05  # longer than GTK waits between two frames
BUTTON_HELD_S = 0.26
BORDER = 5  # of a window without a compositor

# GTK 4.18 and its AT-SPI tell these apart from the roles that GTK 4.8 gives.
ROLES = {"button": "push button", "toggle button": "push button", "radio button": "check box",
         "check menu item": "menu item", "radio menu item": "menu item"}


def wait_for(probe, what):
    """Returns probe()'s first true result."""
    from gi.repository import GLib

    deadline = time.monotonic() + PATIENCE_S
    while (began := time.monotonic()) < deadline:
        try:
            if result := probe():
                return result
        except (GLib.Error, NotImplementedError):
            pass  # a widget went away while it was being read
        # Asking takes the processor from the window that is to answer.
        time.sleep(min(max(time.monotonic() - began, 0.05), 0.25))
    raise AssertionError(f"gave up waiting for {what}")


class Desktop:
    processes = []  # there is one desktop at a time

    def __init__(self, size="1400x900"):
        self.runtime = tempfile.TemporaryDirectory()
        for name in ("WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS", "NO_AT_BRIDGE", "GTK_A11Y",
                     "GSK_RENDERER"):
            os.environ.pop(name, None)
        os.environ.update(XDG_RUNTIME_DIR=self.runtime.name, GSETTINGS_BACKEND="memory",
                          LIBGL_ALWAYS_SOFTWARE="1", GDK_BACKEND="x11", GTK_USE_PORTAL="0",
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
        while self.processes:
            process = self.processes.pop()
            os.killpg(process.pid, signal.SIGTERM)
            process.wait()
            process.stdout.close()
        self.runtime.cleanup()


@cache
def ignore_events():
    """libatspi follows each change in the window, for a cache that is not used. On a busy host a
    recording makes changes faster than that, and a call would never return."""
    atspi, dbus = ctypes.CDLL("libatspi.so.0"), ctypes.CDLL("libdbus-1.so.3")
    atspi.atspi_get_a11y_bus.restype = ctypes.c_void_p
    for signal_name in ("Cache.AddAccessible", "Cache.RemoveAccessible",
                        "Event.Object.ChildrenChanged", "Event.Object.PropertyChange",
                        "Event.Object.StateChanged"):
        interface, _, member = signal_name.rpartition(".")
        rule = f"type='signal',interface='org.a11y.atspi.{interface}',member='{member}'"
        dbus.dbus_bus_remove_match(ctypes.c_void_p(atspi.atspi_get_a11y_bus()), rule.encode(), None)


def xdotool(*arguments):
    return subprocess.check_output(["xdotool", *map(str, arguments)], text=True,
                                   timeout=PATIENCE_S).strip()


def children(node):
    found = map(node.get_child_at_index, range(node.get_child_count()))
    return [child for child in found if child is not None]


def walk(node):
    """The node and all below it, with their names, but not the tables' many cells."""
    name = node.name
    yield name, node
    if name not in OPAQUE:
        for child in children(node):
            yield from walk(child)


def role_of(node):
    return ROLES.get(role := node.getRoleName(), role)


def frame_of(node):
    while node.parent.getRoleName() != "application":
        node = node.parent
    return node


def text_of(node):
    return node.queryText().getText(0, -1)


def unsaved():
    return sorted(Path(os.environ["XDG_STATE_HOME"]).glob("swoop/unsaved/*.swoop"))


def calm_gtk():
    """Nothing slides or blinks, so a widget is where it will stay as soon as it is shown."""
    settings = Path(os.environ["XDG_CONFIG_HOME"], "gtk-4.0", "settings.ini")
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text("[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"
                        "gtk-font-name=Cantarell 11\n")


class Window:
    """The swoop program. Any GTK warning ends it, and fails the test."""

    def __init__(self, *arguments, program=BUILD / "swoop", prefix=(), calm=True, **keywords):
        import pyatspi

        if calm:
            calm_gtk()
        pyatspi.setTimeout(PATIENCE_S * 500, -1)  # in ms; a busy window misses the usual 800
        pyatspi.Registry.getDesktop(0)  # connects
        ignore_events()
        self.atspi = pyatspi
        self.application = None
        self.tree = Tree(PATIENCE_S * 500)
        self.log = tempfile.TemporaryFile("w+")
        # GTK and fontconfig keep their caches to the end, which LeakSanitizer would report.
        environment = dict(os.environ, G_DEBUG="fatal-warnings", ASAN_OPTIONS="detect_leaks=0")
        self.process = subprocess.Popen([*map(str, (*prefix, program, *arguments))],
                                        env=environment, stderr=self.log, start_new_session=True,
                                        **keywords)
        try:
            self.wait_open()
        except BaseException:
            self.__exit__(BaseException)
            raise

    def wait_open(self):
        self.wait(self.names, "the window")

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
            self.tree.close()

    def errors(self):
        self.log.seek(0)
        return self.log.read()

    def wait(self, probe, what):
        def while_alive():
            assert self.process.poll() is None, self.errors()
            return probe()
        try:
            return wait_for(while_alive, what)
        except AssertionError:
            print("The window shows:", self.names(), file=sys.stderr)
            raise

    def quit(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_S) == 0, self.errors()

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def root(self):
        from gi.repository import GLib

        while GLib.MainContext.default().iteration(False):
            pass
        if self.application is None:
            self.application = next((found for found in self.atspi.Registry.getDesktop(0)
                                     if found is not None and self.owns(found.get_process_id())),
                                    None)
        if self.application is not None:
            self.application.clearCache()
        return self.application

    def places(self):
        root = self.root()
        return self.tree.read(root.app.bus_name) if root is not None and root.app else []

    def names(self):
        """Of every widget that has one."""
        return [name for _, name in self.places() if name]

    def roles(self, places=None):
        """Of every widget, or of those among places()."""
        paths = [place[-1][1] for place, _ in (self.places() if places is None else places)]
        names = map(self.atspi.ROLE_NAMES.get, self.tree.roles(self.root().app.bus_name, paths))
        return [ROLES.get(name, name) for name in names]

    def nodes(self):
        """Every widget with its name. This is slow: prefer names() and matching()."""
        return [named for frame in self.root() or () for named in walk(frame)]

    def owns(self, pid):
        try:
            return pid > 0 and os.getsid(pid) == self.process.pid
        except ProcessLookupError:
            return False

    def box(self, node):
        return node.queryComponent().getExtents(self.atspi.WINDOW_COORDS)

    def matching(self, words, role=None):
        """The widgets whose name holds the words; those with exactly that name come first."""
        return list(self.each_matching(words, role))

    def each_matching(self, words, role):
        places = sorted(self.places(), key=lambda found: found[1] != words)
        nodes = self.nodes_at(found for found in places if words in found[1])
        return (node for node in nodes if role in (None, role_of(node)))

    def nodes_at(self, places):
        """The widgets at some of places(), but not those that have gone."""
        known = {(): self.root()}

        def node_at(place):
            if place not in known:
                node, (index, path) = node_at(place[:-1]), place[-1]
                node = node.get_child_at_index(index) if node is not None else None
                if node is not None and node.path != path:  # a stack's page stands between
                    node = node.get_child_at_index(0)
                known[place] = node if node is not None and node.path == path else None
            return known[place]

        return (node for place, _ in places if (node := node_at(place)) is not None)

    def shows(self, words):
        return any(words in name for name in self.names())

    def wait_gone(self, words):
        self.wait(lambda: not self.shows(words), f"“{words}” to go")

    def find(self, words, role=None):
        return self.wait(lambda: list(islice(self.each_matching(words, role), 1)),
                         f"“{words}”")[0]

    def settle(self, others=()):
        """Waits until the window, the desktop and the other processes have nothing left to do.

        A thread that a busy host holds up is not asleep, so this holds on any host. A recording
        never rests. Then it is enough to read the names, which takes the main loop many turns.
        """
        pid = self.wait(self.root, "the window").get_process_id()
        pids = [pid, *others, *(process.pid for process in Desktop.processes)]

        def is_recording():
            if any(thread.name == "swoop-source" for thread in threads_of(pid).values()):
                time.sleep(FRAMES_S)
                return "Stop" in self.names()
        self.wait(lambda: are_asleep(pids, FRAMES_S) or is_recording(), "the window to settle")

    def press(self, name, role="push button"):
        """Waits until it can be pressed. Of a menu button's two nodes, the inner one acts.

        GTK shows a button as held down for a moment before it acts. Once that time is over, the
        window runs its timer before it answers the next question, however busy the host is."""
        def sensitive():
            nodes = self.matching(name, role)
            return [node for node in [node for node in nodes if node.name == name] or nodes[:1]
                    if node.getState().contains(self.atspi.STATE_SENSITIVE)]
        assert self.wait(sensitive, f"“{name}” to be sensitive")[-1].queryAction().doAction(0)
        time.sleep(BUTTON_HELD_S)

    def fill(self, name, text):
        """Replaces the text of an entry."""
        self.find(name, "text").queryEditableText().setTextContents(text)

    def focus_window(self, title=""):
        """Returns the active window, once the keys go to it and its title holds this."""
        def ask(*arguments):
            return subprocess.run(["xdotool", *arguments], capture_output=True,
                                  text=True).stdout.strip()

        def active():
            window = ask("getactivewindow")
            return window and title in ask("getwindowname", window) and window
        return self.wait(active, f"the window “{title}” to be active")

    def steady_box(self, node):
        """Where it is, once it has been laid out and has stopped moving."""
        self.wait(lambda: self.box(node).width > 0, "a widget to be laid out")
        self.settle()
        assert (box := self.box(node)).width > 0, "the widget has gone"
        return box

    def point(self, x, y):
        """Takes the coordinates of box(), whose origin depends on GTK's version.

        Like a hand, it arrives in more than one motion. After a single jump that closes a tooltip,
        GTK 4.8 loses every other click.
        """
        self.settle()
        scale, frame = int(os.environ.get("GDK_SCALE", 1)), self.box(self.root()[0])
        xdotool("mousemove", "--window", self.focus_window(),
                int((x - frame.x + BORDER) * scale) - 1, int((y - frame.y + BORDER) * scale))
        self.settle()
        xdotool("mousemove_relative", 1, 0)

    def mouse(self, action, button=1):
        """The action is "click", "mousedown" or "mouseup"."""
        self.settle()
        xdotool(action, button)

    def click(self, node, button=1):
        box = self.steady_box(node)
        self.point(box.x + box.width / 2, box.y + box.height / 2)
        self.mouse("click", button)

    def key(self, *keys):
        self.settle()
        self.focus_window()
        xdotool("key", *keys)

    def tiles(self):
        """The titles of each tile's tabs, with the tile's box, from the top left."""
        found = []
        for strip in self.matching("Tabs", "page tab list"):
            tile = strip
            while tile is not None and tile.name != "Tile":
                tile = tile.parent
            if tile is not None:
                found.append(([tab.name for tab in children(strip)], self.box(tile)))
        return sorted(found, key=lambda tile: (tile[1].y, tile[1].x))

    def tile_of(self, title):
        """Its tabs and its box."""
        return self.wait(lambda: next((tile for tile in self.tiles()
                                       if title in tile[0] and tile[1].width > 0), None), title)

    def hold_tab(self, title, x, y):
        """Drags a tab to a point, and keeps the button down. Returns the highlight."""
        box = self.steady_box(self.find(title, "page tab"))
        self.point(box.x + 16, box.y + box.height / 2)
        self.mouse("mousedown")
        self.point((box.x + x) / 2, (box.y + y) / 2)
        self.point(x, y)
        return self.find("Where the tab will go")

    def choose(self, row, steps):
        """Picks a combo row's item, so many below its first."""
        def lists():
            return self.roles().count("list")
        combo = self.find(row, "combo box")
        self.settle()
        before = lists()
        self.click(combo)
        self.wait(lambda: lists() > before, "the list")
        self.key("Home", *["Down"] * steps, "Return")
        self.wait(lambda: lists() == before, "the list to close")

    def choose_file(self, title, path):
        """Enters a path into the file chooser that has this title."""
        def active():
            return subprocess.run(["xdotool", "getactivewindow", "getwindowname"],
                                  capture_output=True, text=True).stdout

        def entry():
            places = self.places()
            places = [place for place, role in zip(places, self.roles(places)) if role == "text"]
            return [node for node in self.nodes_at(places) if title in frame_of(node).name
                    and node.getState().contains(self.atspi.STATE_FOCUSED)]

        def accept_button():
            places = [place for place in self.places() if place[1].endswith(("Open", "Save"))]
            return [node for node in self.nodes_at(places)
                    if role_of(node) == "push button" and title in frame_of(node).name
                    and node.getState().contains(self.atspi.STATE_SENSITIVE)]
        self.focus_window(title)
        self.key("ctrl+l")
        self.settle()
        # All at once, since its completion would mix its own letters with typed ones.
        self.wait(entry, "the file's entry")[0].queryEditableText().setTextContents(str(path))
        assert self.wait(accept_button, "the path to be looked up")[0].queryAction().doAction(0)
        self.wait(lambda: title not in active(), "the file chooser to close")

    def figure(self, title):
        """A value of the band."""
        return self.find(title, "label").parent[1].name

    def samples(self):
        return int(self.figure("Samples").replace(",", "") or 0)

    def functions(self):
        """The first few in the table."""
        return [row[0] for row in self.rows(8) if row]

    def table(self):
        return self.find("Functions")

    def headers(self):
        return dict(walk(self.table()[0]))

    def click_header(self, title):
        """The headers are made anew when the columns are fitted to the table's width."""
        self.wait(lambda: title in self.headers(), f"the column {title}")
        self.settle()
        self.click(self.headers()[title])

    def row_nodes(self):
        return children(self.table()[1])

    def rows(self, count=None):
        """The table's text, a list for each row."""
        return [[name for name, node in walk(row) if node.getRoleName() == "label"]
                for row in self.row_nodes()[:count]]

    def click_row(self, function):
        """Opens its source. The rows must be still: not those of a running recording."""
        def label():
            rows = self.table()[1]
            for place, name in self.tree.read(rows.app.bus_name, rows.path):
                if name == function:
                    return [dict(walk(rows[place[0][0]][0]))[function]]
        self.wait(label, f"the row of {function}")
        self.settle()
        self.click(label()[0])
        self.wait(lambda: function in self.selected() and self.shows("Source code"),
                  f"{function} to be selected and open")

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
        subprocess.run(["import", "-silent", "-window", self.focus_window(), str(path)], check=True)
