"""--mode stacks gives the stacks that the simulator saw."""

import math
from collections import Counter

import pytest
from recording import build, record, ticker
from stacks import (CUT, M0, M4F, assert_left_running, nested, places, record_stacks, situations,
                    true_stack, true_stacks)
from support.cli import cli, cli_json
from support.firmware import run
from support.sim import demo_elf, function_cycles

EXIDX = "-funwind-tables"
ALWAYS = {"leaf", "prologue", "epilogue", "nested interrupt"}


def check_until(tmp_path, elf, wanted, board=""):
    """Records until, by the simulator, halts have met every wanted situation. Every stack of every
    recording must be right."""
    kinds, seen = places(elf), Counter()
    for seed in range(1, 30):
        recording, stacks = record_stacks(tmp_path, elf, board, duration="600ms", seed=seed)
        assert_left_running(recording.truth)
        assert stacks == true_stacks(recording.truth)
        assert recording.report["samples"] == recording.truth["halts"]
        assert recording.codes == set()
        seen += situations(recording.truth, kinds)
        if wanted <= seen.keys():
            return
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
    recording, stacks = record_stacks(tmp_path, elf, "--probe jlink", duration="4s")
    truths = true_stacks(recording.truth)
    for stack in stacks:
        assert stack.addresses[-1] == CUT
        known = stack.addresses[:-1]
        assert any(truth.addresses[:len(known)] == known for truth in truths)
    assert max(len(stack.addresses) for stack in stacks) == 1024


def assert_load(report, load):
    error = math.sqrt(load * (1 - load) / report["samples"])
    assert report["load"] == pytest.approx(load, abs=3.5 * error)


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
    assert 0 < report["halted_share"] < 0.5
    assert 1 <= report["halted_share"] * report["span_s"] / (truth["halted_cycles"] / 2e6) < 1.3
    assert cli_json("report", tmp_path / "run.swoop")["halted_share"] == report["halted_share"]
    assert "of the time" in cli("report", tmp_path / "run.swoop").stdout.splitlines()[0]


@pytest.mark.parametrize("macros", [[], ["SLEEPS_ON_EXIT"]])
def test_work_that_is_shorter_than_an_exchange_gets_its_share(tmp_path, macros):
    recording, _ = record_stacks(tmp_path, ticker(tmp_path, *macros), "--probe jlink --clock 16M",
                                 duration="1s")
    report, truth = recording.report, recording.truth
    assert_true_sleep(recording)
    load = 1 - truth["sleep_cycles"] / truth["cycles"]
    assert_load(report, load)


def paced(tmp_path, timer, cycles, *macros):
    """Firmware whose handler takes half of each period, while nothing halts it."""
    rounds = (cycles // 2 - 80) // 10
    return build(tmp_path, "shapes", f"{timer}={cycles}", "ISR_WORK", "IDLE=1", f"A={rounds}",
                 f"B={rounds}", *macros)


@pytest.mark.parametrize("probe, timer, cycles, macros, duration", [
    ("jlink", "TICK", 50_000, ["STACK=1500"], "6s"),  # a sleeping core's halt is far the shorter
    ("jlink", "TIMER", 1000, [], "2s"),  # ticks fall due during each halt
    ("cmsis-dap-hid", "TICK", 1000, [], "8s"),  # as long as a USB frame
    ("cmsis-dap-hid", "TIMER", 1000, [], "8s"),
    ("cmsis-dap-hid --packet-count 1", "TICK", 1000, [], "20s"),
    ("cmsis-dap-hid --packet-count 1", "TIMER", 1000, [], "20s"),
])
def test_the_highest_rate_gives_the_undisturbed_load(tmp_path, probe, timer, cycles, macros,
                                                     duration):
    recording, _ = record_stacks(tmp_path, paced(tmp_path, timer, cycles, *macros),
                                 f"--probe {probe} --clock 1M", duration=duration)
    assert_load(recording.report, 0.5)
    assert recording.report["samples"] > 250
    assert recording.truth["halted_cycles"] < recording.truth["cycles"]


def test_a_slow_timers_work_has_its_share_of_the_time_that_the_core_ran(tmp_path):
    recording = record("--clock 200k", "--mode stacks --rate 50", duration="6s", untouched=False,
                       firmware=paced(tmp_path, "TIMER", 20_000))
    report, truth = recording.report, recording.truth
    assert report["samples"] == pytest.approx(300, rel=0.15)
    assert_load(report, 1 - truth["sleep_cycles"] / truth["cycles"])


@pytest.mark.parametrize("probe, macros", [("stlink-v2-1", ["ISR_WORK", "IDLE=1"]),
                                           ("cmsis-dap-hid", ["ISR_WORK", "IDLE=1", "ALSO_TICKS"]),
                                           ("stlink-v2-1", ["TIMER_POLLED"])])
def test_the_default_rate_leaves_a_slow_timers_work_its_share(tmp_path, probe, macros):
    """control() takes 40 % of each period while nothing halts it."""
    firmware = build(tmp_path, "shapes", "TIMER=8000", "A=640", "B=1", *macros)
    recording = record(f"--probe {probe} --clock 200k", "--mode stacks", firmware=firmware,
                       duration="75s", untouched=False)
    truth = recording.truth
    assert truth["halted_cycles"] < 0.06 * (truth["cycles"] + truth["halted_cycles"])
    assert recording.report["samples"] > 300
    [row] = [row for row in recording.report["rows"] if row["function"] == "control"]
    assert row["share"] == pytest.approx(0.4, abs=3 * math.sqrt(0.4 * 0.6 / 300))


def test_firmware_that_systick_paces_keeps_the_default_rate(tmp_path):
    report = record("--clock 200k", "--mode stacks", firmware=paced(tmp_path, "TICK", 20_000),
                    duration="6s", untouched=False).report
    assert report["samples"] == pytest.approx(300, rel=0.15)
    assert_load(report, 0.5)
