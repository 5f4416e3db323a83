"""--during, --longer-than and --when, against a model of a made-up controller."""

import csv
import io
import json
from collections import Counter

import pytest

from support.cli import cli, cli_json, codes, counts
from support.project import Project
from support.scribe import MS, POLLED, UNKNOWN, variable, write_session

US = 1000
STEP = 50 * US
END = 2000 * MS
STATES = {"IDLE": 0, "RUN": 1}

# One run of "control" every 4 ms, and three of them are slow.
RUNS = [(4 * MS * i, 4 * MS * i + (3 * MS if i % 200 == 60 else MS)) for i in range(500)]
SLOW = [run for run in RUNS if run[1] - run[0] > MS]
WRITES = [(101 * MS + 10, 1), (500 * MS + 10, 0), (900 * MS + 10, 1), (1200 * MS + 10, 0, UNKNOWN),
          (1700 * MS + 10, 1)]
RUNNING = [(WRITES[0][0], WRITES[1][0]), (WRITES[2][0], WRITES[3][0]), (WRITES[4][0], END)]
TIMES = range(0, END, STEP)


def function_at(time):
    begin, end = RUNS[time // (4 * MS)]
    if time >= end:
        return "Reset_Handler"
    return "filter" if time - begin < 750 * US else "helper" if end - begin > MS else "NMI_Handler"


def inside(time, stretches):
    return any(begin <= time < end for begin, end in stretches)


def expected(*choices):
    return Counter(function_at(time) for time in TIMES
                   if all(inside(time, stretches) for stretches in choices))


def span(lane, name, begin, end, **more):
    return {"kind": "span", "lane": lane, "name": name, "time": begin, "end": end, **more}


def polled(name, holds):
    return variable(name, [(time, int(holds(time)), POLLED) for time in range(7, END, MS)])


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    places = {name: project.halfwords(name)[0]
              for name in ("filter", "helper", "NMI_Handler", "Reset_Handler")}
    return project.elf, [
        *({"kind": "samples", "stack": [places[function_at(time)]], "time": time, "step": STEP}
          for time in TIMES),
        *(span("Functions", "control", *run) for run in RUNS),
        span("Markers", "walk", 12 * MS, 14 * MS), span("Markers", "walk", 10 * MS, 90 * MS),
        span("Events", "button", 20 * MS, 21 * MS),
        {"kind": "thread", "id": 5, "name": "logger"},
        span("Threads", "", 300 * MS, 400 * MS, thread=5),
        variable("state", WRITES, "enum state", enumerators=STATES),
        variable("speed", [(time, time // MS) for time in range(500 * US, END, MS)]),
        polled("slow", lambda time: time // (250 * MS) % 2),
        polled("quick", lambda time: time // (3 * MS) % 2),
        polled("glitchy", lambda time: time // MS % 12 != 0)]


@pytest.fixture(scope="module")
def session(tmp_path_factory, records):
    return write_session(tmp_path_factory.mktemp("traced") / "run.swoop", *records)


@pytest.fixture(scope="module")
def polled_session(tmp_path_factory, records):
    return write_session(tmp_path_factory.mktemp("polled") / "run.swoop", records[0],
                         [{"kind": "settings"}, *records[1]])


@pytest.mark.parametrize(("options", "choices"), [
    (["--during", "control"], [RUNS]),
    (["--during", "control", "--longer-than", "1ms"], [SLOW]),
    (["--during", "control", "--shorter-than", "3ms"], [sorted({*RUNS} - {*SLOW})]),
    (["--during", "walk"], [[(10 * MS, 90 * MS)]]),
    (["--during", "logger"], [[(300 * MS, 400 * MS)]]),
    (["--when", "state=RUN"], [RUNNING]),
    (["--when", "state=RUN", "--when", "speed<1000"], [RUNNING, [(0, 1000 * MS + 500 * US)]]),
    (["--when", "state=1", "--during", "control", "--from", "241ms", "--until", "1041ms"],
     [RUNNING, RUNS, [(241 * MS, 1041 * MS)]]),
    (["--when", "slow=1"], [[(begin + 7, begin + 249 * MS + 8)
                             for begin in range(250 * MS, END, 500 * MS)]])])
def test_the_samples_are_those_in_the_stretches(session, options, choices):
    report = cli_json("report", session, *options)
    assert counts(report) == expected(*choices)
    assert report["span_s"] == pytest.approx(report["samples"] * STEP / 1e9, rel=0.002)
    folded = cli("export", session, "--to", "folded", "-o", "-", *options).stdout
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) == report["samples"]
    trace = json.loads(cli("export", session, "--to", "trace", "-o", "-", *options).stdout)
    assert sum(event["args"].get("samples", 0) for event in trace["traceEvents"]) == \
        report["samples"]
    assert sum(row["samples"] for row in cli_json(
        "annotate", session, "filter", "--asm", *options)["rows"] if row["address"]) == \
        counts(report)["filter"]


def test_slow_runs_stand_beside_the_ordinary_ones(session):
    options = ["report", session, "--during", "control", "--longer-than", "2ms"]
    report = cli_json(*options)
    assert (report["runs"], report["ordinary_runs"]) == (3, 497)
    assert (report["span_s"], report["ordinary_span_s"]) == (0.009, 0.497)
    assert [(row["function"], row["share"], row["ordinary_share"], row["ordinary_samples"])
            for row in report["rows"]] == [("helper", 0.75, 0, 0), ("filter", 0.25, 0.75, 497 * 15)]
    assert all(row["ordinary_share_low"] <= row["ordinary_share"] < row["ordinary_share_high"]
               for row in report["rows"])
    rows = list(csv.DictReader(io.StringIO(cli(*options, "--format", "csv").stdout)))
    assert [row["ordinary_share"] for row in rows] == ["0", "0.75"]
    text = cli(*options).stdout
    assert "3 runs" in text and "497 ordinary runs" in text
    assert text.splitlines()[-1].split()[:4] == ["45", "25.00%", "75.00%", "filter"]
    assert "ordinary_share" not in cli_json("report", session, "--during", "control")["rows"][0]
    assert [row["function"] for row in cli_json(
        "report", session, "--during", "control", "--shorter-than", "2ms", "--sort",
        "excess")["rows"]] == ["filter", "NMI_Handler"]


def test_both_sides_of_a_comparison_are_filtered(session):
    rows = cli_json("diff", session, "--old-until", "1s", "--from", "1s", "--during", "control",
                    "--longer-than", "2ms")["rows"]
    assert {row["function"]: (row["old_share"], row["new_share"]) for row in rows} == {
        "helper": (0.75, 0.75), "filter": (0.25, 0.25)}
    cli("check", session, "--max", "helper=10%")
    cli("check", session, "--max", "helper=10%", "--during", "control", "--longer-than", "2ms",
        status=3)


def test_variables_honour_them(session):
    options = ["--during", "control", "--longer-than", "2ms", "--when", "state=RUN"]
    kept = [time // MS for time in range(500 * US, END, MS)
            if inside(time, SLOW) and inside(time, RUNNING)]
    assert [row["value"] for row in cli_json("variables", session, "--values", "speed",
                                             *options)["rows"]] == kept
    row = cli_json("variables", session, *options)["rows"][1]
    assert (row["count"], row["min"], row["max"], row["rate_hz"]) == (9, kept[0], kept[-1], 1000)


def test_the_state_of_the_slow_runs_is_known_without_a_write_in_them(session):
    state, speed, *_ = cli_json("variables", session, "--during", "control", "--longer-than",
                                "2ms")["rows"]
    assert (state["count"], state["held_text"]) == (0, "RUN")
    assert (speed["min"], speed["held_min"], speed["held_max"]) == (240, 239, 1842)


def test_runs_are_chosen_by_their_beginning(session, polled_session):
    for source in session, polled_session:
        events = cli_json("events", source, "--when", "state=RUN", "--when", "speed<1002")
        chosen = [run for run in RUNS if inside(run[0], RUNNING) and run[0] < 1002.5 * MS]
        assert [row["count"] for row in events["rows"] if row["name"] == "control"] == [len(chosen)]
        assert events["span_s"] == pytest.approx(0.399 + 0.1025)
    assert cli_json("events", polled_session, "--when", "speed=7")["rows"][0]["count"] == 1


def test_nothing_chosen_says_why(session):
    report = cli_json("report", session, "--during", "control", "--longer-than", "1s")
    assert (report["samples"], report["runs"], codes(report)) == (0, 0, ["no-samples"])
    assert "never hold" in cli("report", session, "--when", "speed>5000").stderr


@pytest.mark.parametrize(("options", "status", "words"), [
    (["--longer-than", "1ms"], 2, "--during"), (["--when", "state"], 2, "NAME=VALUE"),
    (["--when", "a->b"], 2, "NAME=VALUE"), (["--sort", "excess"], 2, "--longer-than"),
    (["--during", "control", "--longer-than", "0"], 2, "above zero"),
    (["--during", "contrl"], 1, "control"), (["--when", "stat=1"], 1, "state"),
    (["--when", "state=RUNN"], 1, "RUN"), (["--when", "speed=fast"], 1, "a number"),
    (["--when", "speed=-1"], 1, "can never be"), (["--when", "speed=0.5"], 1, "can never be"),
    (["--when", "quick=1"], 1, "about 3 readings at a time"),
    (["--when", "glitchy=1"], 1, "Record every write"),
    (["--during", "button"], 1, "nRF events are timed by the host")])
def test_refusals(session, options, status, words):
    result = cli("report", session, *options, status=status)
    assert words in result.stderr.replace(options[1], "") and result.stdout == ""


def test_polled_samples_need_long_stretches(polled_session, session):
    for options in ["--during", "control"], ["--when", "speed=7"]:
        assert "--mode swo" in cli("report", polled_session, *options, status=1).stderr
    assert cli_json("variables", polled_session, "--during", "control")["rows"][1]["count"] == 506

    polled_row, traced_row = (cli_json("report", source, "--during", "logger")["rows"][0]
                              for source in (polled_session, session))
    assert polled_row["samples"] == traced_row["samples"]
    assert polled_row["share_low"] <= traced_row["share_low"] - 0.019  # 2 ms of 100
