"""annotate, and the search for source files."""

import os
import shutil

import pytest

from support.cli import cli, cli_json, counts
from support.project import SOURCES, Project


def annotate(project, function, *options, **keywords):
    return cli_json("annotate", project.capture, function, "--elf", project.elf, *options,
                    **keywords)


def texts(result):
    return {row["line"]: row["text"] for row in result["rows"] if row["file"].endswith("filter.c")}


@pytest.fixture
def moved(tmp_path):
    """A project built on Windows, whose sources now lie far from its ELF."""
    project = Project(tmp_path / "a" / "out", built_in="C:\\Work\\My Firmware")
    project.sources = tmp_path / "b" / "größe"
    shutil.move(project.folder / "src", project.sources / "src")
    return project


def test_lines_with_their_own_and_inlined_samples(tmp_path):
    project = Project(tmp_path)
    result = annotate(project, "filter")
    assert list(texts(result).values()) == SOURCES["src/filter.c"].splitlines()[3:9]
    assert sum(row["samples"] for row in result["rows"]) == result["samples"] == project.in_filter
    call, = [row for row in result["rows"] if row["inlined_samples"]]
    inlined = result["rows"][-1]
    assert (call["line"], call["inlined_samples"]) == (7, inlined["samples"])
    assert (inlined["line"], inlined["text"].strip()) == (3, "return value * value + (value >> 3);")
    table = cli("annotate", project.capture, "filter", "--elf", project.elf).stdout
    assert f"+{inlined['samples']}" in next(line for line in table.split("\n") if "scale(" in line)


def test_instructions(tmp_path):
    project = Project(tmp_path)
    rows = annotate(project, "filter", "--asm")["rows"]
    assert sum(row["samples"] for row in rows) == project.in_filter
    call, = [row for row in rows if row["text"].startswith("bl ")]
    assert call["text"].endswith("<helper>") and (call["line"], call["samples"]) == (6, 20)
    assert any(row["text"].startswith(".word") for row in
               annotate(project, "NMI_Handler", "--asm")["rows"])
    table = cli("annotate", project.capture, "filter", "--asm", "--elf", project.elf).stdout
    assert table.index("filter.c:6  int sum = helper") < table.index("<helper>")


def test_without_dwarf_there_are_instructions(tmp_path):
    project = Project(tmp_path, flags=())
    assert annotate(project, "filter", "--asm")["samples"] == project.in_filter
    assert "--asm" in cli("annotate", project.capture, "filter", "--elf", project.elf,
                          status=1).stderr


def test_naming_a_function(tmp_path):
    project = Project(tmp_path)
    for name, cause in [("helper", "main.c"), ("scale", "inlined"), ("fliter", "no function")]:
        assert cause in cli("annotate", project.capture, name, "--elf", project.elf,
                            status=1).stderr
    assert "value + 7" in annotate(project, "main.c:helper")["rows"][0]["text"]
    assert annotate(project, hex(project.halfwords("filter")[2]))["function"] == "filter"


def test_a_missing_file_still_gives_counts(moved):
    result = cli("annotate", moved.capture, "filter", "--elf", moved.elf)
    assert "C:/Work/My Firmware/src/filter.c" in result.stderr and "--source-root" in result.stderr
    assert sum(counts(annotate(moved, "filter"), "line").values()) == moved.in_filter


def test_roots_and_maps(moved):
    for option in [("--source-root", moved.sources.parent),
                   ("--source-map", f"c:\\work\\my firmware={moved.sources}")]:
        assert texts(annotate(moved, "filter", *option))[4] == "int filter(volatile int *input)"


def test_a_tie_is_never_guessed(moved):
    shutil.copytree(moved.sources, moved.sources.parent / "copy")
    result = cli("annotate", moved.capture, "filter", "--elf", moved.elf,
                 "--source-root", moved.sources.parent)
    assert "volatile" not in result.stdout
    assert "copy/src/filter.c" in result.stderr and "größe/src/filter.c" in result.stderr


@pytest.mark.parametrize("encoding, comment", [
    ("utf-8-sig", "größe"), ("latin-1", "Größe"), ("shift_jis", "温度を表示する機能"),
    ("gbk", "初始化串口并读取温度")])
def test_encodings_keep_line_numbers(encoding, comment, tmp_path):
    project = Project(tmp_path)
    text = SOURCES["src/filter.c"].replace("    return sum;", f"\treturn sum; /* {comment} */")
    (tmp_path / "src/filter.c").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert texts(annotate(project, "filter"))[8] == f"\treturn sum; /* {comment} */"


def test_a_file_past_the_limit(tmp_path):
    project = Project(tmp_path)
    os.truncate(tmp_path / "src/filter.c", (32 << 20) + 1)
    assert "32 MiB" in cli("annotate", project.capture, "filter", "--elf", project.elf).stderr
