"""The tables, Source and Disassembly, in the real window."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support.cli import SLEEP, cli, cli_json, itm
from support.desktop import PATIENCE_S, Window, children, text_of, walk
from support.project import Project

PASTE = """
import gi
gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, GLib, Gtk
Gtk.init()
loop = GLib.MainLoop()
def show(clipboard, result):
    loop.quit()
    print(clipboard.read_text_finish(result), end="")
Gdk.Display.get_default().get_clipboard().read_text_async(None, show)
loop.run()
"""


def clipboard():
    return subprocess.run([sys.executable, "-c", PASTE], capture_output=True, text=True,
                          timeout=PATIENCE_S, env=dict(os.environ, GTK_A11Y="none")).stdout


def percent(share, digits):
    return f"{share * 100:.{digits}f}%"


def wait_rows(window, expected, table="Functions"):
    """Each expected row is the start of a row's cells."""
    def cells():
        rows = children(window.find(table)[1])[:len(expected)]
        return [[name for name, node in walk(row) if node.getRoleName() == "label"] for row in rows]
    window.wait(lambda: len(rows := cells()) == len(expected) and all(
        row[:len(start)] == start for row, start in zip(rows, expected)), f"the rows {expected}")


def test_the_table_agrees_with_the_report(tmp_path):
    project = Project(tmp_path)
    source = [project.capture, "--elf", project.elf]
    report = cli_json("report", *source)
    hot, busy = report["rows"][0], project.in_filter + 4
    with Window(*source) as window:
        wait_rows(window, [["filter", str(hot["samples"]), percent(hot["share"], 2)],
                           ["NMI_Handler", "ISR", "3", "~" + percent(3 / report["samples"], 1)]])
        low, high = map(float, window.rows(1)[0][3].rstrip("%").split("–"))
        assert 0 <= hot["share_low"] * 100 - low < 0.1 and 0 <= high - hot["share_high"] * 100 < 0.1

        window.key("alt+1", "alt+shift+Up")  # its buttons must outlast a move
        window.wait(lambda: window.tile_of("Profiler")[0] == ["Profiler"], "a tile of its own")
        window.key("alt+2", "ctrl+w")
        window.press("Busy Time")
        wait_rows(window, [["filter", str(hot["samples"]), percent(hot["samples"] / busy, 2)]])

        # Idle code has no share of the busy time, so its row goes, and the toolbar brings it back.
        window.click(dict(walk(window.row_nodes()[0]))["filter"], button=3)
        window.find("Count as Idle Time")
        window.key("d")
        wait_rows(window, [["NMI_Handler", "ISR", "3", "~75.0%"]])
        load = cli_json("report", *source, "--idle", "filter")["load"]
        assert window.figure("CPU load") == percent(load, 1) != percent(report["load"], 1)
        window.press("1 Idle")
        window.find("Count as Busy Again")
        window.key("Home", "Return")
        window.wait(lambda: window.figure("CPU load") == percent(report["load"], 1), "the old load")

        window.click_row("NMI_Handler")
        window.key("ctrl+b", "ctrl+l")
        wait_rows(window, [["filter"], ["NMI_Handler", "idle", "ISR"]])
        window.key("ctrl+l", "ctrl+c")
        wait_rows(window, [["filter"], ["NMI_Handler", "ISR"]])
        window.wait(lambda: clipboard().startswith("NMI_Handler\t3\t"), "the row to be copied")

        window.key("ctrl+g")
        files = cli_json("report", *source, "--by", "file")["rows"]
        wait_rows(window, [[Path(row["file"]).name, str(row["samples"])] for row in files])
        window.key("ctrl+shift+c")
        window.wait(lambda: clipboard().count("\n") == 1 + len(files), "the table to be copied")
        window.key("ctrl+shift+s")
        window.choose_file("Export as CSV", tmp_path / "files.csv")
        window.find("Exported 3 rows")
        assert (tmp_path / "files.csv").read_text() == cli(
            "report", *source, "--by", "file", "--format", "csv").stdout

        window.key("ctrl+f", *"nosuch")
        window.find("Nothing Matches")


def test_lines_instructions_and_the_editor_are_linked(tmp_path, monkeypatch):
    project = Project(tmp_path / "it's $(a) b")
    source = [project.capture, "--elf", project.elf]
    lines = cli_json("report", *source, "--by", "line")["rows"]
    editor = tmp_path / "gedit"
    editor.write_text(f"#!{sys.executable}\nimport json, os, sys\n"
                      "json.dump(sys.argv[1:], open(sys.argv[0] + '.new', 'w'))\n"
                      "os.rename(sys.argv[0] + '.new', sys.argv[0] + '.json')\n")
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", f"{editor} --new-window")

    with Window(*source) as window:
        window.wait(window.functions, "the table")
        window.key("alt+2")
        wait_rows(window, [
            [f"{Path(row['file']).name}:{row['line']}",
             Path(row["file"]).read_text().split("\n")[row["line"] - 1].strip()]
            for row in lines[:3]], "Hottest lines")
        window.key("ctrl+f", *"filter", "period", "c", "colon", "6")
        wait_rows(window, [["filter.c:6"]], "Hottest lines")
        window.key("Return")
        window.find("Line 6: ")

        window.key("alt+4")
        window.find("of filter.c:6")
        window.key("alt+shift+Down")  # both are now in view
        window.find("of filter.c:6")
        window.key("alt+3", "F8")
        window.find("in inlined code")
        assert window.cursor_line() == (7, "    sum += scale(input[1]);")
        own = [row for row in cli_json("report", *source, "--by", "address")["rows"]
               if row["line"] == 7 or row["inlined"]]
        listing = text_of(window.find("Instructions", "text"))
        count = sum(f"  {row['address'][2:]}  " in listing for row in own)
        window.find(f"{count} instructions of filter.c:7")

        window.key("F4")
        window.wait(editor.with_suffix(".json").exists, "the editor")
        assert json.loads(editor.with_suffix(".json").read_text()) == [
            "--new-window", "+7", str(project.folder / "src" / "filter.c")]

        # Line 2 is of a function without samples.
        window.key("ctrl+f", *"helper")
        window.find("1 of 2")
        window.find("of filter.c:2")
        assert "filter.c:6" not in text_of(window.find("Instructions", "text"))
        window.key("Return")
        window.find("2 of 2")
        window.find("of filter.c:6")

        window.key("Escape", "alt+4", "ctrl+Home", "Down")
        window.wait(lambda: window.cursor_line()[0] == 5, "the source to follow the instruction")


def test_stacks_give_self_and_total(tmp_path):
    (tmp_path / "run.folded").write_text(
        "main;<b>sort&;swap 300\nmain;<b>sort& 600\nmain;log 40\n"
        + "".join(f"main;small_{number:02} 1\n" for number in range(60)))
    with Window(tmp_path / "run.folded") as window:
        window.wait(window.functions, "the table")
        window.click_header("Total")
        wait_rows(window, [["main", "0"], ["<b>sort&", "600", "60.00%", "56.9–63.0%", "90.00%"],
                           ["swap"], ["log"]])
        assert "Self" in window.headers()

        window.key("alt+1", "End")  # a row that was out of sight when the order changed
        window.wait(lambda: "small_59" in window.selected(), "the last row")
        window.key("Return")
        window.find("No Instructions")


def test_input_reaches_the_row_that_the_user_saw(tmp_path):
    project = Project(tmp_path)

    def send(function, count):
        """The decoder holds the last bytes back, so sleep follows."""
        before = window.samples()
        window.process.stdin.write(itm([project.halfwords(function)[0]] * count + [SLEEP] * 200))
        window.process.stdin.flush()
        window.wait(lambda: window.samples() > before + count // 2, "the samples")

    with Window("--stream", "-", "--elf", project.elf, stdin=subprocess.PIPE) as window:
        window.process.stdin.write(itm(project.addresses * 5))
        window.process.stdin.flush()
        wait_rows(window, [["filter"], ["NMI_Handler"]])
        box = window.steady_box(dict(walk(window.row_nodes()[0]))["filter"])
        window.point(box.x + 20, box.y + box.height / 2)
        window.mouse("mousedown")
        window.find("filter.c", "page tab")
        send("NMI_Handler", 4000)
        window.settle()
        assert window.functions() == ["filter", "NMI_Handler"]
        window.mouse("mouseup")
        wait_rows(window, [["NMI_Handler"], ["filter"]])
        assert "filter" in window.selected() and not window.matching("main.c", "page tab")

        window.key("Up", "Return")  # from the selection, not from where it was clicked
        window.find("main.c", "page tab")
        window.find("Line 11: 4,015 samples")
        send("filter", 8000)
        wait_rows(window, [["filter"], ["NMI_Handler"]])
        window.key("ctrl+i")
        window.wait(lambda: "main.c:11" in text_of(window.find("Instructions", "text")),
                    "a listing")
