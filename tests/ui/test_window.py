"""The real window, under Xvfb."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.cli import cli, cli_json, itm
from support.desktop import Desktop, Window, text_of, xdotool
from support.firmware import assemble, stm32f105_stand_in
from support.project import Project, public_capture
from support.sim import demo_elf, sim_argv


@pytest.fixture(scope="module", autouse=True)
def desktop():
    desktop = Desktop()
    yield desktop
    desktop.close()


def samples(window):
    return int(window.figure("Samples").replace(",", ""))


def names(window):
    return [row[0] for row in window.rows(8)]


def is_live(window):
    return "Recent" in window.headers()


def unsaved():
    return sorted(Path(os.environ["XDG_STATE_HOME"]).glob("swoop/unsaved/*.swoop"))


def on_board(*options):
    return sim_argv([], *options)


def test_the_demo_from_start_page_to_hottest_line():
    with Window() as window:
        window.press("Try the Demo Board")
        window.find("SWO, every")
        first = window.wait(lambda: samples(window), "samples")
        window.wait(lambda: samples(window) > first + 20000, "the count to grow")
        assert is_live(window)

        window.key("ctrl+f", "f", "i", "r")  # alone in the table, its row holds still for the click
        window.wait(lambda: len(window.row_nodes()) == 1, "the search")
        window.click_row("fir_filter")
        window.wait(lambda: "sum += taps[k]" in window.cursor_line()[1], "the hottest line")
        line = window.cursor_line()[0]
        assert "no samples" not in window.find(f"Line {line}: ").name

        # The hotspot moves on, and the selection goes down the table with its function.
        window.key("ctrl+f", "Escape")
        window.wait(lambda: window.rows(1)[0][0] != "fir_filter", "another function to lead")
        window.press("Stop")
        window.wait(lambda: not is_live(window), "the Recent column to go")
        assert "fir_filter" in window.selected()
    rows = cli_json("annotate", unsaved()[0], "fir_filter")["rows"]
    assert max(rows, key=lambda row: row["samples"])["line"] == line


def test_record_save_quit_reopen_and_locate(tmp_path):
    elf = shutil.copy(demo_elf(), tmp_path)  # away from its sources
    session = tmp_path / "run.swoop"
    with Window("--elf", elf, prefix=on_board("--truth", tmp_path / "truth")) as window:
        window.find("ST-LINK/V2-1")
        window.press("Record")
        window.wait(lambda: samples(window) > 10000, "samples")
        window.press("Stop")
        window.wait(lambda: not is_live(window), "the recording to stop")
        live = window.rows(8), samples(window), window.figure("CPU load"), window.figure("Span")
        window.press("Save As…")
        window.choose_file("Save Session", session)
        window.find("Session saved")
    assert unsaved() == [] and cli_json("report", session)["samples"] == live[1]
    assert json.loads((tmp_path / "truth").read_text())["changed_registers"] == {}

    sources = shutil.copytree(demo_elf().parent / "src", tmp_path / "far" / "away" / "src")
    with Window() as window:
        window.click(window.find("run.swoop", "label"))
        window.wait(lambda: live == (window.rows(8), samples(window), window.figure("CPU load"),
                                     window.figure("Span")), "what the recording showed")

        window.click_row("modbus_parse")  # it runs in every phase of the demo
        window.find("src/modbus.c is not on this machine")
        window.wait(lambda: window.cursor_line()[0] > 1, "the hottest line")
        line = window.cursor_line()[0]
        assert "no samples" not in window.find(f"Line {line}: ").name
        window.press("Locate…")
        window.choose_file("Locate modbus.c", sources / "modbus.c")
        text = (sources / "modbus.c").read_text().split("\n")[line - 1]
        window.wait(lambda: window.cursor_line() == (line, text), "the located file")

    with Window(session) as window:  # the map is remembered, and finds the other files
        window.click_row("ADC_IRQHandler")
        window.find(str(sources / "sensor.c"))
        window.key("ctrl+comma")
        window.find(f".={sources.parent}")
        window.press("Remove")
        window.find("src/sensor.c is not on this machine")


def test_a_killed_recording_is_offered_at_the_next_start():
    with Window("--demo") as window:
        window.wait(lambda: samples(window) > 20000, "samples")
        window.kill()
    with Window() as window:
        window.find("Unsaved recording")
        window.press("Open")
        assert window.wait(lambda: samples(window), "the recording") > 0
        window.find("interrupted")
        window.press("Probe and Mode")
        window.press("Discard")
        window.press("Discard Recording")
        window.wait(lambda: unsaved() == [], "the file to go")


def test_the_real_capture_with_search_and_sort(tmp_path):
    with Window(public_capture("stm32f105.tpiu"), "--elf", stm32f105_stand_in(tmp_path)) as window:
        window.find("overflowed 14 times")
        assert (samples(window), window.figure("Span")) == (393, "—")
        assert [row[0] for row in window.rows() if "ISR" in row] == ["TIM2_IRQ"]
        window.press("Source")
        window.find("Line 129: 288 samples")

        window.click(window.headers()["Function"])
        window.wait(lambda: names(window) == ["bubble_sort", "delay", "ITM_Print", "ITM_SendValue",
                                              "TIM2_IRQ"], "rows by name")
        window.key("ctrl+f", "i", "t", "m")
        window.wait(lambda: names(window) == ["ITM_Print", "ITM_SendValue"], "the matches")


def test_inlined_code_and_instructions(tmp_path):
    project = Project(tmp_path)
    with Window(project.capture, "--elf", project.elf) as window:
        window.click_row("filter")
        window.find("filter.c", "page tab")
        window.key("Right")
        window.wait(lambda: sorted(names(window)[1:3]) == ["its own code", "scale"], "the parts")
        window.click_row("scale")
        window.wait(lambda: "value * value" in window.cursor_line()[1], "the inlined function")
        window.press("Instructions")
        window.wait(lambda: "<helper>" in text_of(window.find("Instructions", "text")), "a listing")


def test_a_tie_between_files_is_a_question(tmp_path):
    project = Project(tmp_path / "a" / "b", built_in="/ci")
    for copy in ("one", "two"):
        shutil.copytree(project.folder / "src", tmp_path / "root" / copy / "src")
    with Window(project.capture, "--elf", project.elf,
                "--source-root", tmp_path / "root") as window:
        window.click_row("filter")
        window.press("two/src/filter.c")
        window.wait(lambda: "int filter" in text_of(window.find("Source code")), "the file")


def test_a_wrong_elf_raises_a_banner_that_mends_it(tmp_path):
    project = Project(tmp_path)
    project.capture.write_bytes(itm(project.addresses * 3))
    with Window(project.capture, "--elf", f"{project.elf}@0x100000") as window:
        window.find("probably does not match the board")
        window.press("Choose ELF…")
        window.choose_file("ELF", project.elf)
        window.wait(lambda: names(window)[:1] == ["filter"], "the functions")
        assert not window.matching("probably does not match")


def test_dropping_a_session(tmp_path):
    project = Project(tmp_path)
    cli("import", project.capture, "--elf", project.elf, "-o", tmp_path / "a <b>.swoop")
    with Window() as window, subprocess.Popen(
            [sys.executable, Path(__file__).with_name("drag_source.py"), tmp_path / "a <b>.swoop"],
            env=dict(os.environ, GTK_A11Y="none")) as source:
        try:
            window.find("Try the Demo Board")
            handle = xdotool("search", "--sync", "--onlyvisible", "--name", "Drag source")
            xdotool("windowmove", "--sync", handle, 0, 0)

            def dropped():
                xdotool("mousemove", 30, 30, "sleep", 0.3, "mousedown", 1)
                for step in range(1, 16):
                    xdotool("mousemove", 30 + 20 * step, 30 + 20 * step, "sleep", 0.05)
                xdotool("sleep", 0.3, "mouseup", 1)
                time.sleep(1)
                return window.matching("a <b>.swoop")
            window.wait(dropped, "the session to open")
        finally:
            source.terminate()
        assert names(window) == ["filter", "NMI_Handler"]


@pytest.mark.parametrize("fault, words", [
    ("--no-probe", "No debug probe"), ("--no-permission", "udev"), ("--busy", "another program"),
    ("--no-target", "SWDIO")])
def test_probe_trouble_is_explained(fault, words):
    with Window("--probe", "auto", prefix=on_board(fault)) as window:
        window.find("Cannot Record")
        window.find(words)
    assert unsaved() == []


def test_bad_files_are_explained(tmp_path):
    project = Project(tmp_path)
    subprocess.run(["arm-none-eabi-strip", project.elf], check=True)
    (tmp_path / "empty").touch()
    (tmp_path / "noise").write_bytes(b"\xff" * 999)
    for arguments, words in [
            ([tmp_path / "empty"], "is empty"), ([tmp_path / "noise"], "wrong baud"),
            ([project.capture, "--elf", project.elf], "stripped"),
            ([project.capture, "--elf", project.capture], "not an ELF")]:
        with Window(*arguments) as window:
            window.find("Cannot Open")
            window.find(words)


def test_a_mode_is_chosen_on_the_start_page():
    with Window() as window:
        for step, detail, line in [(["Down"], "SWO, every 16384", "SWO, every 16384 cycles, "),
                                   (["End"], "needs no SWO pin", "Polling over SWD, ")]:
            window.click(window.find("Mode", "combo box"))
            window.find("On-chip trace")
            window.key(*step, "Return")
            window.find(detail)
            window.press("Try the Demo Board")
            window.find(line)
            window.press("Stop")
            window.find("Record", "push button")
            window.press("Probe and Mode")


def test_a_reflash_offers_a_new_recording(tmp_path):
    elf = shutil.copy(demo_elf(), tmp_path / "app.elf")
    new = assemble(tmp_path / "new.elf", ".word 0x20001000, spin\n.type spin, %function\n"
                                         "spin: nop\nb spin\n.size spin, 4")
    board = on_board("--reflash-at", "6s", "--reflash-elf", new)
    with Window("--probe", "stlink", "--elf", elf, prefix=board) as window:
        window.find("reflashed")
        assert "spin" not in names(window)
        shutil.copy(new, elf)
        window.press("Record Again")
        window.wait(lambda: names(window) == ["spin"], "the new build's function")
    assert len(unsaved()) == 2


def test_hotplug_and_the_set_up_check():
    with Window("--elf", demo_elf(), prefix=on_board("--no-swo-wire")) as window:
        window.find("ST-LINK/V2-1")
        window.key("ctrl+d")
        window.find("SWO pin")
    with Window(prefix=on_board("--unplug-at", "0s", "--replug-at", "5s")) as window:
        window.find("ST-LINK/V2-1")
