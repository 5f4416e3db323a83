"""Recording in the real window, under Xvfb."""

import json
import shutil
import socket
from pathlib import Path

import pytest

from support.cli import cli_json, itm
from support.desktop import PATIENCE_S, Window, children, unsaved
from support.firmware import assemble
from support.project import Project
from support.sim import demo_elf, sim_argv


def on_board(*options):
    return sim_argv([], *options)


def stop(window):
    window.press("Stop")
    window.wait(lambda: "Stop" not in window.names(), "the recording to stop")


def grows(window, by=1):
    first = window.samples()
    window.wait(lambda: window.samples() >= first + by, "the count to grow")


def shown(window):
    return window.rows(8), window.samples(), window.figure("CPU load"), window.figure("Span")


def test_the_demo_is_frozen_cleared_and_brought_back():
    with Window() as window:
        window.press("Try the Demo Board")
        window.find("SWO, every")
        grows(window, 2000)
        assert "Recent" in window.headers()
        window.key("ctrl+f", *"modbus", "underscore", *"parse")
        window.wait(lambda: window.functions() == ["modbus_parse"], "one row, which cannot move")

        window.key("ctrl+p")
        window.find("The view is frozen")
        size = unsaved()[0].stat().st_size
        window.click_row("modbus_parse")
        frozen = window.samples()
        window.wait(lambda: unsaved()[0].stat().st_size > size, "the recording to go on")
        assert window.samples() == frozen
        window.press("Freeze the View")
        window.wait(lambda: window.samples() > frozen, "the view to catch up")

        first = unsaved()[0]
        window.press("Clear")
        window.press("Undo")
        window.wait(lambda: "Stop" not in window.names(), "the old samples")
        window.wait(lambda: window.samples() == cli_json("report", first)["samples"], "their count")
        assert window.samples() > frozen and "Recent" not in window.headers()

        window.press("Clear")
        window.find("Try the Demo Board")
        assert window.names().count("Discard") == len({*unsaved()} - {first})
        children(window.find("Undo", "push button").parent)[-1].queryAction().doAction(0)
        window.wait(lambda: not first.exists(), "the cleared file to go")


def test_choices_are_used_and_the_second_run_is_one_key(tmp_path):
    session, truth = tmp_path / "run.swoop", tmp_path / "truth"
    (tmp_path / "root").mkdir()
    with Window("--elf", demo_elf(), "--source-root", tmp_path / "root",
                prefix=on_board("--truth", truth)) as window:
        window.find("ST-LINK/V2-1")
        window.choose("Mode", 1)
        window.find("SWO, every 16384 cycles")
        window.press("Options…")
        window.fill("Baud Rate", "1X")
        window.find("“1X”")
        window.fill("Baud Rate", "1M")
        window.find("Baud Rate 1M")
        window.press("Record")
        assert "every 16384 cycles" in window.find("1 Mbaud").name
        grows(window)
        stop(window)
        window.wait(lambda: "Recent" not in window.headers(), "the last rows")
        window.settle()
        recorded = shown(window)
        window.press("Save As…")
        window.choose_file("Save Session", session)
        window.find("Session saved")
        assert unsaved() == [] and cli_json("report", session)["samples"] == window.samples()
        window.press("Start Page")
        window.click(window.find("run.swoop", "list item"))
        window.wait(lambda: shown(window) == recorded, "the recent session")
    assert json.loads(truth.read_text())["changed_registers"] == {}

    with Window(session) as window:
        window.wait(lambda: shown(window) == recorded, "what the recording showed")

    with Window(prefix=on_board()) as window:
        window.key("ctrl+r")
        assert "every 16384 cycles" in window.find("1 Mbaud").name
        window.wait(window.functions, "the ELF's names")
        window.key("ctrl+shift+o")
        window.find(str(tmp_path / "root"))
        window.wait(lambda: cli_json("report", unsaved()[0])["samples"], "samples on the disk")
        window.kill()

    with Window() as window:
        window.find("Unsaved recording")
        window.press("Open")
        window.find("interrupted")
        assert window.samples() > 0
        window.press("Start Page")
        window.press("Discard")
        window.press("Discard Recording")
        window.wait(lambda: unsaved() == [], "the file to go")


def test_call_stacks_warn_at_each_start_and_change_their_rate():
    with Window("--probe", "stlink", "--elf", demo_elf(), "--mode", "stacks", "--rate", 50,
                prefix=on_board("--halt-at", "0s")) as window:
        window.find("radio")
        window.press("Cancel")
        window.find("ST-LINK/V2-1")
        assert unsaved() == []
        window.press("Record")
        window.press("Record Call Stacks")

        window.find("Resume", "push button")
        assert window.samples() == 0
        window.press("Resume")
        grows(window)
        window.press("50/s")
        window.find("Samples a second", "slider").queryValue().currentValue = 3
        window.find("10/s", "push button")
        window.key("Escape")

        stop(window)
        window.press("Record")
        window.find("10/s", "push button")
        assert not window.shows("radio")
        window.quit()

    with Window(prefix=on_board()) as window:  # the mode is remembered, and the consent is not
        window.find("ST-LINK/V2-1")
        window.key("ctrl+r")
        window.find("radio")


def test_a_stream_as_the_source(tmp_path):
    project = Project(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server, Window("--elf", project.elf) as window:
        window.click(window.find("Stream", "check box"))
        window.fill("Stream address", "nowhere")
        window.press("Record")
        window.find("“nowhere” is not a stream")
        window.focus_window("Cannot Record")
        window.key("Escape")

        window.fill("Stream address", f"tcp:127.0.0.1:{server.getsockname()[1]}")
        window.press("Record")
        server.settimeout(PATIENCE_S)
        with server.accept()[0] as connection:
            connection.sendall(itm(project.addresses * 3))
        window.wait(lambda: window.functions() == ["filter", "NMI_Handler"], "the samples")

        window.press("Start Page")
        window.click(window.find("OpenOCD", "check box"))
        window.fill("OpenOCD address", f"127.0.0.1:{server.getsockname()[1]}")
        window.press("Record")
        server.accept()[0].close()
        window.find("Cannot Record")
        window.find("OpenOCD")


@pytest.mark.parametrize("fault, words", [
    ("--no-probe", "No debug probe"), ("--no-target", "SWDIO"),
    ("--busy", "use the source OpenOCD")])
def test_probe_trouble_is_explained(fault, words):
    with Window("--probe", "auto", prefix=on_board(fault)) as window:
        window.find("Cannot Record")
        window.find(words)
    assert unsaved() == []


def test_a_probe_without_permission_is_explained_twice():
    with Window("--probe", "auto", prefix=on_board("--no-permission")) as window:
        window.find("Cannot Record")
        window.find("udev")
        window.press("Back")
        window.find("ST-LINK")
        window.find("udev")
    assert unsaved() == []


def test_banners_mend_a_link_that_is_too_slow():
    with Window("--probe", "stlink", "--elf", demo_elf(), "--interval", 512, "--baud", "250k",
                prefix=on_board()) as window:
        window.press("Sample Less Often")
        window.find("every 1024 cycles")
        assert "use the mode Polling" in window.find("expected samples arrived").name
        window.press("Record by Polling")
        window.find("Polling over SWD")


def test_a_reflash_offers_a_new_recording(tmp_path):
    elf = shutil.copy(demo_elf(), tmp_path / "app.elf")
    new = assemble(tmp_path / "new.elf", ".word 0x20001000, spin\n.type spin, %function\n"
                                         "spin: nop\nb spin\n.size spin, 4")
    board = on_board("--lockstep", "--reflash-at", "1s", "--reflash-elf", new)
    with Window("--probe", "stlink", "--elf", elf, prefix=board) as window:
        window.find("reflashed")
        assert "spin" not in window.functions()
        shutil.copy(new, elf)
        window.press("Record Again")
        window.wait(lambda: window.functions() == ["spin"], "the new build's function")
    assert len(unsaved()) == 2


def holds_code(log):
    image = Path(demo_elf()).read_bytes()
    replies = [bytes.fromhex(line.split("<")[1])[:16] for line in log.read_text().splitlines()
               if "ep81 <" in line]
    return any(len(set(reply)) > 8 and reply in image for reply in replies)


def test_a_fallback_leads_to_the_check_and_its_log(tmp_path):
    with Window("--elf", demo_elf(), prefix=on_board("--no-swo-wire", "--unplug-at", "0s",
                                                     "--replug-at", "2s")) as window:
        window.find("ST-LINK/V2-1")
        window.press("Record")
        window.find("Polling over SWD")
        window.press("Check Set-up…")
        window.press("Save Log…")
        assert window.matching("Warning", "image") and "Stop" not in window.names()
        window.choose_file("Save the Log", tmp_path / "log")
        window.find("Log saved")
        window.press("Replay…")
        window.choose_file("Replay a Log", tmp_path / "log")
        window.find("The driver did as the log says")
        window.press("Include the Firmware", "check box")
        window.find("SWO pin")
        window.press("Save Log…")
        window.choose_file("Save the Log", tmp_path / "whole")
        window.wait((tmp_path / "whole").exists, "the second log")
    assert holds_code(tmp_path / "whole") and not holds_code(tmp_path / "log")
    assert "SWO pin" in (tmp_path / "log").read_text() and "ep01" in (tmp_path / "log").read_text()
