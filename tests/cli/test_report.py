"""report, on raw captures."""

import csv
import io
import random
import socket
import subprocess
import threading

import pytest

from support.cli import SLEEP, SWOOP_CLI, cli, cli_json, codes, counts, itm
from support.firmware import assemble, stm32f105_stand_in
from support.project import Project, public_capture


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


def report(project, *options):
    return cli_json("report", project.capture, "--elf", project.elf, *options)


def frames(streams):
    """TPIU frames with one packet each, taken from the streams in turn."""
    out = b""
    for packets in zip(*streams.values()):
        for source, packet in zip(streams, packets):
            frame = bytearray([source << 1 | 1, *packet, 1]).ljust(16, b"\0")
            for at in (2, 4):
                frame[15] |= (frame[at] & 1) << at // 2
                frame[at] &= 0xFE
            out += frame
    return out


@pytest.mark.parametrize("name", ["stm32f105.tpiu", "stm32f105.itm"])
def test_the_real_stm32_capture(name, tmp_path):
    arguments = ("report", public_capture(name), "--elf", stm32f105_stand_in(tmp_path))
    result = cli_json(*arguments)
    assert (result["samples"], result["sleep"], result["overflows"]) == (393, 0, 14)
    assert codes(result) == ["overflow"]
    assert counts(result) == {"delay": 381, "bubble_sort": 7, "TIM2_IRQ": 3, "ITM_Print": 1,
                              "ITM_SendValue": 1}
    assert [row["function"] for row in result["rows"] if row["isr"]] == ["TIM2_IRQ"]
    assert counts(cli_json(*arguments, "--by", "line", "--limit", 2), "line") == {129: 288, 130: 93}


@pytest.mark.parametrize("name, warnings", [("arm_reset.swo", ["no-samples", "damaged"]),
                                            ("orb_fastitm.tpiu", ["no-samples"])])
def test_captures_without_samples_are_no_error(name, warnings):
    result = cli_json("report", public_capture(name))
    assert (result["samples"], result["load"], result["rows"]) == (0, None, [])
    assert codes(result) == warnings


def test_totals_and_rows(project):
    result = report(project)
    total = len(project.addresses)
    assert (result["schema"], result["mode"], result["span_s"]) == (1, "swo", None)
    assert (result["samples"], result["sleep"], result["outside_elf"]) == (total, 20, 1)
    assert result["load"] == pytest.approx(1 - 20 / total)
    assert result["warnings"] == []
    hottest, handler = result["rows"]
    assert hottest["share_low"] < hottest["share"] == project.in_filter / total
    assert hottest["share"] < hottest["share_high"]
    assert (hottest["function"], hottest["file"], hottest["line"], hottest["isr"]) == (
        "filter", f"{project.folder}/src/filter.c", 4, False)
    assert hottest["address"] == f"{project.halfwords('filter')[0]:#010x}"
    assert (handler["function"], handler["samples"], handler["isr"]) == ("NMI_Handler", 3, True)


def test_every_grouping_adds_up(project):
    in_elf = project.in_filter + 3
    by = {name: report(project, "--by", name) for name in ("inline", "line", "address", "file")}
    for name, result in by.items():
        assert sum(row["samples"] for row in result["rows"]) == in_elf + (name == "address")

    inlined = counts(by["inline"])["scale"]
    header = f"{project.folder}/src/util.h"
    assert 0 < inlined == counts(by["file"], "file")[header]
    assert [(row["line"], row["samples"]) for row in by["line"]["rows"]
            if row["file"] == header] == [(3, inlined)]
    assert {(row["function"], *row["inlined"]) for row in by["address"]["rows"]
            if row["file"] == header} == {("filter", "scale")}
    outside = by["address"]["rows"][-1]
    assert (outside["address"], outside["function"], outside["file"]) == ("0x1fff0010", None, None)


def test_csv_and_table_agree_with_json(project):
    arguments = ("report", project.capture, "--elf", project.elf)
    rows = list(csv.DictReader(io.StringIO(cli(*arguments, "--format", "csv").stdout)))
    assert {row["function"]: int(row["samples"]) for row in rows} == counts(report(project))
    assert "NMI_Handler [ISR]" in cli(*arguments).stdout
    assert "and 1 more" in cli(*arguments, "--limit", 1).stdout


def test_a_name_never_becomes_a_formula(tmp_path):
    name = '"@SUM(1,2)"'
    elf = assemble(tmp_path / "a.elf", f".type {name}, %function\n{name}: nop\n.size {name}, 2")
    text = cli("report", "-", "--elf", elf, "--format", "csv", input=itm([0x08000000] * 5)).stdout
    assert next(csv.DictReader(io.StringIO(text)))["function"] == "'@SUM(1,2)"


def test_several_images_with_an_offset(project, tmp_path):
    moved = [pc + 0x10000 for pc in project.halfwords("filter")]
    result = cli_json("report", "-", "--elf", project.elf, "--elf", f"{project.elf}@0x10000",
                      input=itm(moved * 2 + [*project.halfwords("filter")]))
    assert counts(result, "address") == {f"{moved[0]:#010x}": 2 * len(moved),
                                         f"{moved[0] - 0x10000:#010x}": len(moved)}


def test_a_wrong_elf_is_noticed_even_when_mostly_asleep(project):
    result = cli_json("report", "-", "--elf", project.elf,
                      input=itm([pc for naps in range(35, 65)
                                 for pc in [0x08040000] + [SLEEP] * naps]))
    assert codes(result) == ["outside-elf"]
    assert "does not match the board" in result["warnings"][0]["message"]


def test_prohibited_samples_are_unavailable():
    result = cli_json("report", "-", input=(b"\x15\xff" * 2 + itm([SLEEP])) * 10)
    assert (result["samples"], result["sleep"], result["unavailable"]) == (10, 10, 20)


def test_two_cores_stay_apart():
    data = frames({3: [itm([0x08000100])] * 50, 2: [itm([0x08010200])] * 50})
    result = cli_json("report", "-", "--by", "address", input=data)
    assert counts(result, "address") == {"0x08010200": 50}
    assert "several-streams" in codes(result)
    result = cli_json("report", "-", "--by", "address", "--trace-id", 3, input=data)
    assert counts(result, "address") == {"0x08000100": 50}
    assert "several-streams" not in codes(result)
    assert "2, 3" in cli("report", "-", "--trace-id", 9, input=data).stderr


@pytest.mark.parametrize("samples", [[itm([0x08000100])] * 50, []])
def test_the_interrupts_of_two_cores_stay_apart(tmp_path, samples):
    def runs(number, count):
        return [bytes([0x0E, *event, 0xC0, 9])
                for event in [(number, 0x10), (number, 0x20), (0, 0x30)]] * count
    data = frames({3: samples + runs(15, 70) + runs(20, 30), 2: samples + runs(15, 100)})
    cli("import", "-", "--clock", "1M", "-o", tmp_path / "a.swoop", input=data)
    for options, expected in [([], {"SysTick": 100}),
                              (["--trace-id", 3], {"SysTick": 70, "IRQ 4": 30})]:
        rows = cli_json("events", tmp_path / "a.swoop", *options)["rows"]
        assert {row["name"]: row["count"] for row in rows} == expected


def test_time_from_the_interval(project):
    pace = ("--clock", "1024k", "--interval", 1024)
    assert report(project, *pace)["span_s"] == len(project.addresses) / 1000
    assert cli("report", project.capture, *pace).stdout.startswith(
        "SWO, every 1024 cycles, 1,000 samples/s (core 1.024 MHz)\n")
    result = report(project, *pace, "--from", f"{project.in_filter - 1}ms",
                    "--until", f"{project.in_filter + 5}ms")
    assert (counts(result), result["sleep"], result["span_s"]) == (
        {"NMI_Handler": 3, "filter": 1}, 2, 0.006)
    assert "--clock" in cli("report", project.capture, "--from", "1s", status=1).stderr


def test_time_from_timestamps():
    data = (itm([0x08000100]) + b"\xc0\xe8\x07") * 100 + (itm([0x08000200]) + b"\xc0\x64") * 100
    result = cli_json("report", "-", "--clock", "1M", "--by", "address", "--from", "99.5ms",
                      input=data)
    assert counts(result, "address") == {"0x08000200": 100, "0x08000100": 1}
    assert result["span_s"] == pytest.approx(0.0105)


def test_tcp_and_save_raw(project, tmp_path):
    data = project.capture.read_bytes()
    with socket.create_server(("127.0.0.1", 0)) as server:
        def serve():
            with server.accept()[0] as connection:
                for at in range(0, len(data), 7):
                    connection.sendall(data[at:at + 7])
        threading.Thread(target=serve, daemon=True).start()
        stream = f"tcp:127.0.0.1:{server.getsockname()[1]}"
        result = cli_json("record", "--stream", stream, "--elf", project.elf,
                          "--save-raw", tmp_path / "raw")
    assert result["rows"] == report(project)["rows"]
    assert (tmp_path / "raw").read_bytes() == data


def test_a_server_that_is_not_there():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        stream = f"tcp:127.0.0.1:{closed.getsockname()[1]}"
        assert "Start the program" in cli("record", "--stream", stream, status=1).stderr


@pytest.mark.parametrize("content, cause", [
    (b"", "empty"),
    (random.Random(1).randbytes(50000), "baud"),
    (b"\0" * 5000, "baud"),
    (b"\xff" * 5000, "baud"),
    (b"17 34 12 00 08\r\n" * 50, "text"),
    ("17 34 12 00 08\r\n".encode("utf-16") * 50, "text"),
    (b"\x7fELF\1\1\1" + bytes(100), "--elf"),
    (b"\x1f\x8b\x08" + bytes(100), "gzip"),
], ids=["empty", "noise", "zeros", "ones", "text", "utf-16", "elf", "gzip"])
def test_bad_captures(content, cause, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    result = cli("report", tmp_path / "bad", status=1)
    assert cause in result.stderr and result.stdout == ""


def test_bad_files(project, tmp_path):
    assert "No such file" in cli("report", tmp_path / "none", status=1).stderr
    assert "directory" in cli("report", tmp_path, status=1).stderr
    subprocess.run(["arm-none-eabi-strip", project.elf, "-o", tmp_path / "bare.elf"], check=True)
    for elf, cause in [(tmp_path / "bare.elf", "stripped"), (project.capture, "not an ELF")]:
        assert cause in cli("report", project.capture, "--elf", elf, status=1).stderr


def test_output_that_cannot_be_written(project):
    with open("/dev/full", "w") as full:
        assert subprocess.run([SWOOP_CLI, "report", project.capture], stdout=full,
                              stderr=subprocess.DEVNULL).returncode == 1


@pytest.mark.parametrize("line", [
    "", "frobnicate", "report", "report a b", "report a --by colour", "report a --limit 0",
    "report a --from 2s --until 1s", "report a --from 5", "report a --clock fast", "import a",
    "record --interval 1000", "record --probe pickit", "record --stream tcp:nowhere",
    "record --duration 0s", "record --probe demo --stream -", "report a --source-map nothing",
    "report a --elf b@middle", "report a --nonsense",
])
def test_wrong_usage(line):
    result = cli(*line.split(), status=2)
    assert result.stdout == "" and result.stderr


def test_help_and_version():
    assert cli("--version").stdout.startswith("swoop-cli 0.")
    assert "record" in cli("--help").stdout
    assert "--claim-swo-pin" in cli("record", "--help").stdout
