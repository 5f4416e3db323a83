"""Busy waits, and the marks that count them as idle time."""

import re

import pytest

from support import SOURCE
from support.cli import cli, cli_json, itm
from support.firmware import run
from support.superloop import WAIT_LINE, instructions, superloop, superloop_session

LOOPS = SOURCE / "tests/cli/firmware/loops.c"
WAIT = f"app.c:{WAIT_LINE}"


@pytest.mark.parametrize("compiler", [
    "arm-none-eabi-gcc -mcpu=cortex-m4 -O0", "arm-none-eabi-gcc -mcpu=cortex-m4 -O2",
    "arm-none-eabi-gcc -mcpu=cortex-m0 -Os", "clang --target=arm-none-eabi -mcpu=cortex-m4 -O2"])
def test_waits_are_told_from_work(tmp_path, compiler):
    elf, capture = tmp_path / "loops.elf", tmp_path / "loop.swo"
    run(*compiler.split(), "-mthumb", "-g", "-ffreestanding", "-c", LOOPS, "-o", tmp_path / "a.o")
    run("arm-none-eabi-gcc", "-nostdlib", "-Wl,-e,0", tmp_path / "a.o", "-o", elf)
    names = re.findall(r"\b(w[a-z]+s_\w+)\(", LOOPS.read_text())
    pointed_out = []
    for name in names:
        capture.write_bytes(itm([address for address, *_ in instructions(elf, name)] * 20))
        if "busy wait" in cli("report", capture, "--elf", elf).stderr:
            pointed_out.append(name)
    assert pointed_out == [name for name in names if name.startswith("waits")] != []


def test_the_hint_gives_the_option_and_is_no_warning(tmp_path):
    session = superloop_session(superloop(tmp_path), work=3000, wait=7000)
    hint = cli("report", session).stderr
    assert hint.startswith("note: 70% ") and hint.endswith(f"add: --idle {WAIT}\n")
    assert cli_json("report", session)["warnings"] == []
    assert cli("report", session, "--idle", WAIT).stderr == ""
    assert cli_json("report", session, "--idle", WAIT)["load"] == pytest.approx(0.3)
    assert "no line “other.c:9”" in cli("report", session, "--idle", "other.c:9", status=1).stderr


def test_saved_marks_apply_to_every_command(tmp_path):
    session, marked = superloop_session(superloop(tmp_path), 3000, 7000), tmp_path / "marked.swoop"
    cli("import", session, "--idle", WAIT, "-o", marked)
    assert cli_json("report", marked)["load"] == pytest.approx(0.3)
    assert cli_json("report", marked, "--no-saved-idle")["load"] == 1
    cli("check", marked, "--max-load", "40%")
    assert cli("export", marked, "--busy", "--to", "folded", "-o", "-").stdout == "work 3000\n"
    cli("import", marked, "--no-saved-idle", "-o", tmp_path / "plain.swoop")
    assert cli_json("report", tmp_path / "plain.swoop")["load"] == 1


@pytest.mark.parametrize("level", ["-O2", "-O0"])
@pytest.mark.parametrize("marked_side", [0, 1])
def test_a_marked_line_is_found_in_the_other_build(tmp_path, marked_side, level):
    """In the new build, the old build's line number is that of the call to work()."""
    sides = [superloop_session(superloop(tmp_path / "old"), 5000, 5000),
             superloop_session(superloop(tmp_path / "new", moved=1, level=level), 3000, 7000)]
    cli("import", sides[marked_side], "--idle", f"app.c:{WAIT_LINE + marked_side}", "-o",
        tmp_path / "marked.swoop")
    sides[marked_side] = tmp_path / "marked.swoop"
    assert "Load: 50.00% → 30.00%" in cli("diff", *sides).stdout
    assert [row["function"] for row in cli_json("diff", *sides)["rows"]] == ["work", "main"]
    cli("check", sides[1], "--baseline", sides[0], "--max-growth", "4%")


@pytest.mark.parametrize("work, wait, send, grown", [
    (2000, 7000, 1000, []), (6000, 3000, 1000, ["work"]), (4000, 3000, 3000, ["send"])])
def test_an_unmarked_wait_may_grow_by_the_time_that_work_gave_up(tmp_path, work, wait, send, grown):
    old = superloop_session(superloop(tmp_path / "old"), 4000, 5000, 1000)
    new = superloop_session(superloop(tmp_path / "new"), work, wait, send)
    result = cli("check", new, "--baseline", old, "--max-growth", "4%", status=3 if grown else 0)
    assert re.findall(r"^exceeded +(\w+)", result.stdout, re.M) == grown
