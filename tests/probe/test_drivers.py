"""What every driver must do. Leaving a rig checks that the target was never halted or reset, and
that no rule was broken."""

import re
import struct
import subprocess

import pytest

from rig import CPUID, NOWHERE, OPENOCDS, RAW_SWD, SCRATCH, rig
from support.sim import demo_elf, function_cycles

ON_USB = ["stlink-v2", "stlink-v2-1", "stlink-v3", "stlink-old", *RAW_SWD, "cmsis-dap-stream"]
DRIVERS = ON_USB + list(OPENOCDS)
FLASH = 0x08000000
DEMCR, DWT_CTRL, CYCCNT, PCSR = 0xE000EDFC, 0xE0001000, 0xE0001004, 0xE000101C
DBGMCU_CR, ITM_TCR, ITM_LAR = 0xE0042004, 0xE0000E80, 0xE0000FB0
TPIU_ACPR, TPIU_SPPR, TPIU_FFCR = 0xE0040010, 0xE00400F0, 0xE0040304
CLOCK_HZ = 16_000_000


@pytest.fixture(scope="module")
def flash(tmp_path_factory):
    binary = tmp_path_factory.mktemp("flash") / "demo.bin"
    subprocess.run(["arm-none-eabi-objcopy", "-O", "binary", demo_elf(), binary], check=True)
    return list(struct.unpack_from("<800I", binary.read_bytes()))


def awake(board):
    """Keeps the bus clocked while the demo firmware sleeps."""
    board.connect()("write", DBGMCU_CR, 7)
    return board


def kind(driver):
    return re.match("stlink|jlink|cmsis-dap|openocd", driver)[0]


def in_firmware(addresses):
    return None not in function_cycles(demo_elf(), {"addresses": {hex(a): 1 for a in addresses}})


def check_memory(board, flash):
    assert board("read", CPUID, 1) == [0x410FC241]
    assert board("read", FLASH + 0x3F0, 548) == flash[0xFC:]

    board("write", SCRATCH, 0x11223344)
    board("write", SCRATCH + 4, 0x80000001)
    board("byte", SCRATCH + 2, 0xAB)
    assert board("read", SCRATCH, 2) == [0x11AB3344, 0x80000001]
    assert board("list", SCRATCH + 0xFCC, 40) == [i // 2 for i in range(80)]

    # On raw SWD, OpenOCD's own next poll swallows the fault of a write.
    writes = [["write", NOWHERE, 1]] * (board.driver != "openocd-jlink")
    for access in (["read", NOWHERE, 1], ["read", NOWHERE, 100], ["repeat", NOWHERE, 1],
                   ["list", NOWHERE, 3], *writes):
        assert board.failure(*access).kind == "fault"
        assert board("read", FLASH, 2) == flash[:2]


def check_repeated_reads(board):
    burst, _ = board("limits")
    board("write", DEMCR, 1 << 24)
    board("write", DWT_CTRL, 1)

    # A read that is doubled, stale or from the next address would break the counter's climb.
    counts = board("read", CYCCNT, 1) + board("repeat", CYCCNT, burst) + board("read", CYCCNT, 1)
    assert len(counts) == burst + 2 and counts == sorted(set(counts))
    assert in_firmware(board("repeat", PCSR, burst))


@pytest.mark.parametrize("driver", DRIVERS)
def test_memory_faults_and_repeated_reads(driver, flash):
    with rig(driver, *["--wrap-1k"] * (driver in ON_USB)) as board:
        check_memory(awake(board), flash)
        check_repeated_reads(board)
        board("connect", 1000)
        board("port", 0)
        assert board("read", FLASH, 2) == flash[:2]


# Of OpenOCD's adapters, only this one tries again after a WAIT.
@pytest.mark.parametrize("driver", ON_USB + ["openocd-hla"])
def test_a_target_that_answers_wait_loses_nothing(driver, flash):
    every = 5 if "stlink" in driver or driver in OPENOCDS else 23
    with rig(driver, "--wait-every", every) as board:
        check_memory(awake(board), flash)
        check_repeated_reads(board)


def start_trace(board, baud=250_000, interval=4096):
    assert board("limits")[1] >= baud
    [nearest] = board("nearest", baud)
    assert nearest == pytest.approx(baud, rel=0.015)
    for address, value in [(DEMCR, 1 << 24), (DBGMCU_CR, 0x27), (TPIU_ACPR, CLOCK_HZ // baud - 1),
                           (TPIU_SPPR, 2), (TPIU_FFCR, 0x100)]:
        board("write", address, value)
    board("trace-start", nearest)
    pace = 1 << 9 | (interval // 1024 - 1) << 1 | 1
    for address, value in [(ITM_LAR, 0xC5ACCE55), (ITM_TCR, 0x10009), (DWT_CTRL, pace),
                           (DWT_CTRL, pace | 1 << 12)]:
        board("write", address, value)


@pytest.mark.parametrize("driver", DRIVERS)
def test_swo_bytes_arrive_whole_between_other_traffic(driver):
    with rig(driver) as board:
        start_trace(awake(board), interval=16384)  # a probe holds over a second of these
        data = b""
        for _ in range(4):
            overruns, *part = board("trace-read", 600)
            assert overruns == 0
            data += bytes(part)
            assert board("read", CPUID, 1) == [0x410FC241]
        board("trace-stop")
        assert board("read", TPIU_ACPR, 1) == [63]

    packets = re.findall(rb"\x17....|\x15\x00", data, re.DOTALL)
    assert len(data) >= 2400 and data.startswith(b"".join(packets))
    assert len(data) - len(b"".join(packets)) < 5
    addresses = [struct.unpack("<xI", packet)[0] for packet in packets if len(packet) == 5]
    assert len(set(addresses)) > 10 and in_firmware(addresses)


@pytest.mark.parametrize("driver", ["jlink", "cmsis-dap", "cmsis-dap-stream"])
def test_an_overrun_is_reported_with_the_bytes_before_it(driver):
    with rig(driver) as board:
        start_trace(awake(board), 1_000_000, 1024)
        board("sleep", 400)
        overruns, *data = board("trace-read", 1)
        assert overruns == 1 and data.count(0x17) + data.count(0x15) > len(data) / 6 > 100


@pytest.mark.parametrize("pause_ms, overruns", [(30, 0), (200, 1)])
def test_an_stlink_suspects_an_overrun_only_if_there_was_time_for_one(pause_ms, overruns):
    overwritten = ["Trace was polled too late, and the probe overwrote its buffer"] * overruns
    with rig("stlink-v2-1", violations=overwritten) as board:
        start_trace(awake(board), 1_000_000, 1024)
        board("sleep", pause_ms)
        assert board("trace-read", 6000)[0] == overruns


@pytest.mark.parametrize("driver", ON_USB)
def test_choice_by_serial_number_and_the_log(driver):
    serial = "066EFF551122334455667788" if kind(driver) == "stlink" else "801234567"
    serial += "ABC" * (kind(driver) == "cmsis-dap")  # twelve characters, yet not binary
    spec = f"{kind(driver)}:{serial}"
    with rig(driver, "--serial", serial) as board:
        failure = board.failure("open", f"{kind(driver)}:123")
        assert failure.kind == "not-found" and spec in failure.message
        assert board.failure("open", "jlink" if driver != "jlink" else "stlink").kind == "not-found"
        for asked in ("auto", spec.lower()):
            assert board.text("open", asked).split()[0] == spec
            board("close")

        board.connect()
        board("log", "on")
        board("read", CPUID, 1)
        board("log")
    assert re.search(r"^ +\d\.\d{6} .+ >( [0-9a-f]{2})+$", board.log, re.MULTILINE)
    assert re.search(r"^ +\d\.\d{6} .+ <( [0-9a-f]{2})+$", board.log, re.MULTILINE)


@pytest.mark.parametrize("driver", ON_USB)
def test_unplugging_is_reported(driver):
    with rig(driver, "--unplug-at", "500ms") as board:
        assert board.connect()("read", CPUID, 1) == [0x410FC241]
        board("sleep", 500)
        failure = board.failure("read", CPUID, 1)
        assert failure.kind == "gone" and "plug it in again" in failure.message.lower()


@pytest.mark.parametrize("driver", ["stlink-v2-1", *RAW_SWD])
def test_an_absent_target_is_reported(driver):
    with rig(driver, "--no-target") as board:
        board.text("open", "auto")
        failure = board.failure("connect", 4000)
        assert failure.kind == "no-target" and "SWDIO" in failure.message
