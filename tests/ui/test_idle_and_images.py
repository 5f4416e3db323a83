"""Idle marks, and which ELF the window uses."""

import re

from test_compare_and_export import changes
from test_recording import grows, on_board, stop

from support import SOURCE
from support.cli import cli, cli_json, codes
from support.desktop import Window, unsaved
from support.firmware import CORTEX_M4, run
from support.sim import demo_elf
from support.superloop import superloop, superloop_session


def load(window):
    return float(window.figure("CPU load").rstrip("%") or "nan")


def test_a_busy_wait_is_marked_with_one_click_and_saved(tmp_path):
    session = superloop_session(superloop(tmp_path), work=3000, wait=7000)
    with Window(session) as window:
        window.find("70% of the samples are in a loop that looks like a busy wait, in main")
        window.press("Count as Idle Time")
        window.wait(lambda: load(window) == 30, "the true load")
        window.wait_gone("busy wait")
    assert round(cli_json("report", session)["load"], 2) == 0.3

    session.chmod(0o444)
    content = session.read_bytes()
    with Window(session) as window:
        window.wait(lambda: load(window) == 30, "the saved mark to apply")
        window.press("1 Idle")
        window.find("Count as Busy Again")
        window.key("Home", "Return")
        window.find("file cannot be changed")
        window.wait(lambda: load(window) == 100, "the mark to go")
    assert session.read_bytes() == content


def test_a_mark_follows_the_firmware_to_its_next_build_and_into_compare(tmp_path):
    faster = superloop(tmp_path / "faster", rounds=250, moved=1)
    elf = superloop(tmp_path / "app", rounds=1000)
    with Window(superloop_session(elf, work=9000, wait=1000),
                prefix=on_board("--lockstep", "--elf", faster)) as window:
        window.key("alt+0")
        window.press("Keep as Baseline")
        window.press("Count as Idle Time")
        window.wait(lambda: load(window) == 90, "the mark to apply")
        superloop(tmp_path / "app", rounds=250, moved=1)
        window.press("Record")
        window.find("Stop", "push button")
        grows(window, 2000)
        stop(window)
        window.wait(lambda: [row[0] for row in changes(window)][:1] == ["work"], "work to lead")
        after = re.search(r"→ ([\d.]+)%", window.find("Load 90.00% →").name)[1]
        assert float(after) < 30 and not window.shows("busy wait")
    assert cli_json("report", unsaved()[0])["load"] < 0.3


def test_an_opened_session_is_recorded_again_with_its_own_elf(tmp_path):
    elf = superloop(tmp_path)
    with Window("--elf", demo_elf(), prefix=on_board("--lockstep", "--elf", elf)) as window:
        window.key("ctrl+o")
        window.choose_file("Open a Session", superloop_session(elf, work=3000, wait=7000))
        window.find("app.elf", "push button")
        window.press("Record")
        window.find("Stop", "push button")
        grows(window, 2000)
        stop(window)
        assert window.functions()[:2] == ["main", "work"] and not window.shows("differs")


def test_a_recording_starts_on_the_thread_that_listed_the_probes(tmp_path):
    elf = superloop(tmp_path)
    with Window("--elf", elf, prefix=on_board("--lockstep", "--elf", elf)) as window:
        window.find("ST-LINK")
        window.press("Record")
        grows(window, 2000)
        stop(window)


def test_the_right_elf_mends_a_recording_made_with_the_wrong_one(tmp_path):
    right, session = tmp_path / "right.elf", tmp_path / "run.swoop"
    run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-g", "-nostdlib", "-DTICK=16001", "-DISR_WORK",
        "-DIDLE=1", "-T", SOURCE / "data/demo/stm32f407.ld",
        SOURCE / "tests/capture/firmware/shapes.c", "-o", right)
    with Window("--probe", "jlink", "--elf", superloop(tmp_path), "--exceptions",
                prefix=on_board("--lockstep", "--probe", "jlink", "--elf", right)) as window:
        window.find("differs from the ELF")
        grows(window, 2000)
        stop(window)
        assert [row["name"] for row in cli_json("events", unsaved()[0])["rows"]] != ["tick"]
        window.key("ctrl+e")
        window.choose_file("Choose the Firmware", right)
        window.wait(lambda: "control" in window.functions(), "the right names")
        assert not window.shows("differs from the ELF")
        window.press("Save As…")
        window.choose_file("Save Session", session)
        window.find("Session saved")
    assert [row["name"] for row in cli_json("events", session)["rows"]] == ["tick"]
    assert "elf-mismatch" not in codes(cli_json("report", session))
    cli("check", session, "--max", "control=50%")
