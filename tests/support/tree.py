"""Reading the names of a program's widgets quickly.

pyatspi waits for each answer before it asks again, which takes seconds for a full window on a busy
machine. This has all the questions of one level of the tree under way at once.
"""

import os
from contextlib import contextmanager

OPAQUE = ("Functions", "Hottest lines", "GtkScrollbar")  # their many children are left out
ACCESSIBLE = "org.a11y.atspi.Accessible"


class Tree:
    def __init__(self, timeout_ms):
        from gi.repository import Gio, GLib

        def connect(address):
            return Gio.DBusConnection.new_for_address_sync(
                address, Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT
                | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION, None, None)

        self.glib, self.timeout_ms = GLib, timeout_ms
        session = connect(os.environ["DBUS_SESSION_BUS_ADDRESS"])
        self.bus = connect(session.call_sync("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus",
                                             "GetAddress", None, None, 0, -1, None)[0])
        session.close_sync()

    def close(self):
        self.bus.close_sync()

    def daemons(self):
        """The process ids of the bus and the registry, which are not the test's children."""
        bus = "org.freedesktop.DBus"
        return [self.bus.call_sync(bus, "/", bus, "GetConnectionUnixProcessID",
                                   self.glib.Variant("(s)", (name,)), None, 0, -1, None)[0]
                for name in (bus, "org.a11y.atspi.Registry")]

    @contextmanager
    def asking(self, peer):
        """Gives a function that sends a question, and ends when all have been answered."""
        context = self.glib.MainContext.new()
        waiting = 0

        def ask(path, interface, method, arguments, then):
            nonlocal waiting

            def answered(bus, result):
                nonlocal waiting
                waiting -= 1
                try:
                    answer = bus.call_finish(result)
                except self.glib.Error:
                    return  # the widget has gone
                then(answer.get_child_value(0))

            waiting += 1
            self.bus.call(peer, path, interface, method, arguments, None, 0, self.timeout_ms, None,
                          answered)

        context.push_thread_default()
        try:
            yield ask
            while waiting:
                context.iteration(True)
        finally:
            context.pop_thread_default()

    def roles(self, peer, paths):
        """AT-SPI's number for each widget's role, or None if the widget has gone."""
        found = {}
        with self.asking(peer) as ask:
            for path in paths:
                ask(path, ACCESSIBLE, "GetRole", None,
                    lambda role, path=path: found.update({path: role.get_uint32()}))
        return [found.get(path) for path in paths]

    def read(self, peer, top="/org/a11y/atspi/accessible/root"):
        """Each widget's place and name, in tree order. A place is the way down from `top`:
        each step's child index and object path."""
        name_property = self.glib.Variant("(ss)", (ACCESSIBLE, "Name"))
        found = []

        def descend(path, place):
            def listed(children):
                for index in range(children.n_children()):
                    child = children.get_child_value(index).get_child_value(1).get_string()
                    visit(child, (*place, (index, child)))
            ask(path, ACCESSIBLE, "GetChildren", None, listed)

        def visit(path, place):
            def named(value):
                found.append((place, value.get_variant().get_string()))
                if found[-1][1] not in OPAQUE:
                    descend(path, place)
            ask(path, "org.freedesktop.DBus.Properties", "Get", name_property, named)

        with self.asking(peer) as ask:
            descend(top, ())
        return sorted(found)
