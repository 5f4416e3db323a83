"""Times the window's live refresh, with 5,000 sampled functions and two source files in view.

Usage: window.py REFRESH-PROGRAM
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

FILES = 50
FUNCTIONS_PER_FILE = 100
LINES_PER_FUNCTION = 8


def build_firmware(folder: Path) -> Path:
    """Each line of each function is one instruction."""
    code = [".syntax unified", ".thumb"]
    for file in range(1, FILES + 1):
        source: list[str] = []
        code.append(f'.file {file} "{folder}/module_{file}.c"')
        for function in range(FUNCTIONS_PER_FILE):
            name = f"module_{file}_stage_{function}"
            source += [f"void {name}(const float *input, float *sum)", "{"]
            code += [f".global {name}", f".type {name}, %function", f"{name}:"]
            for line in range(LINES_PER_FUNCTION):
                source.append(f"    sum[{line}] += input[{line}] * {function}.5F;")
                code += [f".loc {file} {len(source)}", "nop"]
            source += ["}", ""]
            code.append(f".size {name}, . - {name}")
        (folder / f"module_{file}.c").write_text("\n".join(source))
    image = folder / "firmware.elf"
    subprocess.run(["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-nostdlib", "-x", "assembler", "-",
                    "-Wl,-Ttext=0x08000000,-e,0x08000000", "-o", str(image)],
                   input="\n".join(code) + "\n", text=True, check=True)
    return image


def tile(tab: str) -> dict[str, object]:
    return {"tabs": [tab], "current": 0}


def split(first: object, second: object, vertical: bool, ratio: float) -> dict[str, object]:
    return {"first": first, "second": second, "vertical": vertical, "ratio": ratio}


def arrange_window(folder: Path, image: Path) -> None:
    """The Profiler beside two files, one above the other, and the Timeline below."""
    upper, lower = (tile(f"file:{folder}/module_{file}.c") for file in (1, 2))
    files = split(upper, lower, True, 0.5)
    layout = split(split(tile("profiler"), files, False, 0.5), tile("timeline"), True, 0.7)
    (folder / "swoop").mkdir()
    (folder / "swoop" / "layout.json").write_text(json.dumps({**layout, "version": 1}))
    (folder / "swoop" / "preferences.ini").write_text(f"[window]\nlayout-project={image}\n")


def main(program: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        image = build_firmware(Path(name))
        arrange_window(Path(name), image)
        environment = dict(os.environ, XDG_CONFIG_HOME=name, XDG_STATE_HOME=name,
                           GDK_BACKEND="x11", GSK_RENDERER="cairo", GTK_A11Y="none",
                           GSETTINGS_BACKEND="memory")
        output = subprocess.run(["xvfb-run", "-a", "-s", "-screen 0 1920x1080x24", program,
                                 "--stream", "-", "--elf", str(image)], env=environment,
                                stdout=subprocess.PIPE, text=True, check=True).stdout
    print(output, end="")
    return 0 if "Within the budget" in output else 1


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1]))
