"""The demo firmware: what it shows, and that its sources travel with it."""

import re
import subprocess

from stlink_client import DBGMCU_CR, Stlink, wait_until
from support.sim import SWOOP_SIM, demo_elf, function_cycles

TURN_MS = 3000
HOTTEST = ["fir_filter", "fft_transform", "autocorrelate", "crc32"]


def address_of(symbol):
    listing = subprocess.check_output(["arm-none-eabi-nm", demo_elf()], text=True)
    return int(re.search(rf"^(\w+) . {symbol}$", listing, re.MULTILINE)[1], 16)


def run_turn(turn):
    """Sets the firmware's clock to the start of a turn, and returns the truth of part of it."""
    uptime = address_of("uptime_ms")
    with Stlink() as probe:
        probe.write(DBGMCU_CR, 1)
        wait_until(lambda: probe.read(uptime) > 0)
        while probe.read(uptime) < turn * TURN_MS:  # the tick may undo a write
            probe.write(uptime, turn * TURN_MS)
        probe.start_trace()  # only to mark the stretch that the truth calls traced
        wait_until(lambda: probe.read(uptime) > turn * TURN_MS + 700)
    return probe.truth["traced"]


def test_the_hotspot_moves_while_the_load_stays_moderate():
    visible = set()
    for turn, hottest in enumerate(HOTTEST):
        truth = run_turn(turn)
        cycles = function_cycles(demo_elf(), truth)
        assert max(cycles, key=cycles.get) == hottest
        assert 0.3 < 1 - truth["sleep_cycles"] / truth["cycles"] < 0.9
        visible |= {name for name, count in cycles.items() if count > truth["cycles"] / 500}
    assert len(visible) >= 15 and {"ADC_IRQHandler", "USART2_IRQHandler"} <= visible


def test_sources_lie_beside_the_elf_under_relative_paths():
    elf = demo_elf()
    info = subprocess.check_output(["arm-none-eabi-readelf", "--debug-dump=info", elf], text=True)
    units = re.findall(r"DW_AT_name .*: (\S+\.c)\n.*DW_AT_comp_dir .*: (\S+)\n", info)

    assert ("src/dsp.c", ".") in units and "DW_TAG_inlined_subroutine" in info
    for name, folder in units:
        assert (elf.parent / folder / name).stat().st_mtime <= elf.stat().st_mtime
    assert str(SWOOP_SIM.parent).encode() not in elf.read_bytes()
