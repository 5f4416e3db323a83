"""The Stacks panel."""

import sqlite3

from test_recording import on_board, stop
from test_tiles import nameless

from support import SOURCE
from support.cli import cli, cli_json
from support.desktop import Window, children, unsaved, walk
from support.sim import demo_elf

STACKS = [
    ("(main)", None, 0x2001F000, 4096, None, None, 0, 0, "It has no fill."),
    ("<b>radio</b>", 0x20000100, 0x20001000, 1024, 896, 128, 1, 0, None),
    ("logger", 0x20000200, 0x20002000, 2048, 512, 1536, 0, 0, "Build with CONFIG_INIT_STACKS=y."),
    ("shell", 0x20000300, 0x20003000, 512, 512, 0, 0, 1, "It has overflowed."),
]


def rows(window):
    tables = window.matching("Stacks", "table") + window.matching("Stacks", "tree table")
    return [[name for name, node in walk(row) if node.getRoleName() == "label" and name]
            for table in tables for row in children(table[1])]


def write_session(folder):
    session = folder / "stacks.swoop"
    cli("import", SOURCE / "tests/cli/fixtures/version-3.swoop", "-o", session)
    with sqlite3.connect(session) as db:
        db.executemany("INSERT INTO stack_use VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", STACKS)
    return session


def test_bounds_and_full_stacks_are_told_in_words(tmp_path):
    with Window(write_session(tmp_path)) as window:
        window.find("Stacks", "page tab")
        window.key("alt+k")
        window.wait(lambda: rows(window) == [
            ["(main)", "4,096", "–", "–", "–", "It has no fill."],
            ["shell", "512", "≥ 512", "0", "≥ 100.0%", "It has overflowed."],
            ["<b>radio</b>", "1,024", "896", "128", "87.5%", "Nearly full."],
            ["logger", "2,048", "≥ 512", "≤ 1,536", "≥ 25.0%", "Build with CONFIG_INIT_STACKS=y."],
        ], "the stacks")
        window.key("Down", "Down", "Down")
        window.find("logger: Build with CONFIG_INIT_STACKS=y.")
        assert not nameless(window)


def test_the_start_page_records_stack_use():
    with Window("--elf", demo_elf(), prefix=on_board()) as window:
        window.press("Stack Use", "check box")
        window.press("Record")
        window.find("Stacks", "page tab")
        window.key("alt+k")
        window.wait(lambda: len(rows(window)) == 5, "the main stack and four threads")
        stop(window)

        def saved():
            return [[row["thread"], f"{row['size']:,}", f"{row['used']:,}"]
                    for row in cli_json("stack-use", unsaved()[0])["rows"] if row["exact"]]
        window.wait(lambda: [row[:3] for row in rows(window)] == saved(), "the last look")
