"""The live table of `record`, and its keys."""

import json
import subprocess

import pytest

from support.cli import SWOOP_CLI
from support.sim import demo_elf, sim_argv
from support.terminal import Terminal

DEMO = [SWOOP_CLI, "record", "--probe", "demo"]


def test_a_terminal_shows_a_live_table():
    with Terminal(DEMO, stdout=subprocess.PIPE) as terminal:
        terminal.expect("Recent")
        terminal.expect("fir_filter")
        assert terminal.interrupt() == 0
        final = terminal.process.stdout.read()
    assert b"fir_filter" in final and b"Recent" not in final


def test_keys_step_the_rate_within_its_limits():
    with Terminal([*DEMO, "--mode", "stacks", "--rate", 30]) as terminal:
        terminal.expect("Rate 30/s of at most 1,000")
        assert terminal.modes() != terminal.found_modes
        for keys, rate in (("-", "20"), ("x+=", "100"), ("+" * 9, "1,000"), ("-", "500"),
                           ("-" * 20, "1"), ("+", "2")):
            terminal.type(keys)
            assert "x+" not in terminal.expect(f"Rate {rate}/s")
        assert terminal.interrupt() == 0
        assert terminal.modes() == terminal.found_modes


def test_a_key_resumes_a_halted_core(tmp_path):
    record = [SWOOP_CLI, "record", "--elf", demo_elf()]
    with Terminal(sim_argv(record, "--halt-at", "1us", "--truth", tmp_path / "truth")) as terminal:
        terminal.expect("Press r to resume")
        terminal.type("+")
        assert "fir_filter" not in terminal.expect("Press r to resume")
        terminal.type("r")
        terminal.expect("fir_filter")
        assert terminal.interrupt() == 0
        assert terminal.modes() == terminal.found_modes
    assert not json.loads((tmp_path / "truth").read_text())["halted"]


@pytest.mark.parametrize("mode, streams", [
    ("swo", {}), ("poll", {"stdout": subprocess.PIPE}), ("poll", {"stdin": subprocess.DEVNULL})])
def test_the_keyboard_is_left_alone_if_it_is_of_no_use_or_may_be_anothers(mode, streams):
    with Terminal([*DEMO, "--mode", mode], **streams) as terminal:
        terminal.expect("Recent")
        assert "Press" not in terminal.expect("Recent")
        assert terminal.modes() == terminal.found_modes
