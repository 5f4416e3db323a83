"""The ST-LINK's protocol, and how it treats a host that breaks it."""

import signal
import struct

import pytest

from stlink_client import (AP_FAULT, AP_WAIT, BAD_AP, CHATTER, CPUID, DONE, FLASH, GONE, NO_TARGET,
                           OK, OVERFLOW, RAM, STALL, TIMEOUT, UNKNOWN_COMMAND, Stlink)
from support.sim import demo_elf

SCRATCH = RAM + 0x1000
PATTERN = bytes(index * 7 % 251 for index in range(6144))


@pytest.mark.parametrize("model, product, version, absent_endpoint", [
    ("stlink-v2", 0x3748, (2, 37), 1),
    ("stlink-v2-1", 0x374B, (2, 37), 2),
    ("stlink-old", 0x374B, (2, 28), 2),
    ("stlink-v3", 0x374E, (3, 0), 2),
])
def test_identity_and_endpoints(model, product, version, absent_endpoint):
    with Stlink("--probe", model) as probe:
        assert (probe.vendor, probe.product, probe.elf) == (0x0483, product, demo_elf())
        packed = int.from_bytes(probe.command("F1", 6)[:2], "big")
        assert (packed >> 12, packed >> 6 & 0x3F) == version
        assert probe.send(bytes(16), absent_endpoint) == STALL
    assert probe.violated("does not exist on this probe")


def test_starts_in_dfu_mode_and_leaves_modes_without_a_reply():
    with Stlink(attach=False) as probe:
        assert probe.command("F5", 2)[0] == 0
        assert probe.command("F230A3", 2)[0] != OK
        probe.command("F307", 0)
        assert probe.command("F236", 8, "I", CPUID)[0] != OK
        probe.attach()
        assert probe.command("F5", 2)[0] == 2
        for leave in ("F307", "F401", "F221"):
            probe.command(leave, 0)
            assert probe.fetch(64, timeout_ms=1) == (TIMEOUT, b"")
        assert probe.command("F5", 2)[0] == 1
    assert probe.violated("in DFU mode", "before entering SWD")


def test_transport_rules():
    with Stlink(*CHATTER) as probe:
        assert probe.send(b"\xf1") == STALL
        probe.command("F5" + "01" * 15, 2)

        probe.command("F1", 0)
        probe.command("F5", 0)
        assert [len(probe.fetch(64)[1]) for _ in range(2)] == [6, 2]

        probe.command("F1", 0)
        assert probe.fetch(2)[0] == OVERFLOW

        probe.command("F207", 0, "IH", FLASH, 64)
        status, data = probe.fetch(128, timeout_ms=100)
        assert (status, len(data)) == (TIMEOUT, 64)  # no zero-length packet ends it

        probe.command("F208", 0, "IH", SCRATCH, 8)
        assert probe.send(bytes(4)) == STALL
    assert probe.violated("instead of 16", "not padded", "before the last reply",
                          "middle of a packet", "wrong amount of data")


@pytest.mark.parametrize("model, code", [
    ("stlink-old", "F254"), ("stlink-old", "F251"), ("stlink-v2-1", "FB"), ("stlink-v2", "F261"),
    ("stlink-v3", "F243"), ("stlink-v3", "F2EE"),
])
def test_version_gates(model, code):
    with Stlink("--probe", model) as probe:
        assert probe.command(code, 2)[0] == UNKNOWN_COMMAND
    assert probe.violated(f"Command {code} does not exist")


def test_old_firmware_has_no_csw_field_and_misreports_closing():
    with Stlink("--probe", "stlink-old", *CHATTER) as probe:
        probe.command("F207", 4, "IHI", FLASH, 4, 0x23000000)
        assert probe.block_status()[0] != OK
        assert probe.command("F24C", 2)[0] != OK
    assert probe.violated("needs firmware J32")


def test_the_access_port_must_be_opened():
    with Stlink(*CHATTER, attach=False) as probe:
        probe.attach(open_ap=False)
        assert probe.read_block(FLASH, 4)[1] == BAD_AP
        assert probe.command("F245", 8, "HH", 0, 0xFC) == struct.pack("<2I", OK, 0x24770011)
        assert probe.command("F245", 8, "HH", 0, 0xF8)[0] == BAD_AP
        assert probe.command("F246", 2, "HHI", 0, 0x04, SCRATCH)[0] == BAD_AP
        assert probe.command("F24B01", 2)[0] == BAD_AP
        probe.command("F24B", 2)
        assert probe.read_block(FLASH, 4)[1] == OK
    assert probe.violated("without being opened")


def test_blocks_of_every_width():
    with Stlink(*CHATTER) as probe:
        assert probe.write_block(SCRATCH + 4, PATTERN) == OK
        assert probe.read_block(SCRATCH + 4, 6144) == (PATTERN, OK)
        assert probe.read_block(SCRATCH + 6, 6, "F247") == (PATTERN[2:8], OK)
        assert probe.read_block(SCRATCH + 4, 12, "F254") == (PATTERN[:4] * 3, OK)
        assert probe.write_block(SCRATCH + 1, b"ab", "F20D") == OK
        assert probe.read_block(SCRATCH, 4, "F20C") == (b"\0ab\0", OK)
        assert probe.command("F20C", 2, "IH", SCRATCH + 2, 1)[:1] == b"b"
    assert probe.violated()


@pytest.mark.parametrize("address, size, code, rule", [
    (FLASH, 6148, "F207", "1 to 6144"), (FLASH, 65, "F20C", "1 to 64"),
    (FLASH + 2, 4, "F207", "not aligned"), (FLASH, 3, "F247", "not aligned"),
])
def test_block_limits(address, size, code, rule):
    with Stlink(*CHATTER) as probe:
        assert probe.read_block(address, size, code)[1] != OK
    assert probe.violated(rule)


def test_blocks_can_wrap_at_a_kibibyte():
    with Stlink(*CHATTER, "--wrap-1k") as probe:
        probe.write(SCRATCH, 1)
        probe.write(SCRATCH + 1024, 2)
        assert probe.read_words(SCRATCH + 1020, 2) == [0, 1]


def test_a_fault_gives_junk_a_bad_status_and_a_sticky_error():
    end_of_flash = FLASH + 0x100000
    with Stlink(*CHATTER) as probe:
        def sticky():
            return probe.command("F245", 8, "HH", 0xFFFF, 4)[4] & 0x20

        assert probe.command("F207", 16, "IH", end_of_flash - 8, 16)[:8] != b"\xff" * 8
        assert probe.block_status() == (AP_FAULT, end_of_flash)
        assert sticky() and probe.command("F245", 8, "HH", 0, 0xFC)[0] == AP_FAULT
        probe.command("F246", 2, "HHI", 0xFFFF, 0, 0x1E)
        assert not sticky()
        assert probe.write_block(FLASH, bytes(4)) == AP_FAULT
        probe.command("F246", 2, "HHI", 0xFFFF, 4, 0x50000001)
    assert probe.violated("ORUNDETECT")


def test_batches():
    def run(probe, opcodes, operands):
        probe.command("F251", 0, "I", len(opcodes))
        padded = bytes(opcodes) + bytes(-len(opcodes) % 4)
        assert probe.send(padded + struct.pack(f"<{len(operands)}I", *operands)) == DONE

    with Stlink(*CHATTER) as probe:
        run(probe, [5, 1, 2, 3, 3], [0, SCRATCH, 42, SCRATCH, 0x70000000])
        results = struct.unpack("<10I", probe.command("F252", 40))
        assert (results[3], results[5:]) == (42, (OK, OK, OK, OK, AP_FAULT))
        run(probe, [3] * 65, [CPUID] * 65)
    assert probe.violated("1 to 64")


def test_wait_refuses_the_whole_command():
    with Stlink(*CHATTER, "--wait-every", "2") as probe:
        statuses = [probe.command("F235", 2, "II", SCRATCH, value)[0] for value in (1, 2)]
        assert statuses == [OK, AP_WAIT] and probe.read(SCRATCH) == 1
        assert probe.read_block(SCRATCH, 4)[1] == AP_WAIT


def test_no_target():
    with Stlink("--no-target", attach=False) as probe:
        probe.command("F307", 0)
        assert probe.command("F230A3", 2)[0] == NO_TARGET
    assert probe.violated()


def test_transfers_take_their_wire_time_and_latency():
    with Stlink(*CHATTER, "--usb-latency", "20ms") as probe:
        assert probe.command("F243", 2, "H", 40)[0] == OK  # 100 kHz
        start = probe.now()
        probe.read_words(FLASH, 256)
        assert 1 <= (probe.now() - start) / (256 * 46 / 100e3 + 2 * 0.020) < 1.1


def test_unplugging_ends_a_pending_transfer():
    with Stlink("--unplug-at", "200ms", attach=False) as probe:
        assert probe.fetch(64, timeout_ms=0) == (GONE, b"")
        assert probe.send(bytes(16)) == GONE


def test_the_server_ignores_ctrl_c_and_leaves_with_its_client():
    with Stlink() as probe:
        probe.process.send_signal(signal.SIGINT)
        assert probe.read(CPUID) == 0x410FC241
        probe.socket.sendall(struct.pack("<3I", 0x81, 64, 0))  # would wait for ever
    assert probe.process.returncode == 0
