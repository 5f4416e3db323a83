"""Checks that each folder of src/ includes only the layers and libraries that it may."""

import re
import sys
from pathlib import Path
from typing import Iterator

FACE = {"capture", "formats", "model", "elf", "probe"}
MAY_INCLUDE: dict[str, set[str]] = {
    "ui": FACE,
    "cli": FACE,
    "capture": {"probe", "swo", "formats", "model", "elf"},
    "formats": {"swo", "model", "elf"},
    "swo": {"model"},
    "model": {"elf"},
    "probe": set(),
    "elf": set(),
    "sim": set(),
}
LIBRARY_USERS = {
    r"gtk|gdk|adwaita": {"ui"},
    r"sqlite3|uchardet": {"model"},
    r"libsoup": {"capture"},
    r"libusb|hidapi": {"probe"},
    r"libdwarf|dwarf": {"elf"},
    r"libelf|gelf|capstone": {"elf", "sim"},
    r"unicorn|umockdev": {"sim"},
}


def violations(src: Path) -> Iterator[str]:
    for path in sorted(src.rglob("*.[ch]")):
        layer = path.relative_to(src).parts[0]
        text = path.read_text(encoding="utf-8")
        for other in re.findall(r'^#include "([^"/]+)/', text, re.MULTILINE):
            if other != layer and other not in MAY_INCLUDE[layer]:
                yield f"{path}: {layer} may not include {other}"
        for header in re.findall(r"^#include <(.+)>", text, re.MULTILINE):
            for library, users in LIBRARY_USERS.items():
                if re.match(library, header) and layer not in users:
                    yield f"{path}: {layer} may not use <{header}>"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or 0)
