"""The CMSIS-DAP probes' commands and limits."""

import struct

import pytest

from stlink_client import BUILT, CHATTER, DONE, FLASH, RAM, TIMEOUT
from support.sim import run_sim
from swd_client import (CTRL_STAT, DORMANT_TO_SWD, DPIDR, DRW, FAULT, OK, ORUNDETECT, PARITY,
                        POWER_UP, SILENT, TAR, WAIT, CmsisDap)
from swo_reader import packets, values

SPARE = RAM + 0x40000


@pytest.mark.parametrize("backend", ["hidraw", "libusb"])
def test_hidapi_sees_it(backend):
    result, truth = run_sim([BUILT / f"hid-client-{backend}", 3, 65], "--probe", "cmsis-dap-hid",
                            "--serial", "AB12")
    assert result.stdout == "0d28:0204 DAPLink CMSIS-DAP AB12\n64 00024000\n", result.stderr
    assert truth["violations"] == ["A report had 2 bytes instead of 64"]


def test_hidraw_lists_a_probe_that_it_may_not_open():
    result, _ = run_sim([BUILT / "hid-client-hidraw"], "--probe", "cmsis-dap-hid",
                        "--no-permission")
    assert result.returncode == 1 and result.stdout.startswith("0d28:0204")


@pytest.mark.parametrize("hid", [False, True])
def test_hides_posted_reads_and_waits(hid):
    with CmsisDap(*CHATTER, "--wait-every", 3, hid=hid) as probe:
        probe.put(TAR, SPARE)
        assert probe.command("06000E000D", struct.pack("<14I", *range(14)))[:3] == b"\x0e\0\1"
        assert probe.read_block(SPARE, 15) == (OK, [*range(14), 0])
        reply = probe.command("05000505", struct.pack("<I", SPARE + 8) + b"\x0f\x0f\x02\x0f")
        assert struct.unpack_from("<BB4I", reply) == (5, OK, 2, 3, 0x2BA01477, 4)

        probe.command("040000000000")  # no retries
        assert probe.command("06000F000F")[2] == WAIT
    assert probe.violated()


def test_stops_at_a_fault():
    with CmsisDap(*CHATTER) as probe:
        assert probe.read_block(0x70000000, 4) == (FAULT, [])
        assert probe.command("08001E000000") == b"\0"
        assert probe.read_block(FLASH, 1) == (OK, [0x20020000])
        probe.put(TAR, 0x70000000)
        assert probe.put(DRW, 0) == FAULT
    assert probe.violated()


def test_matches_values():
    with CmsisDap() as probe:
        for wanted, result in (0x2BA00000, OK), (0, OK | 0x10):
            items = struct.pack("<BIBI", 0x20, 0xFFF00000, 0x12, wanted)
            assert probe.command("050002", items)[1] == result


def test_reports_a_damaged_read():
    with CmsisDap("--max-swd-clock", "1M") as probe:
        probe.command("11", struct.pack("<I", 2_000_000))
        assert {probe.get(DPIDR)[0] for _ in range(3)} == {OK, PARITY}


def test_selects_a_multidrop_target_with_a_sequence():
    with CmsisDap("--chip", "rp2040", attach=False) as probe:
        probe.command("0201")
        probe.sequence(DORMANT_TO_SWD)
        assert probe.command("1D0308998521" "2729000100") == b"\0\x1f"
        assert probe.get(DPIDR) == (OK, 0x0BC12477)
        probe.command("1301")  # a turnaround that the chip does not expect
        assert probe.get(DPIDR)[0] not in (OK, SILENT)


def test_queues_four_commands_and_drops_a_fifth():
    with CmsisDap(attach=False) as probe:
        for request in "00FE", "00FF", "00F0", "7F", "00FD":
            assert probe.send(bytes.fromhex(request)) == DONE
        assert [probe.fetch(64)[1].hex() for _ in range(4)] == [
            "000104", "00024000", "000105", "ff"]
        assert probe.fetch(64, timeout_ms=5)[0] == TIMEOUT
    assert probe.violated("packet count")


def test_a_full_reply_does_not_end_a_longer_read():
    with CmsisDap() as probe:
        probe.put(TAR, FLASH)
        probe.send(bytes.fromhex("06000F000F"))
        assert probe.fetch(512, timeout_ms=100)[0] == TIMEOUT


def test_captures_swo_and_reports_an_overrun():
    with CmsisDap(*CHATTER) as probe:
        assert probe.command("1A01") == b"\xff"  # no mode or baud yet
        probe.start_swo()
        assert probe.command("1700") == b"\xff"
        probe.start_sampling(interval=1024)
        samples = values(packets(probe.collect(100)[:100]), "pc")
        assert len(samples) >= 18 and all(pc >> 12 == FLASH >> 12 for pc in samples)
        probe.wait_until(lambda: probe.command("1B")[0] == 0x81)
        probe.stop_swo()
    assert probe.violated()


@pytest.mark.parametrize("mistake, violations", [
    (lambda probe: probe.send(bytes(65)), ["longer than the packet size"]),
    (lambda probe: (probe.put(TAR, FLASH), probe.command("060010000F")), ["did not fit"]),
    (lambda probe: probe.command("05000205"), ["cut short"]),
    (lambda probe: (probe.command("03"), probe.get(DPIDR)), ["before Connect"]),
    (lambda probe: probe.command("1C3D00"), ["SWO_Data"]),
    (lambda probe: (probe.start_swo(), probe.command("1900001000")), ["while capturing"]),
    (lambda probe: probe.start_swo(), ["released"]),
    (lambda probe: (probe.put(CTRL_STAT, POWER_UP | ORUNDETECT), probe.put(TAR, FLASH)),
     ["ORUNDETECT"]),
])
def test_violations(mistake, violations):
    with CmsisDap(*CHATTER) as probe:
        mistake(probe)
    assert probe.violated(*violations)
