"""The firmware's stores in the trace and the truth, and what misleads a debugger's reads."""

import struct

import pytest

from stlink_client import AIRCR, ITM_TCR, ITM_TER, RAM, RCC_AHB1ENR, Stlink, boot
from support.sim import run_sim
from swo_reader import timed
from test_events import COMP1, FAST, FUNCTION1, MASK1, TIMESTAMPS, WATCHED, run_on_request

CCR, CLIDR, CCR_DC = 0xE000ED14, 0xE000ED78, 1 << 16

# One block, whose stores begin 11 cycles apart.
STORES = """bl pause
            mov r1, #0xE0000000
            cmp r6, r6
            strb r6, [r4, #9]
            udiv r0, r0, r0
            ite ne
            movne r0, r0
            strbeq r6, [r1, #8]
            udiv r0, r0, r0
            str r6, [r4, #12]"""


def test_stores_have_their_own_cycles_among_the_samples(tmp_path):
    spec = f"{WATCHED:#x}:4"
    found, probe = run_on_request(
        tmp_path, STORES, 200, "--writes", spec, interval=448, changes=TIMESTAMPS, **FAST,
        registers=[(COMP1, WATCHED), (MASK1, 2), (FUNCTION1, 0xD), (ITM_TER, 4)])
    events = timed(found)
    assert len({cycle % 448 for cycle, kind, _ in events if kind == "pc"}) == 1
    stores = [event for event in events if "write" in event[1] or "port" in event[1]]
    writes, stimulus = probe.truth["writes"][spec], probe.truth["stimulus"]
    assert [write["value"] for write in writes] == [f"{n << 8:#010x}" for n in range(200, 0, -1)]
    assert all(write["traced"] for write in writes)
    assert [{**row, "cycle": row["cycle"] - write["cycle"]}
            for row, write in zip(stimulus, writes)] == [
        {"cycle": 11, "port": 2, "size": 1, "value": n, "sent": True} for n in range(200, 0, -1)]
    origin = writes[0]["cycle"] - stores[0][0]
    assert stores == [
        (write["cycle"] - origin + after, kind, int(write["value"], 16) >> 8) for write in writes
        for after, kind in ((0, "byte-write1"), (11, "byte-port2"))]


def test_a_stores_pc_and_value_share_one_timestamp(tmp_path):
    found, _ = run_on_request(tmp_path, "mov r0, pc\nstr r0, [r4, #8]\nnop", 1, sources=0,
                              registers=[(COMP1, WATCHED), (FUNCTION1, 0xF)], changes=TIMESTAMPS)
    assert [kind for kind, _ in found] == ["pc1", "write1", "time"]
    assert found[0][1] == found[1][1] - 2


@pytest.mark.parametrize("chip, function, store, expected", [
    ("stm32f4", 0xD, "str r0, [r4, #8]", []),
    ("stm32u5", 0x2D, "str r0, [r4, #8]", [("write1", 0x44332211)]),
    ("stm32f4", 0xD, "strh r0, [r4, #10]", [("half-write1", 0x2211)]),
    ("stm32f4", 0xD, "str r0, [r4, #9]", [("half-write1", 0x3322)]),
    ("stm32u5", 0x2D, "strb r0, [r4, #11]", []),
])
def test_a_comparator_on_one_byte_of_a_word(tmp_path, chip, function, store, expected):
    found, _ = run_on_request(tmp_path, f"ldr r0, =0x44332211\n{store}", 1, "--chip", chip,
                              sources=0, registers=[(COMP1, WATCHED + 2), (FUNCTION1, function)])
    assert found == expected


def test_a_doubleword_is_torn_between_its_stores(tmp_path):
    spec = f"{RAM:#x}+8:8"
    _, probe = run_on_request(tmp_path, "strd r6, r4, [r4, #8]\nstr r4, [r4, #4]", 1, "--writes",
                              spec, sources=0)
    assert [(write["value"], write["traced"]) for write in probe.truth["writes"][spec]] == [
        ("0x0000000000000001", False), ("0x2000000000000001", False)]


@pytest.mark.parametrize("registers, sent", [
    ([(ITM_TER, 3)], [True] * 3 + [False] * 2), ([(ITM_TER, 1)], []),
    ([(ITM_TER, 3), (ITM_TCR, 0)], [])])
def test_the_truth_lists_writes_to_enabled_stimulus_ports(tmp_path, registers, sent):
    body = "mov r0, #0xE0000000\n" + "str r6, [r0, #4]\n" * 5 + "str r6, [r0]"
    _, probe = run_on_request(tmp_path, body, 1, sources=0, registers=registers)
    assert [row["sent"] for row in probe.truth["stimulus"]] == sent and probe.violated()


@pytest.mark.parametrize("option, text, cause", [
    ("--writes", "absent:4", "no symbol 'absent'"), ("--writes", "pxCurrentTCB", ":8"),
    ("--writes", "pxCurrentTCB:3", ":8"), ("--writes", "main:4", "in RAM"),
    ("--dma", "0x40000000", "a word in memory")])
def test_a_variable_that_is_not_there_is_refused(option, text, cause):
    result, _ = run_sim(["true"], option, text)
    assert result.returncode == 1 and cause in result.stderr


def test_dma_changes_a_word_unseen(tmp_path):
    with Stlink(*boot(tmp_path, "b ."), "--dma", hex(WATCHED)) as probe:
        probe.start_trace(sources=0, changes={COMP1: WATCHED, FUNCTION1: 0xD})
        assert probe.capture(0.3) == b""
        assert probe.read(WATCHED) == pytest.approx(probe.now() / 0.003, abs=1.1)


# Sets CCR.DC once the word at RAM is not zero, and then changes that word.
CACHED = f"""mov r4, #0x20000000
       1:    ldr r0, [r4]
             cmp r0, #0
             beq 1b
             ldr r1, ={CCR}
             mov r0, #{CCR_DC}
             str r0, [r1]
             movs r0, #2
             str r0, [r4]
             movs r0, #0
       2:    b 2b"""


@pytest.mark.parametrize("chip, uncached", [("stm32f7", 1), ("stm32h7", 1), ("stm32f4", 2)])
def test_only_a_cacheable_read_sees_through_the_data_cache(tmp_path, chip, uncached):
    with Stlink(*boot(tmp_path, CACHED), "--chip", chip) as probe:
        def read_block(csw):
            return struct.unpack("<I", probe.command("F207", 4, "IHI", RAM, 4, csw))[0]

        probe.write(RAM, 1)
        probe.command("F251", 0, "I", 1)
        probe.send(struct.pack("<B3xI", 3, RAM))
        batch = struct.unpack("<I4x", probe.command("F252", 8))[0]
        assert [probe.read(RAM), batch, read_block(0), read_block(0x23000000)] == [uncached] * 4
        assert read_block(0x2B000000) == 2
        assert (probe.read(CLIDR) != 0) == (uncached == 1)
        probe.write(AIRCR, 0x05FA0004)
        assert probe.read(RAM) == 2
    assert probe.violated()


def test_the_truth_lists_the_peripherals_that_the_debugger_read(tmp_path):
    with Stlink(*boot(tmp_path, "mov r0, #0x50000000\nldr r0, [r0]\nb start")) as probe:
        for address in RCC_AHB1ENR, RAM, 0x40000024, CCR, RCC_AHB1ENR:
            probe.read(address)
    assert probe.truth["peripheral_reads"] == ["0x40000024", "0x40023830"]
