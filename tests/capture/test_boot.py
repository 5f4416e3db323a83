"""Recording from a reset, against the simulator's truth in real time."""

import json
import os
import signal
import subprocess
import time
from collections import Counter

import pytest

from recording import GAP, RESET, await_thread, build, marks, record, started
from support.cli import SWOOP_CLI, cli_json
from support.sim import demo_elf, function_cycles

START = "vTaskStartScheduler"
BOOT = 9


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return build(tmp_path_factory.mktemp("boot"), "boot")


def assert_reset_once(truth):
    assert (truth["resets"], truth["halts"], truth["halted"]) == (1, 1, False)
    assert (truth["changed_registers"], truth["violations"]) == ({}, [])


def boot(elf, board="", options="", start=START, duration="400ms", **keywords):
    run = record(f"--time main --time {start} {board}", f"--from-reset {options}", firmware=elf,
                 duration=duration, untouched=False, **keywords)
    assert_reset_once(run.truth)
    return run


def moments(report, kind):
    return [moment for moment in report["boot"] if moment["kind"] == kind]


def assert_true_calls(run, within_s):
    calls = moments(run.report, "main") + moments(run.report, "scheduler")
    truth = run.truth["boot"]["first_run_s"]
    assert [moment["function"] for moment in calls] == list(truth)
    for moment in calls:
        assert abs(moment["time_s"] - truth[moment["function"]]) <= moment["bound_s"] <= within_s


def assert_true_clocks(run, within_s, steps=None):
    steps = steps or run.truth["boot"]["clocks"]
    found = moments(run.report, "clock")
    assert len(found) == len(steps), found
    for moment, step in zip(found, steps):
        assert abs(moment["clock_hz"] - step["hz"]) <= moment["bound_hz"] <= step["hz"] / 10
        assert abs(moment["time_s"] - step["time_s"]) <= moment["bound_s"] <= within_s


def assert_true_shares(run, widest=0.1):
    """Each lies within twice the reach of its 95 % interval, as in the other tests."""
    parts = [run.truth["boot"][name] for name in ("polled", "traced")]
    total = sum(part["seconds"] for part in parts)
    seconds = sum((Counter(function_cycles(run.elf, part)) for part in parts), Counter())
    rows = {row["function"]: row for row in run.report["rows"]}
    rows["load"] = {f"share{end}": run.report[f"load{end}"] for end in ("", "_low", "_high")}
    seconds["load"] = total - sum(part["sleep_s"] for part in parts)
    for name in ("clear_memory", "check_image", "load_settings", "work", "load"):
        row, true = rows[name], seconds[name] / total
        reach = row["share_high" if true > row["share"] else "share_low"] - row["share"]
        assert abs(true - row["share"]) <= 2 * abs(reach) <= 2 * widest, (name, row, true)


def test_the_simulated_clock_follows_the_firmware_and_a_reset(elf):
    truth = record("--reset-at 300ms", "--mode poll", firmware=elf, duration="600ms").truth["boot"]
    seconds = function_cycles(elf, truth)

    assert [step["hz"] for step in truth["clocks"]] == [16e6, 48e6, 24e6]
    assert seconds["start_pll"] == pytest.approx(2.3e-3, rel=0.01)
    assert seconds["clear_memory"] == pytest.approx(60000 * 16 / 16e6, rel=0.001)
    assert seconds["check_image"] == pytest.approx(270000 * 16 / 48e6, rel=0.001)
    assert seconds["load_settings"] == pytest.approx(75000 * 16 / 24e6, rel=0.001)
    assert truth["clocks"][1]["time_s"] == pytest.approx(0.0623, rel=0.001)


@pytest.mark.parametrize("board, within_s", [
    ("--probe stlink-v2-1", 0.012),
    ("--probe stlink-v2-1 --usb-latency 1ms", 0.05),
    ("--probe stlink-old", 0.012),
    ("--probe jlink --usb-latency 1ms", 0.05),
    ("--probe cmsis-dap --sleep-pcsr ones", 0.012),
    ("--probe cmsis-dap-hid", 0.15),
    ("--probe stlink-v3 --chip stm32f7", 0.012),
])
def test_a_polled_boot_has_true_shares_and_moments(elf, tmp_path, board, within_s):
    session = tmp_path / "boot.swoop"
    run = boot(elf, board, f"--mode poll -o {session}")

    assert run.codes == set()
    assert marks(session, GAP) == marks(session, RESET) == []
    assert run.report["boot"][0] == {"kind": "reset", "time_s": 0, "bound_s": 0, "function": None,
                                     "clock_hz": None, "bound_hz": None}
    assert START not in [row["function"] for row in run.report["rows"]]
    assert_true_calls(run, within_s / 2)
    # The first clock lasts for only three of a HID probe's bursts.
    assert_true_clocks(run, within_s, run.truth["boot"]["clocks"]["hid" in board:])
    assert_true_shares(run)


@pytest.mark.parametrize("board", ["--probe stlink-v3", "--probe stlink-v3 --usb-latency 1ms"])
def test_swo_takes_over_and_the_session_keeps_it_all(elf, tmp_path, board):
    session, trace = tmp_path / "boot.swoop", tmp_path / "trace.json"
    run = boot(elf, board, f"--exceptions --watch ticks -o {session}", duration="1.6s")

    assert (run.report["mode"], run.report["settings"]["clock_hz"]) == ("swo", 24e6)
    assert run.codes == set()
    assert run.report["span_s"] == pytest.approx(1.6, abs=0.03)
    assert len(marks(session, GAP)) == 1
    truth = run.truth["boot"]
    gap_s = 1.6 - truth["polled"]["seconds"] - truth["traced"]["seconds"]
    assert gap_s < (0.05 if "latency" in board else 0.015)
    assert_true_calls(run, 0.05)
    assert_true_clocks(run, 0.05)
    assert_true_shares(run, widest=0.2)  # SWO's intervals come from windows as long as a stage
    rows = cli_json("report", session, "--until", "400ms")["rows"]
    start = {row["function"]: row for row in rows}
    for name, seconds in [("clear_memory", 0.06), ("check_image", 0.09), ("load_settings", 0.05)]:
        low, high = start[name]["share_low"], start[name]["share_high"]
        assert low < seconds / 0.4 < high and high - low < 0.2
    assert "SysTick_Handler" in [row["name"] for row in cli_json("events", session)["rows"]]

    reopened = cli_json("report", session)
    assert reopened["boot"] == run.report["boot"]
    assert reopened["load"] == pytest.approx(run.report["load"], abs=0.002)
    table = subprocess.check_output([SWOOP_CLI, "report", session], text=True)
    assert f"The scheduler starts ({START})" in table and "The core runs at 24 MHz" in table
    subprocess.run([SWOOP_CLI, "check", session, "--max-load", "90%"], check=True)
    subprocess.run([SWOOP_CLI, "export", session, "--to", "trace", "-o", trace], check=True)
    instants = {event["name"]: event["ts"] / 1e6
                for event in json.loads(trace.read_text())["traceEvents"] if event["ph"] == "i"}
    assert instants["main"] == pytest.approx(moments(reopened, "main")[0]["time_s"])
    assert {"Reset", "Scheduler", "24 MHz"} <= instants.keys()


def test_threads_over_swo_go_on_from_the_time_of_the_boot(tmp_path):
    session = tmp_path / "boot.swoop"
    run = boot(demo_elf(), "", f"--threads -o {session}", start="kernel_start", duration="1.3s")

    assert run.report["mode"] == "swo"
    assert run.report["span_s"] == pytest.approx(1.3, abs=0.02)
    early = cli_json("report", session, "--by", "thread", "--from", "0.5s", "--until", "0.9s")
    assert {"analysis", "IDLE"} <= {row["thread"] for row in early["rows"]}


def test_a_clock_that_changes_at_once_is_marked_at_once(tmp_path):
    run = boot(build(tmp_path, "boot", "AT_ONCE", "START=OSStart"), start="OSStart")

    assert_true_calls(run, 0.012)
    assert_true_clocks(run, 0.012, run.truth["boot"]["clocks"][1:])


def test_a_clock_that_changes_under_swo_is_marked_too(tmp_path):
    run = boot(build(tmp_path, "boot", "LATE=500"), duration="2.6s")

    assert_true_clocks(run, 1.5)


def test_the_firmware_keeps_its_counter_and_polling_goes_on_without_a_gap(tmp_path):
    session = tmp_path / "boot.swoop"
    run = boot(build(tmp_path, "boot", "COUNTS"), "", f"-o {session}", duration="1s")

    assert (run.report["mode"], run.codes, marks(session, GAP)) == ("poll", {"fell-back"}, [])
    assert_true_clocks(run, 0.012)


def test_a_fault_during_the_boot_has_its_time(tmp_path):
    run = boot(build(tmp_path, "boot", "FAULTS"), duration="700ms")

    assert moments(run.report, "scheduler") == []
    assert run.report["faults"][0]["time_s"] == pytest.approx(0.275, abs=0.06)


def test_armv8_marks_the_calls_and_armv6_what_it_samples(tmp_path):
    elf = build(tmp_path, "boot", "NO_RCC")
    assert_true_calls(boot(elf, "--chip stm32u5 --clock 48M", "--mode poll"), 0.012)

    run = boot(elf, "--chip stm32g0 --clock 48M", "--mode poll")
    _, main = run.report["boot"]
    assert abs(main["time_s"] - run.truth["boot"]["first_run_s"]["main"]) <= main["bound_s"]


@pytest.mark.parametrize("board, code", [
    ("--reset-at 350ms", "target-reset"), ("--unplug-at 350ms --replug-at 450ms", "probe-lost")])
def test_a_later_segment_does_not_reset_again(elf, board, code):
    run = boot(elf, board, "--mode poll", duration="900ms")

    assert code in run.codes
    assert len(moments(run.report, "reset")) == 1


def test_a_halted_core_is_reset_and_left_running(elf):
    run = record("--halt-at 20ms", "--from-reset", firmware=elf, duration="300ms", untouched=False)

    # The other debugger keeps its C_DEBUGEN, and loses only its halt.
    assert run.truth["changed_registers"].pop("DHCSR") == {"was": "0x00000003", "now": "0x00000001"}
    assert_reset_once(run.truth)
    assert run.codes == set()


def test_a_probe_that_is_lost_while_the_core_stands_leaves_it_running(elf):
    run = boot(elf, "--usb-latency 1ms --unplug-at 205ms --replug-at 400ms", status=1)

    assert "the boot was missed" in run.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_core_running(elf, tmp_path, number):
    path, session = tmp_path / "truth.json", tmp_path / "boot.swoop"
    with started(["--elf", elf, "--truth", path], "--elf", elf, "--from-reset", "--mode", "poll",
                 "-o", session) as (process, pid):
        await_thread(pid, "swoop-source")
        deadline = time.monotonic() + 60
        while not marks(session, BOOT):
            assert time.monotonic() < deadline, "gave up waiting for the reset"
            time.sleep(0.05)
        os.kill(pid, number)
        process.communicate(timeout=60)

    assert process.returncode == 0
    assert_reset_once(json.loads(path.read_text()))


@pytest.mark.parametrize("board, options, status, cause", [
    ("--chip rp2040 --probe cmsis-dap", "", 1, "reset sequence of its own"),
    ("--no-pcsr", "", 1, "no PC sample register"),
    ("", "--time work", 1, "cannot be timed"),
    ("", "--mode stacks", 2, "--mode stacks"),
    ("", "--probe openocd", 2, "through OpenOCD"),
    ("", "--stream -", 2, "needs a probe"),
])
def test_a_refusal_comes_before_the_reset(elf, board, options, status, cause):
    assert cause in record(board, f"--from-reset {options}", firmware=elf, status=status).stderr
