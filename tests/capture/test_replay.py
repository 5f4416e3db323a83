"""The doctor's log: what it holds, and that the drivers repeat it with no probe."""

import re
import struct
import subprocess

import pytest
from probe.rig import OPENOCDS, free_port, openocd
from support.cli import SWOOP_CLI
from support.firmware import run
from support.sim import demo_elf, run_sim

SERIAL = "801234567"
PROBES = ["stlink-v2-1", "stlink-v3", "stlink-old", "jlink", "cmsis-dap", "cmsis-dap-hid",
          "cmsis-dap-stream", "openocd-stlink"]


def doctor(*options):
    return subprocess.run([SWOOP_CLI, "doctor", *options], capture_output=True, text=True)


def write_log(log, probe, *options, board=""):
    options = ["--elf", demo_elf(), "--log", log, "--force", *options]
    if probe not in OPENOCDS:
        return run_sim([SWOOP_CLI, "doctor", *options], "--lockstep", "--probe", probe, "--serial",
                       SERIAL, *board.split())[0]
    port = free_port()
    with openocd(port, (), log.parent, *OPENOCDS[probe]):
        return doctor("--probe", f"openocd:127.0.0.1:{port}", *options)


@pytest.fixture(scope="module")
def code_words(tmp_path_factory):
    """Words of the firmware that are unlike an address, a small number or a run of like bits."""
    binary = tmp_path_factory.mktemp("flash") / "demo.bin"
    run("arm-none-eabi-objcopy", "-O", "binary", "-j", ".text", demo_elf(), binary)
    words = [word for word, in struct.iter_unpack("<I", binary.read_bytes()[:4096])]
    return {word for word in words if 13 <= word.bit_count() <= 19 and all(word.to_bytes(4, "big"))}


def words_shown(log, words):
    """Those that the log has as text, or as bits at any offset in a reply."""
    text = log.read_text()
    replies = [bytes.fromhex(line) for line in re.findall(r"^ *[\d.]+ \w+ <(.*)", text, re.M)]
    numbers = set(re.findall(r"\b(?:0x)?([0-9a-f]{7,8})\b",
                             text + b" ".join(replies).decode("latin-1")))
    bits = " ".join({f"{int.from_bytes(reply, 'little'):b}" for reply in replies})
    return {word for word in words if f"{word:x}" in numbers or f"{word:b}" in bits}


@pytest.mark.parametrize("probe", PROBES)
def test_a_log_replays_and_holds_firmware_only_when_asked(tmp_path, probe, code_words):
    log = tmp_path / "probe.log"
    for options, shown in [[], set()], [["--log-firmware"], code_words]:
        assert "match the flash" in write_log(log, probe, "--mode", "stacks", *options).stdout
        assert words_shown(log, code_words) == shown and SERIAL not in log.read_text()
        calls = len(re.findall(r" (call |open-)", log.read_text()))
        result = doctor("--replay", log)
        assert result.returncode == 0, result.stderr
        assert f" {calls:,} calls to the " in result.stdout and calls > 50


@pytest.mark.parametrize("probe, board", [
    ("stlink-v2-1", "--unplug-at 400ms"), ("stlink-v2-1", "--wait-every 5 --locked"),
    ("jlink", "--garble-every 1000 --wait-every 23"), ("jlink", "--unplug-at 400ms"),
    ("cmsis-dap", "--garble-every 1000"), ("cmsis-dap", "--packets-held 1"),
    ("cmsis-dap-stream", "--unplug-at 800ms"), ("cmsis-dap-hid", "--no-target")])
def test_failures_replay_as_they_happened(tmp_path, probe, board):
    log = tmp_path / "probe.log"
    write_log(log, probe, board=board)
    result = doctor("--replay", log)
    assert result.returncode == 0, result.stderr
    assert int(re.search(r"of which (\d+) failed", result.stdout)[1]) > 0


@pytest.mark.parametrize("found, put, complaint", [
    ("call read e000ed00 1", "call read e000ed04 1", "but the driver sends f2 36 04 ed 00 e0"),
    ("done 410fc241", "done 410fc240", "but read is done, with another result"),
    ("< 80 00 00 00 41 c2 0f 41", "< 09 00 00 00 41 c2 0f 41", "but select-port fails (No target"),
    ("call read e000ed00 1", "call read e000ed00 ffffffff", "has no call “read” with such"),
    ("open-stlink", "open-other", "but no probe is open")])
def test_a_difference_is_named_with_its_line(tmp_path, found, put, complaint):
    log = tmp_path / "probe.log"
    write_log(log, "stlink-v2-1")
    text = log.read_text()
    log.write_text(text.replace(found, put, 1))
    result = doctor("--replay", log)
    assert result.returncode == 1 and complaint in result.stderr
    line = int(re.search(r"Line (\d+)", result.stderr)[1])
    assert 0 <= line - text[:text.index(found)].count("\n") - 1 <= 1


def test_a_log_replays_as_mail_leaves_it_but_not_cut_short(tmp_path):
    log = tmp_path / "probe.log"
    write_log(log, "cmsis-dap")
    lines = log.read_text().splitlines()
    log.write_text("\ufeff" + " \r\n\r\n".join(map(str.strip, lines)))
    assert doctor("--replay", log).returncode == 0
    log.write_text("\n".join(lines[:500]))
    assert "The log ends where" in doctor("--replay", log).stderr
    assert "nothing to replay" in doctor("--replay", demo_elf()).stderr


def test_the_steps_name_no_serial_number_or_file(tmp_path):
    log = tmp_path / "probe.log"
    assert SERIAL in write_log(log, "jlink", "--probe", "jlink:123").stdout
    assert SERIAL not in log.read_text() and "# Probe: failed" in log.read_text()
    assert "secret" in write_log(log, "jlink", "--elf", tmp_path / "secret.elf").stdout
    assert "secret" not in log.read_text() and "# ELF: failed" in log.read_text()
