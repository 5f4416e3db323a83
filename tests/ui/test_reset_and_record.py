"""Reset and Record in the real window, under Xvfb."""

import json

from support import SOURCE
from support.cli import cli_json
from support.desktop import Window, unsaved
from support.firmware import CORTEX_M4, run
from support.sim import sim_argv


def test_the_boot_is_marked_and_only_the_asked_recording_resets(tmp_path):
    elf, truth = tmp_path / "boot.elf", tmp_path / "truth.json"
    run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-g", "-nostdlib", "-T",
        SOURCE / "data/demo/stm32f407.ld", SOURCE / "tests/capture/firmware/boot.c", "-o", elf)
    with Window("--elf", elf, prefix=sim_argv([], "--elf", elf, "--truth", truth)) as window:
        window.find("ST-LINK/V2-1")
        window.press("Reset and Record")
        chart = window.find("Load over time")
        window.wait(lambda: not chart.clearCache() and "vTaskStartScheduler" in chart.description,
                    "the scheduler's start")
        assert "main begins at" in chart.description
        first = unsaved()[0]

        window.press("Clear")
        window.wait(lambda: {*unsaved()} - {first}, "the next recording")
        second, = {*unsaved()} - {first}
        window.wait(lambda: cli_json("report", second)["samples"], "its samples")
        assert cli_json("report", second)["boot"] == []
    result = json.loads(truth.read_text())
    assert (result["resets"], result["halted"], result["changed_registers"]) == (1, False, {})
