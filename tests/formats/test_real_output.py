"""What the real systems wrote, which lies in cases/profilers beside the folder of captures."""

import csv
import os
from pathlib import Path

import pytest

from support.cli import cli_json, codes, counts
from support.firmware import assemble

FOLDER = Path(os.environ.get("SWOOP_CAPTURES", "/absent/captures")).parent / "cases/profilers"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="SWOOP_CAPTURES has no cases beside it")


def zephyr_report(tmp_path, name):
    """With an ELF that has the functions of the log's list, and no code."""
    with open(FOLDER / f"{name}.functions.tsv") as file:
        functions = {int(row["address"], 16): (row["function"], int(row["size"], 16))
                     for row in csv.DictReader(file, delimiter="\t")}
    base = min(functions)
    text = "".join(f".org {address - base}\n.type {function}, %function\n{function}: .fill {size}\n"
                   f".size {function}, {size}\n" for address, (function, size)
                   in sorted(functions.items()))
    elf = assemble(tmp_path / "zephyr.elf", text, base=base)
    result = cli_json("report", FOLDER / f"{name}.log", "--elf", elf)
    return result, {row["function"]: row["total"] for row in result["rows"]}


def test_zephyr_on_x86(tmp_path):
    result, totals = zephyr_report(tmp_path, "x86")
    assert result["samples"] == 201
    assert [totals[name] for name in ("main", "func_0", "func_2", "func_1")] == [170, 64, 60, 46]


def test_zephyr_on_a_cortex_m3(tmp_path):
    result, totals = zephyr_report(tmp_path, "cortex-m3")
    assert (result["samples"], totals.get("cmd_perf_record", 0), codes(result)) == (201, 0, [])


def test_zephyr_with_printk_in_its_words():
    result = cli_json("report", FOLDER / "printk-splits-words.log")
    assert result["samples"] == 597 and not {"truncated", "damaged"} & set(codes(result))


def events(name):
    return {row["name"]: row for row in cli_json("events", FOLDER / name)["rows"]}


def test_nordics_event_manager():
    found = events("event-manager.csv")
    assert (found["five_sec_event"]["count"], found["burst_event"]["count"]) == (2, 100)
    assert found["five_sec_event"]["total_s"] == pytest.approx(0.410721, abs=1e-6)
    assert found["burst_event"]["max_wait_s"] == pytest.approx(0.205386, abs=1e-6)


def test_nordics_profiler():
    assert [(row["count"], round(row["rate_hz"])) for row in events("nrf-profiler.csv").values()] \
        == [(10, 2), (10, 2)]


@pytest.mark.parametrize("name", ["vm_60.data", "b32_ring.data", "vm_odd.data"])
def test_liteos(name):
    result = cli_json("report", FOLDER / name)
    assert (result["samples"], codes(result)) == (80, ["outside-elf"])


def test_orbuculum():
    result = cli_json("report", FOLDER / "stm32f105-two-tags.oflow", "--by", "address")
    assert (result["samples"], result["overflows"]) == (393, 14)
    assert sum(counts(result, "address").values()) == 393
