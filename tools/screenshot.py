#!/usr/bin/python3
"""Remakes the README's picture from the demo board. Run tools/test first; it needs ImageMagick."""

import importlib
import os
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RECORDING_S = 12  # once through the demo's phases


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    driver = importlib.import_module("support.desktop")
    with tempfile.TemporaryDirectory() as home:
        for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
            os.environ[f"XDG_{kind}_HOME"] = home
        settings = Path(home, "gtk-4.0", "settings.ini")
        settings.parent.mkdir()
        settings.write_text("[Settings]\ngtk-font-name=Cantarell 11\n")

        desktop = driver.Desktop()
        try:
            with driver.Window("--demo") as window:
                time.sleep(RECORDING_S)
                window.click_row("fir_filter")
                driver.xdotool("mousemove", 0, 0)
                time.sleep(2)
                window.screenshot(ROOT / "docs" / "images" / "window.png")
        finally:
            desktop.close()


if __name__ == "__main__":
    main()
