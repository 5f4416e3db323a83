"""Idle code in captures that hold nothing but addresses."""

import pytest

from support.cli import cli_json, itm
from support.firmware import assemble, run
from support.scribe import timed, write_session


def firmware(path, functions, variables=(), extra=""):
    """`functions` gives each one's instructions. Returns the ELF, and its symbols' addresses."""
    text = [f".global {name}\n.type {name}, %function\n{name}: {body}\n.size {name}, . - {name}"
            for name, body in functions.items()]
    text += [extra, ".bss"] + [f".type {name}, %object\n{name}: .space 4" for name in variables]
    elf = assemble(path, "\n".join(text))
    rows = map(str.split, run("arm-none-eabi-nm", elf).splitlines())
    return elf, {row[2]: int(row[0], 16) & ~1 for row in rows if len(row) == 3}


def report(folder, built, samples, *options):
    elf, addresses = built
    capture = folder / "capture.swo"
    capture.write_bytes(itm(addresses[name] for name, count in samples.items()
                            for _ in range(count)))
    return cli_json("report", capture, "--elf", elf, *options)


def idle_rows(result):
    return {row["function"] for row in result["rows"] if row["idle"]}


@pytest.mark.parametrize("variable, loop", [
    ("pxCurrentTCB", "prvIdleTask"), ("pxCurrentTCBs", "prvPassiveIdleTask"), ("_kernel", "idle"),
    ("osRtxInfo", "osRtxIdleThread"), ("g_losTask", "OsIdleTask"), ("g_stLosTask", "osIdleTask"),
    ("ch_system", "__idle_thread"), ("ch_idle_thread_wa", "_idle_thread"),
    ("rt_current_thread", "rt_thread_idle_entry"), ("_object_container", "idle_thread_entry"),
    ("g_readytorun", "up_idle"), ("sched_active_thread", "sched_arch_idle"),
    ("OSTCBCurPtr", "OS_IdleTask")])
def test_an_idle_loop_is_idle_only_with_its_kernel(tmp_path, variable, loop):
    functions = {"work": "bx lr", loop: "b ."}
    samples = {"work": 300, loop: 700}
    found = report(tmp_path, firmware(tmp_path / "a.elf", functions, [variable]), samples)
    assert (found["load"], idle_rows(found)) == (pytest.approx(0.3), {loop})
    found = report(tmp_path, firmware(tmp_path / "b.elf", functions, ["other"]), samples)
    assert (found["load"], idle_rows(found)) == (1, set())


def test_what_only_the_idle_loop_calls_is_idle(tmp_path):
    functions = {
        "work": "bl shared; movw r0, #:lower16:moved; movt r0, #:upper16:moved; bx lr",
        "prvIdleTask": "bl hook; bl shared; bl stored; bl moved; b prvIdleTask",
        "hook": "b.w feed_watchdog", "feed_watchdog": "bx lr",
        "shared": "b.w below_shared", "below_shared": "bx lr", "stored": "bx lr", "moved": "bx lr"}
    built = firmware(tmp_path / "a.elf", functions, ["pxCurrentTCB"],
                     ".data\n.balign 4\n.word stored")
    found = report(tmp_path, built, dict.fromkeys(functions, 100))
    assert idle_rows(found) == {"prvIdleTask", "hook", "feed_watchdog"}


def test_constants_and_padding_call_nothing(tmp_path):
    """0xE7FA, 8 bytes after a function's entry, reads as a branch to it."""
    functions = {"prvIdleTask": "bl hook; bl feed; b prvIdleTask", "hook": "nop; bx lr",
                 "work": "nop; bx lr; .short 0xE7FA, 0", "feed": "nop; nop; nop; bx lr"}
    built = firmware(tmp_path / "a.elf", functions, ["pxCurrentTCB"], ".inst.n 0xE7FA")
    found = report(tmp_path, built, dict.fromkeys(functions, 100))
    assert idle_rows(found) == {"prvIdleTask", "hook", "feed"}


def test_nuttx_idles_in_the_function_that_started_it(tmp_path):
    functions = {"nx_start": "bl nx_bringup; 1: bl up_idle; b 1b", "nx_bringup": "bx lr",
                 "up_idle": "bx lr"}
    built = firmware(tmp_path / "a.elf", functions, ["g_readytorun"])
    found = report(tmp_path, built, dict.fromkeys(functions, 100))
    assert idle_rows(found) == {"nx_start", "up_idle"}


def test_the_hooks_that_rt_thread_is_given_are_idle(tmp_path):
    functions = {
        "main": """ldr r0, =timeout; bl rt_timer_init; bl rt_thread_idle_sethook
                   ldr r0, =hook; bl rt_thread_idle_sethook
                   movw r0, #:lower16:moved; movt r0, #:upper16:moved; b.w rt_thread_idle_sethook
                   .ltorg""",
        "rt_thread_idle_sethook": "bx lr", "rt_timer_init": "bx lr", "timeout": "bx lr",
        "idle_thread_entry": "blx r3; b idle_thread_entry", "hook": "b.w feed", "feed": "bx lr",
        "moved": "bx lr"}
    built = firmware(tmp_path / "a.elf", functions, ["rt_current_thread"])
    found = report(tmp_path, built, dict.fromkeys(functions, 100))
    assert idle_rows(found) == {"idle_thread_entry", "hook", "feed", "moved"}


def ucos(tmp_path):
    functions = {"work": "b.w CPU_SR_Save", "OS_IdleTask": "bl CPU_SR_Save; b OS_IdleTask",
                 "CPU_SR_Save": "bx lr", "tick": "b.w CPU_SR_Save"}
    vectors = ".balign 128\n__Vectors: .word 0x20001000, work\n.space 13 * 4\n.word tick"
    return firmware(tmp_path / "a.elf", functions, ["OSTCBCurPtr"], vectors)


@pytest.mark.parametrize("own, load", [(400, 0.3), (10, 600 / 610)])
def test_critical_sections_are_idle_if_the_idle_task_can_account_for_them(tmp_path, own, load):
    found = report(tmp_path, ucos(tmp_path), {"work": 300, "CPU_SR_Save": 300, "OS_IdleTask": own})
    assert found["load"] == pytest.approx(load)


def test_threads_tell_whose_critical_sections_they_are(tmp_path):
    elf, at = ucos(tmp_path)
    worker, idler = 1, 2
    session = write_session(tmp_path / "a.swoop", elf, [
        {"kind": "thread", "id": idler, "name": "idle", "idle": 1},
        *timed((200, [at["CPU_SR_Save"]], worker), (300, [at["CPU_SR_Save"]], idler),
               (500, [at["OS_IdleTask"]], idler))])
    assert cli_json("report", session)["load"] == pytest.approx(0.2)


def test_threadx_idles_in_a_part_of_its_handler(tmp_path):
    handler = """ldr r1, [r2]; cbz r1, __tx_ts_wait
        restore: bx lr
        __tx_ts_wait: ldr r1, [r2]; cbnz r1, __tx_ts_ready
        again: b __tx_ts_wait
        __tx_ts_ready: b restore"""
    built = firmware(tmp_path / "a.elf", {"PendSV_Handler": handler}, ["_tx_thread_current_ptr"])
    found = report(tmp_path, built, {"PendSV_Handler": 100, "__tx_ts_wait": 400, "again": 400,
                                     "__tx_ts_ready": 100})
    assert found["load"] == pytest.approx(0.2)
    assert [(row["function"], row["samples"], row["idle"]) for row in found["rows"]] == [
        ("__tx_ts_wait", 800, True), ("PendSV_Handler", 200, False)]


@pytest.mark.parametrize("loop", ["prvIdleTask", "own_idle_loop"])
def test_handlers_are_busy_and_an_unknown_thread_is_not(tmp_path, loop):
    functions = {"start": "b work", "work": "bx lr", loop: "b .", "tick": "bl advance; bx lr",
                 "advance": "bx lr"}
    vectors = ".balign 128\n__Vectors: .word 0x20001000, start\n.space 13 * 4\n.word tick"
    elf, at = firmware(tmp_path / "a.elf", functions, ["pxCurrentTCB"], vectors)
    worker, idler, unknown = 1, 2, 0
    session = write_session(tmp_path / "a.swoop", elf, [
        {"kind": "thread", "id": idler, "name": "IDLE", "idle": 1},
        *timed((200, [at["work"]], worker), (300, [at[loop]], idler), (50, [at["tick"]], idler),
               (50, [at["advance"]], idler), (100, [at["work"]], unknown),
               (300, [at[loop]], unknown))])
    found = cli_json("report", session)
    assert (found["load"], idle_rows(found)) == (pytest.approx(0.4), {loop})
