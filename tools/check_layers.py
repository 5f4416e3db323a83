"""Checks the structure of src/: what each layer includes, how full each folder is, and that no
circle of calls crosses a folder. docs/architecture.md describes the layers."""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import Iterator

FIRMWARE = {"base", "elf", "model"}
HARDWARE = {"base", "probe", "target"}
FACE = FIRMWARE | HARDWARE | {"import", "export", "capture"}
MAY_INCLUDE: dict[str, set[str]] = {
    "ui": FACE,
    "cli": FACE,
    "capture": FIRMWARE | HARDWARE | {"swo", "import"},
    "import": FIRMWARE | {"swo"},
    "export": FIRMWARE,
    "swo": {"base", "model"},
    "model": FIRMWARE,
    "target": HARDWARE,
    "elf": {"base"},
    "probe": {"base"},
    "base": set(),
    "sim": set(),
}
LIBRARY_USERS = {
    r"gtk|gdk|adwaita": {"ui"},
    r"sqlite3": {"model"},
    r"uchardet": {"base"},
    r"libsoup": {"capture"},
    r"libusb|hidapi": {"probe"},
    r"libdwarf|dwarf": {"elf"},
    r"libelf|gelf|capstone": {"elf", "sim"},
    r"unicorn|umockdev": {"sim"},
}
MOST_FILES = 32

# Only what other files may use starts with swoop_, and only its definition starts a line.
DEFINITION = re.compile(r"^(?!static|extern)[A-Za-z][^(=\n]*\b(swoop_\w+)", re.MULTILINE)
QUARK = re.compile(r"^G_DEFINE_QUARK\(.*, (\w+)\)", re.MULTILINE)


def check_includes(path: Path, text: str) -> Iterator[str]:
    layer = path.parts[0]
    for other in re.findall(r'^#include "([^"/]+)/', text, re.MULTILINE):
        if other != layer and other not in MAY_INCLUDE[layer]:
            yield f"{path}: {layer} may not include {other}"
    if layer not in HARDWARE and re.search(r"probe->ops->", text):
        yield f"{path}: only target may call a probe's driver"
    for header in re.findall(r"^#include <(.+)>", text, re.MULTILINE):
        for library, users in LIBRARY_USERS.items():
            if re.match(library, header) and layer not in users:
                yield f"{path}: {layer} may not use <{header}>"


def check_circles(texts: dict[Path, str]) -> Iterator[str]:
    code = {path: re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL) for path, text in texts.items()
            if path.suffix == ".c"}
    homes = {name: path for path, text in code.items() for name in DEFINITION.findall(text)}
    homes |= {name.upper(): path for path, text in code.items() for name in QUARK.findall(text)}
    callees = {path: {homes[name] for name in re.findall(r"\w+", text) if name in homes}
               for path, text in code.items()}

    def reach(path: Path) -> set[Path]:
        found, fresh = {path}, {path}
        while fresh := {callee for each in fresh for callee in callees[each]} - found:
            found |= fresh
        return found

    reached = {path: reach(path) for path in code}
    for path in code:
        for callee in sorted(callees[path]):
            if callee.parent != path.parent and path in reached[callee]:
                yield f"{path} calls {callee}, which leads back to it"


def violations(src: Path) -> Iterator[str]:
    texts = {path.relative_to(src): path.read_text(encoding="utf-8")
             for path in sorted(src.rglob("*.[ch]"))}
    for path, text in texts.items():
        yield from check_includes(path, text)
    for folder, count in Counter(path.parent for path in texts).items():
        if count > MOST_FILES:
            yield f"{folder} holds {count} files: give its parts folders of their own"
    yield from check_circles(texts)


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or 0)
