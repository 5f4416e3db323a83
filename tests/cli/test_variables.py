"""Recorded variables on the command line and in the trace export."""

import csv
import io
import json
import math
import random
import sqlite3
import struct

import pytest

from support import readers
from support.cli import cli, cli_json
from support.scribe import (BOOLEAN, FLOAT, MS, POINTER, POLLED, SIGNED, UNKNOWN, timed, variable,
                            write_session)

STATES = {"IDLE": 0, "RUN": 1, "FAULT": -1}
BIG = [2**64 - 1, 2**64 - 2, 2**53 + 1]
LOW = [-2**63 + 1, -2**63, 2**63 - 1]
GAINS = [0.1, -2.5e-7, 16777216.0, 3.0e38, 1500.0]
ODD = [1.5, math.nan, math.inf, -math.inf, 2.0]
NAME = '=cmd,"x"'


def spaced(values, *kind):
    return [((index + 1) * MS, value, *kind) for index, value in enumerate(values)]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return write_session(tmp_path_factory.mktemp("variables") / "run.swoop", None, [
        *timed((100, [0x100])),
        variable("state", [(0, 0), (10 * MS, 1), (20 * MS, 1), (30 * MS, 0, UNKNOWN), (40 * MS, 7),
                           (50 * MS, -1)], "enum state", SIGNED, 8, STATES),
        variable("big", spaced(BIG), "uint64_t", bits=64),
        variable("low", spaced(LOW, POLLED), "int64_t", SIGNED, 64),
        variable("gain", spaced(GAINS), "float", FLOAT),
        variable("odd", [*spaced(ODD[:3]), *spaced(ODD, POLLED)[3:]], "double", FLOAT, 64),
        variable("armed", spaced([0, 1]), "bool", BOOLEAN, 8),
        variable("p->next", spaced([0x20000010]), "node *", POINTER),
        variable(NAME, [])])


def table(session, *options):
    return {row["name"]: row for row in cli_json("variables", session, *options)["rows"]}


def values(session, name, *options):
    return [(row["time_s"], row["value"], row["text"])
            for row in cli_json("variables", session, "--values", name, *options)["rows"]]


def as_csv(*arguments):
    return list(csv.DictReader(io.StringIO(cli(*arguments, "--format", "csv").stdout)))


def test_the_table_is_of_the_known_readings(session):
    rows = table(session)
    assert rows["state"] == {
        "name": "state", "type": "enum state", "count": 5, "min": -1, "mean": 1.6, "max": 7,
        "last": -1, "method": "every write", "rate_hz": 50, "min_text": "FAULT", "max_text": None,
        "last_text": "FAULT", "mean_text": None}
    assert [rows[name]["method"] for name in ("low", "odd", NAME)] == ["polled", "both", None]
    assert [rows[NAME][field] for field in ("count", "min", "mean", "max", "last")] == [
        0, None, None, None, None]
    for name, row in table(session, "--from", "0").items():  # from the records, not the totals
        assert {field: row[field] for field in rows[name]} == rows[name]


def test_a_part_has_the_values_that_were_written_before_it(session):
    def held(*options):
        row = table(session, *options)["state"]
        return row["count"], row["held_min"], row["held_max"], row["held_text"]
    assert held("--from", "25ms", "--until", "28ms") == (0, 1, 1, "RUN")
    assert held("--from", "5ms", "--until", "15ms") == (1, 0, 1, "IDLE to RUN")
    assert held("--from", "10ms", "--until", "15ms") == (1, 1, 1, "RUN")
    assert held("--from", "32ms", "--until", "38ms") == (0, None, None, None)
    assert held("--when", "gain=0.1") == (0, 0, 0, "IDLE")
    assert table(session, "--from", "50ms")["low"]["held_text"] is None  # it was polled
    assert cli("variables", session, "--when", "gain=0.1").stdout.splitlines()[1].endswith("IDLE")


def test_integers_keep_all_64_bits(session):
    for name, numbers in ("big", BIG), ("low", LOW):
        row = table(session)[name]
        assert (row["min"], row["max"], row["last"]) == (min(numbers), max(numbers), numbers[-1])
        assert row["mean"] == pytest.approx(sum(numbers) / 3)
        assert [value for _, value, _ in values(session, name)] == numbers
        assert [int(row["value"]) for row in as_csv("variables", session, "--values", name)] == \
            numbers
        assert cli("variables", session, "--values", name).stdout.split()[4::2] == \
            list(map(str, numbers))
        assert str(max(numbers)) in cli("variables", session).stdout


def test_floats_have_the_fewest_digits(session, tmp_path):
    assert [row["value"] for row in as_csv("variables", session, "--values", "gain")] == [
        "0.1", "-2.5e-07", "16777216", "3e+38", "1500"]
    rand = random.Random(1)
    doubles = [struct.unpack("<d", rand.randbytes(8))[0] for _ in range(300)]
    doubles = [number for number in doubles if math.isfinite(number)] + [1.7e308, 1.7e308]
    singles = [struct.unpack("<f", rand.randbytes(4))[0] for _ in range(300)]
    singles = [number for number in singles if math.isfinite(number)]
    source = write_session(tmp_path / "s.swoop", None, [
        variable("d", spaced(doubles), "double", FLOAT, 64),
        variable("f", spaced(singles), "float", FLOAT)])
    assert [float(value) for _, value, _ in values(source, "d")] == doubles
    assert [struct.pack("<f", value) for _, value, _ in values(source, "f")] == [
        struct.pack("<f", value) for value in singles]
    assert table(source)["d"]["mean"] == pytest.approx(sum(x / len(doubles) for x in doubles))


def test_what_is_not_finite_is_null_with_a_text(session):
    assert [row[1:] for row in values(session, "odd")] == [
        (1.5, None), (None, "NaN"), (None, "Infinity"), (None, "-Infinity"), (2, None)]
    row = table(session)["odd"]
    assert [(row[field], row[field + "_text"]) for field in ("min", "mean", "max", "last")] == [
        (None, "-Infinity"), (None, "NaN"), (None, "Infinity"), (2, None)]
    assert row["count"] == 5
    assert [str(float(row["value"])) for row in as_csv("variables", session, "--values", "odd")] \
        == list(map(str, ODD))


def test_values_have_their_names_and_unknown_ones_no_row(session):
    assert values(session, "state") == [
        (0, 0, "IDLE"), (0.01, 1, "RUN"), (0.02, 1, "RUN"), (0.04, 7, None), (0.05, -1, "FAULT")]
    assert values(session, "state", "--from", "10ms", "--until", "50ms", "--limit", "2") == [
        (0.01, 1, "RUN"), (0.02, 1, "RUN")]
    assert values(session, NAME) == []
    text = cli("variables", session).stdout
    assert "0x20000010" in text and "false" in text and "FAULT" in text


def test_names_stay_text(session):
    assert as_csv("variables", session)[-1]["name"] == "'" + NAME


def test_a_misspelt_name_gets_the_nearest(session):
    result = cli("variables", session, "--values", "stat", "--format", "json", status=1)
    assert "state" in result.stderr.partition("nearest")[2] and result.stdout == ""


@pytest.mark.parametrize(("condition", "name", "kept"), [
    (f"big={2**64 - 2}", "big", BIG[1:2]), (f"big>{2**64 - 2}", "big", BIG[:1]),
    (f"big<{hex(2**53 + 2)}", "big", BIG[2:]), (f"low<{-2**63 + 1}", "low", LOW[1:2]),
    ("gain=0.1", "gain", [0.1]), ("gain < -1e-7", "gain", [-2.5e-7]), ("odd=nan", "odd", [None]),
    ("armed=true", "armed", [1]), ("armed=false", "armed", [0]), ("state=FAULT", "state", [-1]),
    ("state>IDLE", "state", [1, 1, 7]), ("state!=RUN", "state", [0, 7, -1]),
    ("state<=0.5", "state", [0, -1]), ("p->next=0x20000010", "p->next", [0x20000010]),
    ("state=IDLE", "armed", [0, 1]), ("state=RUN", "armed", [])])
def test_conditions(session, condition, name, kept):
    assert [value for _, value, _ in values(session, name, "--when", condition)] == kept


def test_a_copy_has_them_all(session, tmp_path):
    cli("import", session, "-o", tmp_path / "copy.swoop")
    assert table(tmp_path / "copy.swoop") == table(session)
    assert values(tmp_path / "copy.swoop", "state") == values(session, "state")


def test_the_whole_table_reads_no_records(session, tmp_path):
    cli("import", session, "-o", tmp_path / "copy.swoop")
    with sqlite3.connect(tmp_path / "copy.swoop") as db:
        db.execute("UPDATE track_chunks SET records = x'00'")
    assert table(tmp_path / "copy.swoop") == table(session)
    assert "damaged" in cli("variables", tmp_path / "copy.swoop", "--values", "big",
                            status=1).stderr


@pytest.mark.parametrize("script", [
    "UPDATE variables SET bits = 0", "UPDATE variables SET bits = 16 WHERE name = 'gain'",
    "UPDATE variables SET encoding = 9", "UPDATE variables SET name = 'twice'",
    "UPDATE enumerators SET variable = 99"])
def test_damaged_types_are_refused(session, tmp_path, script):
    cli("import", session, "-o", tmp_path / "copy.swoop")
    with sqlite3.connect(tmp_path / "copy.swoop") as db:
        db.execute(script)
    assert "damaged" in cli("variables", tmp_path / "copy.swoop", status=1).stderr


def test_every_write_stays_in_order_over_many_chunks(tmp_path):
    count = 70_000
    source = write_session(tmp_path / "s.swoop", None, [
        *timed((100, [0x100])), variable("n", [(i // 3 * 1000, i) for i in range(count)])])
    assert [int(row["value"]) for row in as_csv("variables", source, "--values", "n")] == \
        list(range(count))
    assert "and more" in cli("variables", source, "--values", "n").stdout.splitlines()[41]


def trace_of(session, tmp_path, *options):
    path = tmp_path / "trace.json"
    cli("export", session, "--to", "trace", "-o", path, "--force", *options)
    return path, json.loads(path.read_text())["traceEvents"]


def states_in(events):
    return [(event["name"], event["ts"], event["dur"]) for event in events
            if event["cat"] == "state" and event["name"] not in ("true", "false")]


def test_the_trace_has_counters_and_states(session, tmp_path):
    _, events = trace_of(session, tmp_path)
    assert [event["ts"] for event in events] == sorted(event["ts"] for event in events)
    for name, numbers in ("big", BIG), ("gain", GAINS), ("odd", [1.5, 2]):
        assert [event["args"]["value"] for event in events
                if event["ph"] == "C" and event["name"] == name] == numbers
    assert [event["name"] for event in events if event["ph"] == "i"] == [
        "odd is NaN", "odd is Infinity", "odd is -Infinity"]
    assert states_in(events) == [("IDLE", 0, 10_000), ("RUN", 10_000, 20_000),
                                 ("7", 40_000, 10_000), ("FAULT", 50_000, 50_000)]
    assert states_in(trace_of(session, tmp_path, "--from", "25ms", "--until", "45ms")[1]) == [
        ("RUN", 25_000, 5000), ("7", 40_000, 5000)]
    assert states_in(trace_of(session, tmp_path, "--when", "state=RUN")[1]) == [
        ("RUN", 10_000, 20_000)]


def test_another_reader_finds_states_and_runs_that_nest_or_overlap(tmp_path):
    def span(lane, name, begin, end):
        return {"kind": "span", "lane": lane, "name": name, "time": begin * MS, "end": end * MS}
    source = write_session(tmp_path / "s.swoop", None, [
        *timed((100, [0x100])),
        span("Functions", "walk", 12, 14), span("Functions", "walk", 10, 20),
        span("Markers", "send", 30, 50), span("Markers", "receive", 40, 60),
        variable("state", [(0, 0), (10 * MS, 1)], "enum state", enumerators=STATES),
        variable("speed", spaced([3, 4]))])
    slices = readers.with_node("trace", trace_of(source, tmp_path)[0])
    assert {(item["track"], *item["stack"], item["ts"], item["dur"]) for item in slices
            if not item["track"].startswith("Samples")} == {
        ("Functions", "walk", 10_000, 10_000), ("Functions", "walk", "walk", 12_000, 2000),
        ("Markers", "send", 30_000, 20_000), ("Markers (2)", "receive", 40_000, 20_000),
        ("Variables: state", "IDLE", 0, 10_000), ("Variables: state", "RUN", 10_000, 90_000)}
