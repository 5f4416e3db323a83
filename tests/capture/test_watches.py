"""Watching variables, by every write over SWO and by polling."""

from dataclasses import dataclass
from functools import cached_property

import pytest

from recording import Recording, assert_untouched, build, record
from support import BUILD
from support.cli import cli_json
from support.sim import run_sim

FLOAT = ["-mfpu=fpv4-sp-d16", "-mfloat-abi=softfp"]
STATES = ["IDLE", "RUN", "BRAKE"]
WIDE = 0xFFFFFFFFFFFF0000 // 0xFFFF
V3 = "--probe stlink-v3"

# What each variable holds after the turn with this number.
VALUES = {
    "turn": lambda n: n,
    "motor.current": lambda n: -n,
    "motor.speed": lambda n: n / 4,
    "motor.flags.middle": lambda n: n % 128 - 64,
    "odd": lambda n: bool(n % 2),
    "wide": lambda n: WIDE * n % 2**64,
    "low_only": lambda n: 2**40 + n,
    "taps[3]": lambda n: 8 * n + 3,
    "packed.across": lambda n: n // 64 * 0x101,
}
TURNS = range(6000)


@dataclass
class Watching:
    recording: Recording
    session: object

    @cached_property
    def rows(self):
        return {row["name"]: row for row in cli_json("variables", self.session)["rows"]}

    def readings(self, name):
        return cli_json("variables", self.session, "--values", name)["rows"]

    def values(self, name):
        return [row["value"] for row in self.readings(name)]


def watch(folder, names, *macros, board="", options="", duration="500ms", **keywords):
    session = folder / "run.swoop"
    watches = " ".join(f"--watch {name}" for name in names)
    return Watching(record(board, f"{watches} {options} -o {session} --force", duration=duration,
                           firmware=build(folder, "variables", *FLOAT, *macros), **keywords),
                    session)


def assert_every_write(name, values):
    expected = [VALUES[name](n) for n in TURNS]
    assert len(values) > 100
    assert any(values == expected[first:first + len(values)] for first in TURNS), values[:20]


def assert_true_in_order(name, values):
    expected = iter(VALUES[name](n) for n in TURNS)
    changes = [value for value, last in zip(values, [None, *values]) if value != last]
    assert len(changes) > 3 and all(value in expected for value in changes), changes[:20]


@pytest.mark.parametrize("board", ["", f"--chip stm32u5 {V3}", "--chip stm32h7 --probe jlink",
                                   "--chip nrf52 --probe cmsis-dap-stream"])
@pytest.mark.parametrize("names", [["turn", "motor.current", "motor.speed", "odd"],
                                   ["motor.flags.middle", "taps[3]"]], ids=["scalars", "parts"])
def test_every_write_comes_in_order(tmp_path, board, names):
    run = watch(tmp_path, names, "PAUSE=300", board=board)
    assert run.recording.codes == set()
    for name in names:
        assert run.rows[name]["method"] == "every write"
        assert_every_write(name, run.values(name))


@pytest.mark.parametrize("name", ["wide", "low_only"])
def test_the_two_words_of_a_64_bit_write_make_one_value(tmp_path, name):
    run = watch(tmp_path, [name], board=V3, options="--rate 1000")
    assert run.rows[name]["method"] == "every write"

    # With a sample and timestamps, two writes can overflow the chip's FIFO.
    turns = {VALUES[name](n): n for n in TURNS}
    seen = [turns[value] for value in run.values(name)]
    assert len(seen) > 100 and seen == sorted(set(seen))
    assert seen[-1] - seen[0] + 1 - len(seen) <= run.recording.report["overflows"] <= 3


def test_writes_have_their_true_times(tmp_path):
    run = watch(tmp_path, ["turn"], board=f"{V3} --writes turn:4")
    true = {int(write["value"], 16): write["cycle"]
            for write in run.recording.truth["writes"]["turn:4"]}
    offsets = {round(row["time_s"] * 16e6) - true[row["value"]] for row in run.readings("turn")[1:]}
    assert max(offsets) - min(offsets) <= 1


@pytest.mark.parametrize("board, options", [
    ("", "--mode poll"), ("--probe stlink-old", "--mode poll"),
    ("--probe cmsis-dap-hid", "--mode poll"), ("--chip rp2040 --probe cmsis-dap", ""),
    ("--probe jlink", "--mode stacks")])
def test_any_core_and_probe_polls(tmp_path, board, options):
    run = watch(tmp_path, VALUES, "PAUSE=3000", board=board, options=options, duration="3s",
                untouched="stacks" not in options)
    assert run.recording.report["samples"] > 20
    for name in VALUES:
        assert run.rows[name]["method"] == "polled"
        assert_true_in_order(name, run.values(name))


def test_variables_past_the_comparators_are_polled_and_the_profile_stays_true(tmp_path):
    names = ["turn", "motor.speed", "odd", "motor.current", "wide", "packed.across", "still"]
    run = watch(tmp_path, names, "PAUSE=300", board=V3, duration="1s")
    assert [row["method"] for row in run.rows.values()] == ["every write"] * 4 + ["polled"] * 3
    assert run.recording.codes == set() and set(run.values("still")) == {42}
    assert_every_write("turn", run.values("turn"))
    assert_true_in_order("wide", run.values("wide"))
    run.recording.assert_true_shares()


@pytest.mark.parametrize("name, board", [
    ("flood", ""), ("by_dma", "--dma by_dma"), ("in_parts", "")])
def test_what_a_comparator_cannot_follow_is_polled(tmp_path, name, board):
    run = watch(tmp_path, [name, "turn"], board=board)
    assert [row["method"] for row in run.rows.values()] == ["polled", "every write"]
    values = run.values(name)
    assert values == sorted(values) and len(values) > 400 and run.recording.codes == set()


@pytest.mark.parametrize("board", [V3, "--probe stlink-old", "--probe jlink"])
def test_no_value_is_torn(tmp_path, board):
    run = watch(tmp_path, ["racing", "flickering"], board=board, options="--mode poll",
                duration="2s")
    for name in run.rows:
        assert all(value >> 32 == value % 2**32 for value in run.values(name))
    assert run.rows["racing"]["count"] > 500 or "stlink" in board  # which reads too slowly


def test_a_pointer_is_followed_but_never_to_a_peripheral(tmp_path):
    run = watch(tmp_path, ["current->current", "*wild"], duration="1s")
    values = run.values("current->current")
    assert 12345 in values and min(values) < 0
    assert all(value < 0 or value == 12345 for value in values)
    assert run.rows["*wild"]["count"] == 0 and run.recording.codes == set()
    assert "0x40004404" not in run.recording.truth["peripheral_reads"]


def test_a_peripheral_is_read_when_its_address_is_given(tmp_path):
    run = watch(tmp_path, ["0x40004404:u16", "0x4000440c:u32", "0x30000000:u8"],
                board="--probe stlink-old")
    reads = run.recording.truth["peripheral_reads"]
    assert "0x40004404" in reads and "0x40004408" not in reads
    assert run.rows["0x40004404:u16"]["count"] > 0
    assert "0x30000000" in run.recording.warning("not-watched")


@pytest.mark.parametrize("probe", ["stlink-v2-1", "stlink-v3", "jlink", "cmsis-dap"])
def test_no_value_is_stale_behind_a_data_cache(tmp_path, probe):
    run = watch(tmp_path, ["turn"], "CACHES", board=f"--chip stm32h7 --probe {probe}",
                options="--mode poll")
    assert_true_in_order("turn", run.values("turn"))


def test_a_probe_that_cannot_see_through_the_cache_polls_nothing(tmp_path):
    run = watch(tmp_path, ["turn"], "CACHES", board="--chip stm32f7 --probe stlink-old",
                options="--mode poll")
    assert run.rows["turn"]["count"] == 0 and "cache" in run.recording.warning("not-watched")


@pytest.mark.parametrize("probe", ["stlink-v2-1", "stlink-old", "jlink"])
def test_the_zeros_of_a_sleeping_bus_are_no_values(tmp_path, probe):
    run = watch(tmp_path, ["turn", "still"], "SLEEPS", "PAUSE=450", board=f"--probe {probe}",
                options="--no-debug-sleep", duration="2s", untouched=False)
    assert set(run.values("still")) == {42}
    assert_true_in_order("turn", run.values("turn"))


@pytest.mark.parametrize("options", ["", "--mode poll"])
def test_an_enums_value_chooses_the_samples(tmp_path, options):
    run = watch(tmp_path, ["state"], board=V3, options=options, duration="1s")
    texts = [row["text"] for row in run.readings("state")]
    changes = [text for text, last in zip(texts, [None, *texts]) if text != last]
    assert all(STATES.index(b) == (STATES.index(a) + 1) % 3 for a, b in zip(changes, changes[1:]))
    for state, absent in ("RUN", "resting"), ("BRAKE", "running"):
        names = {row["function"] for row in
                 cli_json("report", run.session, "--when", f"state={state}")["rows"]}
        assert absent not in names and names & {"running", "resting"}


def test_a_value_is_unknown_across_a_reset(tmp_path):
    run = watch(tmp_path, ["state", "still"], board=f"{V3} --reset-at 500ms", duration="1s")
    whole = cli_json("report", run.session)
    known = cli_json("report", run.session, "--when", "still=42")
    assert run.values("still") == [42, 42] and known["span_s"] < whole["span_s"] - 0.25


@pytest.mark.parametrize("name, words", [
    ("motor.sped", "speed"), ("tunr", "turn"), ("taps[8]", "8")])
def test_a_wrong_name_is_refused_before_the_board_is_touched(tmp_path, name, words):
    run = watch(tmp_path, [name], status=1).recording
    assert words in run.stderr and run.truth["pcsr_reads"] == 0
    assert not (tmp_path / "run.swoop").exists()


@pytest.mark.parametrize("mode, method", [("auto", "every write"), ("poll", "polled")])
def test_watches_are_added_and_removed_while_recording(tmp_path, mode, method):
    elf, session = build(tmp_path, "variables", *FLOAT), tmp_path / "run.swoop"
    result, truth = run_sim(
        [BUILD / "tests/capture/capture-rewatch", mode, elf, session, "turn", "motor.speed"],
        "--lockstep", "--elf", elf, *V3.split())
    assert result.returncode == 0, result.stderr
    assert_untouched(truth)
    run = Watching(None, session)
    assert [row["method"] for row in run.rows.values()] == [method, method]
    assert run.readings("turn")[-1]["time_s"] < run.readings("motor.speed")[0]["time_s"]
    for name in run.rows:
        assert_true_in_order(name, run.values(name))
