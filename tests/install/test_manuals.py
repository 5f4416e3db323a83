"""The man pages and bash completion, which the build makes from each program's --help."""

import functools
import os
import re
import shlex
import subprocess

import pytest

from support import BUILD, SOURCE
from support.firmware import run

MANUALS = BUILD / "data/man"
PROGRAMS = [name for name in ("swoop", "swoop-cli", "swoop-sim") if (BUILD / name).exists()]
COMMANDS = re.findall(r'^    \{"([a-z-]+)",', (SOURCE / "src/cli/main.c").read_text(), re.M)


@functools.cache
def options_of(line):
    program, *command = line.split()
    text = run(BUILD / program, *command, "--help")
    return set(re.findall(r"^  (?:-., )?(--[^\s=]+)", text, re.M))


def lines_of(program):
    return [f"{program} {command}" for command in COMMANDS] if program == "swoop-cli" else [program]


def complete(line, cwd=None):
    """What Tab offers at the end of the line."""
    words = re.split(" |(=)", line)
    words = [word for word in words[:-1] if word] + ([] if line.endswith("=") else words[-1:])
    script = f"""
        . /usr/share/bash-completion/bash_completion
        for name in {" ".join(PROGRAMS)}; do . {shlex.quote(str(MANUALS))}/$name; done
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)}
        read -r _ _ handler _ < <(complete -p {words[0]})
        $handler {words[0]}
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return set(run("bash", "-c", script, cwd=cwd).split())


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_man_page_is_valid_and_has_every_option(program):
    result = subprocess.run(["man", "--warnings", "-l", MANUALS / f"{program}.1"], text=True,
                            capture_output=True, env=dict(os.environ, LC_ALL="C.UTF-8"))
    assert (result.returncode, result.stderr) == (0, "")
    assert "@OPTIONS@" not in result.stdout and "@VERSION@" not in result.stdout

    described = set(re.findall(r"^ {5,7}(?:-., )?(--[\w-]+)", result.stdout, re.M)) | {"--help"}
    for line in lines_of(program):
        assert re.search(rf"^ +{line} \[OPTION", result.stdout, re.M)
        assert options_of(line) <= described


@pytest.mark.parametrize("program", PROGRAMS)
def test_completion_offers_exactly_the_options(program):
    for line in lines_of(program):
        assert complete(line + " --") == options_of(line)


def test_completion_offers_the_commands():
    assert {"record", "report"} < set(COMMANDS)
    assert complete("swoop-cli ") == {*COMMANDS, "--help", "--version"}


@pytest.mark.parametrize("line, offered", [
    ("swoop-cli report x --by li", {"line"}),
    ("swoop-cli report x --format=j", {"json"}),
    ("swoop-cli record --mode s", {"swo", "stacks"}),
    ("swoop-cli record --probe d", {"demo"}),
    ("swoop-cli record --duration ", set()),
    ("swoop-cli export x --to pp", {"pprof"}),
    ("swoop-cli import x --input-format gm", {"gmon"}),
    ("swoop-cli record --elf a", {"app.elf", "apps"}),
    ("swoop-cli record -o app.", {"app.elf"}),
    ("swoop-cli record --source-root a", {"apps"}),
    ("swoop-cli report app.", {"app.elf"}),
    ("swoop-sim --chip nr", {"nrf52"}),
    ("swoop-sim --probe jlink -- swoop-cli rec", {"record"}),
])
def test_completion_offers_values(line, offered, tmp_path):
    (tmp_path / "app.elf").touch()
    (tmp_path / "apps").mkdir()
    assert complete(line, cwd=tmp_path) == offered
