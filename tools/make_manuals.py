"""Makes a program's man page and bash completion from what its --help prints.

Usage: make_manuals.py PROGRAM MAN_TEMPLATE COMPLETION_TEMPLATE MAN_OUT COMPLETION_OUT
"""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

OPTION = re.compile(r"  (?:(-\w), )?(--[\w-]+)(?:=(\S+))? *(.*)")
COMMAND = re.compile(r"  ([a-z][\w-]*) +(\S.*)")
OWN_GROUPS = ("Options", "Application Options", "Help Options")  # GLib's titles


@dataclass
class Option:
    names: list[str]
    value: str
    text: str


@dataclass
class Help:
    usage: str = ""
    groups: dict[str, list[Option]] = field(default_factory=dict)
    commands: dict[str, str] = field(default_factory=dict)

    def options(self) -> list[Option]:
        return [option for group in self.groups.values() for option in group]


def ask(*command: str) -> str:
    environment = dict(os.environ, LC_ALL="C.UTF-8", ASAN_OPTIONS="detect_leaks=0")
    return subprocess.check_output(command, env=environment, encoding="utf-8")


def read_help(*command: str) -> Help:
    result, title = Help(), ""
    for line in ask(*command, "--help").splitlines():
        if line.endswith(":") and not line.startswith(" "):
            title = line[:-1]
        elif not line.startswith(" "):
            title = ""
        elif title == "Usage":
            result.usage = line.strip().replace("…", "...")
        elif match := OPTION.fullmatch(line):
            short, long, value, text = match.groups("")
            group = result.groups.setdefault("" if title in OWN_GROUPS else title, [])
            group.append(Option([short, long] if short else [long], value, text))
        elif title == "Commands" and (match := COMMAND.fullmatch(line)):
            result.commands[match[1]] = match[2]
    return result


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("|", r"|\:")
    return r"\&" + "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)


def sentence(text: str) -> str:
    return roff(text.rstrip(".") + ".")


def man_options(options: list[Option]) -> list[str]:
    lines = []
    for option in options:
        names = ", ".join(rf"\fB{roff(name)}\fR" for name in option.names)
        value = rf" \fI{roff(option.value)}\fR" if option.value else ""
        lines += [".TP", names + value, sentence(option.text)]
    return lines


def man_body(program: Help, commands: dict[str, Help]) -> str:
    """Groups of options that commands share are described once, after the commands."""
    shared = {title: group for title, group in program.groups.items() if title}
    lines = [".SH COMMANDS"] if commands else []
    for name, command in commands.items():
        lines += [".SS " + roff(command.usage), sentence(program.commands[name])]
        own, titles = [], []
        for title, group in command.groups.items():
            if title and shared.setdefault(title, group) == group:
                titles.append(title)
            else:
                own += [option for option in group if "--help" not in option.names]
        if titles:
            lines.append(sentence("It takes these groups of OPTIONS: " + ", ".join(titles)))
        lines += man_options(own)
    lines += [".SH OPTIONS", *man_options(program.groups.get("", []))]
    for title, group in shared.items():
        lines += [".SS " + roff(title), *man_options(group)]
    return "\n".join(lines)


def values(option: Option) -> str:
    """What completion offers: <file>, <dir>, or the words that the help lists."""
    if re.match(r"(FILE|OUT|OLD)\b", option.value):
        return "<file>"
    if option.value == "DIR":
        return "<dir>"
    clauses = re.sub(r" \(.*?\)|\[.*?\]", "", option.text).split(": ")
    for clause in (option.value, *clauses):
        words = re.split(r",? or |, |\|", clause)
        if len(words) > 1 and all(re.fullmatch(r"[a-z][a-z0-9-]*", word) for word in words):
            return " ".join(words)
    return ""


def completion_tables(helps: dict[str, Help]) -> str:
    lines = []

    def put(table: str, key: str, words: str) -> None:
        lines.append(f"_swoop_{table}[{shlex.quote(key)}]={shlex.quote(words)}")

    for key, described in helps.items():
        names = [option.names[-1] for option in described.options()]
        put("options", key, " ".join(names or ["--help", "--version"]))
        if described.commands:
            put("commands", key, " ".join(described.commands))
        for option in described.options():
            for name in option.names if option.value else ():
                put("values", f"{key} {name}", values(option))
    return "\n".join(lines)


def main(path: str, man_in: str, completion_in: str, man_out: str, completion_out: str) -> None:
    path, name = os.path.abspath(path), os.path.basename(path)
    program = read_help(path)
    commands = {command: read_help(path, command) for command in program.commands}

    page = Path(man_in).read_text("utf-8").replace("@OPTIONS@", man_body(program, commands))
    page = page.replace("@VERSION@", ask(path, "--version").split()[-1])
    Path(man_out).write_text(page, "utf-8")

    helps = {name: program} | {f"{name} {command}": commands[command] for command in commands}
    script = Path(completion_in).read_text("utf-8")
    Path(completion_out).write_text(
        f"{script}\n{completion_tables(helps)}\ncomplete -F _swoop_complete {name}\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
