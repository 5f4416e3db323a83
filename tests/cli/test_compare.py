"""diff and check."""

import csv
import io
import os
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from support import BUILD
from support.cli import SLEEP, SWOOP_CLI, cli, cli_json, codes, itm
from support.firmware import CORTEX_M4, run
from support.readers import SVG
from support.scribe import addresses, timed, weighed, write_session
from support.sim import demo_elf, function_cycles, run_sim

# Each file's functions. The second build lies elsewhere, at other addresses and in another order.
OLD = {"main.c": ["main", "fir", "gone", "moved", "idle"], "adc/util.c": ["helper"],
       "dac/util.c": ["helper"]}
NEW = {"dac/util.c": ["helper"], "adc/util.c": ["helper.constprop.0", "moved"],
       "main.c": ["idle", "=fresh", "fir.part.1", "fir.lto_priv.0", "main"]}


def build(folder, files, base):
    for name, symbols in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(
            f'__attribute__((used)) static int f{i}(int x) __asm__("\\"{symbol}\\"");\n'
            f"static int f{i}(int x) {{ return x * {base >> 8} + {i}; }}\n"
            for i, symbol in enumerate(symbols)))
    run("arm-none-eabi-gcc", *CORTEX_M4, "-g", "-nostdlib", f"-Wl,-Ttext={base:#x},-e,0", *files,
        "-o", "app.elf", cwd=folder)
    elf = folder / "app.elf"
    return SimpleNamespace(elf=elf, at=lambda name, index=0: addresses(elf, name)[index] + 2)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    self = build(tmp_path_factory.mktemp("old"), OLD, 0x08000000)
    self.runs = [(2000, [self.at("fir")]), (1000, [self.at("helper")]),
                 (500, [self.at("helper", 1)]), (400, [self.at("gone")]),
                 (100, [self.at("moved")]), (1000, [self.at("idle")]), (5000, [])]
    self.path = write_session(self.elf.with_name("old.swoop"), self.elf, weighed(*self.runs))
    return self


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    """Three times as long as the old one."""
    self = build(tmp_path_factory.mktemp("new"), NEW, 0x08000010)
    self.runs = [(4500, [self.at("fir.part.1")]), (3000, [self.at("fir.lto_priv.0")]),
                 (3030, [self.at("helper.constprop.0")]), (1500, [self.at("helper")]),
                 (300, [self.at("=fresh")]), (300, [self.at("moved")]),
                 (6000, [self.at("idle")]), (11370, [])]
    self.path = write_session(self.elf.with_name("new.swoop"), self.elf, weighed(*self.runs))
    return self


@pytest.fixture
def session(tmp_path):
    def write(firmware, records):
        return write_session(tmp_path / f"{len(os.listdir(tmp_path))}.swoop", firmware.elf, records)
    return write


def capture(firmware, folder):
    path = folder / f"{firmware.elf.parent.name}.swo"
    path.write_bytes(b"".join(itm(stack or [SLEEP]) * count for count, stack in firmware.runs))
    return path


def summary(diff):
    return [(row["function"], row["status"], round(row["old_share"], 4), round(row["new_share"], 4),
             row["significant"]) for row in diff["rows"]]


def test_functions_match_across_builds(old, new):
    diff = cli_json("diff", old.path, new.path)
    assert summary(diff) == [
        ("idle", None, 0.1, 0.2, True), ("fir", None, 0.2, 0.25, True),
        ("gone", "vanished", 0.04, 0, True), ("=fresh", "new", 0, 0.01, True),
        ("helper", None, 0.1, 0.101, False), ("helper", None, 0.05, 0.05, False),
        ("moved", None, 0.01, 0.01, False)]
    assert [os.path.relpath(row["file"], new.elf.parent) for row in diff["rows"][4:]] == [
        "adc/util.c", "dac/util.c", "adc/util.c"]
    fir = diff["rows"][1]
    margin = 2.734 * (0.2 * 0.8 / 10_000 + 0.25 * 0.75 / 30_000) ** 0.5  # for eight intervals
    assert (fir["change_low"], fir["change_high"]) == pytest.approx(
        (0.05 - margin, 0.05 + margin), abs=3e-4)
    assert (diff["load"]["old_share"], diff["load"]["new_share"]) == (0.5, 0.621)
    assert (diff["old"]["samples"], diff["new"]["samples"], diff["warnings"]) == (10000, 30000, [])


def test_table_and_csv(old, new):
    text = cli("diff", old.path, new.path, "--limit", "3").stdout
    assert "Load: 50.00% → 62.10%, +12.10 points" in text
    assert [line.split()[:9] for line in text.splitlines() if "gone" in line] == [
        ["4.00%", "0.00%", "-4.00", "-4.56", "to", "-3.48", "*", "gone", "[vanished]"]]
    assert "and 4 more" in text and "4 of 7 functions changed" in text
    rows = list(csv.DictReader(io.StringIO(
        cli("diff", old.path, new.path, "--format", "csv").stdout)))
    assert [(row["function"], row["change"]) for row in rows[2:4]] == [
        ("gone", "-0.04"), ("'=fresh", "0.01")]


def test_each_side_keeps_its_own_elf(old, new, tmp_path):
    expected = summary(cli_json("diff", old.path, new.path))
    before, after = capture(old, tmp_path), capture(new, tmp_path)
    assert summary(cli_json("diff", old.path, after, "--elf", new.elf)) == expected
    assert summary(cli_json("diff", before, new.path, "--old-elf", old.elf)) == expected
    result = cli("diff", after, new.path)
    assert "No function changed" in result.stdout and "--old-elf" in result.stderr


def test_two_ranges_of_one_session(old, session):
    fir, helper = [old.at("fir")], [old.at("helper")]
    path = session(old, timed((300, fir), (700, helper), (1200, fir), (800, helper)))
    diff = cli_json("diff", path, "--old-until", "1s", "--from", "1s")
    assert sorted(summary(diff)) == [("fir", None, 0.3, 0.6, True),
                                     ("helper", None, 0.7, 0.4, True)]
    assert codes(diff) == []
    assert cli_json("diff", path, "--old-until", "1s", "--last", "2s") == diff
    assert codes(cli_json("diff", path, path, "--old-until", "1s")) == ["overlap"]
    assert "two ranges" in cli("diff", path, status=2).stderr
    assert "no samples in the baseline" in cli("diff", path, "--old-from", "9s", status=1).stderr


def test_polled_samples_say_less(old, session):
    def pair(**settings):
        return [session(old, [{"kind": "settings", "clock": clock, **settings},
                              *weighed((count, [old.at("fir")]), (20_000 - count, []))])
                for count, clock in ((4000, 16_000_000), (5000, 72_000_000))]
    diff = cli_json("diff", *pair())
    assert diff["rows"][0]["significant"] and codes(diff) == ["other-clock"]
    assert not cli_json("diff", *pair(burst=100))["rows"][0]["significant"]


def test_different_events_do_not_compare(old, session):
    misses = session(old, [{"kind": "samples", "stack": [old.at("fir")], "event": 3}])
    assert "--event" in cli("diff", old.path, misses, status=1).stderr


def test_differential_flame_graph(old, new, session, tmp_path):
    main, fir = old.at("main"), old.at("fir")
    before = session(old, weighed((2000, [main, fir]), (2000, [main, fir, old.at("moved")]),
                                  (3000, [main, old.at("moved")]), (3000, [main])))
    main, fir = new.at("main"), new.at("fir.lto_priv.0")
    after = session(new, weighed((2000, [main, fir, new.at("fir.part.1"), new.at("moved")]),
                                 (4000, [main, fir]), (1000, [main, new.at("moved")]),
                                 (3000, [main])))
    cli("diff", before, after, "--svg", tmp_path / "diff.svg")
    frames = set()
    for group in ElementTree.parse(tmp_path / "diff.svg").iter(SVG + "g"):
        red, _, blue = bytes.fromhex(group[1].get("fill")[1:])
        frames.add((group[0].text.split(",")[0], round((red - blue) / 200)))
    assert frames == {("All code (100.00% → 100.00%", 0), ("main (100.00% → 100.00%", 0),
                      ("fir (40.00% → 60.00%", 1), ("moved (20.00% → 20.00%", 0),
                      ("moved (30.00% → 10.00%", -1)}
    assert "--mode stacks" in cli("diff", old.path, after, "--svg", tmp_path / "flat.svg",
                                  status=1).stderr
    assert not (tmp_path / "flat.svg").exists()


@pytest.mark.parametrize("options, status, said", [
    ("--max-load 70% --max fir=30% --max main=1%", 0, "fir is at 25.00%"),
    ("--max-load 62%", 0, "within the noise of the limit of 62%"),
    ("--max-load 60%", 3, "The load is at 62.10% (61.55% to 62.65%), above the limit of 60%"),
    ("--max-load 45% --idle idle", 0, "The load is at 42.10%"),
    ("--max fir=20%", 3, "fir is at 25.00%"),
    ("--max =fresh=0%", 3, "=fresh is at 1.00%"),
    ("--max adc/util.c:helper=9% --max main=0.001%", 3, "helper is at 10.10%"),
    ("--max dac/util.c:helper=9%", 0, "helper is at 5.00%"),
    ("--max helper=9%", 1, "Several functions"),
    ("--max fri=99% --max-load 1%", 1, "no function “fri”"),
    ("--max-load 99% --idle idel", 1, "no function “idel”"),
    ("--max main=0.001%", 1, "too few samples"),
    ("--max-load 60", 2, "not a percentage"),
    ("--max-load 0,5%", 2, "not a percentage"),
    ("--max-load nan%", 2, "not a percentage"),
    ("--max fir", 2, "fir=10%"),
    ("--max-growth 2%", 2, "go together"),
    ("", 2, "Give a limit"),
])
def test_limits(new, options, status, said):
    result = cli("check", new.path, *options.split(), status=status)
    assert said in (result.stdout if status == 0 else result.stderr)


def test_growth_is_in_points(old, new):
    def exceeded(limit, *options, status=3):
        report = cli_json("check", new.path, "--baseline", old.path, "--max-growth", limit,
                          *options, status=status)
        return [row["function"] for row in report["rows"] if row["verdict"] == "exceeded"]
    assert exceeded("2%") == [None, "idle", "fir"]
    assert exceeded("2%", "--idle", "idle") == ["fir"]
    assert exceeded("0.5%", "--idle", "idle", "--idle", "gone") == [None, "fir", "=fresh"]
    assert exceeded("4.5%", "--idle", "idle", status=0) == []


def test_too_few_samples_never_pass(old, session):
    def short(count, burst=1):
        return session(old, [{"kind": "settings", "burst": burst},
                             *weighed((count // 2, [old.at("fir")]), (count // 2, []))])
    for options in ([short(98), "--max-load", "99%"], [short(9000, 100), "--max-load", "99%"],
                    [short(120), "--max-load", "50%"],
                    [old.path, "--baseline", short(50), "--max-growth", "90%"],
                    [short(300), "--baseline", short(300), "--max-growth", "2%"]):
        assert "too few samples" in cli("check", *options, status=1).stderr
    assert "no PC samples" in cli("check", short(0), "--max-load", "99%", status=1).stderr


def test_a_mismatched_elf_never_passes(old, new, session, tmp_path):
    flashed = session(old, [{"kind": "warning", "name": "elf-mismatch", "message": "Not in flash"},
                            *weighed(*old.runs)])
    elsewhere = session(old, weighed((500, [old.at("fir")]), (500, [0x08040000])))
    for options, said in [
            ([flashed], "Not in flash"), ([elsewhere], "does not match"),
            ([old.path, "--elf", new.elf], "does not match the one"),
            ([old.path, "--baseline", flashed, "--max-growth", "50%"], "The baseline cannot"),
            ([capture(old, tmp_path), "--max", "fir=50%"], "Give one with --elf")]:
        assert said in cli("check", *options, "--max-load", "100%", status=1).stderr
    cli("check", old.path, "--elf", old.elf, "--max-load", "100%")
    cli("check", capture(old, tmp_path), "--max-load", "60%")


def test_a_changed_constant_is_a_mismatch_though_it_was_never_sampled(tmp_path):
    path = write_session(tmp_path / "run.swoop", demo_elf(),
                         weighed((500, addresses(demo_elf(), "main"))))
    cli("check", path, "--elf", demo_elf(), "--max-load", "100%")
    assert "does not match" in cli("check", path, "--elf", BUILD / "data/demo/demo-slower.elf",
                                   "--max-load", "100%", status=1).stderr


@pytest.mark.parametrize("kind, said", [("gmon", "sleep from work"), ("folded", "inlined code")])
def test_an_export_against_its_session_says_how_they_differ(old, tmp_path, kind, said):
    path = tmp_path / "exported"
    cli("export", old.path, "--to", kind, "-o", path)
    warnings = cli_json("diff", old.path, path, "--elf", old.elf)["warnings"]
    assert [(w["code"], said in w["message"]) for w in warnings] == [("other-source", True)]
    assert "cannot be checked" in cli("check", path, "--baseline", old.path, "--elf", old.elf,
                                      "--max-growth", "1%", status=1).stderr
    assert cli_json("diff", path, path, "--elf", old.elf, "--old-elf", old.elf)["warnings"] == []


def test_liteos_timed_samples_are_of_time(old, tmp_path):
    def dump(kind):
        words = [0xEFEFEF00, kind, 20, 0x30, 0]
        words += [word for ms in range(200) for word in (ms, 0, old.at("fir"))]
        (tmp_path / str(kind)).write_bytes(b"".join(w.to_bytes(4, "little") for w in words))
        return [tmp_path / str(kind), "--elf", old.elf]

    top = cli_json("diff", old.path, *dump(1))["rows"][0]
    assert (top["function"], top["new_share"]) == ("fir", 1)
    assert "--event" in cli("diff", old.path, *dump(2), status=1).stderr


def test_standard_input_is_one_side_only():
    for words in (["diff", "-", "-"], ["check", "-", "--baseline", "-", "--max-growth", "2%"]):
        assert "only one" in cli(*words, input=b"main;leaf 1\n", status=2).stderr
    assert "\n1 sample: " in cli("report", "-", input=b"main;leaf 1\n").stdout


def test_a_slower_build_of_the_demo(tmp_path):
    paths, shares = [tmp_path / "before.swoop", tmp_path / "after.swoop"], []
    for path, elf in zip(paths, (demo_elf(), BUILD / "data/demo/demo-slower.elf")):
        result, truth = run_sim([SWOOP_CLI, "record", "--elf", elf, "--duration", "4s", "-o",
                                 path, "--interval", "832"], "--elf", elf, "--clock", "4M",
                                "--lockstep")
        assert result.returncode == 0, result.stderr
        shares.append({name: cycles / truth["traced"]["cycles"]
                       for name, cycles in function_cycles(elf, truth["traced"]).items()})
    rows = {row["function"]: row for row in cli_json("diff", *paths)["rows"]}
    for name, row in rows.items():
        true = shares[1].get(name, 0) - shares[0].get(name, 0)
        assert row["change_low"] < true < row["change_high"], name
        assert row["status"] is None
    assert rows["goertzel_power"]["significant"] and rows["goertzel_power"]["change"] > 0
    assert "goertzel_power changed by +" in cli("check", paths[1], "--baseline", paths[0],
                                                "--max-growth", "1%", status=3).stderr


def test_a_limit_on_a_function_mentions_its_callees(old, session):
    main, fir, helper = old.at("main"), old.at("fir"), old.at("helper")
    path = session(old, weighed((500, [main, fir]), (3900, [main, fir, helper]), (5600, [main])))
    assert "calls take another 39.00%" in cli("check", path, "--max", "fir=10%").stdout
    row, = cli_json("check", path, "--max", "fir=10%")["rows"]
    assert (row["value"], row["callees"], row["verdict"]) == (0.05, 0.39, "within")


def test_samples_of_no_known_thread_may_be_any_thread_s(old, session):
    fir, idle = [old.at("fir")], [old.at("idle")]
    path = session(old, [{"kind": "thread", "id": 1, "name": "worker"},
                         *timed((300, fir, 1), (100, idle, 1), (400, idle, 0), (200, [], 0))])
    rows = {row["thread"]: row for row in cli_json("report", path, "--by", "thread")["rows"]}
    assert rows["worker"]["share"] == 0.4 and rows["worker"]["share_high"] > 0.8
    top = cli_json("report", path, "--thread", "worker")["rows"][0]
    assert top["share"] == 0.75 and top["share_low"] < 0.375
