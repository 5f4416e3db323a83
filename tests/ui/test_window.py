"""Opening files in the real window, under Xvfb."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from support.cli import SWOOP_CLI, cli, itm
from support.desktop import Window, text_of, unsaved, xdotool
from support.firmware import stm32f105_stand_in
from support.project import Project, public_capture
from support.sim import demo_elf, run_sim


def test_a_recent_session_and_locating_its_sources(tmp_path):
    elf = shutil.copy(demo_elf(), tmp_path)  # away from its sources
    session = tmp_path / "run.swoop"
    recorded, _ = run_sim([SWOOP_CLI, "record", "--elf", elf, "--duration", "1s", "-o", session],
                          "--lockstep")
    assert recorded.returncode == 0, recorded.stderr
    sources = shutil.copytree(demo_elf().parent / "src", tmp_path / "far" / "away" / "src")
    with Window(session) as window:
        window.click_row("fir_filter")
        window.find("src/dsp.c is not on this machine")
        window.wait(lambda: window.cursor_line()[0] > 1, "the hottest line")
        line = window.cursor_line()[0]
        assert "no samples" not in window.find(f"Line {line}: ").name
        window.press("Locate…")
        window.choose_file("Locate dsp.c", sources / "dsp.c")
        text = (sources / "dsp.c").read_text().split("\n")[line - 1]
        window.wait(lambda: window.cursor_line() == (line, text), "the located file")

    with Window() as window:  # the map is remembered, and finds the other files
        window.click(window.find("run.swoop", "label"))
        window.click_row("motor_acceleration")
        window.find(str(sources / "motor.c"))
        window.key("ctrl+shift+o")
        window.find(f".={sources.parent}")
        window.press("Remove")
        window.find("src/motor.c is not on this machine")


def test_a_weak_match_is_asked_about_and_kept_files_are_listed(tmp_path):
    project = Project(tmp_path / "build", built_in="/ci/job")
    main = tmp_path / "main.c"
    main.write_text("\n" + (project.folder / "src/main.c").read_text())
    (project.folder / "src/main.c").unlink()
    cli("import", project.capture, "--elf", project.elf, "-o", tmp_path / "a.swoop")
    with Window(tmp_path / "a.swoop") as window:
        window.click_row("NMI_Handler")
        window.find("Show it all the same?")
        window.press(str(main))
        window.find("wrong lines")
        window.key("ctrl+shift+o")
        window.find("In the Session")
        window.find("/ci/job/src/filter.c")


def test_the_real_capture_with_search_and_sort(tmp_path):
    with Window(public_capture("stm32f105.tpiu"), "--elf", stm32f105_stand_in(tmp_path)) as window:
        window.find("overflowed 14 times")
        assert (window.samples(), window.figure("Span")) == (393, "—")
        assert [row[0] for row in window.rows() if "ISR" in row] == ["TIM2_IRQ"]
        window.press("Source")
        window.find("Line 129: 288 samples")

        window.click_header("Function")
        by_name = ["bubble_sort", "delay", "ITM_Print", "ITM_SendValue", "TIM2_IRQ"]
        window.wait(lambda: window.functions() == by_name, "rows by name")
        window.key("ctrl+f", "i", "t", "m")
        window.wait(lambda: window.functions() == ["ITM_Print", "ITM_SendValue"], "the matches")


def test_inlined_code_and_instructions(tmp_path):
    project = Project(tmp_path)
    with Window(project.capture, "--elf", project.elf) as window:
        window.click_row("filter")
        window.find("filter.c", "page tab")
        window.key("Right")
        window.wait(lambda: sorted(window.functions()[1:3]) == ["its own code", "scale"],
                    "the parts")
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


def test_wrong_images_raise_a_banner_that_mends_them(tmp_path):
    project = Project(tmp_path)
    project.capture.write_bytes(itm(project.addresses * 3))
    with Window(project.capture, "--elf", f"{project.elf}@0x100000") as window:
        window.find("probably does not match the board")
        window.press("Choose ELF…")
        window.choose_file("ELF", project.elf)
        window.wait(lambda: window.functions()[:1] == ["filter"], "the functions")
        assert not window.shows("probably does not match")

        window.press("Recording Options")
        window.fill("Offset", "0x8z")
        window.find("“0x8z” is not an offset")
        window.fill("Offset", "0x8000")
        window.press("Apply to the Samples Shown")
        window.find("probably does not match the board")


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
            for step in ["mousemove 30 30", "mousedown 1", "mousemove 45 45", "mousemove 300 300",
                         "mousemove 330 330", "mouseup 1"]:
                window.settle(others=[source.pid])
                xdotool(*step.split())
            window.find("a <b>.swoop")
        finally:
            source.terminate()
        window.wait(lambda: window.functions() == ["filter", "NMI_Handler"], "its functions")


def test_bad_files_are_explained(tmp_path):
    project = Project(tmp_path)
    subprocess.run(["arm-none-eabi-strip", project.elf], check=True)
    (tmp_path / "<b>noise &").write_bytes(b"\xff" * 999)
    (tmp_path / "empty").touch()
    for arguments, words in [([tmp_path / "<b>noise &"], "wrong baud"),
                             ([tmp_path / "empty"], "is empty"),
                             ([project.capture, "--elf", project.elf], "stripped"),
                             ([project.capture, "--elf", project.capture], "not an ELF")]:
        with Window(*arguments) as window:
            window.find("Cannot Open")
            window.find(words)
    assert unsaved() == []


def test_a_file_that_never_comes_can_be_cancelled(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "pipe", "r+b", buffering=0), Window(tmp_path / "pipe") as window:
        window.find("Opening…")
        window.press("Cancel")
        window.find("Try the Demo Board")


def test_the_preferences_of_release_0_1_carry_over():
    folder = Path(os.environ["XDG_CONFIG_HOME"], "swoop")
    folder.mkdir(parents=True)
    old = ("\ufeff[window]\r\ntheme=dark\r\nsize=1100x700\r\neditor='my editor' my\\\\ {file}\r\n"
           "layout-project=/a/b.elf\r\n").encode()
    (folder / "preferences.ini").write_bytes(old)
    with Window() as window:
        window.key("ctrl+comma")
        editor = window.find("Editor", "text").queryText()
        assert editor.getText(0, editor.characterCount) == "'my editor' my\\ {file}"
        window.find("Dark")
        window.key("Escape")
    kept = (folder / "settings.ini").read_text()
    assert "size=(1100, 700)" in kept and "layout-project='/a/b.elf'" in kept
    assert (folder / "preferences.ini").read_bytes() == old


def test_preferences_shortcuts_and_about():
    settings = Path(os.environ["XDG_CONFIG_HOME"], "swoop", "settings.ini")
    with Window() as window:
        window.key("ctrl+comma")
        window.fill("Editor", "vi '+{line}")
        window.find("cannot be read")
        window.fill("Editor", "vi +{line}")
        window.focus_window("Preferences")
        window.choose("Colours", 2)
        window.wait(lambda: "color-scheme='force-dark'" in settings.read_text(),
                    "the theme to be kept")
        assert "editor='vi +{line}'" in settings.read_text()
        window.key("Escape")
        window.focus_window("Swoop")
        window.key("ctrl+question")
        window.find("Split right")
        window.focus_window("Keyboard Shortcuts")
        window.key("Escape")
        window.press("Main Menu")
        window.press("About Swoop", "menu item")
        window.find("Legal")
