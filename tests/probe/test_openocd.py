"""What only the OpenOCD driver does."""

import contextlib
import json
import signal
import socket
import subprocess
import threading
import time

import pytest

from capture.recording import build, query
from rig import CPUID, NOWHERE, OPENOCDS, Failure, Rig, free_port, openocd, rig
from support.cli import SWOOP_CLI, cli, codes
from test_drivers import awake, start_trace

SETTINGS = """set s {}
foreach o {-protocol -formatter -traceclk -pin-freq -output} {lappend s [stm32f4x.tpiu cget $o]}
foreach e {pre-enable post-enable} {lappend s [stm32f4x.tpiu cget -event $e]}
set s"""


def test_its_settings_are_left_as_found_and_its_scripts_are_not_run():
    with rig("openocd-stlink") as board:
        board.tcl('stm32f4x.tpiu configure -traceclk 123 -event post-enable {set ::ran "a {b}"}')
        before = board.tcl(SETTINGS)
        start_trace(awake(board))
        assert board.tcl(SETTINGS) != before
        board("close")
        assert board.tcl(SETTINGS) == before and "a {b}" in before
        assert "polling: on" in board.tcl("poll")  # which also has it look at the core
        assert board.tcl("list [info exists ::ran] [stm32f4x.cpu curstate]") == "0 running"


def test_it_watches_its_core_again_after_a_halt_that_could_not_be_ended():
    with rig("openocd-stlink") as board:
        awake(board).failure("halt", NOWHERE, 0)
        assert "polling: off" in board.tcl("poll")
        board("close")
        assert "polling: on" in board.tcl("poll")


def test_a_trace_that_is_in_use_is_left_alone():
    with rig("openocd-stlink") as board:
        board.tcl("stm32f4x.tpiu configure -protocol uart -traceclk 16000000 -pin-freq 1000000 "
                  "-output external; stm32f4x.tpiu enable")
        assert board.connect()("limits")[1] == 0
        assert board.failure("trace-start", 2000000).kind == "no-swo"
        assert board.failure("connect", 4000, 1).kind == "unsupported"
        assert board.tcl("stm32f4x.tpiu cget -pin-freq") == "1000000"


def test_its_end_is_reported():
    with rig("openocd-stlink") as board:
        board.connect()
        board.server.terminate()
        board.server.wait()
        assert board.failure("read", CPUID, 1).kind == "gone"


def test_its_probe_being_unplugged_is_reported():
    with rig("openocd-stlink", "--unplug-at", "2s") as board:
        deadline = time.monotonic() + 60
        with pytest.raises(Failure) as caught:
            board.connect()
            while time.monotonic() < deadline:
                board("read", CPUID, 1)
        assert caught.value.kind in ("no-target", "gone")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def recording(folder, driver, elf, mode):
    """Gives a way to ask OpenOCD, Swoop's process and its session, once that has samples."""
    port, session = free_port(), folder / "run.swoop"
    command = [SWOOP_CLI, "record", "--elf", elf, "--probe", f"openocd:127.0.0.1:{port}", "--mode",
               mode, "--format", "json", "-o", session]
    with openocd(port, ("--elf", elf, "--clock", "2M"), folder, *OPENOCDS[driver]), \
            subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            wait_until(lambda: session.exists() and query(session, "SELECT 1 FROM functions"))
            yield Rig(driver, None, None, port).tcl, process, session
        finally:
            process.kill()


# OpenOCD does not know that the second is a reset, and finds it as it would the button's.
@pytest.mark.parametrize("command", ["reset run", "mww 0xE000ED0C 0x05FA0004"])
@pytest.mark.parametrize("driver, mode", [("openocd-hla", "poll"), ("openocd-jlink", "stacks")])
def test_a_reset_that_it_sees_first_is_noticed(tmp_path, driver, mode, command):
    with recording(tmp_path, driver, build(tmp_path, "failing"), mode) as (tcl, process, session):
        tcl(command)
        wait_until(lambda: query(session, "SELECT 1 FROM warnings WHERE code = 'target-reset'"))
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
        assert process.returncode == 0 and "polling: on" in tcl("poll")


@pytest.mark.parametrize("sequel", ["", "; reset run"])
def test_code_that_it_loads_ends_the_recording(tmp_path, sequel):
    """The simulator's flash cannot be programmed, so this code is stored in RAM."""
    in_ram = ("STORED_IN_RAM", "-Wl,--section-start=.stored=0x20010000")
    old, new = (build(tmp_path, "failing", *in_ram, f"STEP={step}") for step in (3, 5))
    with recording(tmp_path, "openocd-stlink", old, "poll") as (tcl, process, _):
        tcl(f"load_image {new} 0 elf 0x20010000 0x100{sequel}")
        report = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 1 and "reflashed" in codes(report)


def test_it_goes_on_seeing_halts_and_gets_its_polling_back_from_a_killed_swoop(tmp_path):
    elf = build(tmp_path, "failing")
    with recording(tmp_path, "openocd-jlink", elf, "poll") as (tcl, swoop, _):
        tcl("mww 0xE000EDF0 0xA05F0003")
        wait_until(lambda: tcl("stm32f4x.cpu curstate") == "halted")
        swoop.kill()
        wait_until(lambda: "polling: on" in tcl("poll"))


def test_an_absent_openocd_is_explained():
    result = cli("record", "--probe", f"openocd:127.0.0.1:{free_port()}", status=1)
    assert "Cannot reach OpenOCD" in result.stderr


@pytest.mark.parametrize("answer", [b"\xff\xfb\x03Open On-Chip Debugger\r\n> ", b"10 words\x1a"])
def test_another_port_is_recognised(answer):
    def serve():
        with server.accept()[0] as connection:
            connection.sendall(answer)
            while connection.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        result = cli("record", "--probe", f"openocd:127.0.0.1:{server.getsockname()[1]}", status=1)
    assert "not OpenOCD's Tcl port" in result.stderr


def test_stopping_does_not_wait_out_a_stalled_openocd():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        command = [SWOOP_CLI, "record", "--probe", f"openocd:127.0.0.1:{server.getsockname()[1]}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            with server.accept()[0] as connection:
                assert connection.recv(4096)
                process.send_signal(signal.SIGINT)
                # Without the signal it waits 30 s.
                assert "does not answer" in process.communicate(timeout=25)[1]


@pytest.mark.parametrize("spec", ["openocd:6666", "openocd:localhost:x", "openocd::0"])
def test_a_malformed_address_is_wrong_usage(spec):
    assert "openocd:HOST:PORT" in cli("record", "--probe", spec, status=2).stderr
