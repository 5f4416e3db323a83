"""A window from which the file named on the command line can be dragged, as from a file manager."""

import sys

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

uris = GLib.Bytes.new(Gio.File.new_for_path(sys.argv[1]).get_uri().encode() + b"\r\n")
window = Gtk.Window(title="Drag source", decorated=False, default_width=60, default_height=60)
window.add_controller(
    Gtk.DragSource(content=Gdk.ContentProvider.new_for_bytes("text/uri-list", uris)))
window.present()
GLib.MainLoop().run()
