"""embassy's tasks, against what the simulator saw of their code."""

import math
import re

import pytest
from recording import build, record
from support.cli import cli
from support.sim import function_cycles
from test_threads import functions_by_thread, named, thread_shares

SENSOR, MAIN = "0x00000001", "0x00000002"


@pytest.fixture
def session(tmp_path):
    return tmp_path / "run.swoop"


def near(run, share):
    error = math.sqrt(share * (1 - share) / run.report["effective_samples"])
    return pytest.approx(share, abs=max(4 * error, 0.01))


def firmware(folder, *macros):
    """Inlined futures get the names that rustc puts in DWARF, which no C function can have."""
    futures = {"poll_sensor": "__sensor_task::__sensor_task_inner_function",
               "poll_main": "____embassy_main_task"} if "INLINES" in macros else {}
    names = {poll: f"poll<app::{path}::{{async_fn_env#0}}>" for poll, path in futures.items()}
    spelt = {poll: re.sub(r"\W", "_", name) for poll, name in names.items()}
    elf = build(folder, "embassy", *macros, *(f"{poll}={name}" for poll, name in spelt.items()))
    for poll, name in names.items():
        elf.write_bytes(elf.read_bytes().replace(spelt[poll].encode(), name.encode()))
    return elf


@pytest.mark.parametrize("macros, mode", [(["V0"], "swo"), ([], "poll"), (["INLINES"], "swo")])
def test_a_task_has_its_own_code_and_shared_code_has_no_task(tmp_path, session, macros, mode):
    elf = firmware(tmp_path, *macros)
    run = record("--probe jlink --watch running", f"--threads --mode {mode} -o {session}",
                 firmware=elf, duration="400ms")
    assert named(session) == {"sensor": 0, "main": 0, "(idle)": 1}
    truth = run.truth["traced" if mode == "swo" else "polled"]
    total, shared = truth["cycles"], function_cycles(elf, truth)["checksum"]
    found = thread_shares(session)
    assert found[None] == near(run, shared / total)
    for name, value in [("sensor", SENSOR), ("main", MAIN)]:
        assert found[name] == near(run, (truth["watched"][value]["cycles"] - shared / 2) / total)
    assert run.report["load"] == near(run, 1 - truth["sleep_cycles"] / total)
    assert run.report["load"] < 0.8
    assert not any("checksum" in own for own in functions_by_thread(session).values())


def test_stacks_tell_whose_the_shared_code_is(tmp_path, session):
    run = record("--probe jlink --watch running", f"--threads --mode stacks -o {session}",
                 firmware=build(tmp_path, "embassy", "V0"), duration="2s", untouched=False)
    found, truth = thread_shares(session), run.truth
    assert found.get(None, 0) < 0.02
    for name, value in [("sensor", SENSOR), ("main", MAIN)]:
        assert found[name] == near(run, truth["watched"][value]["cycles"] / truth["cycles"])
        assert "checksum" in functions_by_thread(session)[name]


def test_tasks_are_told_apart_only_when_asked(tmp_path, session):
    record("", f"-o {session}", firmware=build(tmp_path, "embassy", "V0"), duration="100ms")
    assert named(session) == {}


def test_a_stream_has_tasks_too(tmp_path, session):
    elf, raw = build(tmp_path, "embassy", "V0"), tmp_path / "run.swo"
    record("", f"--threads --mode swo --save-raw {raw} -o {session}", firmware=elf,
           duration="200ms")
    streamed = tmp_path / "streamed.swoop"
    cli("record", "--stream", "-", "--threads", "--elf", elf, "-o", streamed,
        input=raw.read_bytes())
    assert thread_shares(streamed) == pytest.approx(thread_shares(session), abs=0.01)
