"""Each way in which swoop-cli uses threads. tools/test-threads runs this under ThreadSanitizer."""

import signal
import subprocess

import pytest
from support import BUILD
from support.cli import SWOOP_CLI, cli_json
from support.project import Project
from support.sim import demo_elf, run_sim

RACE = 66


@pytest.mark.parametrize("means, status", [("mutex", 0), ("queue", 0), ("nothing", RACE)])
def test_the_sanitizer_tells_a_race_from_order(means, status):
    result = subprocess.run([BUILD / "tests/threads/threads-handover", means], capture_output=True)
    assert result.returncode == status


@pytest.mark.parametrize("probe, options", [
    ("stlink-v3", "--mode swo --exceptions --console --counters"),
    ("jlink", "--mode poll"),
    ("cmsis-dap", "--mode stacks"),
])
def test_a_recording_across_a_reset(tmp_path, probe, options):
    session = tmp_path / "run.swoop"
    result, _ = run_sim([SWOOP_CLI, "record", "--elf", demo_elf(), "--threads", "--duration", "2s",
                         "-o", session, *options.split()], "--probe", probe, "--reset-at", "1500ms")
    assert result.returncode == 0, result.stderr
    assert cli_json("report", session)["samples"] > 0


def test_a_recording_that_a_signal_stops(tmp_path):
    with subprocess.Popen([SWOOP_CLI, "record", "--probe", "demo", "--save-raw", "/dev/stderr"],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert len(process.stderr.read(50000)) == 50000
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert process.returncode == 0, rest[-4000:]


def test_a_long_file_whose_dwarf_is_read_ahead(tmp_path):
    project = Project(tmp_path)
    piece = project.capture.read_bytes()
    repeats = (9 << 20) // len(piece)
    project.capture.write_bytes(piece * repeats)
    report = cli_json("report", project.capture, "--elf", project.elf, "--by", "line")
    assert report["samples"] == repeats * len(project.addresses)
