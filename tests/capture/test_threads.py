"""Threads, against what the simulator saw in the current-thread pointer."""

import math

import pytest
from recording import build, query, record, record_until
from support.cli import cli, cli_json, counts
from support.firmware import run as run_tool

NAMED = {"sensor": 0, "rädio": 0, "rest": 1}
ENTRIES = ["measure", "report"]


def thread_shares(session):
    """The share of all samples that each thread's code has, by name; None stands for no thread."""
    report = cli_json("report", session, "--by", "thread")
    return {None if row["thread"] in (None, "(unknown)") else row["thread"]: row["share"]
            for row in report["rows"]}


def functions_by_thread(session):
    return {name: counts(cli_json("report", session, "--thread", name))
            for name in thread_shares(session) if name is not None}


def hottest(session):
    return {name: max(found, key=found.get) for name, found in functions_by_thread(session).items()}


def named(session):
    return dict(query(session, "SELECT name, idle FROM threads"))


def all_ran(run, threads=3):
    return sum(row["samples"] >= 30 for row in run.report["rows"]) >= threads


def assert_true_threads(run, session):
    part = {"swo": "traced", "poll": "polled"}.get(run.report["mode"])
    truth = run.truth[part] if part else run.truth
    names = dict(query(session, "SELECT printf('0x%08x', id), name FROM threads"))
    awake = {value: row["cycles"] - row["sleep_cycles"] for value, row in truth["watched"].items()}
    total = truth["cycles"]
    found = thread_shares(session)
    unknown = found.pop(None, 0)
    assert unknown < 0.5 and len(found) >= 2 and found.keys() <= set(names.values())
    for value, cycles in awake.items():
        share = cycles / total
        error = math.sqrt(share * (1 - share) / run.report["effective_samples"])
        slack = 4 * error + 0.02 + run.lost_share
        assert -slack - unknown <= found.get(names.get(value), 0) - share <= slack, value


@pytest.fixture
def session(tmp_path):
    return tmp_path / "run.swoop"


@pytest.mark.parametrize("board, mode", [
    ("", "swo"), ("--chip stm32u5", "swo"), ("", "poll"), ("--probe stlink-old", "poll"),
    ("--probe jlink", "poll"), ("", "stacks")])
def test_shares_are_true(session, board, mode):
    run = record_until(lambda run: run.report["effective_samples"] >= 60,
                       f"{board} --watch pxCurrentTCB", f"--threads --mode {mode} -o {session}",
                       duration_ms=600, untouched=mode != "stacks")
    assert run.codes <= {"intrusive"} and run.truth["changed_registers"] == {}
    assert_true_threads(run, session)
    assert {"analysis": 0, "IDLE": 1}.items() <= named(session).items()

    slices = dict(query(session, "SELECT thread, count(*) FROM spans WHERE lane = 'Threads' "
                                 "GROUP BY 1"))
    assert bool(slices) == (mode == "swo")
    if mode == "swo" and run.lossless:  # the watch outlasts the samples a little
        for value, row in run.truth["traced"]["watched"].items():
            most = run.truth["watched"][value]["switches"] + 1
            assert row["switches"] <= slices.get(int(value, 16), 0) <= most


@pytest.mark.parametrize("kernel, threads, entries", [
    ("FREERTOS", NAMED, []),
    ("FREERTOS_SMP", NAMED, []),
    ("ZEPHYR", NAMED, ENTRIES + ["rest"]),
    ("THREADX", {"sensor": 0, "rädio": 0, "(idle)": 1}, ENTRIES),
    ("RTX5", NAMED, ENTRIES + ["rest"]),
    ("EARLY_RTX5", NAMED, []),
    ("LITEOS_M", NAMED, ENTRIES + ["OsIdleTask"]),
    ("LITEOS_5", NAMED, ENTRIES + ["OsIdleTask"]),
    ("EARLY_LITEOS", NAMED, ENTRIES + ["osIdleTask"]),
])
def test_each_kernel_is_found_and_described(tmp_path, session, kernel, threads, entries):
    elf = build(tmp_path, "kernel", kernel)
    record_until(all_ran, "", f"--threads --mode poll -o {session}", firmware=elf, duration_ms=300)
    assert named(session) == threads
    assert {"sensor": "measure", "rädio": "report"}.items() <= hottest(session).items()
    symbols = {int(row[0], 16) & ~1: row[2]
               for row in map(str.split, run_tool("arm-none-eabi-nm", elf).splitlines())}
    assert sorted(symbols[row[0]] for row in query(
        session, "SELECT entry FROM threads WHERE entry != 0")) == sorted(entries)


def test_a_sample_belongs_to_the_thread_that_ran_it(tmp_path, session):
    elf = build(tmp_path, "kernel", "ZEPHYR")
    run = record_until(all_ran, "", f"--threads --mode swo -o {session}", firmware=elf,
                       duration_ms=400)
    found = functions_by_thread(session)
    for name, function in [("sensor", "measure"), ("rädio", "report"), ("rest", "rest")]:
        assert function in found[name]
        assert not run.lossless or found[name].keys() <= {function, "Reset_Handler"}
    assert not run.lossless or None not in thread_shares(session)


def test_static_variables_are_found_after_link_time_optimisation(tmp_path, session):
    elf = build(tmp_path, "kernel", "FREERTOS", "-flto")
    record_until(all_ran, "", f"--threads --mode poll -o {session}", firmware=elf, duration_ms=300)
    assert named(session) == NAMED


@pytest.mark.parametrize("mode", ["swo", "poll"])
def test_another_kernel_may_number_its_threads(tmp_path, session, mode):
    elf = build(tmp_path, "kernel")
    record_until(all_ran, "", f"--thread-pointer scheduler.running --mode {mode} -o {session}",
                 firmware=elf, duration_ms=300)
    assert hottest(session) == {name: name for name in ["measure", "report", "rest"]}


def test_an_unnamed_thread_is_named_after_its_entry(tmp_path, session):
    elf = build(tmp_path, "kernel", "RTX5", "UNNAMED")
    record_until(all_ran, "", f"--threads --mode poll -o {session}", firmware=elf, duration_ms=300)
    assert thread_shares(session).keys() - {None} == {"measure", "report", "rest"}


def test_a_control_block_that_is_used_again_holds_another_thread(tmp_path, session):
    elf = build(tmp_path, "kernel", "THREADX", "REUSES")

    def upgraded(run):  # and the host was in time to see the earlier thread
        found = counts(run.report)
        return found.get("upgrade", 0) > found.get("report", 0) and "rädio" in named(session)

    record_until(upgraded, "", f"--threads -o {session}", firmware=elf, duration_ms=1500)
    found = functions_by_thread(session)
    assert "report" in found["rädio"] and "report" not in found["updater"]
    assert hottest(session)["updater"] == "upgrade"


def test_after_an_overflow_the_thread_is_unknown_until_it_is_read_again(tmp_path, session):
    elf = build(tmp_path, "kernel", "FREERTOS", "STAYS")
    run = record_until(lambda run: run.truth["packets_dropped"] >= 60 and
                       "damaged" not in run.all_codes,
                       "", f"--threads --mode swo -o {session}", firmware=elf, duration_ms=1000)
    slices = query(session, "SELECT begin_ns, end_ns FROM spans WHERE lane = 'Threads'")
    overflows = [row[0] for row in query(session, "SELECT time_ns FROM marks WHERE kind = 1")]
    assert len({end for _, end in slices} & set(overflows)) >= 2
    assert thread_shares(session)["sensor"] > 0.2
    assert functions_by_thread(session).keys() == {"sensor"}, run.stderr


@pytest.mark.parametrize("habit, mode, ends_in, code", [
    ("TAKES_COMPARATORS=3", "auto", "swo", None),
    ("TAKES_COMPARATORS=4", "auto", "poll", "fell-back"),
    ("TAKES_COMPARATORS=4", "swo", "swo", "no-threads"),
    ("IDLE_WRITES", "auto", "poll", "link-full"),
])
def test_without_a_watch_threads_are_polled(tmp_path, session, habit, mode, ends_in, code):
    run = record_until(lambda run: all_ran(run) and (code is None or code in run.codes), "",
                       f"--threads --mode {mode} -o {session}", duration_ms=400,
                       firmware=build(tmp_path, "kernel", "THREADX", habit))
    assert run.report["mode"] == ends_in
    assert code in run.codes if code else not run.codes
    assert ("sensor" in named(session)) == (code != "no-threads")


@pytest.mark.parametrize("macros, options, words", [
    ([], "--threads", "no kernel that Swoop knows"),
    ([], "--thread-pointer running", "no variable “running”"),
    ([], "--thread-pointer scheduler.missing", "no fixed place"),
    (["ZEPHYR"], "--thread-pointer _kernel", "1, 2 or 4 bytes"),
    (["ZEPHYR", "-g0"], "--threads", "seems to use Zephyr"),
    (["ZEPHYR"], "--thread-pointer _kernel+0x10000000", "cannot be read at 0x3"),
])
def test_a_pointer_that_is_not_found_is_an_error(tmp_path, macros, options, words):
    run = record("", options, firmware=build(tmp_path, "kernel", *macros), status=None)
    assert run.status != 0 and words in run.stderr


def test_a_pointer_may_be_given_by_offset_without_debug_information(tmp_path, session):
    elf = build(tmp_path, "kernel", "ZEPHYR", "-g0")
    record_until(all_ran, "", f"--thread-pointer _kernel+8 --mode poll -o {session}", firmware=elf,
                 duration_ms=300)
    assert hottest(session) == {name: name for name in ["measure", "report", "rest"]}


def test_the_demo_shows_everything_unasked(session):
    for duration in ("1s", "5s", "20s"):  # a busy host slows the board down
        cli("record", "--probe", "demo", "--duration", duration, "-o", session, "--force")
        if query(session, "SELECT text FROM marks WHERE kind = 5"):
            break
    assert {"analysis", "modbus", "IDLE"} <= named(session).keys()
    assert ("Interrupts", "SysTick_Handler") in query(session, "SELECT lane, name FROM spans")
    assert query(session, "SELECT text FROM marks WHERE kind = 5")
