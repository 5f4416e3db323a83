#!/usr/bin/python3
"""Remakes the pictures in docs/images from the demo board.

Run tools/test first. It also needs ImageMagick.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
WIDTH, HEIGHT = 1280, 720
RECORDING_S = 12  # once through the demo's phases
SETTLING_S = 1.5

sys.path.insert(0, str(ROOT / "tests"))
driver = importlib.import_module("support.desktop")
sim = importlib.import_module("support.sim")


@contextmanager
def fresh_window(theme: str, *arguments: str, **keywords: Any) -> Iterator[Any]:
    """A first run, filling the screen."""
    with tempfile.TemporaryDirectory() as home:
        for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
            os.environ[f"XDG_{kind}_HOME"] = home
        Path(home, "swoop").mkdir()
        Path(home, "swoop", "settings.ini").write_text(
            f"[window]\ncolor-scheme='force-{theme}'\nmaximized=true\n")
        with driver.Window(*arguments, **keywords) as window:
            yield window


def shoot(window: Any, path: Path, pointer: bool = False) -> None:
    if not pointer:
        window.point(WIDTH / 2 + 330, 2)
    time.sleep(SETTLING_S)
    window.screenshot(path)
    subprocess.run(["mogrify", "-strip", "-quality", "90", str(path)], check=True)


def open_panel(window: Any, title: str) -> None:
    window.press("Panels")
    window.press(title, "menu item")
    window.wait_gone("Reset Layout")


def open_function(window: Any, name: str) -> None:
    """By searching, since rows move while recording."""
    window.key("alt+1", "ctrl+f")
    driver.xdotool("type", name)
    window.wait(lambda: window.functions()[:1] == [name] and len(window.row_nodes()) == 1, name)
    window.click_row(name)
    window.key("ctrl+f", "Escape")


def tour() -> None:
    with fresh_window("light", prefix=sim.sim_argv([])) as window:
        window.find("ST-LINK")
        shoot(window, IMAGES / "start.png")
        window.press("Try the Demo Board")
        time.sleep(RECORDING_S)
        open_function(window, "fir_filter")
        shoot(window, IMAGES / "window.png")

        open_function(window, "fft_transform")
        tile = window.tile_of("fft.c")[1]
        window.hold_tab("fft.c", tile.x + tile.width * 0.82, tile.y + tile.height / 2)
        shoot(window, IMAGES / "tiles.png", pointer=True)
        driver.xdotool("mouseup", 1)

    with fresh_window("light", "--demo") as window:
        time.sleep(RECORDING_S)
        window.press("Stop")
        open_panel(window, "Events")
        window.press("Select Slow Runs")
        shoot(window, IMAGES / "slow-runs.png")

    with fresh_window("dark", "--demo", "--mode", "stacks") as window:
        window.press("Record Call Stacks")
        time.sleep(2 * RECORDING_S)
        open_panel(window, "Flame Graph")
        window.key("alt+1")
        shoot(window, IMAGES / "stacks.png")


def review(folder: Path, theme: str) -> None:
    with fresh_window(theme, prefix=sim.sim_argv([])) as window:
        shoot(window, folder / f"{theme}-start.png")
        window.press("Try the Demo Board")
        time.sleep(RECORDING_S)
        shoot(window, folder / f"{theme}-default.png")
        window.press("Stop")
        open_function(window, "fir_filter")

        window.press("Panels")
        window.find("Reset Layout")
        titles = [name for name, node in window.nodes() if node.getRoleName() == "menu item"]
        window.key("Escape")
        for title in titles[:titles.index("Reset Layout")]:
            open_panel(window, title)
            shoot(window, folder / f"{theme}-{title.lower().replace(' ', '-')}.png")

        for key, title in [("ctrl+shift+r", "Recording Options"), ("ctrl+comma", "Preferences"),
                           ("ctrl+question", "Keyboard Shortcuts")]:
            window.focus_window("Demo")
            window.key(key)
            window.focus_window(title)
            shoot(window, folder / f"{theme}-{title.lower().replace(' ', '-')}.png")
            window.key("Escape")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--review", type=Path, metavar="FOLDER",
                        help="instead, write every panel and dialog there, light and dark")
    parser.add_argument("--scale", type=int, default=1, help="2 for a HiDPI screen")
    options = parser.parse_args()

    os.environ["GDK_SCALE"] = str(options.scale)
    desktop = driver.Desktop(f"{WIDTH * options.scale}x{HEIGHT * options.scale}")
    try:
        if options.review is None:
            tour()
            return
        options.review.mkdir(parents=True, exist_ok=True)
        for theme in ("light", "dark"):
            review(options.review, theme)
    finally:
        desktop.close()


if __name__ == "__main__":
    main()
