"""The on-target profilers in the real window, under Xvfb."""

import struct

from support.desktop import Window
from support.profilers import (STACKS, OveBridge, example_elf, liteos_section, ove_caps, ove_names,
                               ove_samples, ove_symbols)


def test_overtos_live_with_late_symbols_and_the_rate_control():
    heard = []

    async def script(client):
        for message in (ove_caps(1000, 250, wall_clock=True), ove_names({1: "app", 2: "net"}),
                        ove_samples([(0, 1, 0, STACKS[0]), (0, 2, 2, STACKS[1])])):
            await client.send(message)
        async for command in client:
            heard.append(struct.unpack("<5I", command)[4])
            await client.send(ove_caps(1000, heard[-1], wall_clock=True))
            await client.send(ove_symbols())

    with OveBridge(script) as bridge, Window("--stream", bridge.stream) as window:
        window.find("250 Hz of at most 1 kHz")
        window.press("250/s")
        window.find("Samples a second", "slider").queryValue().currentValue = 6
        window.find("100 Hz of at most 1 kHz")
        window.key("Escape")
        window.wait(lambda: sorted(window.functions()) == ["leaf", "main", "mid"], "the names")
        window.press("Running Only")
        window.wait(lambda: window.samples() == 1, "the running thread's sample")
        window.press("Stop")
        window.wait(lambda: (heard[0], heard[-1]) == (100, 250), "the rate to be put back")
        window.kill()


def liteos_dump(folder):
    """Three samples in section 1, and one in section 2."""
    records = [{"stack": stack, "time": 1000 * i} for i, stack in enumerate(STACKS + STACKS[1:2])]
    (folder / "perf.data").write_bytes(liteos_section(records[:3], 0x7F, number=1)
                                       + liteos_section(records[3:], 0x7F, number=2))
    return folder / "perf.data"


def test_a_saved_capture_takes_another_elf(tmp_path):
    with Window(liteos_dump(tmp_path), "--input-format", "liteos-perf", "--section", 2) as window:
        window.wait(lambda: window.samples() == 1, "the section's sample")
        window.press("Save As…")
        window.choose_file("Save Session As", tmp_path / "kept.swoop")
        window.find("Session saved")
        window.press("Choose ELF…")
        window.choose_file("Choose the Firmware", example_elf(tmp_path))
        window.wait(lambda: window.shows("Cannot Open") or window.shows("example.elf"), "the ELF")
        assert not window.shows("Cannot Open")
        assert (window.functions()[0], window.samples()) == ("mid", 1)


def test_reading_a_capture_again(tmp_path):
    with Window(liteos_dump(tmp_path), "--elf", example_elf(tmp_path),
                "--input-format", "gmon") as window:
        window.find("Cannot Open")
        window.press("Reading Options…")
        window.focus_window("Reading Options")
        window.choose("Format", 0)
        window.fill("Section", "first")
        window.press("Read Again")
        window.find("“Section” takes the id")
        window.fill("Section", "3")
        window.press("Read Again")
        window.find("It has no section 3. Without “Section”")

        window.press("Reading Options…")
        window.fill("Section", "1")
        window.fill("Core Clock", "fast")
        window.find("“fast” is not a rate")
        clock = window.find("Core Clock", "text").queryText()
        assert clock.getNSelections() == 0
        window.press("Read Again")
        window.wait(clock.getNSelections, "the bad value to be selected")
        window.fill("Core Clock", "1k")
        window.press("Read Again")
        window.wait_gone("Read Again")
        window.wait(lambda: window.samples() == 3, "the section's samples")
        assert window.shows("section 1") and not window.shows("times need")
