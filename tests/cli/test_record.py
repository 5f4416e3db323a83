"""probes and record, through the real libusb to simulated ST-LINKs."""

import json
import math
import signal
import subprocess

import pytest

from support.cli import SWOOP_CLI, cli_json, counts
from support.sim import demo_elf, function_cycles, run_sim, sim_argv


def record(*options):
    return [SWOOP_CLI, "record", "--elf", demo_elf(), "--format", "json", *options]


def assert_left_as_found(truth):
    assert (truth["halts"], truth["resets"], truth["changed_registers"]) == (0, 0, {})
    assert truth["violations"] == []


def assert_true_shares(report, truth):
    traced = truth["traced"]
    assert (report["samples"], report["warnings"]) == (truth["samples_emitted"], [])

    def agrees(share, cycles):
        true = cycles / traced["cycles"]
        return abs(share - true) <= 4 * math.sqrt(true * (1 - true) / report["samples"])
    assert agrees(1 - report["load"], traced["sleep_cycles"])
    samples = counts(report)
    for function, cycles in function_cycles(demo_elf(), traced).items():
        if cycles > 0.005 * traced["cycles"]:
            assert agrees(samples[function] / report["samples"], cycles), function


@pytest.mark.parametrize("probe", ["stlink-v2", "stlink-v2-1", "stlink-v3"])
def test_shares_agree_with_the_truth(probe):
    result, truth = run_sim(record("--duration", "2s", "--interval", 2048), "--lockstep",
                            "--probe", probe)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["mode"] == "swo" and report["outside_elf"] == 0
    assert report["settings"]["clock_hz"] == pytest.approx(16e6, rel=0.01)
    assert_true_shares(report, truth)
    assert_left_as_found(truth)


@pytest.mark.parametrize("interval", [64, 960, 1024, 15360, 16384])
def test_any_interval(interval):
    result, truth = run_sim(record("--duration", "300ms", "--interval", interval, "--clock", "1M"),
                            "--lockstep", "--clock", "1M")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["settings"]["interval_cycles"] == interval
    assert truth["samples_emitted"] == pytest.approx(truth["traced"]["cycles"] / interval, abs=2)
    assert_left_as_found(truth)


def test_a_dense_interval_overflows_and_says_so():
    result, _ = run_sim(record("--duration", "500ms", "--interval", 128, "--mode", "swo"),
                        "--lockstep")
    assert json.loads(result.stdout)["overflows"] > 0 and "[overflow]" in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_in_good_order(stop, tmp_path):
    with subprocess.Popen(sim_argv(record(), "--lockstep", "--truth", tmp_path / "truth"),
                          text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert "Recording from ST-LINK" in process.stderr.readline()
        process.send_signal(stop)
        assert json.load(process.stdout)["samples"] > 0
    assert process.returncode == 0
    assert_left_as_found(json.loads((tmp_path / "truth").read_text()))


def test_an_error_leaves_the_target_as_found():
    result, truth = run_sim(record("--mode", "swo"), "--lockstep", "--no-swo-wire")
    assert result.returncode == 1 and "SWO pin" in result.stderr
    assert_left_as_found(truth)


def test_saved_raw_bytes_give_the_same_report(tmp_path):
    result, _ = run_sim(record("--duration", "500ms", "--save-raw", tmp_path / "raw"), "--lockstep")
    live = json.loads(result.stdout)
    assert live["samples"] > 1000
    assert counts(cli_json("report", tmp_path / "raw", "--elf", demo_elf())) == counts(live)


@pytest.mark.parametrize("fault, state, words", [
    ("--no-probe", None, ["No debug probe", "Plug"]),
    ("--no-permission", "blocked", ["permission", "udev"]),
    ("--busy", "busy", ["another program", "Close"]),
    ("--no-target", "ready", ["No target", "SWDIO"]),
])
def test_trouble_names_cause_and_remedy(fault, state, words):
    result, _ = run_sim(record("--duration", "1s"), fault)
    assert result.returncode == 1 and result.stdout == ""
    assert all(word in result.stderr for word in words), result.stderr

    result, _ = run_sim([SWOOP_CLI, "probes", "--format", "json"], fault)
    assert result.returncode == 0
    probes = json.loads(result.stdout)["probes"]
    assert [probe["state"] for probe in probes] == [state] * bool(state)
