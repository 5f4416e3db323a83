"""--mode stacks resumes the core whatever happens, and only if it was Swoop that halted it."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from probe.rig import OPENOCDS, Rig, free_port, openocd
from recording import marks, of_threads, record
from stacks import CUT, assert_left_running, nested, record_stacks, session_stacks, true_stacks
from support import BUILD
from support.cli import SWOOP_CLI, cli_json, codes
from support.firmware import assemble
from support.sim import run_sim, sim_argv

SLOW = "--probe stlink-v2-1 --usb-latency 5ms --clock 2M"
RATE = 6
OTHERS_HALT = "A core that another debugger had halted was resumed"


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return nested(tmp_path_factory.mktemp("firmware"))


def stop_within_a_halt(pid):
    """Swoop catches SIGUSR2 only from just before a halt until its end."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        os.kill(pid, signal.SIGSTOP)
        while any("(stopped)" not in status for status in of_threads(pid, "status")):
            assert time.monotonic() < deadline
            time.sleep(0.001)
        caught = Path(f"/proc/{pid}/status").read_text().split("SigCgt:")[1].split()[0]
        if int(caught, 16) >> signal.SIGUSR2 - 1 & 1:
            return
        os.kill(pid, signal.SIGCONT)
        time.sleep(0.003)
    raise AssertionError("the core was never halted")


def signalled(tmp_path, firmware, number):
    """Returns the exit status and the truth."""
    truth = tmp_path / "truth.json"
    command = ["sh", "-c", 'ulimit -c 0; echo $$; exec "$@"', "sh", SWOOP_CLI, "record", "--elf",
               firmware, "--mode", "stacks", "--rate", "1000", "--duration", "1h"]
    board = ("--lockstep", "--elf", firmware, "--truth", truth, *SLOW.split())
    with subprocess.Popen(sim_argv(command, *board), stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        pid = int(process.stdout.readline())
        stop_within_a_halt(pid)
        os.kill(pid, number)
        os.kill(pid, signal.SIGCONT)
        process.communicate(timeout=120)
    return process.returncode, json.loads(truth.read_text())


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])
def test_a_request_to_stop_ends_in_good_order(tmp_path, firmware, name):
    status, truth = signalled(tmp_path, firmware, signal.Signals[name])
    assert status == 0 and truth["halts"] > 0
    assert_left_running(truth)


@pytest.mark.parametrize("name", ["SIGVTALRM", "SIGUSR1"])
def test_a_fatal_signal_waits_for_the_resumption(tmp_path, firmware, name):
    status, truth = signalled(tmp_path, firmware, signal.Signals[name])
    assert (status, truth["halted"]) == (128 + signal.Signals[name], False)
    assert truth["halts"] > 0 and "DHCSR" not in truth["changed_registers"]


def test_a_probe_that_is_lost_during_a_halt_resumes_the_core_on_its_return(firmware):
    halted_s = []
    for at_ms in range(1000, 1120, 10):  # from one halt to the next
        recording = record(f"{SLOW} --unplug-at {at_ms}ms --replug-at {at_ms + 2000}ms",
                           "--mode stacks --rate 1000", firmware=firmware, untouched=False,
                           duration="3500ms")
        assert recording.codes == {"probe-lost"}
        assert_left_running(recording.truth)
        halted_s.append(recording.truth["halted_cycles"] / 2e6)
    assert min(halted_s) < 2 < max(halted_s)


@pytest.mark.parametrize("sp", [0x30000100, 0x40020410])
def test_a_stack_that_cannot_or_may_not_be_read_costs_only_the_callers(tmp_path, sp):
    elf = assemble(tmp_path / "lost.elf", f""".word 0x20010000, reset, reset
        .type reset, %function
        reset: bl spin
        .type spin, %function
        spin: push {{r4, lr}}; ldr r0, ={sp:#x}; mov sp, r0
        1: adds r0, #1; b 1b""")
    recording, stacks = record_stacks(tmp_path, elf, duration="300ms")
    assert_left_running(recording.truth)
    assert recording.report["samples"] == recording.truth["halts"] > 0
    assert {stack.addresses[1:] for stack in stacks} == {(CUT,)}


def test_a_core_found_halted_stays_so_unless_asked(firmware):
    options = {"firmware": firmware, "untouched": False, "duration": "300ms"}
    recording = record("--halt-at 1us", "--mode stacks", **options)
    assert "--resume" in recording.warning("halted")
    assert (recording.truth["halted"], recording.truth["halts"]) == (True, 0)
    assert recording.truth["violations"] == []

    recording = record("--halt-at 1us", "--mode stacks --resume", **options)
    assert recording.codes == set() and recording.report["samples"] > 0
    assert (recording.truth["halted"], recording.truth["violations"]) == (False, [OTHERS_HALT])


def test_a_breakpoint_that_is_hit_meanwhile_is_left_to_its_debugger(tmp_path):
    elf = nested(tmp_path, "-O2 -g -DBREAKS=200")
    recording = record("--clock 2M --halt-at 1us", "--mode stacks --rate 1000 --resume",
                       firmware=elf, untouched=False, duration="4s")
    assert recording.codes == {"halted"}
    assert recording.truth["halted"] and recording.truth["halts"] > 0


@pytest.mark.parametrize("mode, most", [("stacks", 1000), ("poll", 86000)])
def test_the_control_resumes_and_changes_the_rate_while_recording(tmp_path, mode, most):
    result, truth = run_sim([BUILD / "tests/capture/capture-steer", mode, tmp_path / "run.swoop"],
                            "--halt-at", "1us", "--clock", "2M")
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == ["halted", *(f"{hz} {most}" for hz in (20, most, 3))]
    assert len(marks(tmp_path / "run.swoop", RATE)) >= 2
    assert not truth["halted"]


@pytest.mark.parametrize("driver", ["openocd-hla", "openocd-jlink"])
def test_openocd_never_learns_of_the_halts(tmp_path, firmware, driver):
    port, path, session = free_port(), tmp_path / "truth.json", tmp_path / "run.swoop"
    options = ("--elf", firmware, "--truth", path, "--clock", "2M")
    with openocd(port, options, tmp_path, *OPENOCDS[driver]):
        tcl = Rig(driver, None, None, port).tcl
        tcl("set ::halts 0; stm32f4x.cpu configure -event halted {incr ::halts}")
        command = ["record", "--elf", firmware, "--probe", f"openocd:127.0.0.1:{port}", "--mode",
                   "stacks", "--duration", "500ms"]
        assert codes(cli_json(*command, "-o", session)) == []
        assert "polling: on" in tcl("poll") and tcl("set ::halts") == "0"

        tcl("halt")
        assert "halted" in codes(cli_json(*command))
        assert tcl("stm32f4x.cpu curstate") == "halted"
    truth = json.loads(path.read_text())
    del truth["halt_stacks"][-1]
    assert truth["violations"] == []
    assert session_stacks(session) == true_stacks(truth) != []


def test_the_doctor_tries_a_halt_only_when_told():
    board = ("--lockstep", "--chip", "stm32g0", "--no-pcsr")
    result, truth = run_sim([SWOOP_CLI, "doctor"], *board)
    assert (result.returncode, truth["halts"]) == (1, 0) and "--mode stacks" in result.stdout
    result, truth = run_sim([SWOOP_CLI, "doctor", "--mode", "stacks"], *board)
    assert (result.returncode, truth["halts"]) == (0, 1) and "Halting" in result.stdout
    assert_left_running(truth)
