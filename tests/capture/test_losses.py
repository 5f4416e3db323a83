"""Events and console text say when they are incomplete, and are exact when they do not."""

import csv
import io

import pytest
from recording import build, query, record
from support.cli import cli, cli_json

TEXT = 5


@pytest.fixture
def session(tmp_path):
    return tmp_path / "run.swoop"


def test_totals_after_a_loss_are_lower_bounds(tmp_path, session):
    run = record("", f"--mode swo --exceptions --interval 1024 -o {session}", duration="300ms",
                 firmware=build(tmp_path, "shapes", "TICK=16001", "ISR_WORK", "IDLE=1", "A=4"))
    assert run.truth["packets_dropped"] > 0
    for options in ([], ["--from", "100ms", "--until", "200ms"]):
        [row] = cli_json("events", session, *options)["rows"]
        assert row["count_is_lower_bound"] and row["total_is_lower_bound"] == (row["timed"] > 0)
    [row] = csv.DictReader(io.StringIO(cli("events", session, "--format", "csv").stdout))
    assert row["count_is_lower_bound"] == "true"
    assert cli("events", session).stdout.count("≥") == 2 + 2 * (row["timed"] != "0")


@pytest.mark.parametrize("chip", ["stm32f4", "stm32h7"])
def test_durations_are_exact_although_an_m7s_timestamps_are_short(tmp_path, session, chip):
    raw = tmp_path / "raw.swo"
    run = record(f"--probe stlink-v3 --chip {chip}", f"--exceptions -o {session} --save-raw {raw}",
                 firmware=build(tmp_path, "shapes", "TICK=80021", "ISR_WORK", "IDLE=1", "A=3000"),
                 duration="300ms")
    own = run.truth["exceptions"]["15"]["own"]
    assert run.truth["packets_dropped"] == 0 and own["min"] == own["max"]

    [row] = cli_json("events", session)["rows"]
    assert not row["count_is_lower_bound"]
    assert row["total_is_lower_bound"] == (row["timed"] < row["count"])
    assert round(row["min_s"] * 16e6) == own["min"]

    # Nothing in a file names its core.
    [row] = cli_json("events", raw, "--clock", "16M", "--from", "5ms")["rows"]
    assert round(row["min_s"] * 16e6) == own["min"]


def test_every_line_that_lost_characters_is_marked(tmp_path, session):
    record("", f"--mode swo --console --interval 2048 -o {session}", duration="300ms",
           firmware=build(tmp_path, "shapes", "CHATTER=40"))
    lines = [row[0] for row in query(session, f"SELECT text FROM marks WHERE kind = {TEXT}")][1:]
    wrong = [line for line in lines if line.count("x") != 39]
    assert len(wrong) > 1 and all("[…]" in line for line in wrong)
