"""The J-Link's commands and limits."""

import struct

import pytest

from stlink_client import BUILT, CHATTER, DONE, TIMEOUT
from support.sim import run_sim
from swd_client import DPIDR, OK, JLink


def test_answers_as_a_real_probe_did():
    """A capture of a write of CSW, whose ACK starts in the first bit that the probe listens to."""
    with JLink() as probe:
        reply = probe.command("CF003800" "FF83FFFFFFFFFF" "8C020900803100")
        assert reply.hex() == "00040000000000" "00"
        assert probe.port_register(0, 0x1) & 0x23000037 == 0x23000012
    assert probe.violated()


def test_libjaylink_sees_it_unless_the_product_id_is_strange():
    client = [BUILT / "jaylink-client"]
    result, truth = run_sim(client, "--probe", "jlink", "--serial", "000123456789")
    assert (result.returncode, result.stdout) == (0, "123456789 96000000 8 16128 15104\n")
    assert truth["violations"] == []

    result, _ = run_sim(client, "--probe", "jlink", "--usb-product-id", "10fe")
    assert (result.returncode, result.stdout) == (0, "")


def test_commands_are_a_stream():
    with JLink() as probe:
        for piece in "05A0", "0FC7":
            assert probe.send(bytes.fromhex(piece)) == DONE
        assert probe.fetch(2048, timeout_ms=5)[0] == TIMEOUT
        assert probe.command("FE") == b"\1\0\0\0"
        assert probe.shift(8 * 511, (1 << 8 * 511) - 1, 0) == 0  # its reply fills a packet
    assert probe.violated()


def test_swo_takes_memory_from_swd_batches():
    batch = struct.pack("<H", 8 * 600) + b"\xff" * 600 + bytes(600)
    with JLink() as probe:
        assert probe.start_swo(size=15104) == 0
        assert probe.command("CF00", batch)[-1] == 6
        assert probe.get(DPIDR)[0] == OK
        probe.stop_swo()
        assert probe.command("CF00", batch)[-1] == 0
    assert probe.violated("free memory")


def test_reports_an_overrun_once():
    with JLink(*CHATTER) as probe:
        probe.start_swo(size=64)
        probe.start_sampling(interval=1024)
        probe.sleep(0.01)
        assert probe.poll_swo()[0] == 1
        probe.stop_swo()
        probe.poll_swo()
        assert probe.poll_swo() == (0, b"")
    assert probe.violated()


@pytest.mark.parametrize("mistake, violations", [
    (lambda probe: probe.start_swo(baud=13_000_000), ["outside this probe's range"]),
    (lambda probe: probe.start_swo(size=16384), ["did not fit"]),
    (lambda probe: (probe.start_swo(), probe.start_swo()), ["again", "released"]),
    (lambda probe: probe.command("05204E", reply=False), ["20000 kHz"]),
    (lambda probe: probe.command("42", reply=False), ["does not exist"]),
    (lambda probe: probe.command("D4D4"), ["before the last reply"]),
    (lambda probe: (probe.command("C700"), probe.get(DPIDR)), ["JTAG was selected"]),
])
def test_violations(mistake, violations):
    with JLink(attach=False) as probe:
        mistake(probe)
    assert probe.violated(*violations)
