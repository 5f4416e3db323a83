"""SWO that something else captures: a serial adapter, and Orbuculum."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import threading
import time

import pytest

from support.cli import SLEEP, SWOOP_CLI, cli, cli_json, codes, counts, itm

# Between them they hold a zero, and the bytes that a terminal would act on.
ADDRESSES = [0x08000D0A, 0x08131104, 0x087F1A1C]
TRACE = itm([*ADDRESSES, SLEEP] * 500)
EXPECTED = {f"0x{address:08x}": 500 for address in ADDRESSES}
SIGNATURE = b"%%ORBFLOW1.0.0%%"
TCGETS2 = 0x802C542A


def by_address(report):
    return {address.lower(): count for address, count in counts(report, "address").items()}


def frame(payload, tag=1):
    plain = bytes([tag]) + payload
    coded = b""
    for run in (plain + bytes([-sum(plain) % 256])).split(b"\0"):
        while len(run) >= 254:
            coded, run = coded + b"\xff" + run[:254], run[254:]
        coded += bytes([len(run) + 1]) + run
    return coded + b"\0"


def frames(data, size):
    return [frame(data[at:at + size]) for at in range(0, len(data), size)]


def record_tcp(data, *options, **keywords):
    def serve():
        with server.accept()[0] as connection:
            connection.sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        return cli_json("record", "--stream", f"tcp:127.0.0.1:{server.getsockname()[1]}",
                        "--by", "address", *options, **keywords)


def report_file(data, folder):
    (folder / "capture").write_bytes(data)
    return cli_json("report", folder / "capture", "--by", "address")


@pytest.mark.parametrize("data", [
    TRACE, b"".join(frames(TRACE, 7)), b"".join(frames(TRACE, 4096)),
    frame(TRACE[:100])[40:] + b"".join(frames(TRACE, 64)),
], ids=["bare", "small-frames", "large-frames", "joined-mid-frame"])
def test_orbuculum_is_recognised_by_content(data):
    report = record_tcp(data)
    assert by_address(report) == EXPECTED and report["sleep"] == 500
    assert "damaged" not in codes(report)


def test_oflow_can_be_named():
    assert by_address(record_tcp(frame(TRACE), "--input-format", "oflow")) == EXPECTED


@pytest.mark.parametrize("head", [SIGNATURE, SIGNATURE + b"\0", b""], ids=len)
def test_oflow_files(head, tmp_path):
    report = report_file(head + b"".join(frames(TRACE, 1000)), tmp_path)
    assert by_address(report) == EXPECTED and "damaged" not in codes(report)


def test_long_runs_without_a_zero(tmp_path):
    report = report_file(SIGNATURE + b"".join(frames(itm([0x08131104] * 900), 1015)), tmp_path)
    assert by_address(report) == {"0x08131104": 900}


@pytest.mark.parametrize("live", [False, True])
def test_other_tags_and_damaged_frames_are_left_out_with_warnings(live, tmp_path):
    parts = frames(TRACE, 850)
    parts[4] = parts[4].replace(b"\x13", b"\x14", 1)
    parts[5:5] = [frame(itm([0x08000200] * 50), tag=2)]
    parts.append(b"\1" * 20000 + b"\0")
    data = b"".join(parts)
    report = record_tcp(data) if live else report_file(SIGNATURE + data, tmp_path)
    assert by_address(report) == dict.fromkeys(EXPECTED, 450)
    assert {"damaged", "several-streams"} <= set(codes(report))


@pytest.mark.parametrize("data, advice", [(b"", "no whole OFLOW"), (frame(TRACE, 2), "tag 1")],
                         ids=["empty", "other-tag"])
def test_an_oflow_file_without_itm_is_explained(data, advice, tmp_path):
    (tmp_path / "capture").write_bytes(SIGNATURE + data)
    assert advice in cli("report", tmp_path / "capture", status=1).stderr


def test_a_serial_port_is_read_raw_at_any_rate(tmp_path):
    master, slave = os.openpty()
    raw = tmp_path / "raw"
    stream = f"serial:{os.ttyname(slave)}"
    process = subprocess.Popen([SWOOP_CLI, "record", "--stream", stream, "--baud", "1234567",
                                "--by", "address", "--format", "json", "--save-raw", raw,
                                "--duration", "60s"], stdout=subprocess.PIPE)
    while struct.unpack_from("<I", fcntl.ioctl(master, TCGETS2, bytes(44)), 36) != (1234567,):
        assert process.poll() is None
        time.sleep(0.01)
    assert "Close the program" in cli("record", "--stream", stream, status=1).stderr

    with os.fdopen(master, "wb") as line:
        line.write(TRACE)
        line.flush()
        while not raw.exists() or raw.stat().st_size < len(TRACE):
            assert process.poll() is None
            time.sleep(0.01)
    report = json.loads(process.communicate(timeout=60)[0])
    os.close(slave)
    assert by_address(report) == EXPECTED and "probe-lost" in codes(report)


@pytest.mark.parametrize("name, advice", [("absent", "plugged in"), ("file", "a serial port")])
def test_what_is_no_serial_port_is_explained(name, advice, tmp_path):
    (tmp_path / "file").touch()
    assert advice in cli("record", "--stream", f"serial:{tmp_path / name}", status=1).stderr
