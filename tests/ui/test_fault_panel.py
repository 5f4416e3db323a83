"""The Fault panel, in the real window."""

import json

from support import SOURCE
from support.desktop import Window
from support.firmware import CORTEX_M4, run
from support.sim import demo_elf, sim_argv


def crashes(folder, kind, *macros):
    elf = folder / "crashes.elf"
    run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-g", "-nostdlib", "-ffreestanding",
        *(f"-D{macro}" for macro in (f"KIND={kind}", *macros)), "-T",
        SOURCE / "data/demo/stm32f407.ld", SOURCE / "tests/capture/firmware/crashes.c", "-o", elf)
    return elf


def on_board(elf, truth):
    return Window("--elf", elf,
                  prefix=sim_argv([], "--elf", elf, "--clock", "1M", "--truth", truth))


def halts(window, truth):
    window.quit()
    found = json.loads(truth.read_text())
    assert (found["changed_registers"], found["halted"]) == ({}, False)
    return found["halts"]


def wait_line(window, words):
    window.wait(lambda: words in window.cursor_line()[1], f"the source to show “{words}”")


def test_a_fault_while_recording_is_inspected_at_a_click(tmp_path):
    truth = tmp_path / "truth.json"
    with on_board(crashes(tmp_path, "null_read"), truth) as window:
        window.press("Record")
        window.find("Access to address 0x00000004, which the MPU forbids")
        assert not window.shows("Backtrace")
        window.press("Inspect")
        window.find("Read of address 0x00000004")
        window.find("r0 0x")
        wait_line(window, "REGISTER(zero + 4)")
        assert "Inspect" not in window.names()
        window.press("Stop")
        window.wait(lambda: "Stop" not in window.names(), "the recording to stop")

        window.click(window.find("step (crashes.c:", "list item"))
        wait_line(window, "crash();")
        window.key("Down")
        wait_line(window, "step();")
        assert halts(window, truth) == 1


def test_a_lock_up_is_inspected_though_no_samples_come(tmp_path):
    truth = tmp_path / "truth.json"
    with on_board(crashes(tmp_path, "divide", "LOCKS_UP"), truth) as window:
        window.press("Record")
        window.press("Inspect")
        wait_line(window, "ticks / zero")
        window.find("A lock-up keeps no PC")
        window.press("Stop")
        window.wait(lambda: "Stop" not in window.names(), "the recording to stop")
        assert halts(window, truth) == 1


def test_the_start_page_inspects_a_board_that_crashed_earlier(tmp_path):
    truth = tmp_path / "truth.json"
    with on_board(crashes(tmp_path, "null_call", "ON_PSP"), truth) as window:
        window.press("Inspect a Crashed Board")
        window.find("Call through a null pointer")
        wait_line(window, "callback();")
        assert halts(window, truth) == 1


def test_a_sound_board_is_said_to_be_so(tmp_path):
    truth = tmp_path / "truth.json"
    with on_board(demo_elf(), truth) as window:
        window.press("Inspect a Crashed Board")
        window.find("and in no fault handler")
        assert halts(window, truth) == 0
