"""--mode stacks gives the stacks that the simulator saw."""

import math
from collections import Counter

import pytest
from recording import ticker
from stacks import (CUT, M0, M4F, assert_left_running, nested, places, record_stacks, situations,
                    true_stack, true_stacks)
from support.cli import cli, cli_json
from support.firmware import run
from support.sim import demo_elf, function_cycles

EXIDX = "-funwind-tables"
ALWAYS = {"leaf", "prologue", "epilogue", "nested interrupt"}
DURATIONS = [f"{ms}ms" for ms in (400, 400, 400, 800, 1600, 3200, 6400, 12800, 25600, 51200)]


def check_until(tmp_path, elf, wanted, board=""):
    """Records until every wanted situation has been met. Each stack must be right."""
    kinds, seen = places(elf), Counter()
    for duration in DURATIONS:
        recording, stacks = record_stacks(tmp_path, elf, board, duration=duration)
        assert_left_running(recording.truth)
        assert stacks == true_stacks(recording.truth)
        assert recording.report["samples"] == recording.truth["halts"]
        assert recording.codes == set()
        seen += situations(recording.truth, kinds)
        if wanted <= seen.keys():
            return recording
    raise AssertionError(f"never met: {wanted - seen.keys()}")


@pytest.mark.parametrize("tables", ["-g", EXIDX])
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -flto"])
def test_from_leaves_prologues_epilogues_nested_interrupts_and_fp_frames(tmp_path, flags, tables):
    elf = nested(tmp_path, f"{flags} {tables}")
    sections = run("arm-none-eabi-objdump", "-h", elf)
    assert (".debug_frame" in sections) == (".ARM.exidx" not in sections) == (tables == "-g")
    check_until(tmp_path, elf, ALWAYS | {"floating-point frame", "padded frame"}, "--probe jlink")


@pytest.mark.parametrize("flags, core, chip", [
    ("-O2 -g -DON_MAIN_STACK", M4F, "stm32u5"),
    ("-O2 -g", M0, "stm32g0 --no-pcsr"),
    ("clang -O2 -g", M4F, "stm32h7"),
])
def test_other_cores_and_compilers(tmp_path, flags, core, chip):
    check_until(tmp_path, nested(tmp_path, flags, core), ALWAYS, f"--probe jlink --chip {chip}")


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return nested(tmp_path_factory.mktemp("firmware"))


@pytest.mark.parametrize("board", [
    "--probe stlink-v2-1 --wait-every 7", "--probe stlink-old", "--probe stlink-v3 --core-ap 1",
    "--probe cmsis-dap --chip rp2350", "--probe cmsis-dap-hid", "--probe jlink --clock 100k",
])
def test_each_driver(tmp_path, firmware, board):
    check_until(tmp_path, firmware, {"floating-point frame"}, board)


def test_deep_stacks_are_copied_further_and_cut_at_the_limit(tmp_path):
    elf = nested(tmp_path, "-O2 -g -DDEPTH=1100")
    for duration in DURATIONS:
        recording, stacks = record_stacks(tmp_path, elf, "--probe jlink", duration=duration)
        truths = true_stacks(recording.truth)
        for stack in stacks:
            assert stack.addresses[-1] == CUT
            known = stack.addresses[:-1]
            assert any(truth.addresses[:len(known)] == known for truth in truths)
        if any(len(stack.addresses) == 1024 for stack in stacks):
            break
    assert max(len(stack.addresses) for stack in stacks) == 1024


def assert_true_sleep(recording):
    """A core that has just returned to behind its WFI passes for asleep."""
    asleep = sum(halt["asleep"] for halt in recording.truth["halt_stacks"])
    assert 0 <= recording.report["sleep"] - asleep <= 2 + recording.truth["halts"] / 50


def test_the_demos_threads_sleep_and_time_halted(tmp_path):
    recording, stacks = record_stacks(tmp_path, demo_elf(), "--probe jlink --watch pxCurrentTCB",
                                      "--threads --by thread", duration="2s")
    report, truth = recording.report, recording.truth
    assert_left_running(truth)
    assert "motor" in recording.stderr and "radio" in recording.stderr

    # In the middle of a switch of threads, the stack may be either's, or cut.
    def outside_switches(found):
        return {stack for stack in found if "PendSV_Handler" not in function_cycles(
            demo_elf(), {"addresses": {hex(address): 1 for address in stack.addresses}})}

    halts = [halt for halt in truth["halt_stacks"] if not halt["asleep"]]
    assert not outside_switches(set(stacks) - set(map(true_stack, halts)))
    assert_true_sleep(recording)
    assert len([row for row in report["rows"] if row["samples"]]) <= len(
        {halt["watched"] for halt in halts})
    assert report["rows"][0]["samples"] == max(Counter(h["watched"] for h in halts).values())

    # The host cannot see just when the core stops and starts.
    assert 0 < report["halted_share"] < 1
    assert report["halted_share"] * report["span_s"] > truth["halted_cycles"] / 2e6 / 3
    assert cli_json("report", tmp_path / "run.swoop")["halted_share"] == report["halted_share"]
    assert "of the time" in cli("report", tmp_path / "run.swoop").stdout.splitlines()[0]


@pytest.mark.parametrize("macros", [[], ["SLEEPS_ON_EXIT"]])
def test_work_that_is_shorter_than_an_exchange_gets_its_share(tmp_path, macros):
    recording, _ = record_stacks(tmp_path, ticker(tmp_path, *macros), "--probe jlink --clock 16M",
                                 duration="1s")
    report, truth = recording.report, recording.truth
    assert_true_sleep(recording)
    load = 1 - truth["sleep_cycles"] / truth["cycles"]
    assert abs(report["load"] - load) < 4 * math.sqrt(load * (1 - load) / report["samples"]) + 0.05
