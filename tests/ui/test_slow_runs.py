"""Deadlines and the choice of runs in the Events panel, and runs in the Compare panel."""

import random

from test_recording import grows, on_board, stop

from support.cli import cli_json
from support.desktop import Window
from support.project import Project
from support.scribe import MS, OVERFLOW, US, periodic, span, write_session
from support.sim import demo_elf

RUNS, SLOW, SLOWER = 10_000, 2500, 7000


def motor(path, project, usual=200 * US, more=()):
    """A run of `filter` every 4 ms, with one sample in each. Two overrun, in NMI_Handler."""
    rand = random.Random(1)
    lengths = [int(usual * rand.uniform(0.8, 1.2)) for _ in range(RUNS)]
    lengths[SLOW], lengths[SLOWER] = 1200 * US, 2650 * US
    work, handler = project.halfwords("filter")[0], project.halfwords("NMI_Handler")[0]

    def samples(stack, count, time, step):
        return {"kind": "samples", "stack": [stack], "count": count, "time": time, "step": step}
    records = []
    for first, last, extra in (0, SLOW, 8), (SLOW + 1, SLOWER, 20), (SLOWER + 1, RUNS - 1, 0):
        records += [samples(work, last - first + 1, first * 4 * MS + 50 * US, 4 * MS),
                    samples(handler, extra, last * 4 * MS + 300 * US, 100 * US)][:1 + bool(extra)]
    return write_session(path, project.elf, [
        {"kind": "settings", "mode": "swo", "clock": 168_000_000}, *records,
        *periodic("filter", 4 * MS, lengths, own_is_unknown=1),
        *periodic("SysTick", 100 * MS, [7 * US] * 400, lane="Interrupts"), *more])


def test_the_overrun_of_the_demo_is_traced_to_its_function():
    """One run of its handler in 499 recalibrates a table."""
    with Window("--probe", "auto", "--elf", demo_elf(), "--exceptions",
                prefix=on_board("--lockstep", "--probe", "stlink-v3")) as window:
        grows(window, 35_000)
        stop(window)
        assert "recalibrate_torque_table" not in window.functions()[:5]
        window.key("alt+8")
        window.press("Select Slow Runs")
        window.find("runs of ADC_IRQHandler longer than")
        window.wait(lambda: window.functions()[0] == "recalibrate_torque_table", "the cause")


def test_an_overrun_is_selected_and_given_a_deadline(tmp_path):
    session = motor(tmp_path / "run.swoop", Project(tmp_path))
    everything = RUNS + 28

    def wait_samples(count):
        window.wait(lambda: window.samples() == count, f"{count} samples")

    def wait_selected(words):
        window.wait(lambda: not histogram.clearCache() and words in histogram.description, words)

    with Window(session) as window:
        window.key("alt+8")
        histogram = window.find("to 2.65 ms)")
        window.find("* With the interrupts")
        window.find("Follows after 4 ms")
        window.press("Select Slow Runs")
        wait_samples(30)
        wait_selected("Selected: 2 runs")
        window.wait(lambda: window.functions()[0] == "NMI_Handler", "the cause to come first")
        assert window.shows("10,000")  # the panel keeps all of the runs

        box = window.steady_box(histogram)
        window.point(box.x + box.width * 0.85, box.y + box.height / 2)
        window.mouse("mousedown")
        window.point(box.x + box.width - 4, box.y + box.height / 2)
        window.mouse("mouseup")
        wait_samples(21)
        window.key("Left")
        wait_samples(9)
        window.key("shift+Right")
        wait_samples(30)
        window.key("Escape")
        wait_samples(everything)

        window.click(window.find("Deadline", "text"))
        window.key(*"2x", "Return")
        window.find("is not a time")
        window.fill("Deadline", "2 ms")
        window.key("Return")
        window.find("1 missed")
        window.find("▲ 2.65 ms")
        window.press("Select Slow Runs")
        wait_samples(21)
        window.click(window.find("▲ 2.65 ms"))
        wait_selected("Drag")

    assert cli_json("events", session)["rows"][0]["over_deadline"] == 1
    with Window(session) as window:
        window.key("alt+8")
        window.find("1 missed")
        entry = window.find("Deadline", "text").queryText()
        assert entry.getText(0, entry.characterCount) == "2 ms"
        window.click(window.find("Deadline", "text"))
        window.key("ctrl+a", "BackSpace", "Tab")
        window.wait_gone("1 missed")
    assert cli_json("events", session)["rows"][0]["deadline_s"] is None


def test_a_comparison_shows_the_overrun_that_a_fix_left(tmp_path):
    project = Project(tmp_path)
    old = motor(tmp_path / "old.swoop", project, 600 * US, [span("gone", 0, US)])
    new = motor(tmp_path / "new.swoop", project,
                more=[{"kind": "mark", "mark": OVERFLOW, "time": MS}])
    with Window(new) as window:
        window.key("alt+0")
        window.press("Open Baseline…")
        window.choose_file("Open the Baseline", old)
        window.find("2.65 ms → ≥2.65 ms")
        window.find("1 µs → –")
        window.key("alt+8")
        window.click(window.find("Deadline", "text"))
        window.key(*"1ms", "Return")
        window.find("filter still misses its deadline of 1 ms in at least 2 of 10,000 runs")
        window.find("2 → ≥2")
