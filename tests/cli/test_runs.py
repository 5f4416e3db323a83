"""Statistics, deadlines and limits of runs, against figures worked out here from made-up spans."""

import csv
import math
import random
import sqlite3
import statistics
from contextlib import closing

import pytest

from support.cli import cli, cli_json, codes
from support.scribe import (ENDLESS, GAP, MS, OVERFLOW, US, periodic, span, timed, variable,
                            write_session)
from support.tracks import TO_FORMAT_2

CLOCK = {"kind": "settings", "clock": 100_000_000}
STEADY = [100 * US] * 50


def rows(*arguments):
    return {row["name"]: row for row in cli_json("events", *arguments)["rows"]}


def ns(seconds):
    return round(seconds * 1e9)


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Several chunks of runs with a long tail, some of them interrupted, and some only bounded."""
    rand, spans, time = random.Random(1), [], 0
    for i in range(40_000):
        period = rand.randrange(99_000, 101_000) * 10
        time += period
        elapsed = int(rand.lognormvariate(9, 0.5)) * 10
        spans.append(span("control", time, elapsed, period=period if i else 0,
                          paused=rand.choice([0, 0, elapsed // 40 * 10]),
                          **({"slack": 50, "own_is_unknown": 1} if i % 9000 == 5 else {})))
    path = tmp_path_factory.mktemp("runs") / "crowd.swoop"
    return write_session(path, None, [CLOCK, *spans, {"kind": "end", "time": time + MS}]), spans


@pytest.mark.parametrize("begin, end", [(None, None), (3_000 * MS, 37_500 * MS), (MS, 90 * MS)])
def test_statistics_are_those_of_the_exact_runs(crowd, begin, end):
    session, spans = crowd
    spans = [it for it in spans if begin is None or begin <= it["time"] < end]
    chosen = ["--from", f"{begin}ns", "--until", f"{end}ns"] if begin else []
    row = rows(session, *chosen)["control"]
    exact = [it for it in spans if "slack" not in it]
    assert row["count"] == len(spans) and row["timed"] == row["timed_elapsed"] == len(exact)
    for kind, times in (("", sorted(it["end"] - it["time"] - it["paused"] for it in exact)),
                        ("_elapsed", sorted(it["end"] - it["time"] for it in exact))):
        assert ns(row[f"min{kind}_s"]) == times[0] and ns(row[f"max{kind}_s"]) == times[-1]
        assert row[f"mean{kind}_s"] == pytest.approx(statistics.fmean(times) / 1e9, rel=1e-8)
        assert row[f"max{kind}_cycles"] == times[-1] // 10
        for percent in 50, 99:
            true = times[math.ceil(len(times) * percent / 100) - 1]
            found = ns(row[f"p{percent}{kind}_s"])
            assert found in times and true <= found <= true * 1.004
    periods = [it["period"] for it in spans if it["period"]]
    assert (ns(row["period_min_s"]), ns(row["period_max_s"])) == (min(periods), max(periods))
    assert row["period_mean_s"] == pytest.approx(statistics.fmean(periods) / 1e9, rel=1e-8)
    assert row["jitter_s"] == pytest.approx(statistics.pstdev(periods) / 1e9, rel=1e-6)
    assert not row["max_elapsed_is_lower_bound"] and row["over_deadline"] is None


@pytest.mark.parametrize("deadline", [1, 81_030, 81_031, 300_005, 900 * MS])
@pytest.mark.parametrize("begin", [0, 20_000 * MS])
def test_misses_are_counted_exactly(crowd, deadline, begin):
    session, spans = crowd
    row = rows(session, "--deadline", f"control={deadline}ns",
               *(["--from", f"{begin}ns"] if begin else []))["control"]
    assert row["over_deadline"] == sum(it["end"] - it["time"] > deadline
                                       for it in spans if it["time"] >= begin)
    assert ns(row["deadline_s"]) == deadline and not row["over_deadline_is_lower_bound"]


def test_only_chunks_that_may_hold_a_miss_are_decoded(crowd, tmp_path):
    session, spans = crowd
    cli("import", session, "-o", copy := tmp_path / "copy.swoop")
    with closing(sqlite3.connect(copy)) as db, db:
        db.execute("UPDATE track_chunks SET records = x'00'")
    second = sorted(it["end"] - it["time"] for it in spans)[-2]
    assert rows(copy, "--deadline", f"control={second}ns")["control"]["over_deadline"] == 1
    assert "decode" in cli("events", copy, "--deadline", "control=81031ns", status=1).stderr


def test_runs_are_listed_longest_first(crowd):
    session, spans = crowd
    found = cli_json("events", session, "--runs", "control")["rows"]
    assert sorted(ns(run["begin_s"]) for run in found) == [it["time"] for it in spans]
    own = [run["duration_s"] for run in found if run["duration_s"] is not None]
    assert own == sorted(own, reverse=True) and len(found) - len(own) == 5
    assert all(run["elapsed_is_lower_bound"] == (run["duration_s"] is None) for run in found)

    longest = sorted((it for it in spans if it["time"] >= 5000 * MS),
                     key=lambda it: it["time"] - it["end"])[:3]
    options = ["--runs", "control", "--sort", "elapsed", "--limit", 3, "--from", "5s", "--deadline",
               f"control={longest[2]['end'] - longest[2]['time']}ns"]
    assert [(ns(run["begin_s"]), ns(run["duration_s"]), run["elapsed_cycles"], run["over_deadline"])
            for run in cli_json("events", session, *options)["rows"]] == [
        (it["time"], it["end"] - it["time"] - it["paused"], (it["end"] - it["time"]) // 10, i < 2)
        for i, it in enumerate(longest)]
    table = cli("events", session, *options).stdout
    assert table.count("over the deadline") == 2 and "more (see --limit)" in table


@pytest.mark.parametrize("options", [[], ["--runs", "control", "--limit", 2]])
def test_csv_has_the_fields_of_json(crowd, options):
    lines = cli("events", crowd[0], *options, "--format", "csv").stdout.splitlines()
    row, expected = next(csv.DictReader(lines)), cli_json("events", crowd[0], *options)["rows"][0]
    assert list(row) == list(expected)
    assert all(float(row[name]) == pytest.approx(value)
               for name, value in expected.items() if type(value) in (int, float))


@pytest.mark.parametrize("arguments, status, words", [
    (["events", "--runs", "contorl"], 1, "The nearest name is control."),
    (["events", "--deadline", "contorl=1ms"], 1, "The nearest name is control."),
    (["check", "--max-time", "contorl=1ms"], 1, "The nearest name is control."),
    (["events", "--deadline", "control"], 2, "is not a name with its time"),
    (["events", "--deadline", "control=5"], 2, "is not a time"),
    (["check", "--max-time", "control=0"], 2, "above zero"),
    (["events", "--sort", "elapsed"], 2, "--runs NAME"),
])
def test_mistakes_are_named(crowd, arguments, status, words):
    assert words in cli(arguments[0], crowd[0], *arguments[1:], status=status).stderr


def test_cycles_need_one_clock_of_the_core(tmp_path):
    records = [span("f", 0, MS), span("e", 0, MS, "Events")]
    for i, (settings, cycles) in enumerate([(CLOCK, 100_000), ({"kind": "settings"}, None),
                                            ({**CLOCK, "clock_changed": 1}, None)]):
        found = rows(write_session(tmp_path / f"{i}.swoop", None, [settings, *records]))
        assert (found["f"]["max_cycles"], found["e"]["max_cycles"]) == (cycles, None)


def test_a_row_without_own_times_shows_elapsed_ones(tmp_path):
    session = write_session(tmp_path / "a.swoop", None, periodic("f", MS, STEADY, own_is_unknown=1))
    row = rows(session)["f"]
    assert (row["timed"], row["mean_s"], row["p99_s"]) == (0, None, None)
    assert row["mean_elapsed_s"] == 1e-4
    table = cli("events", session).stdout
    assert "100 µs" in table and "f (with interrupts)" in table and "not traced" in table


def test_activations_go_by_their_threads_names(tmp_path):
    session = write_session(tmp_path / "a.swoop", None, [
        {"kind": "thread", "id": 1, "name": "motor"}, {"kind": "thread", "id": 2, "name": "log"},
        *periodic("", MS, [300 * US, 500 * US], lane="Threads", thread=1),
        span("", 600 * US, 100 * US, "Threads", thread=2), span("tick", 0, US, "Interrupts")])
    found = rows(session, "--deadline", "motor=400us")
    assert list(found) == ["tick", "motor", "log"] and found["motor"]["lane"] == "Threads"
    assert (found["motor"]["over_deadline"], found["motor"]["period_mean_s"]) == (1, 0.001)
    assert list(rows(session, "--thread", "log")) == ["tick", "log"]
    runs = cli_json("events", session, "--runs", "motor")["rows"]
    assert [run["duration_s"] for run in runs] == [0.0005, 0.0003]
    cli("check", session, "--max-time", "motor=400us", status=3)


def warning(code):
    return {"kind": "warning", "name": code, "message": "It went wrong."}


DOUBTS = {  # what is added to steady runs of 100 µs; the maximum; check's status at 200 µs, and why
    "none": ([], "100 µs", 0, ""),
    "overflow": ([{"kind": "mark", "mark": OVERFLOW, "time": MS}], "≥100 µs", 1, "was lost"),
    "gap": ([{"kind": "mark", "mark": GAP, "time": MS}], "≥100 µs", 1, "was lost"),
    "other lane's loss": ([warning("events-lost")], "100 µs", 0, ""),
    "unseen": ([span("f", 500 * US, US, follows_unseen=1)], "≥100 µs", 1, "went unseen"),
    "no time": ([span("f", 500 * US, None)], "≥100 µs", 1, "begins at 0.000500 s"),
    "short slack": ([span("f", 500 * US, US, slack=99 * US)], "100 µs", 0, ""),
    "slack within": ([span("f", 500 * US, 150 * US, slack=50 * US)], "≥150 µs", 0, ""),
    "slack beyond": ([span("f", 500 * US, US, slack=200 * US)], "≥100 µs", 1, "1 of its runs"),
    "cut but over": ([span("f", 500 * US, 201 * US, slack=ENDLESS)], "≥201 µs", 3, "at least 201"),
    "fault": ([warning("fault")], "100 µs", 1, "[fault]"),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_maximum_that_may_be_too_low_is_shown_and_judged_so(tmp_path, doubt):
    more, shown, status, words = DOUBTS[doubt]
    session = write_session(tmp_path / "a.swoop", None, [
        {**it, "own_is_unknown": 1} for it in periodic("f", MS, STEADY) + more])
    row = rows(session, "--deadline", "f=200us")["f"]
    assert row["max_elapsed_is_lower_bound"] == shown.startswith("≥")
    assert ns(row["max_elapsed_s"]) == int(shown.strip("≥ µs")) * US
    assert row["over_deadline"] == (status == 3)
    assert f"  {shown}  " in cli("events", session).stdout
    assert words in cli("check", session, "--max-time", "f=200us", status=status).stderr
    cli("check", session, "--max-time", "f=99us", status=3)


def test_a_range_can_leave_a_doubt_out(tmp_path):
    session = write_session(tmp_path / "a.swoop", None, [
        *periodic("f", 100 * MS, STEADY), {"kind": "mark", "mark": OVERFLOW, "time": 500 * MS},
        span("f", 1050 * MS, US, follows_unseen=1), span("f", 4950 * MS, None)])
    limit = ["--max-time", "f=100us"]
    verdict = cli_json("check", session, *limit, "--from", "2s", "--until", "4.9s")
    assert verdict["rows"] == [{"check": "max-time", "function": "f", "file": None, "limit": 1e-4,
                                "value": 1e-4, "low": 1e-4, "high": 1e-4, "verdict": "within"}]
    verdict = cli_json("check", session, *limit, "--from", "2s", status=1)
    assert (verdict["verdict"], verdict["rows"][0]["high"]) == ("undecided", None)
    assert "unseen" in cli("check", session, *limit, "--from", "1s", "--until", "1.01s",
                           status=1).stderr
    assert "no run" in cli("check", session, *limit, "--from", "4.99s", status=1).stderr


def test_a_fix_that_leaves_a_rare_overrun_is_plain(tmp_path):
    def session(name, usual, *more):
        lengths = [2650 * US if i == 250 else usual for i in range(500)]
        return write_session(tmp_path / name, None, [*timed((2000, [0x100])),
                                                     *periodic("control", 4 * MS, lengths), *more])
    old = session("old.swoop", 900 * US, span("gone", 0, US))
    new = session("new.swoop", 300 * US, {"kind": "mark", "mark": OVERFLOW, "time": MS})
    control, gone = cli_json("diff", old, new, "--deadline", "control=1ms")["events"]
    for side, usual, bound in ("old", 0.0009, False), ("new", 0.0003, True):
        assert [control[f"{side}_{name}"] for name in (
            "count", "p99_s", "max_elapsed_s", "max_elapsed_is_lower_bound", "period_mean_s",
            "over_deadline")] == [500, usual, 0.00265, bound, 0.004, 1]
    assert (gone["name"], gone["old_count"], gone["new_count"]) == ("gone", 1, None)

    cli("import", old, "--deadline", "control=1ms", "-o", kept := tmp_path / "kept.swoop")
    table = cli("diff", kept, new).stdout
    assert "≥2.65 ms" in table and "control still misses its deadline of 1 ms" in table
    assert rows(kept)["control"]["over_deadline"] == 1
    assert rows(kept, "--deadline", "control=500us")["control"]["over_deadline"] == 500
    assert rows(kept, "--deadline", "control=none")["control"]["over_deadline"] is None


def test_runs_are_compared_without_samples(tmp_path):
    old, new = (write_session(tmp_path / f"{length}.swoop", None,
                              periodic("press", MS, [length] * 3, lane="Events"))
                for length in (US, 2 * US))
    report = cli_json("diff", old, new)
    assert report["load"]["change"] is None and "no-samples" in codes(report)
    assert [(row["old_max_s"], row["new_max_s"]) for row in report["events"]] == [(1e-6, 2e-6)]
    assert "Load" not in cli("diff", old, new).stdout


@pytest.mark.parametrize("has_losses", [False, True])
def test_an_old_session_gets_only_the_figures_that_are_certain(tmp_path, has_losses):
    session = write_session(tmp_path / "old.swoop", None, [
        {"kind": "thread", "id": 1, "name": "a"}, {"kind": "thread", "id": 2, "name": "b"},
        {"kind": "end", "time": 30 * MS},
        *[{"kind": "mark", "mark": GAP, "time": MS}] * has_losses])
    slices = [(0, 1, 1), (1, 4, 2), (4, 6, 1), (6, 9, 2), (9, 11, 1), (11, 30, 2)]
    with closing(sqlite3.connect(session)) as db, db:
        db.executescript(TO_FORMAT_2)
        db.executemany("INSERT INTO spans VALUES (?, ?, ?, ?, NULL, ?, 0, NULL)", [
            *(("Threads", "", begin * MS, end * MS, thread) for begin, end, thread in slices),
            *(("Interrupts", "tick", i * MS, i * MS + US, 0) for i in range(4)),
            *(("Events", "late", i * MS, None, 0) for i in (0, 4, 2, 6))])
    found = rows(session)
    assert [found[name]["period_max_s"] for name in ("a", "b", "tick", "late")] == (
        [None] * 4 if has_losses else [0.005, 0.005, 0.001, 0.002])
    assert (found["b"]["count"], found["b"]["mean_s"], found["b"]["max_elapsed_s"]) == (
        (3, None, None) if has_losses else (3, 0.003, 0.019))
    assert found["a"]["min_s"] == (None if has_losses else 0.002)
    cli("check", session, "--max-time", "b=20ms", status=1)


def test_runs_are_chosen_by_other_runs_and_by_values(tmp_path):
    session = write_session(tmp_path / "a.swoop", None, [
        *periodic("f", 10 * MS, [MS, 5 * MS, MS, 4 * MS]),
        *periodic("tick", MS, [US * (i + 1) for i in range(40)], lane="Interrupts"),
        variable("state", [(0, 0), (20 * MS, 1), (39 * MS, 1)])])
    slow = rows(session, "--during", "f", "--longer-than", "2ms", "--deadline", "tick=14us")
    assert (slow["f"]["count"], slow["tick"]["count"], slow["tick"]["over_deadline"]) == (2, 9, 5)
    assert slow["tick"]["rate_hz"] == pytest.approx(1000)
    assert [run["duration_s"] for run in cli_json(
        "events", session, "--runs", "f", "--when", "state=1")["rows"]] == [0.004, 0.001]
    cli("check", session, "--max-time", "f=4ms", "--when", "state=1")
    cli("check", session, "--max-time", "f=4ms", "--when", "state=0", status=3)


def test_a_name_is_found_as_it_is_shown(tmp_path):
    session = write_session(tmp_path / "a.swoop", None, [span("=a\x1b[0m", 0, MS, "Events")])
    name, = rows(session)
    assert "\x1b" not in name and len(cli_json("events", session, "--runs", name)["rows"]) == 1
    assert "'=a" in cli("events", session, "--runs", name, "--format", "csv").stdout
