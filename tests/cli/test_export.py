"""export: every format is read back by another project's reader."""

import json
import os
import pty
import resource
import subprocess
from collections import Counter
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from support import readers
from support.cli import SWOOP_CLI, cli, cli_json
from support.firmware import assemble, run
from support.project import Project
from support.scribe import MS, SCRIBE, addresses, timed, weighed, write_session

FORMATS = ["folded", "speedscope", "pprof", "callgrind", "gmon", "trace", "svg"]

STACKS = {
    ("control", "Reset_Handler", "filter"): 400,
    ("control", "Reset_Handler", "filter", "scale"): 100,
    ("control", "Reset_Handler", "filter", "helper"): 200,
    ("logger", "Reset_Handler", "helper"): 50,
    ("logger", "(unfinished stack)", "filter", "filter", "filter"): 30,
    ("logger", "(outside the ELF)"): 20,
    ("(sleep)",): 200,
}

HOSTILE = ["<script>alert(1)</script>&amp;", 'a;b "c" \\d', "(7) x 12", "=1+1\x1b[31m\uffff",
           "日本語" * 70]
SHOWN = [name.replace("\x1b", "\ufffd") for name in HOSTILE]


def span(lane, name, begin_ms, end_ms=None, **more):
    ends = {} if end_ms is None else {"end": round(end_ms * MS)}
    return {"kind": "span", "lane": lane, "name": name, "time": round(begin_ms * MS),
            **ends, **more}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def session(project):
    """The samples of STACKS, one a millisecond, with records of every other kind."""
    rows = cli_json("report", project.capture, "--elf", project.elf, "--by", "address")["rows"]
    scale = next(int(row["address"], 16) for row in rows if row["inlined"])
    start, main = project.halfwords("filter")[0], project.halfwords("Reset_Handler")[1]
    helpers = addresses(project.elf, "helper")
    return write_session(project.folder / "run.swoop", project.elf, [
        {"kind": "thread", "id": 1, "name": "control"},
        {"kind": "thread", "id": 2, "name": "logger"},
        *timed((400, [main, start], 1), (100, [main, scale], 1),
               (200, [main, start + 2, helpers[0]], 1), (50, [main, helpers[1]], 2),
               (30, [-1, start + 2, start + 2, start], 2), (20, [0x1FFF0010], 2), (200, [])),
        span("Threads", "", 0, 700, thread=1), span("Threads", "", 700, 800, thread=2),
        span("Interrupts", "inner", 10, 10.25), span("Interrupts", "outer", 10, 11.5),
        span("Interrupts", "outer", 900),
        span("Work", "a", 20, 30, arguments='{"id": 9007199254740993, "gain": 0.5}'),
        span("Work", "b", 25, 35, waited=8 * MS, arguments="{broken"),
        {"kind": "counter", "name": "stalls", "time": 5 * MS, "value": 0.25},
        {"kind": "text", "name": "ready", "time": 6 * MS}])


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """Ten samples in each function of HOSTILE, whose names the other records bear too."""
    folder = tmp_path_factory.mktemp("hostile")
    elf = assemble(folder / "app.elf", "\n".join(
        f".global f{i}\n.type f{i}, %function\nf{i}: nop\nnop\n.size f{i}, 4"
        for i in range(len(HOSTILE))))
    for i, name in enumerate(HOSTILE):
        run("arm-none-eabi-objcopy", f"--redefine-sym=f{i}={name}", elf)
    runs = [(10, [0x08000000 + 4 * i]) for i in range(len(HOSTILE))]
    others = [record for name in HOSTILE for record in (
        span(name, name, 1, 2), {"kind": "text", "name": name + "\n", "time": 0})]
    path = write_session(folder / "<b>&\n.swoop", elf, timed(*runs) + others)
    return SimpleNamespace(path=path, elf=elf)


@pytest.fixture
def export(tmp_path):
    def run_export(source, to, *options):
        cli("export", source, "--to", to, "-o", tmp_path / to, "--force", *options)
        return tmp_path / to
    return run_export


def totals_of(stacks):
    totals = Counter()
    for stack, count in stacks.items():
        for name in stack:
            totals[name] += count
    return totals


def folded(source, *options):
    lines = cli("export", source, "--to", "folded", "-o", "-", *options).stdout.splitlines()
    stacks = {tuple(line.rpartition(" ")[0].split(";")): int(line.split()[-1]) for line in lines}
    assert len(stacks) == len(lines)
    return stacks


def test_folded(session, export):
    assert folded(session) == STACKS
    assert readers.folded_totals(export(session, "folded")) == {
        "all": cli_json("report", session)["samples"], **totals_of(STACKS)}


def test_speedscope(session, export):
    stacks = readers.speedscope_stacks(export(session, "speedscope"))
    stacks[("(sleep)",)] = stacks.pop(("(sleep)", "(sleep)"))
    assert stacks == STACKS


def test_pprof(session, export):
    profile = readers.with_node("pprof", export(session, "pprof"))
    assert readers.pprof_stacks(profile) == STACKS
    assert profile["types"] == ["samples/count", "cpu/nanoseconds"]
    assert sum(sample["values"][1] for sample in profile["samples"]) == profile["duration"] == 1e9
    inlined = next(sample["frames"] for sample in profile["samples"] if sample["values"][0] == 100)
    assert [(name, os.path.basename(file), line) for name, file, line in inlined[:2]] == [
        ("scale", "util.h", 3), ("filter", "filter.c", 7)]


def test_callgrind(session, export):
    path = export(session, "callgrind")
    own = {(os.path.basename(row["file"]), row["function"]): row["samples"]
           for row in cli_json("report", session)["rows"] if row["samples"]}
    assert readers.callgrind_costs(path) == {
        None: 1000, ("???", "(sleep)"): 200, ("???", "(outside the ELF)"): 20, **own}
    inclusive = readers.callgrind_costs(path, inclusive=True)
    assert inclusive["main.c", "Reset_Handler"] == 750
    assert inclusive["filter.c", "filter"] == 730 + 30  # the reader adds the recursive call, once


def test_gmon(project, session, tmp_path):
    result = cli("export", session, "-o", tmp_path / "gmon.out")
    assert "asleep or outside the ELF (220 here)" in result.stderr
    assert readers.gprof_costs(project.elf, tmp_path / "gmon.out") == pytest.approx(
        {"filter": 0.53, "helper": 0.25})


def test_gmon_holds_large_counts_of_a_moved_image(project, export, tmp_path):
    start, handler = project.halfwords("filter")[0], project.halfwords("NMI_Handler")[0]
    source = write_session(tmp_path / "s.swoop", None,
                           weighed((70_000_000, [start + 0x8000]), (3, [handler + 0x8000])))
    path = export(source, "gmon", "--elf", f"{project.elf}@0x8000")
    assert readers.gprof_costs(project.elf, path) == {"filter": 70_000_000, "NMI_Handler": 3}


def test_gmon_stays_small_with_code_in_flash_and_ram(project, export, tmp_path):
    source = write_session(tmp_path / "s.swoop", None,
                           weighed((5, [project.halfwords("filter")[0]]), (5, [0x20000000])))
    assert export(source, "gmon").stat().st_size < 100
    assert readers.gprof_costs(project.elf, tmp_path / "gmon")["filter"] == 5


def test_svg(session, export):
    text = export(session, "svg").read_bytes()
    code = {stack: count for stack, count in STACKS.items() if stack != ("(sleep)",)}
    assert readers.flame_totals(text) == {"All code": 800, **totals_of(code)}
    assert b"1,000 samples in 1.0 s; the 200 asleep" in text
    widths = {group[0].text: float(group[1].get("width"))
              for group in ElementTree.fromstring(text).iter(readers.SVG + "g")}
    assert widths["control (700 samples, 70.00%)"] == pytest.approx(
        widths["All code (800 samples, 80.00%)"] * 7 / 8, abs=1)


def test_trace(session, export):
    path = export(session, "trace")
    events = json.loads(path.read_text())["traceEvents"]
    assert [event["ts"] for event in events] == sorted(event["ts"] for event in events)
    assert sum(event["args"].get("samples", 0) for event in events) == 1000
    assert [(event["name"], event["ts"], event["args"]) for event in events
            if event["ph"] in "iC"] == [
        ("stalls", 5000, {"value": 0.25}), ("ready", 6000, {"port": 0}), ("outer", 900_000, {})]
    assert [event["args"] for event in events if event["name"] == "a"] == [
        {"id": "9007199254740993", "gain": 0.5}]

    slices = readers.with_node("trace", path)
    sampled = {(*item["track"].split(": ")[1:], *item["stack"]): item["own"] / 1000
               for item in slices if item["track"].startswith("Samples") and item["own"]}
    assert sampled == STACKS
    assert {(item["track"], *item["stack"], item["ts"], item["dur"]) for item in slices
            if not item["track"].startswith("Samples")} == {
        ("Threads: control", "control", 0, 700_000),
        ("Threads: logger", "logger", 700_000, 100_000),
        ("Interrupts", "outer", 10_000, 1500), ("Interrupts", "outer", "inner", 10_000, 250),
        ("Work", "a", 20_000, 10_000), ("Work (2)", "b", 25_000, 10_000),
        ("Work, waiting", "b", 17_000, 8000)}


def test_a_long_trace_stays_in_order(project, export, tmp_path):
    places = [[project.halfwords(name)[0]] for name in ("filter", "NMI_Handler")]
    source = write_session(tmp_path / "s.swoop", project.elf, [
        {"kind": "thread", "id": 1, "name": "one"}, {"kind": "thread", "id": 2, "name": "two"},
        *timed(*[(997, places[i % 2], 1 + i // 3 % 2) for i in range(350)]),
        *(span("Work", "job", ms, ms + 1, waited=5000 * MS) for ms in range(5000, 348_000, 1000))])
    events = json.loads(export(source, "trace").read_text())["traceEvents"]
    assert [event["ts"] for event in events] == sorted(event["ts"] for event in events)
    samples = [event for event in events if event["cat"] == "sample"]
    assert sum(event["args"]["samples"] for event in samples) == 997 * 350
    assert sum(event["dur"] for event in samples) == pytest.approx(997 * 350_000, abs=4000)
    assert sum(event["name"] == "job" for event in events) == 2 * 343


def test_filters(session, export):
    assert folded(session, "--thread", "logger") == {
        stack: count for stack, count in STACKS.items() if stack[0] == "logger"}
    assert folded(session, "--from", "390ms", "--until", "405ms") == {
        ("control", "Reset_Handler", "filter"): 10,
        ("control", "Reset_Handler", "filter", "scale"): 5}
    assert sum(folded(session, "--busy", "--idle", "helper").values()) == 550
    path = export(session, "trace", "--thread", "logger", "--from", "600ms", "--until", "740ms")
    assert [(event["name"], event["args"].get("samples"), event["dur"])
            for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"] == [
        ("logger", None, 100_000), ("Reset_Handler", 0, 40_000), ("helper", 40, 40_000)]
    assert sum(event["args"].get("samples", 0) for event in json.loads(
        export(session, "trace", "--last", "210ms").read_text())["traceEvents"]) == 210
    assert "no thread “loger”" in cli("export", session, "--to", "folded", "-o", "-", "--thread",
                                      "loger", status=1).stderr


def test_a_raw_capture(project, export):
    stacks = folded(project.capture, "--elf", project.elf)
    assert stacks.pop(("filter",)) + stacks.pop(("filter", "scale")) == project.in_filter
    assert stacks == {("NMI_Handler",): 3, ("(sleep)",): 20, ("(outside the ELF)",): 1}
    text = export(project.capture, "svg", "--elf", project.elf).read_bytes()
    assert readers.flame_totals(text)[str(project.elf)] == project.in_filter + 3
    assert b"not call stacks" in text
    path = export(project.capture, "trace", "--clock", "1M", "--interval", "1024")
    assert sum(event["args"].get("samples", 0) for event in
               json.loads(path.read_text())["traceEvents"]) == len(project.addresses)


def test_names_without_addresses(export, tmp_path):
    source = tmp_path / "in.folded"
    source.write_text("main 2\nmain;work 5\n")
    assert export(source, "folded").read_text() == source.read_text()
    assert "0x7e0" not in export(source, "callgrind").read_text()
    assert readers.callgrind_costs(tmp_path / "callgrind", inclusive=True)["???", "main"] == 7
    assert "addresses" in cli("export", source, "--to", "gmon", "-o", "-", status=1).stderr


def test_names_stay_text(hostile, export):
    def plain(names):
        return dict.fromkeys((name.replace("\uffff", "\ufffd") for name in names), 10)
    assert {stack[0]: count for stack, count in folded(hostile.path).items()} == dict.fromkeys(
        ["<script>alert(1)</script>&amp:", 'a:b "c" \\d', "(7) x_12", *SHOWN[3:]], 10)
    assert readers.callgrind_costs(export(hostile.path, "callgrind")) == {
        None: 50, **{("???", name): 10 for name in SHOWN}}
    text = export(hostile.path, "svg").read_bytes()
    assert plain(SHOWN).items() <= readers.flame_totals(text).items()
    assert {element.tag[len(readers.SVG):] for element in ElementTree.fromstring(text).iter()} == {
        "svg", "style", "rect", "text", "g", "title"}
    text = export(hostile.path, "trace").read_text()
    assert "\x1b" not in text
    assert Counter(event["name"] for event in json.loads(text)["traceEvents"]
                   if event["ph"] == "X") == dict.fromkeys(SHOWN, 2)
    assert {stack[1] for stack in readers.speedscope_stacks(export(hostile.path, "speedscope"))
            } == set(SHOWN)
    assert readers.pprof_stacks(readers.with_node("pprof", export(hostile.path, "pprof"))) == {
        (name,): 10 for name in SHOWN}


def test_a_comma_locale_changes_nothing(session, export, tmp_path):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    for to in FORMATS:
        assert run(SCRIBE, session, to, tmp_path / "german", env=german) == "0,5"
        assert (tmp_path / "german").read_bytes() == export(session, to).read_bytes(), to


@pytest.mark.parametrize("to, records, message", [
    ("trace", weighed((5, [0x100])), "--clock and --interval"),
    ("svg", weighed((5, [])), "slept the whole time"),
    ("gmon", weighed((5, [1 << 40])), "32-bit addresses"),
    ("pprof", [], "no samples to export"),
])
def test_says_what_a_session_lacks(to, records, message, tmp_path):
    source = write_session(tmp_path / "s.swoop", None, records)
    assert message in cli("export", source, "--to", to, "-o", tmp_path / "out", status=1).stderr
    assert os.listdir(tmp_path) == ["s.swoop"]


def test_never_replaces_unasked_nor_leaves_half(project, session, tmp_path):
    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    path = tmp_path / "out.svg"
    path.write_text("precious")
    assert "--force" in cli("export", session, "-o", path, status=1).stderr
    assert "disk is full" in cli("export", session, "-o", path, "--force", status=1,
                                 preexec_fn=limit_size).stderr
    assert (os.listdir(tmp_path), path.read_text()) == (["out.svg"], "precious")
    for target in (session, project.elf):
        assert "one of the inputs" in cli("export", session, "--to", "svg", "-o", target,
                                          "--force", status=1).stderr


def test_usage(session):
    assert "-o FILE" in cli("export", session, "--to", "svg", status=2).stderr
    for options in (["--to", "perf"], []):
        message = cli("export", session, "-o", "-", *options, status=2).stderr
        assert all(to in message for to in FORMATS)
    ours, theirs = pty.openpty()
    result = subprocess.run([SWOOP_CLI, "export", session, "--to", "pprof", "-o", "-"],
                            stdout=theirs, stderr=subprocess.PIPE, text=True)
    os.close(ours)
    os.close(theirs)
    assert result.returncode == 2 and "terminal" in result.stderr
