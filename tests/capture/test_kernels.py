"""The rows of ChibiOS, RT-Thread, NuttX, µC/OS-III and RIOT, against the simulator's truth."""

import pytest
from recording import build, query, record
from support.firmware import run as run_tool
from support.sim import function_cycles
from test_threads import ENTRIES, assert_true_threads, named


@pytest.fixture
def session(tmp_path):
    return tmp_path / "run.swoop"


def entries(elf, session):
    symbols = {int(row[0], 16) & ~1: row[2]
               for row in map(str.split, run_tool("arm-none-eabi-nm", elf).splitlines())}
    return {symbols[row[0]] for row in query(session, "SELECT entry FROM threads WHERE entry != 0")}


def assert_true_load(run):
    truth = run.truth["traced" if run.report["mode"] == "swo" else "polled"]
    cycles = function_cycles(run.elf, truth)
    load = (cycles["measure"] + cycles["report"]) / truth["cycles"]
    assert load < 0.87 and run.report["load"] == pytest.approx(load, abs=0.03)


@pytest.mark.parametrize("macros, pointer, idle_name, idle_entry, mode", [
    ("CHIBIOS", "ch0+12", "idle", None, "swo"),
    ("CHIBIOS_6", "ch+12", "idle", None, "poll"),
    ("RT_THREAD_4", "rt_current_thread", "tidle0", "rt_thread_idle_entry", "swo"),
    ("RT_THREAD_5", "rt_current_thread", "tidle0", "idle_thread_entry", "poll"),
    ("RT_THREAD IMITATES", "_cpu", "tidle0", "idle_thread_entry", "swo"),
    ("NUTTX", "g_running_tasks", "rest", "up_idle", "swo"),
    ("EARLY_NUTTX", "g_readytorun", "rest", "up_idle", "poll"),
    ("UCOS", "OSTCBCurPtr", "rest", "OS_IdleTask", "swo"),
    ("RIOT", "sched_active_thread", "idle", None, "poll"),
])
def test_threads_and_load_are_true(tmp_path, session, macros, pointer, idle_name, idle_entry, mode):
    elf = build(tmp_path, "kernel", *macros.split())
    run = record(f"--probe jlink --watch {pointer}", f"--threads --mode {mode} -o {session}",
                 firmware=elf, duration="400ms")
    assert named(session) == {"sensor": 0, "rädio": 0, idle_name: 1}
    assert entries(elf, session) == ({*ENTRIES, idle_entry} if idle_entry else set())
    assert_true_threads(run, session)
    assert_true_load(run)


def test_riots_sleep_is_no_part_of_the_last_thread(tmp_path, session):
    run = record("--watch sched_active_thread", f"--threads --mode swo -o {session}",
                 duration="400ms", firmware=build(tmp_path, "kernel", "RIOT", "NO_IDLE_THREAD"))
    assert named(session) == {"sensor": 0, "rädio": 0}
    assert_true_threads(run, session)
    assert_true_load(run)
    [(slices, exact)] = query(session, "SELECT count(*), total(slack_ns = 0) FROM spans "
                                       "WHERE lane = 'Threads'")
    assert slices > 20 and exact == 0


def test_riots_pendsv_is_said_to_hold_its_sleep(tmp_path, session):
    record("--probe stlink-v3", f"--exceptions -o {session}", duration="100ms",
           firmware=build(tmp_path, "kernel", "RIOT", "NO_IDLE_THREAD"))
    assert ("isr_pendsv and idle time",) in query(session, "SELECT name FROM spans")


def test_a_variable_with_a_common_name_is_no_kernel(tmp_path):
    run = record("", "--threads", firmware=build(tmp_path, "kernel", "scheduler=ch"), status=None)
    assert run.status != 0 and "no kernel that Swoop knows" in run.stderr
