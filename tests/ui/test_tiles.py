"""Arranging the real window's tiles, under Xvfb."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.cli import cli
from support.desktop import Window
from support.project import Project
from support.scheduler import are_asleep

PATHS_ARE_TEXT = "<b>a&b"
CONTROLS = {"push button", "check box", "combo box", "entry", "text", "slider"}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project") / PATHS_ARE_TEXT)
    cli("import", project.capture, "--elf", project.elf, "-o", project.folder / "run.swoop")
    return project.folder / "run.swoop"


def tabs(window):
    return [titles for titles, _ in window.tiles()]


def shape(window):
    return [(titles, tuple(box)) for titles, box in window.tiles()]


def alone(window, title):
    """Its tile's box, once it has no other tab."""
    window.wait(lambda: [title] in tabs(window), f"{title} to have a tile of its own")
    return window.tile_of(title)[1]


def nameless(window):
    """The roles of controls without an accessible name, which GTK 4.8 calls after their type."""
    places = [(place, name) for place, name in window.places()
              if re.fullmatch(r"((Gtk|Adw)\w*)?", name)]
    return [role for role in window.roles(places) if role in CONTROLS]


def test_dragging_splits_and_a_restart_restores(session, tmp_path):
    with Window(session) as window:
        window.press("Show the Hottest Function")
        window.find("filter.c", "page tab")
        window.click_row("NMI_Handler")
        titles, tile = window.tile_of("main.c")
        assert "filter.c" in titles and "Source" not in titles
        unsplit = tabs(window)

        near_right_edge = tile.x + tile.width * 0.9, tile.y + tile.height / 2
        window.hold_tab("main.c", *near_right_edge)
        window.key("Escape")
        window.wait_gone("Where the tab will go")
        window.mouse("mouseup")

        highlight = window.hold_tab("main.c", *near_right_edge)
        window.wait(lambda: abs(window.box(highlight).x - tile.x - tile.width / 2) < 4,
                    "the right half to light up")
        assert tabs(window) == unsplit
        window.mouse("mouseup")
        right, left = alone(window, "main.c"), window.tile_of("filter.c")[1]
        assert (left.y, left.height, left.x + left.width + 1) == (right.y, right.height, right.x)
        window.wait(lambda: len(window.matching("Source code")) == 2, "two files side by side")

        profiler = window.tile_of("Profiler")[1]
        window.point(profiler.x + profiler.width, profiler.y + 100)
        window.mouse("mousedown")
        window.point(profiler.x + profiler.width - 30, profiler.y + 100)
        window.wait(lambda: window.tile_of("Profiler")[1].width < profiler.width, "the divider")
        window.mouse("mouseup")
        arranged = shape(window)

    with Window(session) as window:
        window.wait(lambda: shape(window) == arranged, "the same layout")
        window.wait(lambda: len(window.matching("Source code")) == 2, "both files")

        profiler = window.tile_of("Profiler")[1]
        highlight = window.hold_tab("main.c", profiler.x + profiler.width / 2,
                                    profiler.y + profiler.height / 2)
        window.wait(lambda: abs(window.box(highlight).width - profiler.width) < 8, "the whole tile")
        window.mouse("mouseup")
        window.wait(lambda: "main.c" in window.tile_of("Profiler")[0], "the tab to join")
        assert len(tabs(window)) == len(arranged) - 1

    other = shutil.copy(session.with_name("app.elf"), tmp_path)
    with Window(session, "--elf", other) as window:  # files belong to their firmware
        window.find("Source", "page tab")
        assert not [title for titles in tabs(window) for title in titles if title.endswith(".c")]


def test_keys_menus_and_a_damaged_layout(session):
    layout = Path(os.environ["XDG_CONFIG_HOME"], "swoop", "layout.json")
    layout.parent.mkdir(parents=True)
    layout.write_text('{"version": 1, "vertical": true, "first": {"tabs": ["profiler"')
    with Window(session) as window:
        titles, tile = window.tile_of("Source")
        default = tabs(window)
        assert "Profiler" in default[0] and len(titles) > 1

        window.key("alt+3", "alt+shift+Down")
        below = alone(window, "Source")
        assert (below.x, below.width, below.y + below.height) == (tile.x, tile.width,
                                                                  tile.y + tile.height)
        window.key("ctrl+m")
        window.wait(lambda: tabs(window) == [["Source"]], "one tile to fill the window")
        window.key("ctrl+m", "ctrl+w")
        window.wait(lambda: len(tabs(window)) == len(default) and "Source" not in tabs(window)[1],
                    "the emptied tile to collapse")

        window.press("Source")  # the stats bar's button
        assert window.tile_of("filter.c")[1] == tile
        window.press("Close Profiler")
        window.wait_gone("Close Profiler")
        window.press("Panels")
        window.press("Profiler", "menu item")
        window.wait(lambda: window.functions() == ["filter", "NMI_Handler"], "the panel again")

        window.key(*["ctrl+w"] * (sum(map(len, default)) + 2))
        window.find("No Panels Open")
        window.press("Reset Layout")
        window.wait(lambda: tabs(window) == default, "the default layout")


def test_controls_have_names_and_an_idle_window_sleeps(session):
    """With animations on."""
    with Window(session, calm=False) as window:
        window.click_row("filter")
        for titles in tabs(window):
            for title in reversed(titles):
                tab = window.find(title, "page tab")
                window.click(tab)
                window.wait(lambda: tab.getState().contains(window.atspi.STATE_SELECTED), title)
                assert nameless(window) == [], title
        window.click(window.find("Timeline", "page tab"))  # no text cursor blinks there
        window.point(2, 2)
        window.wait(lambda: are_asleep([window.process.pid], 1.5), "the window to sleep")
