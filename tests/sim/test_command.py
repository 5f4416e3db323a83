"""swoop-sim as a program, and what libusb sees under it."""

import os
import signal
import subprocess

import pytest

from stlink_client import BUILT
from support.firmware import assemble
from support.sim import SWOOP_SIM, demo_elf, run_sim, sim_argv

CLIENT = BUILT / "usb-client"


def verdicts(steps, *options):
    result, truth = run_sim([CLIENT, *steps.split()], *options)
    assert (result.returncode, result.stderr) == (0, "")
    return " ".join(result.stdout.split()), truth


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)])
def test_returns_the_commands_status_and_prints_nothing(script, status):
    result, truth = run_sim(["sh", "-c", f"echo out; {script}"])
    assert (result.returncode, result.stdout, result.stderr) == (status, "out\n", "")
    assert truth["cycles"] == truth["sleep_cycles"] + sum(truth["addresses"].values())


def test_names_a_command_that_is_missing():
    result, _ = run_sim(["no-such-program"])
    assert result.returncode == 127 and "no-such-program" in result.stderr


@pytest.mark.parametrize("arguments, hint", [
    ("", "No command"),
    ("--bogus -- true", "--bogus"),
    ("--probe x -- true", "stlink-v3"),
    ("--chip x -- true", "stm32f4"),
    ("--clock fast -- true", "100k"),
    ("--reset-at 5 -- true", "500ms"),
    ("--probe stlink-v2 --serial ABC -- true", "24 hexadecimal"),
    ("--probe jlink --serial ABC -- true", "decimal"),
    ("--usb-product-id 12345 -- true", "FFFF"),
    ("--sleep-pcsr zero -- true", "wfi or ones"),
    ("--halt-at 2s --resume-at 1s -- true", "earlier --halt-at"),
    ("--replug-at 1s -- true", "earlier --unplug-at"),
    ("--clock-to 8M -- true", "together"),
    ("--reflash-at 1s -- true", "together"),
    ("--chip stm32g0 --swo-pin-in-use -- true", "no SWO pin"),
    ("--core-ap 8 -- true", "0 to 7"),
    ("--chip rp2350 --core-ap 1 -- true", "addresses"),
    ("--serve-fd 99", "not an open"),
    ("--print-elf -- true", "only one"),
])
def test_usage_errors(arguments, hint):
    result = subprocess.run([SWOOP_SIM, *arguments.split()], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert hint in result.stderr


@pytest.mark.parametrize("option, text", [("--help", "--truth"), ("--version", "swoop-sim 0.")])
def test_describes_itself(option, text):
    assert text in subprocess.check_output([SWOOP_SIM, option], text=True)


def test_refuses_firmware_that_it_cannot_run(tmp_path):
    cut = tmp_path / "cut.elf"
    cut.write_bytes(demo_elf().read_bytes()[:5000])
    for elf, cause in [(__file__, "not an ELF"), ("/bin/sh", "32-bit"), (cut, "Cannot run"),
                       (tmp_path / "absent", "No such file"),
                       (assemble(tmp_path / "far.elf", "nop", base=0x60000000), "0x60000000")]:
        result, _ = run_sim(["echo", "ran"], "--elf", elf)
        assert (result.returncode, result.stdout) == (1, "")
        assert cause in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_passes_a_signal_on_and_keeps_the_board_alive(number):
    script = (f"trap '\"{CLIENT}\" claim version; exit 5' INT TERM; echo ready;"
              "for i in $(seq 600); do sleep 0.05; done")
    with subprocess.Popen(sim_argv(["sh", "-c", script]), stdout=subprocess.PIPE, text=True,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(number)
        assert process.stdout.read().split() == ["ok", "ok"]
    assert process.returncode == 5


@pytest.mark.parametrize("steps, options, expected", [
    ("claim drain version version", [], "ok TIMEOUT ok ok"),
    ("claim rival release rival", [], "ok BUSY ok ok ok ok"),
    ("serial", [], "50 ok"),
    ("serial", ["--probe", "stlink-v2"], "26 ok"),
    ("claim", ["--no-probe"], "NOT_FOUND"),
    ("claim", ["--no-permission"], "ACCESS"),
    ("serial claim", ["--busy"], "50 ok BUSY"),
    ("claim listen version departure", ["--lockstep", "--unplug-at", "300ms"],
     "ok NO_DEVICE NO_DEVICE ok"),
])
def test_what_libusb_reports(steps, options, expected):
    seen, truth = verdicts(steps, *options)
    assert (seen, truth["violations"]) == (expected, [])


def test_transfers_need_a_claim():
    _, truth = verdicts("version")
    assert truth["violations"] == ["The interface was used without being claimed"]


def test_works_when_installed_and_moved(tmp_path):
    stage = tmp_path / "a prefix"
    subprocess.run(["meson", "install", "--quiet", "--no-rebuild", "-C", SWOOP_SIM.parent,
                    "--destdir", stage], check=True, capture_output=True)
    program = next(path for path in stage.rglob("swoop-sim") if os.access(path, os.X_OK))

    elf = subprocess.check_output([program, "--print-elf"], text=True).strip()
    assert elf.startswith(str(stage.resolve()))
    assert os.path.exists(os.path.join(os.path.dirname(elf), "src", "main.c"))
    assert subprocess.check_output([program, "--", CLIENT, "claim", "version"]) == b"ok\nok\n"
