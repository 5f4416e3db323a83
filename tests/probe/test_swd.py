"""The SWD layer, on the probes that use it."""

import itertools
import re

import pytest

from rig import CLIENT, CPUID, RAW_SWD, Failure, rig
from support.sim import run_sim

PCSR = 0xE000101C

pytestmark = pytest.mark.parametrize("driver", RAW_SWD)


def part(board):
    return board("read", CPUID, 1)[0] >> 4 & 0xFFF


def test_multidrop_reaches_each_core_of_an_rp2040(driver):
    with rig(driver, "--chip", "rp2040") as board:
        for core in (0, 1, 0):  # the first finds the bus dormant, and the others find it awake
            assert part(board.connect(core)) == 0xC60
            target_id, multidrop = board("target")
            assert (target_id & 0x0FFFFFFF, multidrop) == (0x01002927, 1)
            board("close")
        board.text("open", "auto")
        assert "no core 15" in board.failure("connect", 4000, 15).message


def test_adiv6_reaches_each_core_of_an_rp2350(driver):
    with rig(driver, "--chip", "rp2350") as board:
        assert part(board.connect()) == 0xD21
        assert board("target")[0] & 0x0FFFFFFF == 0x00040927
        board("port", 1)
        assert part(board) == 0xD21
        assert board.failure("port", 2).kind == "unsupported"


@pytest.mark.parametrize("chip", ["rp2040", "rp2350"])
def test_two_cores_share_a_probe_and_are_both_restored(driver, chip):
    trcena = 1 << 24
    with rig(driver, "--chip", chip) as board:
        board.text("open", "auto")
        assert board("cores") == [trcena, 0, trcena, trcena, 0, 0]


def test_other_chips_answer(driver):
    chip, core = {"jlink": ("stm32h7", 0xC27), "cmsis-dap": ("nrf52", 0xC24),
                  "cmsis-dap-hid": ("stm32g0", 0xC60)}[driver]
    with rig(driver, "--chip", chip) as board:
        assert part(board.connect()) == core
        assert board("target")[1] == 0


def test_a_core_on_another_port(driver):
    with rig(driver, "--core-ap", 1) as board:
        assert board.connect().failure("read", CPUID, 1).kind == "fault"
        board("port", 1)
        assert board.failure("port", 9).kind == "unsupported"
        assert part(board) == 0xC24


def test_a_locked_nrf_faults_and_its_control_port_is_never_used(driver):
    with rig(driver, "--chip", "nrf52", "--locked") as board:
        assert board.connect().failure("port", 1).kind == "unsupported"
        assert board.failure("read", CPUID, 1).kind == "fault"


def test_too_fast_a_clock_is_an_error_and_a_slower_one_works(driver):
    with rig(driver, "--max-swd-clock", "1M") as board:
        with pytest.raises(Failure) as caught:
            board.connect()("repeat", CPUID, 1000)
        assert caught.value.kind in ("link", "no-target")
        board("connect", 1000)
        assert set(board("repeat", CPUID, 1000)) == {0x410FC241}


def test_a_failed_read_sends_no_later_write_astray(driver):
    stack, failures = 0x20018000, 0
    with rig(driver, "--garble-every", "101") as board:
        def memory():
            """Of two reads in a row, at most one is garbled."""
            try:
                return board("read", stack - 0x20, 48)
            except Failure:
                return board("read", stack - 0x20, 48)

        board.connect()("write", 0xE0042004, 7)  # keeps the bus clocked in sleep
        board("read-then-write", stack, 1)
        before = memory()
        assert (before[0], before[1], before[6]) == (1, 2, 3)
        for count in itertools.chain(*[range(1, 41)] * 40):
            try:
                board("read-then-write", stack, count)
            except Failure:
                failures += 1
                assert memory() == before, count
    assert failures > 100


def test_the_link_comes_back_after_a_power_cycle(driver):
    with rig(driver, "--power-cycle-at", "500ms") as board:
        assert part(board.connect()) == 0xC24
        board("sleep", 500)
        assert board.failure("read", CPUID, 1).kind == "no-target"
        assert part(board) == 0xC24


def test_repeated_reads_share_their_exchanges(driver):
    with rig(driver) as board:
        board.connect()
        board("log", "on")
        board("repeat", PCSR, 1000)
        board("log")

    steps = [1 if arrow == ">" else -1
             for arrow in re.findall(r"(?:dap|ep\w\w) ([<>])", board.log)]
    most_in_flight = max(itertools.accumulate(steps))
    assert steps.count(-1) <= (5 if driver == "jlink" else 67)
    assert most_in_flight == (1 if driver == "jlink" else 4)


def test_what_a_crashed_program_left_is_cleared(driver):
    start = "open auto\\nconnect 4000\\ntrace-start 250000\\n"
    result, _ = run_sim(["sh", "-c", f"printf '{start}crash' | {CLIENT}; "
                                     f"printf '{start}read {CPUID} 1' | {CLIENT}"],
                        "--lockstep", "--probe", driver)
    assert result.stdout.splitlines()[-3:] == ["ok", "ok", f"ok {0x410FC241}"]
