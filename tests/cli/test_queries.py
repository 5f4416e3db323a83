"""Threads, stacks, idle code and events on the command line."""

import csv
import io
import json

import pytest

from support.cli import cli, cli_json, codes, counts
from support.project import Project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.session = project.session_with_everything()
    return project


def test_callers_are_rows_with_a_total(project):
    rows = cli_json("report", project.session)["rows"]
    assert [(row["function"], row["samples"], row["total"]) for row in rows] == [
        ("filter", project.in_filter, project.in_filter), ("NMI_Handler", 3, 3),
        ("Reset_Handler", 0, project.in_filter)]
    assert "total" not in cli_json("report", project.capture, "--elf", project.elf)["rows"][0]


def test_rows_are_searched_and_sorted(project):
    def names(*options, key="function"):
        return [row[key] for row in cli_json("report", project.session, *options)["rows"]]
    assert names("--sort", "name") == ["filter", "NMI_Handler", "Reset_Handler"]
    assert names("--sort", "total") == ["filter", "Reset_Handler", "NMI_Handler"]
    assert names("--search", "_HANDLER", "--sort", "total", "--limit", "1") == ["Reset_Handler"]
    assert names("--by", "thread", "--sort", "name", key="thread") == ["other", "worker"]
    assert names("--by", "thread", "--search", "oth", key="thread") == ["other"]
    assert cli_json("report", project.session, "--search", "NMI")["rows"] == \
        cli_json("report", project.session)["rows"][1:2]
    assert "samples|total" in cli("report", project.session, "--sort", "size", status=2).stderr


def test_by_thread_and_filtered_by_thread(project):
    report = cli_json("report", project.session, "--by", "thread")
    assert counts(report, "thread") == {"worker": project.in_filter, "other": 4}
    other = cli_json("report", project.session, "--thread", "other")
    assert (other["samples"], other["sleep"], counts(other)) == (24, 20, {"NMI_Handler": 3})
    both = cli_json("report", project.session, "--thread", "other", "--thread", "worker")
    assert both["samples"] == report["samples"]

    plain = cli_json("report", project.capture, "--elf", project.elf, "--by", "thread")
    assert "no-threads" in codes(plain) and [row["thread"] for row in plain["rows"]] == [None]


def test_idle_corrects_the_load(project):
    report = cli_json("report", project.session, "--idle", "filter")
    assert report["idle"] == project.in_filter and report["rows"][0]["idle"]
    assert report["load"] == pytest.approx(4 / report["samples"])
    inlined = cli_json("report", project.session, "--idle", "scale")
    assert inlined["idle"] == counts(cli_json("report", project.session, "--by", "inline"))["scale"]


@pytest.mark.parametrize("option, cause", [
    ("--idle", "no function “typo”"), ("--thread", "worker, other"), ("--event", "events are")])
def test_a_misspelt_name_fails(project, option, cause):
    result = cli("report", project.session, option, "typo", status=1)
    assert cause in result.stderr and not result.stdout


def test_a_misspelt_name_does_not_cost_a_recording():
    result = cli("record", "--probe", "demo", "--duration", "300ms", "--idle", "typo", "--format",
                 "json", status=1)
    assert json.loads(result.stdout)["samples"] > 0 and "unfiltered" in result.stderr


def test_events(project):
    (row,) = cli_json("events", project.session)["rows"]
    assert (row["name"], row["count"], row["timed"]) == ("NMI_Handler", 2, 1)
    assert [row[name] for name in ("total_s", "min_s", "mean_s", "max_s")] == [0.002] * 4
    assert (row["max_elapsed_s"], row["max_wait_s"]) == (0.003, None)

    (late,) = csv.DictReader(io.StringIO(
        cli("events", project.session, "--from", "125ms", "--format", "csv").stdout))
    assert (late["count"], late["total_s"]) == ("1", "")
    assert codes(cli_json("events", project.session, "--until", "100ms")) == ["no-events"]
    assert "≥3 ms  NMI_Handler (times of 1)" in cli("events", project.session).stdout


def test_a_copy_keeps_it_all(project, tmp_path):
    cli("import", project.session, "-o", tmp_path / "copy.swoop")
    for command in (["events"], ["report"], ["report", "--by", "thread"]):
        assert cli_json(*command, tmp_path / "copy.swoop") == cli_json(*command, project.session)
