"""The stacks of ChibiOS, RT-Thread, NuttX, RIOT and µC/OS-III, against the depths that the
simulator saw."""

import pytest
from recording import build, record
from support.cli import cli_json, codes

SIZES = {"sensor": 1024, "rädio": 512, "parked": 800, "(main)": 400}


def stacks(folder, macros):
    """Swoop's rows, and the true size and depth of each stack that was used; both by name."""
    session = folder / "run.swoop"
    words = {name: f"deepest+{4 * index}:4" for index, name in enumerate(SIZES)}
    run = record(" ".join(f"--writes {word}" for word in words.values()),
                 f"--stack-use --mode poll -o {session}", duration="20ms",
                 firmware=build(folder, "kernel-stacks", *macros.split()))
    report = cli_json("stack-use", session)
    assert "stacks-incomplete" not in codes(report)
    rows = {row["thread"]: row for row in report["rows"]}
    assert rows.keys() == SIZES.keys() and len(report["rows"]) == len(SIZES)
    return rows, {name: (SIZES[name], int(write["value"], 16))
                  for name, word in words.items() for write in run.truth["writes"][word]}


def exact(rows, names):
    return {name: (rows[name]["size"], rows[name]["used"]) for name in names if rows[name]["exact"]}


@pytest.mark.parametrize("macros", [
    "CHIBIOS_6", "CHIBIOS_7", "CHIBIOS_8", "RT_THREAD_4", "RT_THREAD", "NUTTX", "NUTTX_10", "RIOT",
    "UCOS", "UCOS RED_ZONE=4", "UCOS RED_ZONE=16"])
def test_marks_are_true(tmp_path, macros):
    rows, true = stacks(tmp_path, macros)
    assert len(true) == 3 + macros.startswith(("UCOS", "NUTTX"))
    assert exact(rows, true) == true


@pytest.mark.parametrize("kernel, option", [
    ("CHIBIOS_7", "CH_DBG_FILL_THREADS"), ("NUTTX", "CONFIG_STACK_COLORATION"),
    ("RIOT", "THREAD_CREATE_NO_STACKTEST"), ("UCOS", "OS_OPT_TASK_STK_CLR")])
def test_one_stack_without_a_fill_gives_a_bound_and_no_overflow(tmp_path, kernel, option):
    rows, true = stacks(tmp_path, f"{kernel} UNFILLED")
    row, (_, depth) = rows["rädio"], true.pop("rädio")
    assert not row["exact"] and not row["overflowed"] and option in row["note"]
    assert 0 < row["used"] <= depth and exact(rows, true) == true


def test_a_broken_red_zone_is_an_overflow(tmp_path):
    rows, _ = stacks(tmp_path, "UCOS RED_ZONE=8 OVERFLOWS")
    assert [name for name, row in rows.items() if row["overflowed"]] == ["rädio"]
