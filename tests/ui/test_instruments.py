"""Choosing what to watch and to time, and what the recording then holds."""

import json
import os
from pathlib import Path

from test_recording import grows, on_board, stop
from test_tiles import nameless

from support import SOURCE
from support.cli import cli_json
from support.desktop import Window, text_of, unsaved
from support.firmware import CORTEX_M4, run

LONG = "a_name_that_is_long_enough_to_be_under_the_pointer"
TEXT = "int " + LONG + """;
volatile unsigned ticks, sum, EXTRA;
volatile struct { short speed; unsigned char on : 1; float gains[2]; } motor, *current;
void SysTick_Handler(void) { ticks++; }
static inline __attribute__((always_inline)) void count(void) {
    EXTRA++;
}
__attribute__((noipa)) void work(void) {
    static volatile unsigned calls;
    for (unsigned round = 0; round < 1000; round++) sum += round;
    calls++;
    motor.speed = ticks % 100;
    count();
}
int main(void) {
    *(volatile unsigned *)0xE000E014 = 64000; *(volatile unsigned *)0xE000E010 = 7;
    for (current = &motor;;) {
        unsigned seen = ticks; work();
        while (ticks == seen) {}
    }
}
__attribute__((section(".isr_vector"), used)) void *const vectors[16] = {
    (void *)0x20001000, main, [15] = SysTick_Handler};
"""
CONSENT = "Halt the Core at Each Call?"


def build(folder, extra="spare", work="work"):
    (folder / "app.c").write_text(TEXT)
    run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-g", "-nostdlib", f"-DEXTRA={extra}",
        f"-Dwork={work}", "-e", "main", "-T", SOURCE / "data/demo/stm32f407.ld", folder / "app.c",
        "-o", folder / "app.elf")
    return folder / "app.elf"


def board(elf, *options):
    return on_board("--lockstep", "--elf", elf, *options)


def remembered():
    return Path(os.environ["XDG_CONFIG_HOME"], "swoop/recording.ini").read_text()


def rows_of(command):
    return {row["name"]: row for row in cli_json(command, unsaved()[-1])["rows"]}


def enter(window, entry, text):
    window.fill(entry, text)
    window.key("Return")


def close(window, title):
    window.key("Escape")
    window.wait(lambda: title not in window.names(), f"{title} to close")


def choose(window, item, mnemonic):
    """From the context menu of what has the focus."""
    window.key("Menu")
    window.find(item, "menu item")
    window.key(mnemonic)


def put_cursor(window, text):
    view = window.find("Source code")
    window.wait(lambda: text in text_of(view), "the source")
    view.queryText().setCaretOffset(text_of(view).index(text) + len(text) - 1)


def test_variables_are_found_by_keyboard_before_recording_and_remembered(tmp_path):
    elf = build(tmp_path)
    with Window("--elf", elf, prefix=board(elf)) as window:
        window.press("Variables…")
        window.find("Watch work::calls", "push button")
        assert not window.shows("Watch vectors") and nameless(window) == []

        enter(window, "Variable or expression", "motor.sped")
        window.find("“motor” has no member “sped”. The nearest name is speed.")
        assert window.shows("Watch motor") and not window.shows("Watch ticks")
        window.key("Down", "Right")
        window.find("Watch motor.gains", "push button")
        window.key("Down", "Return")
        window.find("Stop Watching motor.speed")
        window.fill("Variable or expression", "")
        window.press("Watch ticks")
        window.press("Watch sum")
        window.press("Stop Watching sum")
        window.wait_gone("Stop Watching sum")
        assert nameless(window) == []
        close(window, "Watch Variables")
        window.find("motor.speed, ticks")

    with Window(prefix=board(elf)) as window:
        window.find("motor.speed, ticks")
        window.press("Record")
        grows(window, 2000)
        stop(window)
    variables = rows_of("variables")
    assert set(variables) == {"motor.speed", "ticks"} and variables["ticks"]["count"] > 1


def test_watches_change_while_recording_and_say_how_they_are_read(tmp_path):
    elf = build(tmp_path)
    with Window("--probe", "auto", "--elf", elf, "--watch", "ticks", prefix=board(elf)) as window:
        grows(window)
        window.key("ctrl+shift+w")
        window.find("unsigned int · Every write is traced")
        enter(window, "Variable or expression", "(*current).speed")
        window.find("Stop Watching current->speed")
        window.find("short int · Polled")
        window.press("Stop Watching ticks")
        window.wait_gone("· Every write is traced")
        close(window, "Watch Variables")
        grows(window, 2000)
        stop(window)
        assert set(rows_of("variables")) == {"ticks", "current->speed"}

        window.press("Record")
        grows(window)
        window.key("ctrl+shift+w")
        enter(window, "Variable or expression", "ticks")
        window.find("Stop Watching ticks")
        close(window, "Watch Variables")
        first = unsaved()[-1]
        window.press("Clear")
        window.wait(lambda: unsaved()[-1] != first, "a new recording")
        window.wait_gone("Connecting…")
        grows(window, 2000)
        stop(window)
        assert set(rows_of("variables")) == {"ticks", "current->speed"}


def test_what_a_rebuild_took_away_does_not_block_recording(tmp_path):
    elf = build(tmp_path)
    with Window("--elf", elf, "--watch", "spare", "--watch", "ticks", "--time", "work") as window:
        window.press("Functions…")
        window.press("Time SysTick_Handler")
        window.find("Stop Timing SysTick_Handler")

    build(tmp_path, extra="spares", work="worker")
    with Window(prefix=board(elf)) as window:
        window.find("ST-LINK")
        window.press("Record")
        window.find("spare cannot be watched in this build")
        window.press("Details")
        window.find("The nearest name is spares.")
        close(window, "Watch Variables")
        window.key("ctrl+shift+t")
        window.find("The nearest name is worker.")
        window.find("By the exception trace")
        close(window, "Time Functions")
        grows(window, 2000)
        stop(window)
    assert set(rows_of("variables")) == {"ticks"} and rows_of("events")


def test_halting_is_asked_for_in_each_recording(tmp_path):
    elf, truth = build(tmp_path), tmp_path / "truth.json"
    arguments = "--probe", "auto", "--elf", elf, "--time", "work", "--time-by-halting"
    with Window(*arguments, prefix=board(elf, "--truth", truth)) as window:
        window.find("This core can time a function only by halting")
        grows(window, 2000)
        window.focus_window(CONSENT)
        window.key("Return")
        window.wait_gone(CONSENT)
        grows(window, 2000)
        stop(window)
    assert json.loads(truth.read_text())["halts"] == 0 and "time=" not in remembered()

    with Window(*arguments, prefix=board(elf)) as window:
        window.press("Time by Halting")
        window.wait_gone(CONSENT)
        window.key("ctrl+shift+t")
        window.find("By halting the core")
        close(window, "Time Functions")
        grows(window, 2000)
        stop(window)
        assert rows_of("events")["work"]["count"] > 0
        window.press("Record")
        window.find(CONSENT)
        window.press("Stop")
        window.wait_gone(CONSENT)
    assert "time=work;" in remembered() and "halting" not in remembered().split("app.elf")[-1]


def test_the_dialog_refuses_one_function_too_many_and_asks_over_itself(tmp_path):
    names = [f"step{i}" for i in range(9)]
    (tmp_path / "many.c").write_text("".join(f"int {name}(void) {{ return {i}; }}\n"
                                             for i, name in enumerate(names)))
    run("arm-none-eabi-gcc", *CORTEX_M4, "-nostdlib", "-e", "step0", "many.c", "-o", "many.elf",
        cwd=tmp_path)
    timed = [f"--time={name}" for name in names[:8]]
    with Window("--elf", tmp_path / "many.elf", *timed) as window:
        window.key("ctrl+shift+t")
        enter(window, "Function", names[8])
        window.find("At most 8 functions")

    elf = build(tmp_path)
    with Window("--probe", "auto", "--elf", elf, prefix=board(elf)) as window:
        grows(window)
        window.key("ctrl+shift+t")
        enter(window, "Function", "work")
        window.focus_window(CONSENT)
        window.key("Escape")
        window.wait_gone(CONSENT)
        window.wait_gone("Stop Timing")
        enter(window, "Function", "work")
        window.find(CONSENT)


def test_a_row_is_timed_by_comparators_which_are_called_experimental(tmp_path):
    elf = build(tmp_path)
    with Window("--probe", "auto", "--elf", elf, prefix=board(elf, "--chip", "stm32u5")) as window:
        grows(window, 2000)
        window.key("ctrl+f", *"work")
        window.wait(lambda: window.functions() == ["work"], "one row, which cannot move")
        window.click_row("work")
        choose(window, "Time This Function", "m")
        window.find("Timing work. Timing by comparators is experimental")
        window.wait_gone("Timing work.")
        grows(window, 2000)
        window.key("ctrl+shift+t")
        window.find("By instruction comparators (experimental)")
        assert nameless(window) == []
        close(window, "Time Functions")
        choose(window, "Stop Timing", "m")
        window.wait(lambda: "time=" not in remembered(), "the timing to end")
        stop(window)
    assert rows_of("events")["work"]["count"] > 0


def test_the_source_gives_the_variable_and_the_function_at_the_cursor(tmp_path):
    elf = build(tmp_path)
    with Window("--probe", "auto", "--elf", elf, prefix=board(elf)) as window:
        grows(window, 2000)
        stop(window)
        window.click_row("work")
        window.click(window.find("Source code"))
        put_cursor(window, "    calls")
        window.key("shift+F9")
        window.find("The next recording will watch work::calls")

        put_cursor(window, "sum += round")
        window.key("shift+F9")
        window.find("“work::round” is a local variable, as in work")
        close(window, "Cannot Watch")
        put_cursor(window, "    EXTRA")
        window.key("ctrl+t")
        window.find("“count” has no code of its own: it is inlined into work")
        close(window, "Cannot Time")

        put_cursor(window, "motor.spe")
        choose(window, "Watch Variable", "w")
        window.wait(lambda: "watch=work::calls;motor.speed;" in remembered(), "a second watch")
        for label, is_timed in [("Time This Function", True), ("Stop Timing", False)]:
            choose(window, label, "m")
            window.wait(lambda: ("time=work;" in remembered()) == is_timed, label)

        # This is within the first line's name in any font.
        box = window.steady_box(window.find("Source code"))
        window.point(box.x + 220, box.y + 8)
        window.mouse("click", 3)
        window.find("Watch Variable", "menu item")
        window.key("w")
        window.find("The next recording will watch " + LONG)
