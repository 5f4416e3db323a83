"""What a kill or a full disk leaves of a recording."""

import contextlib
import json
import random
import resource
import sqlite3
import subprocess
import threading
import time

import pytest

from support.cli import SWOOP_CLI, cli, cli_json, codes, itm


def record(session, *prefix, **keywords):
    return subprocess.Popen([*prefix, SWOOP_CLI, "record", "--stream", "-", "--format", "json",
                             "-o", session], bufsize=0, stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, **keywords)


def feed(process):
    """Sends samples until the process goes."""
    rng = random.Random(0)
    with contextlib.suppress(BrokenPipeError, ValueError):
        while process.poll() is None:
            process.stdin.write(itm(0x08000000 + 2 * rng.randrange(500) for _ in range(400)))
            time.sleep(0.01)


def stored(session):
    with contextlib.closing(sqlite3.connect(session)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return db.execute("SELECT total(samples) FROM totals").fetchone()[0]


def test_twenty_kills_at_random_moments(tmp_path):
    rng = random.Random(20)
    kept = []
    for kill in range(20):
        session = tmp_path / f"{kill}.swoop"
        journal = tmp_path / f"{kill}.swoop-journal"
        with record(session) as process:
            feeder = threading.Thread(target=feed, args=[process])
            feeder.start()
            while not session.exists():
                assert process.poll() is None
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.7))
            deadline = time.monotonic() + 0.5
            while kill % 2 and not journal.exists() and time.monotonic() < deadline:
                pass  # every other kill aims at the middle of a write
            process.kill()
            feeder.join()

        report = cli_json("report", session, "--from", "0")
        assert "truncated" in codes(report) and not journal.exists()
        assert report["samples"] == stored(session)
        kept.append(report["samples"])
    assert max(kept) > 0


def test_samples_reach_the_disk_without_more_coming(tmp_path):
    session = tmp_path / "a.swoop"
    with record(session) as process:
        process.stdin.write(itm([0x08000100] * 5000))
        process.stderr.readline()
        deadline = time.monotonic() + 30
        while stored(session) < 4900:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        process.kill()
    assert cli_json("report", session)["samples"] >= 4900


def check_full_disk(process):
    feeder = threading.Thread(target=feed, args=[process])
    feeder.start()
    output, errors = process.stdout.read(), process.stderr.read().decode()
    feeder.join()
    assert "disk is full" in errors and "kept" in errors, errors
    return output


def test_a_file_size_limit(tmp_path):
    session = tmp_path / "a.swoop"
    with record(session, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (200_000, 200_000))) as process:
        live = json.loads(check_full_disk(process))
    assert process.returncode == 1
    assert live["samples"] > 0 and cli_json("report", session) == live


def test_a_really_full_disk(tmp_path):
    (tmp_path / "disk").mkdir()
    script = ('mount -t tmpfs -o size=260k none "$0/disk" || exit 77;'
              '"$@"; status=$?; cp "$0"/disk/* "$0"; exit $status')
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    if subprocess.run([*private, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system lets no test mount a file system of its own")
    with record(tmp_path / "disk" / "a.swoop", *private) as process:
        live = json.loads(check_full_disk(process))
    assert process.returncode == 1
    assert live["samples"] > 0 and cli_json("report", tmp_path / "a.swoop") == live


def test_an_import_that_fills_the_disk_keeps_the_old_file(tmp_path):
    rng = random.Random(1)
    (tmp_path / "a.swoop").write_text("precious")
    result = cli("import", "-", "--force", "-o", tmp_path / "a.swoop", status=1,
                 input=itm(0x08000000 + 2 * rng.randrange(9000) for _ in range(100_000)),
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))
    assert "disk is full" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]
