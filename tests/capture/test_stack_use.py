"""Stack use, against firmware whose stacks have known depths."""

import csv
import shutil
import sqlite3

import pytest
from recording import build, record
from support import SOURCE
from support.cli import SWOOP_CLI, cli, cli_json, codes
from support.sim import run_sim

RADIO = "=rädio<b>"
TRUE = {"sensor": (1024, 400, True), RADIO: (512, 480, True), "parked": (804, 64, True)}
KERNELS = ["FREERTOS", "ZEPHYR", "THREADX", "RTX5", "LITEOS"]


class Stacks:
    def __init__(self, folder, macros, options="--mode poll", board="", duration="100ms"):
        self.session = folder / "run.swoop"
        self.run = record(board, f"--stack-use {options} -o {self.session}", duration=duration,
                          firmware=build(folder, "depths", *macros.split()),
                          untouched="stacks" not in options and "sleep" not in options)
        report = cli_json("stack-use", self.session)
        self.is_complete = "stacks-incomplete" not in codes(report)
        self.rows = {row["thread"]: row for row in report["rows"]}
        assert len(self.rows) == len(report["rows"])
        self.threads = {name: figures(row) for name, row in self.rows.items() if name != "(main)"}

    def check(self, *limits, status):
        return cli("check", self.session, *(f"--max-stack={limit}" for limit in limits),
                   status=status)


def figures(row):
    return row["size"], row["used"], row["exact"]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Stacks(tmp_path_factory.mktemp("plain"),
                  "FREERTOS PAINTS -Wl,--defsym=_Min_Stack_Size=2048", "--mode swo")


@pytest.mark.parametrize("macros", [
    "FREERTOS_SMP MPU", "FREERTOS HIGH_ADDRESS POOLED", "FREERTOS HEAP", "ZEPHYR",
    "ZEPHYR SENTINEL", "THREADX", "THREADX RANDOM_FILL", "RTX5", "LITEOS"])
def test_marks_are_true(tmp_path, macros):
    stacks = Stacks(tmp_path, macros)
    assert stacks.threads == TRUE and stacks.is_complete
    if "ZEPHYR" in macros:
        assert figures(stacks.rows["(main)"]) == (640, 200, True)


def test_reading_stacks_costs_no_trace(plain):
    assert plain.threads == TRUE and figures(plain.rows["(main)"]) == (2048, 600, True)
    assert plain.run.codes == set()
    plain.run.assert_true_shares()


@pytest.mark.parametrize("symbols", ["__StackLimit=0x2001F800", "_stack_end=0x2001F800",
                                     "__StackBottom=0x2001F800,--defsym=__StackLimit=0x20010000"])
def test_the_linkers_symbols_bound_the_main_stack(tmp_path, symbols):
    stacks = Stacks(tmp_path, f"PAINTS -Wl,--defsym={symbols}", duration="20ms")
    assert [figures(row) for row in stacks.rows.values()] == [(2048, 600, True)]
    assert "no thread" in stacks.check("*=50%", status=1).stderr


def test_a_size_that_cannot_be_known_is_withheld(tmp_path):
    stacks = Stacks(tmp_path, "FREERTOS POOLED")
    assert stacks.threads == dict.fromkeys(TRUE, (None, None, True))
    assert {name: stacks.rows[name]["free"] for name in TRUE} == {
        name: size - used for name, (size, used, _) in TRUE.items()}
    assert "configRECORD_STACK_HIGH_ADDRESS" in stacks.check("sensor=99%", status=1).stderr


def test_without_a_fill_the_saved_pointer_is_a_lower_bound(tmp_path):
    stacks = Stacks(tmp_path, "ZEPHYR NO_FILL")
    assert stacks.threads == {name: (size, 64, False) for name, (size, _, _) in TRUE.items()}
    assert figures(stacks.rows["(main)"]) == (640, None, False)
    table = cli("stack-use", stacks.session).stdout
    assert "≥ 64" in table and table.count("CONFIG_INIT_STACKS=y") == 1
    assert "CONFIG_INIT_STACKS" in stacks.check("sensor=99%", status=1).stderr
    assert "at least 64 bytes" in stacks.check("sensor=63", status=3).stdout


@pytest.mark.parametrize("probe", ["stlink-v2", "jlink"])
def test_halts_deepen_a_lower_bound(tmp_path, probe):
    stacks = Stacks(tmp_path, "RTX5 NO_FILL RUNS_DEEP", "--mode stacks", f"--probe {probe}",
                    "1500ms")
    assert stacks.threads["parked"] == (804, 400, False)
    assert stacks.threads["sensor"] == (1024, 64, False)


def test_halts_give_the_main_stack_a_lower_bound(tmp_path):
    _, used, exact = figures(Stacks(tmp_path, "", "--mode stacks").rows["(main)"])
    assert 8 <= used <= 64 and not exact


@pytest.mark.parametrize("kernel", ["FREERTOS", "RTX5"])
def test_an_overflow_is_said_to_be_one(tmp_path, kernel):
    stacks = Stacks(tmp_path, f"{kernel} OVERFLOWS")
    assert stacks.threads == TRUE | {RADIO: (512, 512, False)}
    assert [name for name, row in stacks.rows.items() if row["overflowed"]] == [RADIO]
    assert "has overflowed" in stacks.check("*=100%", status=3).stderr


@pytest.mark.parametrize("kernel, mode, turn", [*((kernel, "poll", 260) for kernel in KERNELS),
                                                ("FREERTOS", "swo", 400)])
def test_threads_that_come_and_go_are_listed(tmp_path, kernel, mode, turn):
    """The turn comes about 0.2 s after that mode's first sample."""
    stacks = Stacks(tmp_path, f"{kernel} CHANGES={turn}", f"--mode {mode}", duration="500ms")
    assert stacks.threads == TRUE | {"sensor": (1024, 720, True), RADIO: (512, 480, False),
                                     "visitor": (256, 80, True)}
    assert "ended" in stacks.rows[RADIO]["note"] and stacks.is_complete


@pytest.mark.parametrize("kernel, board", [*((kernel, "") for kernel in KERNELS),
                                           ("FREERTOS", "--probe jlink")])
def test_churn_gives_no_wrong_figure(tmp_path, kernel, board):
    stacks = Stacks(tmp_path, f"{kernel} CHURNS", board=board, duration="700ms")
    assert stacks.threads.pop("visitor", (256, 80))[:2] == (256, 80)
    assert stacks.threads == TRUE


@pytest.mark.parametrize("macros", ["ZEPHYR DAMAGE=0x40020000", "ZEPHYR DAMAGE=0x3FFFFF00",
                                    "THREADX DAMAGE=blocks+1", "THREADX DAMAGE=first"])
def test_a_damaged_list_is_reported(tmp_path, macros):
    stacks = Stacks(tmp_path, macros, duration="500ms")
    cut_off = "sensor" if "ZEPHYR" in macros else "parked"
    assert stacks.threads == TRUE | {cut_off: (*TRUE[cut_off][:2], False)}
    assert not stacks.is_complete
    stacks.check("*=100%", status=1)
    stacks.check(f"{RADIO}=100%", status=0)


def test_a_kernel_without_a_list_names_its_option(tmp_path):
    stacks = Stacks(tmp_path, "ZEPHYR UNLISTED")
    assert stacks.threads == {"sensor": TRUE["sensor"]}
    assert "CONFIG_THREAD_MONITOR" in stacks.check("*=100%", status=1).stderr


@pytest.mark.parametrize("probe", ["stlink-v2", "jlink"])
def test_zeros_in_sleep_are_not_believed(tmp_path, probe):
    stacks = Stacks(tmp_path, "FREERTOS SLEEPS", "--mode poll --no-debug-sleep", f"--probe {probe}",
                    "500ms")
    assert stacks.threads == TRUE and stacks.is_complete
    assert stacks.run.truth["sleep_cycles"] > 0 and stacks.run.truth["halts"] == 0


@pytest.mark.parametrize("limits, status", [
    (["sensor=400"], 0), (["sensor=399B"], 3), ([f"{RADIO}=93.75%"], 0), ([f"{RADIO}=93.7%"], 3),
    (["*=80%"], 3), (["*=40%", f"{RADIO}=95%"], 0), (["*=500"], 0), (["500"], 3),
    (["(main)=30%", "parked=7%"], 3), (["nobody=1%"], 1), (["sensor=101%"], 2), (["sensor=1.5"], 2),
    (["=5%"], 2), (["sensor"], 2)])
def test_the_gate(plain, limits, status):
    plain.check(*limits, status=status)


def test_formats_and_filters(plain):
    rows = csv.DictReader(cli("stack-use", plain.session, "--format", "csv").stdout.splitlines())
    assert [(row["thread"], row["free"]) for row in rows] == [
        ("(main)", "1448"), ("'" + RADIO, "32"), ("sensor", "624"), ("parked", "740")]
    chosen = cli_json("stack-use", plain.session, "--thread", "parked")
    assert chosen["rows"] == [plain.rows["parked"]]
    assert "sensor" in cli("stack-use", plain.session, "--thread", "sensr", status=1).stderr
    row, = cli_json("check", plain.session, "--max-stack", "sensor=50%")["rows"]
    assert (row["check"], row["function"], row["value"]) == ("max-stack", "sensor", 400 / 1024)


def test_record_prints_the_table(plain):
    result, _ = run_sim([SWOOP_CLI, "record", "--elf", plain.run.elf, "--stack-use", "--duration",
                         "20ms"], "--lockstep", "--elf", plain.run.elf)
    assert result.stdout.endswith("\n" + cli("stack-use", plain.session).stdout)


def test_sessions_keep_it(plain, tmp_path):
    cli("import", plain.session, "-o", tmp_path / "copy.swoop")
    assert cli_json("stack-use", tmp_path / "copy.swoop")["rows"] == list(plain.rows.values())

    killed = shutil.copy(plain.session, tmp_path)
    with sqlite3.connect(killed) as db:
        db.execute("UPDATE meta SET value = 0 WHERE name = 'complete'")
    assert not any(row["exact"] for row in cli_json("stack-use", killed)["rows"])


@pytest.mark.parametrize("version", [1, 2, 3])
def test_older_sessions_have_none(version):
    session = SOURCE / f"tests/cli/fixtures/version-{version}.swoop"
    assert cli_json("stack-use", session)["rows"] == []
    assert "--stack-use" in cli("check", session, "--max-stack", "80%", status=1).stderr


def test_the_demo_keeps_what_freertos_would(tmp_path):
    record("", f"--stack-use -o {tmp_path}/demo.swoop", duration="200ms")
    rows = cli_json("stack-use", tmp_path / "demo.swoop")["rows"]
    assert {row["thread"]: row["size"] for row in rows} == {
        "(main)": 1024, "modbus": 2048, "analysis": 2048, "logger": 2048, "IDLE": 2048}
    assert all(row["exact"] and 32 <= row["used"] < row["size"] / 2 for row in rows)
