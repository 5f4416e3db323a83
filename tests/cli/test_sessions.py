"""Saving and reopening sessions."""

import contextlib
import json
import os
import random
import shutil
import signal
import sqlite3
import struct
import subprocess
import time
from pathlib import Path

import pytest

from support.cli import SWOOP_CLI, cli, cli_json, codes, counts
from support.project import Project
from support.sim import demo_elf, run_sim
from support.tracks import query

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def saved(tmp_path):
    project = Project(tmp_path / "project")
    project.session = tmp_path / "out" / "a.swoop"
    project.session.parent.mkdir()
    cli("import", project.capture, "--elf", project.elf, "--clock", "1024k", "--interval", 1024,
        "-o", project.session)
    return project


def sql(path, script, *parameters):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        return db.execute(script, parameters).fetchall()


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_recording_outlives_its_elf_and_sources(tmp_path):
    tree = shutil.copytree(demo_elf().parent, tmp_path / "tree")
    session = tmp_path / "run.swoop"
    result, _ = run_sim([SWOOP_CLI, "record", "--elf", tree / demo_elf().name, "--duration", "1s",
                         "-o", session, "--format", "json", "--by", "address"], "--lockstep")
    assert result.returncode == 0, result.stderr
    annotated = cli("annotate", session, "fir_filter").stdout
    shutil.rmtree(tree)

    assert names_in(tmp_path) == ["run.swoop"]
    assert cli("report", session, "--format", "json", "--by", "address").stdout == result.stdout
    assert cli("annotate", session, "fir_filter").stdout == annotated and "taps[k]" in annotated
    halves = [cli_json("report", session, side, "500ms")["samples"]
              for side in ("--until", "--from")]
    assert min(halves) > 0 and sum(halves) == json.loads(result.stdout)["samples"]


def test_version_1_opens_whole():
    session = FIXTURES / "version-1.swoop"
    assert sql(session, "PRAGMA user_version") == [(1,)]
    report = cli_json("report", session)
    assert (report["samples"], report["sleep"], report["outside_elf"]) == (144, 20, 1)
    assert (report["overflows"], report["span_s"], codes(report)) == (2, 0.144, ["overflow"])
    assert report["settings"]["clock_hz"] == 1024000
    assert [(row["function"], row["file"], row["samples"], row["isr"])
            for row in report["rows"]] == [
        ("filter", "/firmware/src/filter.c", 120, False),
        ("NMI_Handler", "/firmware/src/main.c", 3, True)]
    assert counts(cli_json("report", session, "--from", "5ms", "--until", "12ms")) == {"filter": 7}
    text = cli("annotate", session, "filter").stdout
    assert "sum += scale(input[1]);" in text and "return value * value" in text


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_version_is_only_read_and_its_copy_is_of_today(tmp_path, version):
    old, copy = shutil.copy(FIXTURES / f"version-{version}.swoop", tmp_path), tmp_path / "new.swoop"
    before = Path(old).read_bytes()
    cli("import", old, "-o", copy)
    for command in ("report", "events"):
        assert cli_json(command, copy) == cli_json(command, old)
    assert sql(copy, "PRAGMA user_version") == [(3,)]
    columns = "lane, name, begin_ns, end_ns, arguments" + (
        ", thread, paused_ns, waited_ns" if version == 2 else "")
    for select in f"SELECT {columns} FROM spans", "SELECT name, time_ns, value FROM counters":
        assert sorted(query(copy, select), key=repr) == sorted(sql(old, select), key=repr)
    assert Path(old).read_bytes() == before and len(names_in(tmp_path)) == 2


def test_version_3_opens_whole():
    old, new = FIXTURES / "version-2.swoop", FIXTURES / "version-3.swoop"
    assert sql(new, "PRAGMA user_version") == [(3,)]
    for command in ("report", "events"):
        assert cli_json(command, new) == cli_json(command, old)
    traces = [json.loads(cli("export", session, "--to", "trace", "-o", "-").stdout)["traceEvents"]
              for session in (old, new)]
    assert traces[0][1:] == traces[1][1:]  # the first names the file


def test_version_2_opens_whole():
    session = FIXTURES / "version-2.swoop"
    assert sql(session, "PRAGMA user_version") == [(2,)]
    report = cli_json("report", session)
    assert (report["samples"], report["sleep"], report["event"]) == (144, 20, "cycles")
    assert report["target_counts"] == [{"scope": "CPU 0", "name": "attempts", "count": 150}]
    assert [(row["function"], row["samples"], row["total"]) for row in report["rows"]] == [
        ("filter", 120, 120), ("NMI_Handler", 3, 3), ("Reset_Handler", 0, 120)]
    assert counts(cli_json("report", session, "--by", "thread"), "thread") == {
        "worker": 120, "other": 4}
    assert [(row["name"], row["count"], row["max_s"], row["max_wait_s"])
            for row in cli_json("events", session)["rows"]] == [
        ("NMI_Handler", 2, 0.002, None), ("button", 1, 0.001, 0.0005)]
    trace = cli("export", session, "--to", "trace", "-o", "-").stdout
    assert "second line" in trace and "CPI" in trace
    assert "sum += scale(input[1]);" in cli("annotate", session, "filter").stdout


def test_sqlite_alone_gives_the_counts(saved):
    report = cli_json("report", saved.session)
    assert dict(sql(saved.session, "SELECT function, samples FROM functions")) == counts(report)
    assert sql(saved.session, "SELECT samples, sleep, outside_elf FROM totals") == [
        (report["samples"], 20, 1)]
    assert sql(saved.session, "PRAGMA application_id") == [(int.from_bytes(b"SWOP", "big"),)]


def test_the_kept_source_wins_over_a_later_edit(saved):
    (saved.folder / "src/filter.c").write_text("rewritten\n" * 20)
    result = cli("annotate", saved.session, "filter", "--source-root", saved.folder)
    assert "helper(input[0])" in result.stdout and result.stderr == ""


def test_no_sources(saved, tmp_path):
    for origin in [(saved.capture, "--elf", saved.elf), (saved.session,)]:
        cli("import", *origin, "--no-sources", "--force", "-o", tmp_path / "bare.swoop")
        assert sql(tmp_path / "bare.swoop", "SELECT count(*) FROM sources") == [(0,)]

    # Copying a stranger's session must not gather the files that its ELF names.
    cli("import", tmp_path / "bare.swoop", "-o", tmp_path / "again.swoop")
    assert sql(tmp_path / "again.swoop", "SELECT count(*) FROM sources") == [(0,)]


def test_another_elf_and_opening_changes_nothing(saved, tmp_path):
    before = saved.session.read_bytes(), saved.session.stat().st_mtime_ns
    subprocess.run(["arm-none-eabi-objcopy", "--redefine-sym", "NMI_Handler=renamed", "-g",
                    saved.elf, tmp_path / "other.elf"], check=True)
    report = cli_json("report", saved.session, "--elf", tmp_path / "other.elf")
    assert counts(report)["renamed"] == 3
    assert "NMI_Handler" in counts(cli_json("report", saved.session, "--from", "1ms"))
    assert (saved.session.read_bytes(), saved.session.stat().st_mtime_ns) == before
    assert names_in(saved.session.parent) == ["a.swoop"]


def test_read_only_media(saved):
    saved.session.chmod(0o444)
    saved.session.parent.chmod(0o555)
    # Without these capabilities even root obeys the permissions.
    humble = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    prefix = humble if os.geteuid() == 0 else []
    assert subprocess.run([*prefix, "touch", saved.session.parent / "x"],
                          capture_output=True).returncode != 0
    result = subprocess.run([*prefix, SWOOP_CLI, "report", saved.session, "--from", "1ms"],
                            capture_output=True, text=True)
    saved.session.parent.chmod(0o755)
    assert result.returncode == 0 and "NMI_Handler" in result.stdout, result.stderr


def test_a_file_is_replaced_only_on_purpose(saved, tmp_path):
    old = saved.session.read_bytes()
    (tmp_path / "noise").write_bytes(random.Random(2).randbytes(20000))
    for command in [("import", saved.capture, "-o"), ("record", "--probe", "demo", "-o"),
                    ("report", saved.capture, "--save-raw")]:
        assert "--force" in cli(*command, saved.session, status=1).stderr
    cli("import", tmp_path / "noise", "--force", "-o", saved.session, status=1)
    cli("import", saved.session, "--force", "-o", saved.session, status=2)
    for name, fault in [("a.swoop", "--no-probe"), ("a.swoop", "--no-swo-wire"),
                        ("new.swoop", "--no-target")]:
        result, _ = run_sim([SWOOP_CLI, "record", "--mode", "swo", "--force",
                             "-o", saved.session.parent / name], "--lockstep", fault)
        assert result.returncode == 1
    assert saved.session.read_bytes() == old and names_in(saved.session.parent) == ["a.swoop"]

    live = cli_json("record", "--probe", "demo", "--duration", "400ms", "--force",
                    "-o", saved.session)
    assert cli_json("report", saved.session) == live


def test_an_import_can_be_cancelled(saved):
    old = saved.session.read_bytes()
    with subprocess.Popen([SWOOP_CLI, "import", "-", "--force", "-o", saved.session],
                          stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(saved.capture.read_bytes() * 2000)  # returns once it is being read
        process.send_signal(signal.SIGINT)
        assert b"cancelled" in process.stderr.read()
    assert process.returncode == 1
    assert saved.session.read_bytes() == old and names_in(saved.session.parent) == ["a.swoop"]


def test_a_recording_can_be_read_while_it_runs(tmp_path):
    session = tmp_path / "a.swoop"
    with subprocess.Popen([SWOOP_CLI, "record", "--probe", "demo", "-o", session], text=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        while (early := cli_json("report", session))["samples"] == 0:
            time.sleep(0.1)
        process.terminate()
    assert process.returncode == 0 and "truncated" in codes(early)
    assert "truncated" not in codes(cli_json("report", session))


def zstd_bomb(size):
    """A frame of run-length blocks."""
    blocks = [struct.pack("<I", 1 << 20 | 2)[:3] + b"\0"] * (size >> 17)
    blocks[-1] = bytes([blocks[-1][0] | 1]) + blocks[-1][1:]
    return b"\x28\xb5\x2f\xfd\xe0" + struct.pack("<Q", size) + b"".join(blocks)


@pytest.mark.parametrize("script, cause", [
    ("PRAGMA user_version = 1000", "newer Swoop"),
    ("PRAGMA application_id = 7", "another program's"),
    ("DROP TABLE keys", "damaged"),
    ("DELETE FROM keys WHERE id = 1", "a key is missing"),
    ("UPDATE keys SET core = 900", "out of range"),
    ("UPDATE chunks SET counts = x'00'", "does not decode"),
    ("UPDATE chunks SET counts = ?", "does not decode"),
    ("UPDATE images SET content = ?", "1 GiB"),
    ("ALTER TABLE marks ADD COLUMN x AS (zeroblob(1000000000))", "computed column"),
])
def test_bad_sessions_are_refused_by_cause(saved, script, cause):
    sql(saved.session, script, *[zstd_bomb(4 << 30)] * script.count("?"))
    assert cause in cli("report", saved.session, status=1).stderr


@pytest.mark.parametrize("script, cause", [
    ("UPDATE track_summaries SET count = 1 << 40", "out of range"),
    ("UPDATE track_summaries SET max = -1", "summary of events"),
    ("UPDATE track_summaries SET details = x'ff'", "summary of events"),
    ("DELETE FROM track_summaries WHERE number = 0", "summary of events"),
    ("UPDATE track_chunks SET records = x'00'", "does not decode"),
])
def test_damaged_events_are_refused(tmp_path, script, cause):
    session = shutil.copy(FIXTURES / "version-3.swoop", tmp_path)
    sql(session, script)
    assert cause in cli("export", session, "--to", "trace", "-o", "-", status=1).stderr


def test_a_view_in_a_session_never_runs(saved):
    sql(saved.session, "DROP TABLE warnings")
    sql(saved.session, "CREATE VIEW warnings AS WITH RECURSIVE r(code, message) AS"
                       " (SELECT 1, 1 UNION ALL SELECT 1, 1 FROM r) SELECT * FROM r ORDER BY 1")
    assert "damaged" in cli("report", saved.session, status=1).stderr


def test_a_strangers_paths_and_text_do_no_harm(saved, tmp_path):
    sql(saved.session, "UPDATE sources SET content = ?, path = ? || path", zstd_bomb(1 << 30),
        str(tmp_path / "planted"))
    sql(saved.session, "INSERT INTO warnings VALUES ('x', ?)", "\033[2J")
    result = cli("annotate", saved.session, "filter")
    assert "\033" not in result.stderr and not (tmp_path / "planted").exists()


def test_truncated_and_foreign_files(saved):
    whole = saved.session.read_bytes()
    for length in (12, 99, 4096, len(whole) // 2, len(whole) - 1):
        saved.session.write_bytes(whole[:length])
        assert "truncated" in cli("report", saved.session, status=1).stderr
    saved.session.write_text("hello")
    assert "not a Swoop session" in cli("report", saved.session, status=1).stderr


def test_mutated_sessions_never_crash(saved):
    whole = saved.session.read_bytes()
    used = [at for at, byte in enumerate(whole) if byte]
    rng = random.Random(3)
    for _ in range(25):
        data = bytearray(whole)
        for at in rng.sample(used, 3):
            data[at] = rng.randrange(256)
        saved.session.write_bytes(data)
        result = subprocess.run([SWOOP_CLI, "annotate", saved.session, "filter", "--from", "1ms"],
                                capture_output=True, timeout=60)
        assert result.returncode in (0, 1) and b"Sanitizer" not in result.stderr, result.stderr
        assert b"CRITICAL" not in result.stderr and b"runtime error" not in result.stderr
