"""Variables on the timeline and in their panel, and choosing samples by runs and values."""

import csv

import pytest

from support.controller import END_MS, RUNNING_MS, SLOW_MS, speed_at, write_controller
from support.desktop import Window
from support.project import Project

GUTTER, EDGE = 176, 8
SAMPLES_PER_MS = 20
RUNS_LANE, STATE_LANE = 68, 50  # their middles, up from the bottom of the timeline


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("controller")
    return write_controller(Project(folder), folder)


def wait_ms(window, ms):
    window.wait(lambda: window.samples() == ms * SAMPLES_PER_MS, f"the samples of {ms} ms")


def click_lane(window, lane, ms=None):
    """Without a time, it clicks the lane's name."""
    chart = window.find("Load over time")
    window.wait(lambda: not chart.clearCache() and "state from" in chart.description, "the lanes")
    box = window.steady_box(chart)
    x = 60 if ms is None else GUTTER + (box.width - GUTTER - EDGE) * ms / END_MS
    window.point(box.x + x, box.y + box.height - lane)
    window.mouse("click")


def test_one_click_on_a_miss_finds_the_function_behind_it(session):
    with Window(session) as window:
        wait_ms(window, END_MS)
        assert window.functions() == ["Reset_Handler", "filter", "helper"]
        click_lane(window, RUNS_LANE, SLOW_MS[1])
        wait_ms(window, 3 * len(SLOW_MS))
        window.wait(lambda: "Ordinary runs" in window.headers(), "the ordinary runs' column")
        window.wait(lambda: window.functions() == ["helper", "filter"], "the culprit on top")
        helper, other = window.rows()
        assert {"66.67%", "none", "+66.7%"} <= set(helper)
        assert {"33.33%", "100.00%", "−66.7%"} <= set(other)
        description = window.find("Load over time").description
        assert "control misses its deadline" in description
        assert "motor.speed from 500 to 4000" in description  # the spike of one reading

        window.click_row("filter")
        window.find("100.00% of the ordinary runs")
        window.press("Clear the selection of 3 runs of control longer than 2 ms")
        wait_ms(window, END_MS)
        window.wait(lambda: "Ordinary runs" not in window.headers(), "the column to go")
        click_lane(window, RUNS_LANE)
        wait_ms(window, END_MS // 4 + 2 * len(SLOW_MS))


def test_values_filter_every_panel_and_are_exported(session, tmp_path):
    with Window(session) as window:
        wait_ms(window, END_MS)
        window.find("Variables", "page tab")
        click_lane(window, STATE_LANE, 300)
        wait_ms(window, sum(until - begin for begin, until in RUNNING_MS))
        click_lane(window, STATE_LANE, 1500)
        wait_ms(window, 300)
        window.press("Remove the condition state=FAULT")
        wait_ms(window, END_MS)

        window.key("alt+v")
        window.find("every write")
        window.press("Filter")
        wait_ms(window, 100 + 400)  # IDLE
        window.click(window.find("motor.speed"))
        window.fill("Value to compare with", "fast")
        window.press("Filter")
        window.find("is compared with a number")
        window.fill("Value to compare with", "3000")
        window.press("Filter")
        window.find("Not filtered. motor.speed was polled")
        wait_ms(window, END_MS)
        window.press("Remove the condition motor.speed>3000")
        wait_ms(window, 100 + 400)

        window.press("Export Values…")
        window.choose_file("Export as CSV", tmp_path / "speed.csv")
        window.find("Exported speed.csv")
    with open(tmp_path / "speed.csv", newline="") as file:
        assert [(float(row["time_s"]), float(row["value"])) for row in csv.DictReader(file)] == [
            (ms / 1000, speed_at(ms)) for ms in [*range(100), *range(500, 900)]]


def test_a_recording_goes_on_refreshing_under_a_condition():
    with Window("--probe", "demo", "--watch", "line_length") as window:
        window.find("Variables", "page tab")
        window.key("alt+v")
        window.find("every write")
        window.fill("Value to compare with", "5")
        window.press("Filter")
        window.find("Remove the condition line_length>5")
        window.wait(lambda: window.functions()[:1] == ["console_put"], "the line to be printed")
        first = window.samples()
        window.key("alt+7")
        window.wait(lambda: window.samples() > first, "more of its samples")
        chart = window.find("Load over time")
        window.wait(lambda: not chart.clearCache() and "line_length from 0" in chart.description,
                    "its plot")
