"""Threads, against what the simulator saw in the current-thread pointer."""

import math

import pytest
from recording import build, query, record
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


def assert_true_threads(run, session):
    part = {"swo": "traced", "poll": "polled"}.get(run.report["mode"])
    truth = run.truth[part] if part else run.truth
    names = dict(query(session, "SELECT printf('0x%08x', id % 0xffffffff), name FROM threads"))
    found = thread_shares(session)
    assert found.pop(None, 0) < 0.01 and len(found) >= 2 and found.keys() <= set(names.values())
    for value, row in truth["watched"].items():
        share = (row["cycles"] - row["sleep_cycles"]) / truth["cycles"]
        error = math.sqrt(share * (1 - share) / run.report["effective_samples"])
        assert found.get(names.get(value), 0) == pytest.approx(share, abs=max(4 * error, 0.01))


@pytest.fixture
def session(tmp_path):
    return tmp_path / "run.swoop"


@pytest.mark.parametrize("board, mode", [
    ("", "swo"), ("--chip stm32u5", "swo"), ("", "poll"), ("--probe stlink-old", "poll"),
    ("--probe jlink", "poll"), ("", "stacks")])
def test_shares_are_true(session, board, mode):
    run = record(f"{board} --watch pxCurrentTCB", f"--threads --mode {mode} -o {session}",
                 duration="1s" if mode == "swo" else "4s", untouched=mode != "stacks")
    assert run.codes == set() and run.truth["changed_registers"] == {}
    assert_true_threads(run, session)
    assert {"analysis": 0, "IDLE": 1}.items() <= named(session).items()

    slices = dict(query(session, "SELECT thread, count(*) FROM spans WHERE lane = 'Threads' "
                                 "GROUP BY 1"))
    assert bool(slices) == (mode == "swo")
    if mode == "swo":  # the watch outlasts the samples a little
        for value, row in run.truth["traced"]["watched"].items():
            most = run.truth["watched"][value]["switches"] + 1
            assert row["switches"] <= slices.get(int(value, 16), 0) <= most


def lanes(session):
    return {row[0] for row in query(session, "SELECT DISTINCT lane FROM spans")}


@pytest.mark.parametrize("probe, mode", [
    ("stlink-v3", "swo"), ("stlink-v2-1", "poll"), ("jlink", "poll")])
def test_short_handlers_leave_the_load_and_the_threads_true(session, probe, mode):
    run = record(f"--probe {probe} --watch pxCurrentTCB", f"--threads --exceptions -o {session}",
                 duration="2s")  # within one of the demo's turns
    assert run.report["mode"] == mode and ("fell-back" in run.codes) == (mode == "poll")
    assert_true_threads(run, session)
    run.assert_true_shares()
    [(ticks,)] = query(session, "SELECT count(*) FROM spans WHERE name = 'SysTick_Handler'")
    assert ticks > 0.85 * 2 * 250


def test_interrupts_give_way_to_threads_that_are_too_brief_to_poll(tmp_path, session):
    run = record("--watch pxCurrentTCB", f"--threads --exceptions -o {session}",
                 firmware=build(tmp_path, "kernel", "FREERTOS", "BRIEF", "TICKS"))
    assert (run.report["mode"], run.codes, lanes(session)) == ("swo", {"link-full"}, {"Threads"})
    assert "interrupts are not traced" in run.warning("link-full")
    assert_true_threads(run, session)


@pytest.mark.parametrize("probe, codes", [("stlink-old", {"threads-blurred"}), ("jlink", set())])
def test_polled_threads_that_switch_often_keep_their_shares(tmp_path, session, probe, codes):
    run = record(f"--probe {probe} --watch pxCurrentTCB", f"--threads --mode poll -o {session}",
                 duration="2s", firmware=build(tmp_path, "kernel", "FREERTOS", "BRIEF"))
    assert run.codes == codes
    assert_true_threads(run, session)


def test_they_keep_their_functions_too(tmp_path, session):
    record("--probe jlink", f"--threads --mode poll -o {session}",
           firmware=build(tmp_path, "kernel", "FREERTOS", "BRIEF"))
    found = functions_by_thread(session)
    for name, function in [("sensor", "measure"), ("rädio", "report"), ("rest", "rest")]:
        assert found[name][function] > 0.95 * sum(found[name].values())


@pytest.mark.parametrize("from_turn", [0, 100], ids=["from-the-start", "later"])
def test_a_watch_that_misses_changes_is_not_believed(tmp_path, session, from_turn):
    run = record("--probe jlink --watch pxCurrentTCB", f"--threads -o {session}", duration="2s",
                 untouched=False,
                 firmware=build(tmp_path, "kernel", "FREERTOS", f"MUTES_WATCH={from_turn}"))
    assert run.report["mode"] == "poll" and "comparator" in run.warning("no-events")
    assert_true_threads(run, session)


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
    record("", f"--threads --mode poll -o {session}", firmware=elf, duration="300ms")
    assert named(session) == threads
    assert {"sensor": "measure", "rädio": "report"}.items() <= hottest(session).items()
    symbols = {int(row[0], 16) & ~1: row[2]
               for row in map(str.split, run_tool("arm-none-eabi-nm", elf).splitlines())}
    assert sorted(symbols[row[0]] for row in query(
        session, "SELECT entry FROM threads WHERE entry != 0")) == sorted(entries)


def test_a_sample_belongs_to_the_thread_that_ran_it(tmp_path, session):
    elf = build(tmp_path, "kernel", "ZEPHYR")
    record("", f"--threads --mode swo -o {session}", firmware=elf, duration="400ms")
    found = functions_by_thread(session)
    for name, function in [("sensor", "measure"), ("rädio", "report"), ("rest", "rest")]:
        assert function in found[name]
        assert found[name].keys() <= {function, "Reset_Handler"}
    assert None not in thread_shares(session)


def test_static_variables_are_found_after_link_time_optimisation(tmp_path, session):
    elf = build(tmp_path, "kernel", "FREERTOS", "-flto")
    record("", f"--threads --mode poll -o {session}", firmware=elf, duration="300ms")
    assert named(session) == NAMED


@pytest.mark.parametrize("mode", ["swo", "poll"])
def test_another_kernel_may_number_its_threads(tmp_path, session, mode):
    elf = build(tmp_path, "kernel")
    record("", f"--thread-pointer scheduler.running --mode {mode} -o {session}",
           firmware=elf, duration="300ms")
    assert hottest(session) == {name: name for name in ["measure", "report", "rest"]}


def test_an_unnamed_thread_is_named_after_its_entry(tmp_path, session):
    elf = build(tmp_path, "kernel", "RTX5", "UNNAMED")
    record("", f"--threads --mode poll -o {session}", firmware=elf, duration="300ms")
    assert thread_shares(session).keys() - {None} == {"measure", "report", "rest"}


def test_a_control_block_that_is_used_again_holds_another_thread(tmp_path, session):
    elf = build(tmp_path, "kernel", "THREADX", "REUSES")
    record("", f"--threads -o {session}", firmware=elf, duration="2s")
    found = functions_by_thread(session)
    assert "report" in found["rädio"] and "report" not in found["updater"]
    assert hottest(session)["updater"] == "upgrade"


def test_after_an_overflow_the_thread_is_unknown_until_it_is_read_again(tmp_path, session):
    elf = build(tmp_path, "kernel", "FREERTOS", "STAYS")
    run = record("", f"--threads --mode swo -o {session}", firmware=elf, duration="2s")
    assert run.truth["packets_dropped"] >= 60 and run.report["overflows"] >= 4
    slices = query(session, "SELECT begin_ns, end_ns FROM spans WHERE lane = 'Threads'")
    overflows = [row[0] for row in query(session, "SELECT time_ns FROM marks WHERE kind = 1")]
    assert len({end for _, end in slices} & set(overflows)) >= 2
    assert thread_shares(session)["sensor"] > 0.9
    assert functions_by_thread(session).keys() == {"sensor"}, run.stderr


@pytest.mark.parametrize("habit, options, codes, kept", [
    ("TAKES_COMPARATORS=3", "--mode swo", set(), {"Threads"}),
    ("TAKES_COMPARATORS=4", "", {"fell-back", "no-events"}, set()),
    ("IDLE_WRITES", "", {"fell-back", "no-events", "link-full"}, set()),
    ("IDLE_WRITES", "--exceptions", {"fell-back", "no-events", "link-full"}, set()),
])
def test_without_a_watch_threads_are_polled(tmp_path, session, habit, options, codes, kept):
    run = record("--watch _tx_thread_current_ptr", f"--threads {options} -o {session}",
                 duration="2s", firmware=build(tmp_path, "kernel", "THREADX", habit))
    assert (run.codes, lanes(session)) == (codes, kept)
    assert_true_threads(run, session)


def test_swo_alone_has_no_threads_without_a_watch(tmp_path, session):
    run = record("", f"--threads --mode swo -o {session}", duration="400ms",
                 firmware=build(tmp_path, "kernel", "THREADX", "TAKES_COMPARATORS=4"))
    assert (run.report["mode"], run.codes, named(session)) == ("swo", {"no-threads"}, {})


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
    record("", f"--thread-pointer _kernel+8 --mode poll -o {session}", firmware=elf,
           duration="300ms")
    assert hottest(session) == {name: name for name in ["measure", "report", "rest"]}


def test_the_demo_has_threads_interrupts_and_text(session):
    record("--probe stlink-v3", f"--threads --exceptions -o {session}")
    assert {"analysis", "modbus", "IDLE"} <= named(session).keys()
    assert ("Interrupts", "SysTick_Handler") in query(session, "SELECT lane, name FROM spans")
    assert query(session, "SELECT text FROM marks WHERE kind = 5")


def test_the_demo_board_comes_with_those_options(session):
    cli("record", "--probe", "demo", "--duration", "1s", "-o", session)
    assert named(session) and lanes(session) == {"Interrupts", "Threads"}
