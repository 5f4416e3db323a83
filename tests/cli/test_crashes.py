"""What a kill, a full disk or another program leaves of a recording."""

import contextlib
import json
import os
import random
import resource
import sqlite3
import subprocess
import threading
import time
from pathlib import Path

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


def with_small_disk(tmp_path):
    """A prefix for a command that has 260 kB at disk/. What it leaves there is copied out."""
    (tmp_path / "disk").mkdir()
    script = ('mount -t tmpfs -o size=260k none "$0/disk" || exit 77;'
              '"$@"; status=$?; cp "$0"/disk/*.swoop "$0"; exit $status')
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    if subprocess.run([*private, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system lets no test mount a file system of its own")
    return private


def test_a_full_disk_and_no_other(tmp_path):
    disk = tmp_path / "disk"
    with record(disk / "a.swoop", *with_small_disk(tmp_path),
                env=dict(os.environ, TMPDIR=disk, XDG_STATE_HOME=disk)) as process:
        live = json.loads(check_full_disk(process))
    assert process.returncode == 1
    assert live["samples"] > 0 and cli_json("report", tmp_path / "a.swoop") == live


class Recording:
    """One that counts what it is sent, and reads what Swoop says meanwhile."""

    def __init__(self, session, *prefix):
        self.process = record(session, *prefix)
        self.rng, self.sent, self.said = random.Random(0), 0, []
        self.listener = threading.Thread(
            target=lambda: self.said.extend(map(bytes.decode, self.process.stderr)))
        self.listener.start()
        self.send_until(self.says("Recording from"))

    def says(self, words):
        return lambda: any(words in line for line in self.said)

    def send(self):
        self.process.stdin.write(itm(0x08000000 + 2 * self.rng.randrange(500) for _ in range(400)))
        self.sent += 400
        time.sleep(0.01)

    def send_until(self, done):
        deadline = time.monotonic() + 120
        while not done():
            assert time.monotonic() < deadline, self.said
            self.send()

    def end(self, status=0):
        """Returns the file that Swoop names, after checking that all is in it."""
        for _ in range(40):
            self.send()
        with self.process:
            self.process.stdin.close()
            live = json.loads(self.process.stdout.read())
            self.listener.join()
        assert self.process.returncode == status, self.said
        saved, = [Path(line[len("Saved to "):-1]) for line in self.said if "Saved to" in line]
        assert live["samples"] == stored(saved) == self.sent
        assert cli_json("report", saved) == live and "saved-elsewhere" not in codes(live)
        assert cli_json("report", saved, "--from", "0")["samples"] == self.sent
        return saved


def test_a_full_disk_sends_the_recording_elsewhere(tmp_path, own_home):
    recording = Recording(tmp_path / "disk" / "a.swoop", *with_small_disk(tmp_path))
    recording.send_until(recording.says("disk is full"))
    assert recording.end(status=1).parent == own_home / "state/swoop/unsaved"


@pytest.mark.parametrize("until_the_end", [False, True])
def test_a_reader_that_keeps_its_lock(tmp_path, until_the_end):
    session = tmp_path / "a.swoop"
    recording = Recording(session)
    recording.send_until(lambda: stored(session) > 2000)
    with contextlib.closing(sqlite3.connect(f"file:{session}?mode=ro", uri=True)) as db:
        cursor = db.execute("SELECT * FROM keys")
        cursor.fetchone()
        recording.send_until(recording.says("[saved-elsewhere]"))
        assert recording.says("locked by another program")()
        if not until_the_end:
            cursor.close()
        assert recording.end() == session
    assert os.listdir(tmp_path) == ["a.swoop"]


def test_another_program_cannot_write_meanwhile(tmp_path):
    session = tmp_path / "a.swoop"
    recording = Recording(session)
    with contextlib.closing(sqlite3.connect(session, timeout=0)) as db:
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            db.execute("DELETE FROM chunks")
    assert recording.end() == session


@pytest.mark.parametrize("command", [("record", "--stream", "-"), ("import", "-"),
                                     ("export", "-", "--to", "folded")])
def test_a_second_swoop_is_refused(tmp_path, command):
    session = tmp_path / "a.swoop"
    recording = Recording(session)
    refusal = cli(*command, "--force", "-o", session, input=itm([0x100] * 99), status=1)
    assert "Another recording is writing" in refusal.stderr
    assert recording.end() == session
    cli(*command, "--force", "-o", session, input=itm([0x100] * 99))


@pytest.mark.parametrize("harm", ["move", "move folder", "delete", "replace"])
def test_its_file_is_taken_away(tmp_path, harm):
    (tmp_path / "runs").mkdir()
    session = expected = tmp_path / "runs" / "a.swoop"
    recording = Recording(session)
    recording.send_until(lambda: stored(session) > 2000)
    if harm == "move":
        expected = session.rename(tmp_path / "b.swoop")
    elif harm == "move folder":
        expected = session.parent.rename(tmp_path / "old") / "a.swoop"
    elif harm == "delete":
        session.unlink()
    else:
        (tmp_path / "other").write_text("precious")
        (tmp_path / "other").rename(session)
    recording.send_until(recording.says("[saved-elsewhere]"))
    if harm == "replace":
        assert "a-rescued" in recording.end(status=1).name
        assert session.read_text() == "precious"
    else:
        assert recording.end() == expected
        assert [path for path in tmp_path.rglob("*") if path.is_file()] == [expected]


def test_an_import_that_fills_the_disk_keeps_the_old_file(tmp_path):
    rng = random.Random(1)
    (tmp_path / "a.swoop").write_text("precious")
    result = cli("import", "-", "--force", "-o", tmp_path / "a.swoop", status=1,
                 input=itm(0x08000000 + 2 * rng.randrange(9000) for _ in range(100_000)),
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))
    assert "disk is full" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]
