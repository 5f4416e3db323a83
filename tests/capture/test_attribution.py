"""Idle marks, handlers in stacks and flash aliases, on the simulator."""

import sqlite3
from contextlib import closing

import pytest
from recording import build, record
from stacks import nested

from support.cli import cli, cli_json, codes, counts, itm
from support.firmware import assemble
from support.superloop import instructions


def test_record_saves_its_idle_marks(tmp_path):
    elf, session = build(tmp_path, "shapes", "TICK=16001", "IDLE=3"), tmp_path / "run.swoop"
    recording = record("", f"--idle idle -o {session}", firmware=elf, duration="500ms")
    assert 0.35 < cli_json("report", session)["load"] == recording.report["load"] < 0.47


def test_handlers_are_roots_in_new_and_old_sessions(tmp_path):
    session = tmp_path / "run.swoop"
    report = record("--probe jlink", f"--mode stacks --rate 1000 -o {session}", untouched=False,
                    firmware=nested(tmp_path)).report
    handlers = {row["function"] for row in report["rows"] if row["isr"]}

    def folded():
        lines = cli("export", session, "--to", "folded", "-o", "-").stdout.splitlines()
        return {tuple(line.split()[0].split(";")): int(line.split()[1]) for line in lines}

    stacks = folded()
    assert len(handlers) > 1 and handlers <= {stack[0] for stack in stacks}
    assert not any(handlers.intersection(stack[1:]) for stack in stacks)
    roots = {stack[0] for stack in stacks}
    assert sum(row["total"] for row in report["rows"] if row["function"] in roots) == (
        report["samples"] - report["sleep"])
    with closing(sqlite3.connect(session)) as database, database:
        # Formats 1 and 2 did not flag the frames that were interrupted.
        assert database.execute("UPDATE frames SET address = address - 1 "
                                "WHERE address % 2 = 1").rowcount > 0
    assert folded() == stacks


@pytest.mark.parametrize("mode", ["swo", "poll", "stacks"])
def test_code_that_runs_through_an_alias_has_its_name(tmp_path, mode):
    elf, session = build(tmp_path, "shapes", "TICK=16001", "IDLE=1", "ALIAS=24"), tmp_path / "s"
    recording = record("", f"--mode {mode} -o {session}", firmware=elf, untouched=False,
                       duration="2s" if mode == "stacks" else "500ms")
    for report in recording.report, cli_json("report", session):
        assert (report["outside_elf"], codes(report)) == (0, [])
        assert report["rows"][0]["function"] == "control"
    rows = cli_json("report", session, "--by", "address")["rows"]
    first = next(row for row in rows if row["function"] == "control")
    assert int(first["address"], 16) in [address for address, *_ in instructions(elf, "control")]


def test_other_code_at_the_alias_is_not_named(tmp_path):
    """The board's flash holds another build, whose functions the ELF would misname."""
    macros = "TICK=16001", "IDLE=1", "ALIAS=24", "-fno-toplevel-reorder"
    report = record(firmware=build(tmp_path, "shapes", *macros, "SWAP"), duration="500ms",
                    elf=build(tmp_path, "shapes", *macros)).report
    assert report["outside_elf"] > report["samples"] / 5
    assert "elf-mismatch" in codes(report)


@pytest.mark.parametrize("base, view", [(0x08000000, 0), (0x08000000, 0x00200000),
                                        (0x00200000, 0x08000000), (0x00040000, 0x10040000)])
def test_a_capture_shows_an_alias_only_by_fitting_the_instructions(tmp_path, base, view):
    def report(offsets, extra="", *flags):
        elf = assemble(tmp_path / "a.elf", ".type mix, %function\nmix: .rept 40\nadd.w r0, r1, r2"
                       "\n.endr\n.size mix, . - mix\n" + extra, *flags, base=base)
        (tmp_path / "a.swo").write_bytes(itm([view + offset for offset in offsets] * 20))
        return counts(cli_json("report", tmp_path / "a.swo", "--elf", elf))

    assert report(range(0, 160, 4)) == {"mix": 800}
    assert report(range(0, 160, 6)) == {}
    assert report([0, 4]) == {}
    own_memory = '.section .itcm, "ax"\nnop', f"-Wl,--section-start=.itcm={view + 0x1000:#x}"
    assert report(range(0, 160, 4), *own_memory) == {}
