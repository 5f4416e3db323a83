"""The Timeline, Flame Graph, Callers, Events and Console panels, and the filter bar."""

from support.desktop import Window, text_of
from support.project import Project

GUTTER, EDGE, FLAME_ROW = 176, 8, 21


def drag_range(window, session_ms, from_ms, until_ms):
    box = window.steady_box(window.find("Load over time"))

    def point(ms):
        window.point(box.x + GUTTER + (box.width - GUTTER - EDGE) * ms / session_ms, box.y + 20)
    point(from_ms)
    window.mouse("mousedown")
    point((from_ms + until_ms) / 2)
    point(until_ms)
    window.mouse("mouseup")


def wait_shown(window, words):
    chart = window.find("Load over time")
    window.wait(lambda: not chart.clearCache() and chart.description.startswith(words), words)


def test_one_selection_drives_every_panel(tmp_path):
    project = Project(tmp_path)
    everything = len(project.addresses)

    def wait_samples(count):
        window.wait(lambda: window.samples() == count, f"{count} samples")

    def console():
        return text_of(window.find("Console text"))

    with Window(project.session_with_everything()) as window:
        wait_samples(everything)
        drag_range(window, everything, 120.9, 130.9)
        wait_samples(10)
        window.wait(lambda: window.functions() == ["NMI_Handler"], "only the handler")
        window.key("alt+1", "alt+7", "z")
        wait_shown(window, "From 0.12")
        window.key("Home")
        wait_shown(window, "From 0.000")
        window.key("alt+9")
        window.wait(lambda: console().split() == ["0.121", "s", "second", "line"], "one line")
        window.press("Clear the time range")
        wait_samples(everything)
        window.wait(lambda: "<b>first</b> line" in console(), "both lines")
        assert console().count("second line") == 1

        window.press("Thread other")
        wait_samples(24)
        window.press("All threads")
        wait_samples(everything)

        window.key("alt+8")
        window.find("Elapsed 3 ms (3 ms to ≥3 ms)")
        window.click(window.find("0.120000 s"))
        wait_samples(3)
        assert window.shows("0.130000 s")  # the list of occurrences stays whole
        window.press("Clear the time range")
        wait_samples(everything)

        window.key("alt+5")
        window.click(window.find("Search the graph"))
        window.key(*"nmi")
        window.find(f"The matches hold {300 / everything:.1f}%")
        window.key("Escape")
        box = window.steady_box(window.find("Flames"))
        window.point(box.x + box.width / 2, box.y + 6 + 2.5 * FLAME_ROW)
        window.mouse("click")
        window.find(f"{project.in_filter} samples, ")
        window.wait(lambda: "filter" in window.selected(), "the table to follow")
        window.key("Up")
        window.find("Reset_Handler (main.c:")
        window.key("alt+6")
        window.find("Self 0.00%")
        window.key("alt+5")
        window.press("Open its source")
        window.tile_of("main.c")


def test_the_demo_shows_threads_and_interrupts_live():
    with Window("--demo") as window:
        window.find("Thread analysis")
        chart = window.find("Load over time")
        window.press("Zoom in (Ctrl+scroll)")
        window.wait(lambda: not (chart.clearCache() or chart.description.startswith("From 0.00")),
                    "the timeline to follow")
        window.key("alt+8")
        window.find("RTC_WKUP_IRQHandler")
        window.key("alt+9")
        window.wait(lambda: text_of(window.find("Console text")).count("\n") > 2, "console lines")
        lines = text_of(window.find("Console text")).splitlines()
        assert sorted(set(lines)) == sorted(lines)

        window.key("alt+8")
        window.find("The longest of the last 2 s")
        window.key("ctrl+p")
        window.find("The longest; select one")
        window.key("ctrl+shift+r")
        window.focus_window("Recording Options")
        threads = window.find("Threads", "check box").getState()
        assert threads.contains(window.atspi.STATE_CHECKED)
        assert threads.contains(window.atspi.STATE_SENSITIVE)
