"""The nRF Profiler's datasets, as the SDK writes them and as people save them again."""

import csv
import hashlib
import io
import json

import pytest
from support.cli import cli, cli_json, codes
from support.tracks import query

ADDRESS = 0x20001000
TYPES = {
    0: ("_nrf_profiler_fatal_error_event_", [], []),
    1: ("button", ["u32", "s16", "s"], ["_em_mem_address_", "level", "who"]),
    4: ("heart beat", ["u8", "u8"], ["n", "n"]),
}
HEADER = ("type_id", "timestamp", "data", "proc_start_time", "proc_end_time")
AWKWARD = "it's \"x\", é; [\\\n\xad]"
SHOWN = AWKWARD.replace("\n", " ")
ROWS = [
    (4, 1 / 32768, [7, 8], None, None),
    (1, 1.0, [ADDRESS, -2, "ok"], 1.0009765625, 1.0029296875),
    (1, 2.25, [ADDRESS, 300, AWKWARD], 2.375, 2.50390625),
]
SPANS = [
    ("heart beat", 30518, None, None, {"n": 7, "n (2)": 8}),
    ("button", 1000976563, 1002929688, 976563, {"level": -2, "who": "ok"}),
    ("button", 2375000000, 2503906250, 125000000, {"level": 300, "who": SHOWN}),
]


def table(rows, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def dataset(folder, text, *, hashed=None, types=TYPES, encoding="utf-8"):
    """Writes both files, and returns the CSV's path. The hash is that of `hashed`, if given."""
    described = {number: dict(zip(("name", "data_types", "data_descriptions"), fields))
                 for number, fields in types.items()}
    if hashed is not None:
        described["csv_hash"] = hashlib.md5(hashed.encode()).hexdigest()
    (folder / "run.json").write_text(json.dumps(described, indent=4), encoding)
    (folder / "run.csv").write_bytes(text.encode(encoding))
    return folder / "run.csv"


def read(path):
    """The spans, and the warnings by their codes."""
    session = path.with_suffix(".swoop")
    cli("import", path, "-o", session, "--force")
    spans = query(session, "SELECT name, begin_ns, end_ns, waited_ns, arguments FROM spans "
                           "ORDER BY begin_ns")
    return ([(*span[:4], json.loads(span[4] or "null")) for span in spans],
            dict(query(session, "SELECT code, message FROM warnings")))


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_either_file_gives_the_processing_times(tmp_path, suffix):
    text = ",".join(HEADER) + "\r\n1,1.0,\"[536875008, -2, 'ok']\",1.0009765625,1.0029296875\r\n"
    events = cli_json("events", dataset(tmp_path, text, hashed=text).with_suffix(suffix))
    [row] = events["rows"]
    assert (row["name"], row["count"], codes(events)) == ("button", 1, [])
    assert [row[key] for key in ("total_s", "min_s", "mean_s", "max_s")] == [0.001953125] * 4
    assert row["mean_wait_s"] == pytest.approx(0.0009765625, abs=1e-9)


def spreadsheet(delimiter):
    def cell(value):
        return f"{value:.15G}".replace(".", ",") if isinstance(value, float) else value
    return table([[cell(value) for value in row] for row in ROWS], delimiter=delimiter)


def with_lines(change):
    return "".join(change(line) for line in table(ROWS).splitlines(keepends=True))


@pytest.mark.parametrize("text, encoding", [
    (table(ROWS), "utf-8"),
    (table(ROWS).rstrip(), "utf-8-sig"),
    (table(ROWS, lineterminator="\n", quoting=csv.QUOTE_ALL), "utf-16"),
    ("sep=;\r\n" + spreadsheet(";") + ";;;;\r\n", "cp1252"),
    (spreadsheet(","), "utf-8"),
    (spreadsheet("\t"), "utf-16"),
    (table([(None, *reversed(row)) for row in ROWS], ("", *reversed(HEADER))), "utf-8"),
    (with_lines(lambda line: f"{line}\n[00:00:01.250,000] <inf> app: [1]\n"), "utf-8"),
    (with_lines(lambda line: f"[12:00:01.250] \x1b[32m{line}"), "utf-8"),
], ids=["clean", "bom", "quoted", "semicolons", "commas", "tabs", "moved", "logs", "stamps"])
def test_saving_again_changes_nothing(tmp_path, text, encoding):
    assert read(dataset(tmp_path, text, hashed=table(ROWS), encoding=encoding)) == (SPANS, {})


@pytest.mark.parametrize("hashed", [table(ROWS), None], ids=["hash", "no hash"])
@pytest.mark.parametrize("lost", [9, 13, 16, 19, 30, 60])
def test_a_cut_row_is_left_out(tmp_path, lost, hashed):
    spans, warnings = read(dataset(tmp_path, table(ROWS)[:-lost], hashed=hashed))
    assert (spans, list(warnings)) == (SPANS[:2], ["truncated"])
    assert "Line 4" in warnings["truncated"]


def test_a_file_that_lost_whole_rows_is_noticed(tmp_path):
    spans, warnings = read(dataset(tmp_path, table(ROWS[:2]), hashed=table(ROWS)))
    assert (spans, list(warnings)) == (SPANS[:2], ["dataset-changed"])


@pytest.mark.parametrize("row, cause", [
    ((9, 3.0, [], None, None), "no event type"),
    ((4, 3.0, [1], None, None), "arguments"),
    ((1, 3.0, [ADDRESS, 1, 2], 3.0, 3.5), "arguments"),
    ((1, 3.0, [ADDRESS, 1, ""], 3.5, 3.25), "backwards"),
    ((1, 3.0, [ADDRESS, 1, ""]), "too few"),
    ((4, 1e300, [1, 2], None, None), "18 years"),
])
def test_a_bad_row_is_named(tmp_path, row, cause):
    spans, warnings = read(dataset(tmp_path, table([row, *ROWS])))
    assert (spans, list(warnings)) == (SPANS, ["damaged"])
    assert "Line 2" in warnings["damaged"] and cause in warnings["damaged"]


@pytest.mark.parametrize("time", ["10.009.765.625", "1.001"])
def test_what_may_be_thousands_is_refused(tmp_path, time):
    path = dataset(tmp_path, spreadsheet(";") + f"4;{time};[1, 2];;\r\n")
    message = cli("events", path, status=1).stderr
    assert "Line 5" in message and "thousands" in message


def test_captures_in_one_file_follow_each_other(tmp_path):
    spans, warnings = read(dataset(tmp_path, table(ROWS) * 2))
    assert [span[1] for span in spans] == [
        span[1] + offset for offset in (0, SPANS[-1][2] - SPANS[0][1]) for span in SPANS]
    assert warnings == {}


def test_periods_are_of_submissions_and_span_neither_a_loss_nor_two_captures(tmp_path):
    def press(time, wait=0.25):
        return (1, time, [ADDRESS, 1, ""], time + wait, time + wait + 0.125)
    whole = [press(1), press(2, 0.5), press(4)]
    for text, is_bound in ((table(whole), False), (table(whole) * 2, False),
                           (table([*whole, (9, 5.0, [], None, None), press(10)]), True)):
        path = dataset(tmp_path, text)
        [row] = cli_json("events", path)["rows"]
        assert (row["period_min_s"], row["period_max_s"], row["jitter_s"]) == (1, 2, 0.5)
        assert row["max_is_lower_bound"] == is_bound
        cli("check", path, "--max-time", "button=125ms", status=int(is_bound))
        cli("check", path, "--max-time", "button=124ms", status=3)


def test_rates_count_from_the_first_event_and_not_from_the_targets_start(tmp_path):
    path = dataset(tmp_path, table([(4, 100 + i / 2, [7, 8], None, None) for i in range(101)]))
    cli("import", path, "-o", tmp_path / "run.swoop")
    for file in path, tmp_path / "run.swoop":
        [row] = cli_json("events", file)["rows"]
        assert row["rate_hz"] == pytest.approx(101 / 50)


def test_an_early_dataset_is_paired_by_address(tmp_path):
    types = {0: ("key", ["u32", "u8"], ["mem_address", "id"]),
             1: ("event_processing_start", ["u32"], ["mem_address"]),
             2: ("event_processing_end", ["u32"], ["mem_address"])}
    rows = [(0, 1.0, [16, 1]), (0, 2.0, [16, 2]), (0, 3.0, [32, 3]), (1, 4.0, [16]), (2, 4.5, [48]),
            (2, 5.0, [16]), (1, 6.0, [16]), (2, 7.0, [16]), (1, 8.0, [32])]
    second = 10**9
    assert read(dataset(tmp_path, table(rows, HEADER[:3]), types=types)) == ([
        ("key", 1 * second, None, None, {"id": 1}),
        ("key", 4 * second, 5 * second, 2 * second, {"id": 2}),
        ("key", 8 * second, None, 5 * second, {"id": 3})], {})


def test_an_overflow_is_reported(tmp_path):
    assert list(read(dataset(tmp_path, table([(0, 1.0, [], None, None)])))[1]) == ["events-lost"]


def test_half_a_dataset_names_the_other(tmp_path):
    path = dataset(tmp_path, table(ROWS))
    types = path.with_suffix(".json").read_bytes()
    for between in (b"", b"\n", b"\xef\xbb\xbf"):
        piped = cli_json("events", "-", input=types.rstrip() + between + path.read_bytes())
        assert piped == cli_json("events", path)
    assert "by its name" in cli("events", "-", input=path.read_bytes(), status=1).stderr
    assert "--rtt" in cli("report", path).stderr

    path.with_suffix(".json").write_bytes(types[:-20])
    assert "not a whole JSON object" in cli("events", path, status=1).stderr
    path.with_suffix(".json").rename(tmp_path / "other.json")
    assert "run.json" in cli("events", path, status=1).stderr
    (tmp_path / "other.json").write_bytes(types)
    assert "other.csv" in cli("events", tmp_path / "other.json", status=1).stderr
