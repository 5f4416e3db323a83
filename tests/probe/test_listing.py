"""Finding probes, and saying why one cannot be used."""

import json
import sys

import pytest

from rig import RAW_SWD, rig
from support.cli import SWOOP_CLI
from support.sim import run_sim

PROBES = ["stlink-v2-1", *RAW_SWD]


def only_probe(*options):
    result, truth = run_sim([SWOOP_CLI, "probes", "--format", "json"], *options)
    assert (result.returncode, result.stderr, truth["violations"]) == (0, "", [])
    [probe] = json.loads(result.stdout)["probes"]
    return probe


@pytest.mark.parametrize("driver", PROBES)
@pytest.mark.parametrize("option, state, remedy", [("--no-permission", "blocked", "60-swoop.rules"),
                                                   ("--busy", "busy", "another program")])
def test_a_probe_that_cannot_be_had_is_listed_with_the_remedy(driver, option, state, remedy):
    probe = only_probe("--probe", driver, option)
    assert driver.startswith(probe["probe"].split(":")[0])
    assert probe["state"] == state and remedy in probe["remedy"]


@pytest.mark.parametrize("driver, vendor, product", [
    ("stlink-v2-1", "0483", "374b"), ("jlink", "1366", "0105"), ("cmsis-dap", "0d28", "1234"),
    ("cmsis-dap-hid", "0d28", "1234")])
def test_a_blocked_probes_remedy_has_a_rule_for_its_own_id(driver, vendor, product):
    probe = only_probe("--probe", driver, "--no-permission", "--usb-product-id", product)
    assert f'ATTRS{{idVendor}}=="{vendor}", ATTRS{{idProduct}}=="{product}"' in probe["remedy"]


def test_a_hid_node_that_fails_for_another_reason_is_not_called_busy():
    exhaust = """import os, subprocess, sys
try:
    while True:
        os.open("/dev/hidraw0", os.O_RDWR)
except OSError:
    subprocess.run(sys.argv[1:])"""
    result, _ = run_sim([sys.executable, "-c", exhaust, SWOOP_CLI, "probes", "--format", "json"],
                        "--probe", "cmsis-dap-hid")
    [probe] = json.loads(result.stdout)["probes"]
    assert probe["state"] != "busy" and "/dev/hidraw0: Too many open files" in probe["remedy"]


def test_the_watch_hears_a_probe_go_and_come_back():
    with rig("stlink-v2-1", "--unplug-at", "300ms", "--replug-at", "600ms") as board:
        first, *_, last = board("watch")
        assert first != 0 and last not in (0, first)
        board.connect()
