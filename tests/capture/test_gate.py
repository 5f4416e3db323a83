"""A board that fails is noticed in every mode, and `check` refuses what cannot bear a verdict."""

import functools
import sqlite3
import struct
from contextlib import closing

import pytest
from recording import RESET, build, marks, record
from support.cli import cli, cli_json, codes

FAULT = 7
MODES = ["swo", "poll", "stacks"]
LIMIT = ("--max", "filter=95%")


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firmware")
    return functools.cache(lambda name, *macros: build(folder, name, *macros))


def recorded(tmp_path, flashed, mode, board="", options="", duration="2s", **keywords):
    session = tmp_path / "run.swoop"
    options = options or ("--rate 50" if mode == "stacks" else "")
    keywords.setdefault("untouched", mode != "stacks")
    run = record(board, f"--mode {mode} {options} -o {session} --force", firmware=flashed,
                 duration=duration, **keywords)
    return run, session


def refusal(session, *options):
    return cli("check", session, *LIMIT, *options, status=1).stderr


def time_of(run, code):
    [warning] = [item for item in run.report["warnings"] if item["code"] == code]
    return warning["time_s"]


def assert_failure_at_its_time(run, session, code):
    """It fails after 0.7 s of ticks, which halts hold up. A recording starts 0.1 to 0.4 s late."""
    fails_at = pytest.approx(0.7 / (1 - (run.report["halted_share"] or 0)) - 0.25, abs=0.2)
    assert time_of(run, code) == fails_at
    assert marks(session, FAULT)[0] == fails_at
    assert cli_json("report", session)["warnings"] == run.report["warnings"]
    assert f"[{code}]" in refusal(session)
    assert f"[{code}]" in refusal(session, "--from", "1s")
    if run.report["mode"] == "swo":  # the others have too few samples by then
        cli("check", session, *LIMIT, "--until", "300ms")


@pytest.mark.parametrize("habit, mode, board, words", [
    *(("FAULTS", mode, "", "took a HardFault") for mode in MODES),
    *(("LOCKS_UP", mode, "", "locked up") for mode in MODES),
    ("FAULT_BLINKS", "poll", "--chip stm32g0 --probe cmsis-dap", "took a HardFault"),
    ("FAULT_BLINKS", "poll", "--probe stlink-old", "took a HardFault"),
])
def test_a_fault_is_noticed(tmp_path, firmware, habit, mode, board, words):
    run, session = recorded(tmp_path, firmware("failing", habit), mode, board, duration="1400ms")
    assert words in run.warning("fault")
    assert run.codes == ({"fault"} if habit == "FAULT_BLINKS" else {"fault", "stuck"})
    assert_failure_at_its_time(run, session, "fault")


def test_a_fault_just_before_the_end_is_noticed(tmp_path, firmware):
    run, _ = recorded(tmp_path, firmware("failing", "FAULTS"), "swo", duration="560ms")
    assert run.codes == {"fault"}


@pytest.mark.parametrize("mode, rounds", [("swo", 200), ("poll", 100000), ("stacks", 100000)])
def test_a_fault_that_is_answered_with_a_reset_is_noticed(tmp_path, firmware, mode, rounds):
    run, session = recorded(tmp_path, firmware("failing", f"FAULT_RESETS={rounds}"), mode,
                            duration="1s")
    assert run.codes == {"fault", "target-reset"}
    assert "was then reset" in run.warning("fault") and "[fault]" in refusal(session)


@pytest.mark.parametrize("habit, mode", [
    *(("DIES", mode) for mode in MODES), ("ASSERTS", "poll"), ("SPINS", "poll"), ("HANGS", "swo"),
])
def test_firmware_that_stops_working_is_noticed(tmp_path, firmware, habit, mode):
    run, session = recorded(tmp_path, firmware("failing", habit), mode)
    assert run.codes == {"stuck"}
    assert ("asleep" if habit == "DIES" else "in go_wrong") in run.warning("stuck")
    assert_failure_at_its_time(run, session, "stuck")


@pytest.mark.parametrize("habit", ["SPINS", "DIES"])
def test_a_few_halts_a_second_are_enough_to_notice(firmware, habit):
    run = record("--clock 2M", "--mode stacks --rate 5", duration="3s", untouched=False,
                 firmware=firmware("failing", habit, "WHEN=150"))
    assert run.codes == {"stuck"}


@pytest.mark.parametrize("habit, mode, options", [("WAITS", "swo", ""),
                                                  ("HANGS", "poll", "--rate 300")])
def test_a_wait_that_might_yet_end_is_not_judged(tmp_path, firmware, habit, mode, options):
    run, session = recorded(tmp_path, firmware("failing", habit), mode, options=options)
    assert run.codes == {"inactive"}
    assert "[inactive]" in refusal(session, "--from", "1s")


def test_the_end_of_a_long_start_up_is_not_called_stuck(tmp_path, firmware):
    run, _ = recorded(tmp_path, firmware("failing", "STARTS_SLOWLY"), "swo")
    assert run.codes == {"inactive"} and "finished its start-up" in run.warning("inactive")


@pytest.mark.parametrize("habit, mode", [
    ("EMULATES", "poll"), ("EMULATES", "stacks"), ("NAPS", "swo"), ("NAPS", "stacks"),
    ("RESTS", "poll"), ("IDLES_BUSILY", "poll"), ("IN_HANDLERS", "poll"), ("IN_HANDLERS", "stacks"),
])
def test_healthy_firmware_is_left_in_peace(tmp_path, firmware, habit, mode):
    run, session = recorded(tmp_path, firmware("failing", habit, "WHEN=400"), mode,
                            duration="6s" if mode == "stacks" else "2s")
    assert (run.codes, marks(session, FAULT)) == (set(), [])
    cli("check", session, *LIMIT)


# In a capture, a core that never wakes looks like one that is only ever sampled asleep.
@pytest.mark.parametrize("habit, expected", [("SPINS", ["stuck"]), ("DIES", ["stuck", "aliasing"]),
                                             ("RESTS", [])])
def test_a_capture_shows_it_by_its_samples(tmp_path, firmware, habit, expected):
    elf, raw = firmware("failing", habit), tmp_path / "run.swo"
    run, _ = recorded(tmp_path, elf, "swo", options=f"--save-raw {raw}")
    settings = run.report["settings"]
    options = ("--elf", elf, "--clock", settings["clock_hz"], "--interval",
               settings["interval_cycles"])
    assert codes(cli_json("report", raw, *options)) == expected
    cli("check", raw, *options, *LIMIT, status=1 if expected else 0)


@pytest.mark.parametrize("board, code, status", [
    ("--halt-at 700ms", "halted", 0),
    ("--unplug-at 700ms", "probe-lost", 1),
    ("--reflash-at 700ms --reflash-elf {other}", "reflashed", 1),
])
def test_a_recording_that_was_cut_short_is_refused(tmp_path, firmware, board, code, status):
    elf = firmware("failing")
    _, good = recorded(tmp_path, elf, "swo", duration="300ms")
    good = good.rename(tmp_path / "good.swoop")
    _, session = recorded(tmp_path, elf, "swo", board.format(other=firmware("failing", "STEP=5")),
                          duration="1500ms", status=status, untouched=False)
    assert f"[{code}]" in refusal(session)
    assert "The baseline cannot" in refusal(good, "--baseline", session, "--max-growth", "50%")
    cli("check", session, *LIMIT, "--until", "300ms")


@pytest.mark.parametrize("board, code", [("--halt-at 600ms --resume-at 800ms", "halted"),
                                         ("--reset-at 600ms", "target-reset")])
def test_a_range_after_an_interruption_is_judged(tmp_path, firmware, board, code):
    _, session = recorded(tmp_path, firmware("failing"), "swo", board, duration="1500ms")
    assert f"[{code}]" in refusal(session)
    assert f"[{code}]" in refusal(session, "--from", "500ms")
    cli("check", session, *LIMIT, "--from", "1100ms")


@pytest.mark.parametrize("options", [(), ("--from", "100ms")])
def test_many_missing_samples_are_refused(tmp_path, firmware, options):
    _, session = recorded(tmp_path, firmware("failing"), "swo",
                          options="--interval 128 --baud 500k", duration="400ms")
    assert "[missing-samples]" in refusal(session, *options)
    assert "missing-samples" in codes(cli_json("report", session, *options))


@pytest.mark.parametrize("edit, code", [
    ("UPDATE meta SET value = 0 WHERE name = 'complete'", "truncated"),
    ("INSERT INTO warnings VALUES ('aliasing', 'It locked.')", "aliasing"),
    ("UPDATE meta SET value = 2 * value WHERE name = 'expected_samples'", "missing-samples"),
    ("UPDATE flash SET address = address + 0x100000", "flash-unchecked"),
])
def test_a_session_in_doubt_is_refused(tmp_path, firmware, edit, code):
    elf = firmware("failing")
    _, session = recorded(tmp_path, elf, "swo", duration="200ms")
    cli("check", session, *LIMIT, "--elf", elf)
    with closing(sqlite3.connect(session)) as database, database:
        database.execute(edit)
    assert f"[{code}]" in refusal(session, "--elf", elf)


def test_buckets_that_functions_share_are_refused(tmp_path, firmware):
    gmon = tmp_path / "gmon.out"
    gmon.write_bytes(b"gmon\1" + bytes(15) + b"\0" +
                     struct.pack("<4I15sc2H", 0x08000040, 0x08000140, 2, 100, b"seconds", b"s",
                                 900, 100))
    assert "[coarse]" in refusal(gmon, "--elf", firmware("failing"))


@pytest.mark.parametrize("seed", range(1, 5))
@pytest.mark.parametrize("event", ["reset", "reflash"])
def test_an_stlink_that_swallows_the_news_of_a_reset_hides_nothing(tmp_path, firmware, event, seed):
    board = f"--{event}-at {400000 + 371 * seed}us"
    if event == "reflash":
        board += f" --reflash-elf {firmware('shapes', 'SWAP', 'FIXED')}"
    run, _ = recorded(tmp_path, firmware("shapes", "FIXED"), "stacks", board, "--rate 1000",
                      duration="700ms", seed=seed, status=int(event == "reflash"))
    assert run.codes - {"reflashed"} == {"target-reset"}
    assert ("reflashed" in run.codes) == (event == "reflash")


@pytest.mark.parametrize("mode, flag", [("swo", "-O2"), ("poll", "-O0"), ("stacks", "-Os"),
                                        ("poll", "-mslow-flash-data")])
def test_firmware_that_swallows_the_news_of_its_reset_hides_nothing(tmp_path, firmware, mode, flag):
    elf = firmware("failing", "HIDES_RESET", flag)
    run, session = recorded(tmp_path, elf, mode, "--reset-at 600ms", duration="1200ms")
    assert (run.codes, len(marks(session, RESET))) == ({"target-reset"}, 1)
    assert run.truth["changed_registers"] == {}
    run, _ = recorded(tmp_path, elf, mode, duration="300ms")
    assert (run.codes, run.truth["changed_registers"]) == (set(), {})


def test_firmware_that_overwrites_demcr_is_not_taken_to_be_reset(firmware):
    assert record(firmware=firmware("failing", "OVERWRITES_DEMCR"), duration="300ms").codes == set()


@pytest.mark.parametrize("mode", MODES)
def test_a_reflash_whose_reset_leaves_no_sign_mixes_no_builds(tmp_path, firmware, mode):
    new = firmware("failing", "HIDES_RESET", "SPINS", "WHEN=0")
    run, session = recorded(tmp_path, firmware("failing", "WHEN=0", "RESTS"), mode,
                            f"--reflash-at 900ms --reflash-elf {new}", status=1)
    assert run.codes - {"target-reset"} == {"reflashed"} and "only the earlier build" in run.stderr
    assert mode == "stacks" or "target-reset" not in run.codes  # a reset also ends a halt
    spinning = sum(row["share"] for row in run.report["rows"] if not row["isr"])
    assert run.report["samples"] > 0 and spinning < 0.02  # the earlier build only ticks
    assert "[reflashed]" in refusal(session)


@pytest.mark.parametrize("mode", MODES)
def test_the_sampled_code_of_a_large_image_is_compared_first(tmp_path, firmware, mode):
    large = ("shapes", "PAD=900000", "FIXED")
    run, session = recorded(tmp_path, firmware(*large), mode, duration="200ms",
                            elf=firmware(*large, "SWAP"))
    assert run.codes == {"elf-mismatch"} and "[elf-mismatch]" in refusal(session)
    assert codes(cli_json("report", session, "--elf", firmware(*large))) == []


@pytest.mark.parametrize("macros, expected", [((), set()), (("STEP=5",), {"elf-mismatch"})])
def test_code_is_compared_between_sleeps_that_stop_the_bus(tmp_path, firmware, macros, expected):
    run, _ = recorded(tmp_path, firmware("failing"), "poll", options="--no-debug-sleep",
                      duration="300ms", elf=firmware("failing", *macros), untouched=False)
    assert run.codes == expected
    assert run.truth["changed_registers"] == {}


def test_swo_gives_way_to_polling_where_sleep_stops_the_bus():
    run = record("", "--no-debug-sleep", duration="300ms", untouched=False)
    assert (run.report["mode"], run.codes) == ("poll", {"fell-back"})
    assert "--no-debug-sleep" in run.warning("fell-back")
    run.assert_true_shares()
    # Nothing tells beforehand whether a read of the flash will meet the core awake.
    assert run.truth["violations"] == [
        "Memory was accessed while the core slept with its bus clock off"]
    assert (run.truth["changed_registers"], run.truth["halts"]) == ({}, 0)


def test_the_mismatch_follows_the_elf_in_use(tmp_path, firmware):
    right, wrong = firmware("failing"), firmware("failing", "STEP=5")
    _, session = recorded(tmp_path, right, "swo", duration="200ms")
    assert codes(cli_json("report", session, "--elf", wrong)) == ["elf-mismatch"]
    assert "first in control" in refusal(session, "--elf", wrong)

    _, session = recorded(tmp_path, right, "swo", duration="200ms", elf=wrong)
    assert "first in control" in refusal(session)
    cli("check", session, *LIMIT, "--elf", right)
