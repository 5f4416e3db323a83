"""Whatever happens to the board or the probe, the gap is marked and the recording goes on."""

import json
import os
import signal
import time

import pytest
from recording import GAP, RESET, build, marks, query, record, started, ticker
from support.cli import cli_json, codes
from support.firmware import assemble


def record_across(tmp_path, board, options="", *, goes_on=True, **keywords):
    """`board` names the fault's time as {at}, and that of its end as {later}."""
    session = tmp_path / "run.swoop"
    run = record(board.format(at="900ms", later="1200ms"), f"{options} -o {session}", duration="2s",
                 status=0 if goes_on else 1, **keywords)
    assert (run.report["span_s"] > marks(session, GAP)[0] + 0.4) == goes_on
    return run, session


@pytest.mark.parametrize("fault, mode", [("reset", "swo"), ("power-cycle", "swo"),
                                         ("power-cycle", "poll")])
def test_reset(tmp_path, fault, mode):
    run, session = record_across(tmp_path, f"--{fault}-at {{at}}", f"--mode {mode}",
                                 firmware=build(tmp_path, "shapes", "TICK=16001", "IDLE=1"))
    assert run.codes == {"target-reset"}
    [reset_s] = marks(session, RESET)
    after = cli_json("report", session, "--from", f"{int(reset_s * 1000)}ms")["samples"]
    assert 0 < after < run.report["samples"]
    # Start-up code gets its time before the board is set up again.
    later = cli_json("report", session, "--from", f"{int(reset_s * 1000) + 150}ms")["samples"]
    assert later == after
    run.assert_true_shares()


def test_clock_change(tmp_path):
    run, _ = record_across(tmp_path, "--clock-change-at {at} --clock-to 8M")
    assert (run.report["mode"], run.codes) == ("swo", {"trace-lost", "damaged"})
    assert run.report["settings"]["clock_hz"] == pytest.approx(8e6, rel=0.01)
    assert run.report["outside_elf"] <= 2


def test_the_firmware_takes_the_swo_pin(tmp_path):
    run, _ = record_across(tmp_path, "--steal-swo-at {at}")
    assert run.report["mode"] == "poll"
    assert "may be using PB3" in run.warning("fell-back")


@pytest.mark.parametrize("mode", ["swo", "poll"])
def test_halt(tmp_path, mode):
    run, _ = record_across(tmp_path, "--halt-at {at} --resume-at {later} --sleep-pcsr ones",
                           f"--mode {mode}")
    assert run.codes == {"halted"}
    assert (run.report["unavailable"] > 0) == (mode == "poll")
    run.assert_true_shares()


def test_replug(tmp_path):
    run, _ = record_across(tmp_path, "--unplug-at {at} --replug-at {later}")
    assert (run.report["mode"], run.codes) == ("swo", {"probe-lost"})


def test_a_probe_that_never_returns_leaves_its_samples(tmp_path):
    run, session = record_across(tmp_path, "--unplug-at {at}", goes_on=False, untouched=False)
    assert run.codes == {"probe-lost"}
    assert cli_json("report", session)["samples"] == run.report["samples"] > 0


@pytest.mark.parametrize("mode", ["swo", "poll"])
def test_a_reflash_ends_the_recording_without_the_new_samples(tmp_path, mode):
    new = ticker(tmp_path, "STUCK")
    old = ticker(tmp_path, "NEVER_WAKES")
    run = record(f"--reflash-at 900ms --reflash-elf {new}", f"--mode {mode}", firmware=old,
                 duration="6s", status=1)
    assert "reflashed" in run.stderr and "reflashed" in run.codes
    assert run.report["samples"] == run.report["sleep"] > 0


def test_a_stop_does_not_wait_for_the_flash_to_be_read_again(tmp_path):
    elf = assemble(tmp_path / "large.elf", """
        .word 0x20001000, spin
        .type spin, %function
        spin: nop; b spin
        .space 1000000, 1
        .size spin, . - spin""")
    session = tmp_path / "run.swoop"
    board = ("--lockstep", "--elf", elf, "--usb-latency", "20ms", "--reset-at", "4s",
             "--clock", "2M")
    with started(board, "--elf", elf, "--mode", "poll", "-o", session) as (process, pid):
        deadline = time.monotonic() + 120
        while not (session.exists() and query(session, "SELECT 1 FROM warnings WHERE code = "
                                                       "'target-reset'")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        os.kill(pid, signal.SIGINT)
        report = json.loads(process.communicate(timeout=120)[0])
    assert process.returncode == 0 and "flash-unchecked" in codes(report)
    [reset_s] = marks(session, RESET)
    assert report["samples"] > 0
    assert cli_json("report", session, "--until", f"{int(reset_s * 1000) + 1}ms")["samples"] == \
        report["samples"]
