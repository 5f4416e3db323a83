"""What Swoop says of each kind of fault, held against the simulator's truth."""

import csv
import json
import subprocess

import pytest
from recording import assert_untouched, build, record
from support.cli import SWOOP_CLI, cli_json, codes
from support.sim import demo_elf, run_sim

BITS = {"IACCVIOL": 0, "DACCVIOL": 1, "MMARVALID": 7, "IBUSERR": 8, "PRECISERR": 9,
        "IMPRECISERR": 10, "UNSTKERR": 11, "STKERR": 12, "BFARVALID": 15, "UNDEFINSTR": 16,
        "INVSTATE": 17, "INVPC": 18, "NOCP": 19, "UNALIGNED": 24, "DIVBYZERO": 25,
        "FORCED": 32 + 30, "DEBUGEVT": 32 + 31}
KINDS = {3: "HardFault", 4: "MemManage", 5: "BusFault", 6: "UsageFault"}
REGISTERS = [f"r{number}" for number in range(13)] + ["sp", "lr"]
FP = ("WITH_FP", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16")
M0 = ("-mcpu=cortex-m0plus", "-masm-syntax-unified")
SLOW = "--clock 4M"


def crashes(folder, kind, *macros):
    return build(folder, "crashes", f"KIND={kind}", *macros)


def inspect(elf, board="", *options):
    result, truth = run_sim([SWOOP_CLI, "inspect", "--elf", elf, "--format", "json", *options],
                            "--lockstep", "--elf", elf, *SLOW.split(), *board.split())
    assert result.returncode == 0, result.stderr
    assert_left_as_found(truth)
    return json.loads(result.stdout), truth


def assert_left_as_found(truth):
    assert (truth["changed_registers"], truth["violations"], truth["resets"]) == ({}, [], 0)


def true_causes(true):
    bits = int(true["hfsr"], 16) << 32 | int(true["cfsr"], 16)
    return {name for name, bit in BITS.items() if bits >> bit & 1}


def addresses(fault):
    return [row["address"] for row in fault["backtrace"] if not row["inlined"]]


def functions(fault):
    return [row["function"] for row in fault["backtrace"]]


def assert_true_registers(fault, true, unknown=()):
    """Each is right, or withheld for a reason."""
    given = fault["registers"]
    assert {name for name in REGISTERS if given[name] is None} <= set(unknown)
    for name, value in zip(REGISTERS, true["registers"]):
        assert given[name] in (None, value), name
    assert given["pc"] == true["pc"]


def assert_true_place(fault, true, unknown=()):
    assert fault["address"] == true["pc"]
    assert addresses(fault) == true["frames"][:len(addresses(fault))]
    assert functions(fault)[-1] in ("work", "Reset_Handler")
    assert_true_registers(fault, true, unknown)


@pytest.mark.parametrize("kind, macros, words", [
    ("bad_read", (), "read of address 0x30000010, which gave a bus error"),
    ("bad_read", ("-O0", "ON_PSP", "REPORTS", "SEPARATE"), "read of address 0x30000010"),
    ("null_read", ("ON_PSP", *FP), "read of address 0x00000004, which the MPU forbids"),
    ("null_write", ("-O0", "SEPARATE", *FP), "write to address 0x00000008"),
    ("undefined", ("IN_HANDLER", "ON_PSP", "SEPARATE", "REPORTS"), "undefined instruction"),
    ("unaligned", ("IN_HANDLER", "-O0"), "read of an address that is unaligned"),
    ("divide", ("SEPARATE", "REPORTS"), "division by zero"),
    ("no_fpu", ("ON_PSP",), "FPU or coprocessor that is off"),
    ("breakpoint", ("-O0",), "breakpoint with no debugger"),
])
def test_a_precise_fault(tmp_path, kind, macros, words):
    report, truth = inspect(crashes(tmp_path, kind, *macros))
    [fault], [true] = report["faults"], truth["faults"]
    assert (report["state"], truth["halts"], truth["halted"]) == ("faulted", 1, False)
    assert (fault["kind"], set(fault["causes"])) == (KINDS[true["taken"]], true_causes(true))
    assert (true["taken"] != 3) == ("SEPARATE" in macros and "IN_HANDLER" not in macros)
    assert words in fault["description"] and fault["caveats"] == [] == report["warnings"]
    assert fault["data_address"] == (true.get("address") if kind != "unaligned" else None)
    assert (fault["function"], fault["file"].split("/")[-1]) == (kind, "crashes.c")
    assert_true_place(fault, true, ["r4", "r5", "r6"] if "REPORTS" in macros else [])
    assert [row["function"] for row in report["rows"]] == functions(fault)
    assert fault["thread"] == ("rx" if "ON_PSP" in macros else "(no thread)")
    assert (truth["halt_stacks"][0]["fp_frames"] > 0) == ("WITH_FP" in macros)
    assert any(row["interrupted"] for row in fault["backtrace"]) == ("IN_HANDLER" in macros)


@pytest.mark.parametrize("kind, macros, words", [
    ("null_call", (), "call through a null pointer"),
    ("null_call", ("-O0", "ON_PSP", "SEPARATE"), "call through a null pointer"),
    ("wild_call", ("IN_HANDLER",), "call to address 0x30000010, where no memory answers"),
    ("device_call", ("ON_PSP",), "call to address 0x40000000, from which code may not run"),
])
def test_a_bad_call_names_its_caller(tmp_path, kind, macros, words):
    report, truth = inspect(crashes(tmp_path, kind, *macros))
    [fault], [true] = report["faults"], truth["faults"]
    assert (fault["description"], set(fault["causes"])) == (words, true_causes(true))
    assert int(fault["address"], 16) == int(true["frames"][1], 16) - 2
    assert fault["instruction"].startswith("blx ")
    assert functions(fault)[:4] == ["call", kind, "crash", "step"]
    assert addresses(fault)[1:] == true["frames"][2:len(addresses(fault)) + 1]
    assert_true_registers(fault, true)


@pytest.mark.parametrize("macros", [(), ("-O0", "ON_PSP", "SEPARATE")])
def test_an_imprecise_fault_blames_no_instruction(tmp_path, macros):
    report, truth = inspect(crashes(tmp_path, "bad_write", *macros))
    [fault], [true] = report["faults"], truth["faults"]
    assert set(fault["causes"]) == true_causes(true) >= {"IMPRECISERR"}
    assert [fault[key] for key in ("address", "function", "data_address")] == [None] * 3
    assert "imprecise" in fault["description"] and "imprecise" in fault["caveats"][0]
    assert fault["registers"]["pc"] != true["pc"] and "crash" in functions(fault)


@pytest.mark.parametrize("kind, words", [("bad_stack", "broken stack"),
                                         ("bad_return", "EXC_RETURN"),
                                         ("bad_unstack", "broken stack")])
def test_a_fault_without_a_frame_gives_no_backtrace(tmp_path, kind, words):
    report, truth = inspect(crashes(tmp_path, kind, "ON_PSP"))
    [fault], [true] = report["faults"], truth["faults"]
    assert set(fault["causes"]) == true_causes(true) and words in fault["description"]
    assert (fault["address"], fault["registers"]["pc"], report["rows"]) == (None, None, [])
    assert "no exception frame" in fault["caveats"][0]


@pytest.mark.parametrize("macros, probe", [((), "jlink"), (("-O0", "ON_PSP"), "stlink-old")])
def test_a_locked_up_core_stays_so(tmp_path, macros, probe):
    report, truth = inspect(crashes(tmp_path, "bad_read", "LOCKS_UP", *macros), f"--probe {probe}")
    [fault], [first, second] = report["faults"], truth["faults"]
    assert (report["state"], fault["kind"], truth["locked_up"]) == ("locked-up", "lock-up", True)
    assert set(fault["causes"]) == true_causes(first) | true_causes(second)
    assert_true_place(fault, first, REGISTERS[4:12])


def test_a_padded_frame_and_a_handler_that_sleeps(tmp_path):
    report, truth = inspect(crashes(tmp_path, "bad_read", "-O0", "SLEEPS"))
    assert (report["state"], truth["halt_stacks"][0]["padded_frames"]) == ("faulted", 1)
    assert_true_place(report["faults"][0], truth["faults"][0])


def test_a_core_without_status_registers(tmp_path):
    report, truth = inspect(crashes(tmp_path, "bad_read", "ON_PSP", *M0),
                            "--chip stm32g0 --probe cmsis-dap")
    [fault], [true] = report["faults"], truth["faults"]
    assert (fault["causes"], fault["cfsr"], true["cfsr"]) == ([], None, "0x00000000")
    assert fault["description"].startswith("probably a read")
    assert_true_place(fault, true)


def test_armv8m_stores_precisely(tmp_path):
    report, truth = inspect(crashes(tmp_path, "bad_write", "SEPARATE"), "--chip stm32u5")
    assert report["faults"][0]["description"].startswith("write to address 0x30000010")
    assert_true_place(report["faults"][0], truth["faults"][0])


def test_a_core_that_a_debugger_holds_in_the_handler_stays_halted(tmp_path):
    report, truth = inspect(crashes(tmp_path, "divide"), "--halt-at 50ms")
    assert (report["state"], truth["halted"], truth["halts"]) == ("halted", True, 0)
    assert_true_place(report["faults"][0], truth["faults"][0])


def test_a_garbled_transfer_costs_no_inspection(tmp_path):
    report, truth = inspect(crashes(tmp_path, "divide", "ON_PSP"),
                            "--probe cmsis-dap --garble-every 550")
    assert not truth["halted"]
    assert_true_place(report["faults"][0], truth["faults"][0])


def test_a_sound_board_is_not_halted(tmp_path):
    for elf, state in [(crashes(tmp_path, "divide", "WHEN=9999", "PROBES"), "running"),
                       (build(tmp_path, "failing", "RESTS", "WHEN=0"), "sleeping"),
                       (build(tmp_path, "failing", "EMULATES", "WHEN=0"), "running")]:
        report, truth = inspect(elf)
        assert (report["state"], report["faults"], report["rows"]) == (state, [], [])
        assert_untouched(truth)


def test_another_builds_elf_is_noticed(tmp_path):
    result, _ = run_sim([SWOOP_CLI, "inspect", "--elf", demo_elf(), "--format", "json"],
                        "--lockstep", "--elf", crashes(tmp_path, "divide"), *SLOW.split())
    assert "elf-mismatch" in codes(json.loads(result.stdout))


def test_the_instruction_rules_out_an_earlier_faults_bits(tmp_path):
    report, truth = inspect(crashes(tmp_path, "divide", "PROBES"))
    assert "PRECISERR" in true_causes(truth["faults"][0])
    assert set(report["faults"][0]["causes"]) == true_causes(truth["faults"][1])


@pytest.mark.parametrize("kind, mode, words", [
    ("null_read", "swo", "access to address 0x00000004, which the MPU forbids"),
    ("divide", "poll", "division by zero"),
])
def test_a_recording_gives_the_cause_without_a_halt(tmp_path, kind, mode, words):
    run = record(SLOW, f"--mode {mode}", duration="500ms",
                 firmware=crashes(tmp_path, kind, "WHEN=120", "PROBES", "SEPARATE"))
    [fault], [_, true] = run.report["faults"], run.truth["faults"]
    assert (fault["kind"], set(fault["causes"])) == (KINDS[true["taken"]], true_causes(true))
    assert fault["description"] == words and words in run.warning("fault")
    assert [fault[key] for key in ("address", "function", "file", "line")] == [None] * 4


def test_a_fault_from_before_the_recording_is_given_no_moment(tmp_path):
    run = record(SLOW, "--mode poll", duration="100ms", firmware=crashes(tmp_path, "divide"))
    assert "took a HardFault by " in run.warning("fault")
    assert "before the recording" in run.report["faults"][0]["caveats"][0]


def test_a_repeated_bit_vouches_for_no_address(tmp_path):
    run = record(SLOW, "--mode poll", duration="400ms",
                 firmware=crashes(tmp_path, "bad_read", "WHEN=90", "PROBES"))
    [fault] = run.report["faults"]
    assert (fault["causes"], fault["data_address"]) == ([], None)
    assert "earlier fault" in fault["caveats"][0]


@pytest.mark.parametrize("mode, habit", [("swo", "LOCKS_UP"), ("poll", "LOCKS_UP"),
                                         ("stacks", "REPORTS"), ("poll", "RESETS=150000")])
def test_inspecting_while_recording(tmp_path, mode, habit):
    run = record(SLOW, f"--mode {mode} --inspect-faults --threads", duration="650ms",
                 untouched=False,
                 firmware=crashes(tmp_path, "bad_read", "WHEN=110", "ON_PSP", habit))
    assert_left_as_found(run.truth)
    assert mode == "stacks" or run.truth["halts"] == 1
    assert (run.truth["locked_up"], run.truth["halted"]) == (habit == "LOCKS_UP", False)
    assert_true_place(run.report["faults"][0], run.truth["faults"][0], REGISTERS[4:12])
    assert run.report["faults"][0]["thread"] == "rx"
    assert "It was in crash." in run.warning("fault")


def test_a_session_keeps_the_fault_and_what_led_up_to_it(tmp_path):
    session, copy = tmp_path / "run.swoop", tmp_path / "copy.swoop"
    run = record(SLOW, f"--mode swo --inspect-faults --console --watch ticks -o {session}",
                 duration="800ms", untouched=False,
                 firmware=crashes(tmp_path, "null_read", "WHEN=160", "REPORTS"))
    assert_left_as_found(run.truth)
    assert (run.truth["halts"], run.codes) == (1, {"fault"})
    assert "read of address 0x00000004" in run.warning("fault")
    subprocess.run([SWOOP_CLI, "import", session, "-o", copy], check=True, capture_output=True)
    assert cli_json("report", copy)["faults"] == run.report["faults"]
    assert cli_json("report", copy, "--until", "50ms")["faults"] == []

    [fault] = cli_json("faults", copy)["faults"]
    times = [row["time_s"] for row in fault["before"]]
    assert times == sorted(times) and times[-1] <= fault["time_s"]
    last = {row["kind"]: row["text"] for row in fault["before"]}
    assert (last["console"], last["variable"]) == ("<ok>", "ticks = 160")
    assert last["sample"].split(",")[0] in ("filter", "work", "step", "crash", "on_tick")

    def text(form):
        return subprocess.check_output([SWOOP_CLI, "faults", copy, "--format", form], text=True)
    assert [row["function"] for row in csv.DictReader(text("csv").splitlines())] == functions(fault)
    table = text("table")
    assert all(words in table for words in ("HardFault at about", "step (crashes.c:", "<ok>"))
