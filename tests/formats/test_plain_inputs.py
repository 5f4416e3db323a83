"""Tables, debuggers' logs, logic analysers' exports and gmon.out: read right, or refused."""

import random
import struct

import pytest

from support.cli import cli, cli_json, codes, counts

LEAF, MID = 0x1004, 0x1020
PCS = [LEAF, LEAF, MID, LEAF] * 3
EXPECTED = {"leaf": 9, "mid": 3}


def text(lines):
    return "".join(line + "\n" for line in lines).encode()


def report(elf, data):
    return cli_json("report", "-", "--elf", elf, input=data)


def refusal(elf, data):
    result = cli("report", "-", "--elf", elf, input=data, status=1)
    assert result.stdout == ""
    return result.stderr


def table(headings, row):
    return text([headings, *(row.format(pc=pc, n=n, ms=n * 1.5, cycles=1000 + 7919 * n)
                             for n, pc in enumerate(PCS, 1))])


@pytest.mark.parametrize("data", [
    table("n,pc", "{n},{pc:#x}"),
    table("time_ms,pc", "{cycles},{pc:#x}"),
    table("pc,cycles", "{pc:08x},{cycles}"),
    table("Time [s];LR;PC", "{ms};0x1041;{pc:#x}"),
    table('"Sample"\t"Function"\t"Address"', '"{n}"\t"main"\t"{pc:#x}"'),
    table("Bench 3, PC samples\n# index pc", "{n} {pc:#x}"),
    table("when,pc", "2026-01-05 10:00:{n:02}.5,{pc:#x}"),
    table("timestamp\tpc", "10:00:{n:02}.500\t{pc:#x}"),
    table("", "{cycles} {pc:#x}"),
    table("", "{ms},{pc:#x}"),
    table("", "{pc:#x} {cycles}"),
    b"time,pc,count\n#DIV/0!,0x1004,9\n#N/A,0x1020,3\n",
    b"n,pc\n9,0x1004\n3,0x1020\n",
    b"function,hits,percent,address\nleaf,9,75.0,0x1004\nmid,3,25.0,0x1020\n",
    b"pc,count\n0x1004,9\npc,count\n0x1020,3\n",
], ids=lambda data: data[:40].decode())
def test_a_table_is_read_by_its_headings_or_its_shape(elf, data):
    result = report(elf, data)
    assert (counts(result), codes(result)) == (EXPECTED, [])


@pytest.mark.parametrize("data", [b"    750 1004\n    250 1020\n", b"750 1004\n250 1020\n",
                                  b"1004 750\n1020 250\n", b"PC samples\n750 1004\n250 1020\n"])
def test_the_elf_tells_addresses_from_counts(elf, data):
    assert counts(report(elf, data)) == {"leaf": 750, "mid": 250}


def test_without_an_elf_their_layout_does():
    for data in b"    750 10000110\n    250 10000128\n", b"750 10000110\n250 10000128\n":
        result = cli_json("report", "-", "--by", "address", input=data)
        assert counts(result, "address") == {"0x10000110": 750, "0x10000128": 250}


def test_a_report_by_address_reads_back(elf):
    csv = cli("report", "-", "--elf", elf, "--by", "address", "--format", "csv",
              input=b"0x1004 9\n0x1020 3\n").stdout
    assert counts(report(elf, csv.encode())) == EXPECTED


@pytest.mark.parametrize("data, cause", [
    (b"pc,cycles\n0x1004,900\n0x1020,300\n", "“cycles”"),
    (b"pc,time_ms\n0x1004,900\n0x1020,300\n", "“time_ms”"),
    (b"address,%\n0x1004,75\n0x1020,25\n", "“%”"),
    (b"n,pc\n5,0x1004\n2,0x1020\n7,0x1004\n", "“n”"),
    (text(str(4096 + 2 * i) for i in range(40)), "look decimal"),
    (b"2301\n2299\n2310\n", "None of its numbers"),
    (b"temperature 23\ntemperature 24\n" * 4, "no profile"),
    (b"volts: 3\namps: 1\n", "no profile"),
])
def test_what_is_unsure_is_refused_by_name(elf, data, cause):
    assert cause in refusal(elf, data)


def test_all_ones_is_no_code(elf):
    result = report(elf, b"0x1004\n0xFFFFFFFF\nffffffff\n")
    assert (result["samples"], result["unavailable"], result["outside_elf"]) == (1, 2, 0)


LOGS = {
    "openocd": ("Open On-Chip Debugger\n> mdw 0xE000EDF0\n0xe000edf0: 01010001 ",
                "> mdw 0xE000101C\n0xe000101c: {pc:08x} \n"),
    "openocd, the whole DWT": ("", "0xe0001000: 40000001 12345678" + " 00000000" * 5 + " {pc:08x}"),
    "j-link": ("SEGGER J-Link Commander V7.94\nVTref=3.300V\nPC = 00001040, CycleCnt = 00001234",
               "J-Link>mem32 E000101C, 2\nE000101C = {pc:08X} 00000000 "),
    "segger's gdb server": ("", "(gdb) monitor memU32 0xE000101C\n"
                            "Reading from address 0xE000101C (Data = {pc:#010x})"),
    "pyocd": ("Connected to STM32F407 [Running]",
              "pyocd> rw 0xe000101c\ne000101c:  {pc:08x}                |....|"),
    "gdb x": ("", "(gdb) x/wx 0xE000101C\n0xe000101c:\t{pc:#010x}"),
    "gdb print": ("(gdb) p/x errors\n$1 = 0x1040", "(gdb) p/x *(int *)0xE000101C\n${n} = {pc:#x}"),
    "gdb print, decimal": ("(gdb) p DWT->PCSR", "${n} = {pc}\n(gdb) "),
}


@pytest.mark.parametrize("debugger", LOGS)
def test_a_debuggers_reads_of_pcsr(elf, debugger):
    head, read = LOGS[debugger]
    result = report(elf, text([head, *(read.format(pc=pc, n=n)
                                       for n, pc in enumerate([*PCS, 0xFFFFFFFF, 0], 2))]))
    assert (result["mode"], counts(result), codes(result)) == ("pcsr-log", EXPECTED, [])
    assert (result["samples"], result["unavailable"]) == (12, 2)


def test_pcsr_in_bytes_is_refused(elf):
    assert "32-bit word" in refusal(elf, b"E000101C = 04 10 00 00\n" * 3)


TRACE = b"".join(b"\x17" + struct.pack("<I", pc) for pc in PCS) + b"\x15\0" * 4
SALEAE_1 = "Time [s],Value,Parity Error,Framing Error"
SALEAE_2 = 'name,type,start_time,duration,"data","error"'
EXPORTS = {
    "sigrok": ("", "uart-1: {byte:02X}"),
    "sigrok with every annotation": ("", "{n}-{n} uart-1: Start bit\n{n}-{n} uart-1: 1\n"
                                     "{n}-{n} uart-1: {byte:02X}\n{n}-{n} uart-1: Stop bit"),
    "sigrok in quotes": ("", 'uart-1: "{byte:02X}"'),
    "pulseview": ("", "{n}-{n} UART: RX data: {byte:02X}"),
    "saleae": (SALEAE_1, "0.{n:06},0x{byte:02X},,"),
    "saleae in decimal": (SALEAE_1, "0.{n:06},{byte},,"),
    "saleae in binary": (SALEAE_1, "0.{n:06},0b{byte:08b},,"),
    "saleae in ascii and hex": (SALEAE_1, "0.{n:06},'{byte}' (0x{byte:02X}),,"),
    "saleae 2": (SALEAE_2, '"Async Serial","data",0.{n:06},4.7e-06,0x{byte:02X},'),
}


def export(head, row):
    return text([head, *(row.format(n=n, byte=byte) for n, byte in enumerate(TRACE))])


@pytest.mark.parametrize("analyser", EXPORTS)
def test_a_logic_analysers_export(elf, analyser):
    result = report(elf, export(*EXPORTS[analyser]))
    assert (result["mode"], counts(result), codes(result)) == ("swo", EXPECTED, [])
    assert result["sleep"] == 4


@pytest.mark.parametrize("head, row, cause", [
    (SALEAE_2, '"Async Serial","data",0.{n:06},4.7e-06,"\\x{byte:02X}",', "in hex"),
    ("", "uart-1: [{byte:02X}]", "in hex"),
    ("", "uart-1: {byte:02X}\nuart-2: 41", "“uart-1” and “uart-2”"),
])
def test_an_export_that_does_not_give_the_bytes_is_refused(elf, head, row, cause):
    assert cause in refusal(elf, export(head, row))


def test_bsd_gmon(elf):
    buckets = [0] * 24
    buckets[1], buckets[8] = 750, 250
    header = struct.pack("<5I12x", 0x1000, 0x1060, 32 + 2 * len(buckets), 0x51879, 1000)
    arc = struct.pack("<3I", 0x1044, 0x1000, 77)
    result = report(elf, header + struct.pack("<24H", *buckets) + arc)
    assert (result["mode"], counts(result), codes(result)) == (
        "gmon", {"leaf": 750, "mid": 250}, [])


def test_no_function_gets_a_bucket_that_it_shares(elf):
    result = report(elf, b"gmon\1" + bytes(16) + struct.pack(
        "<4I15sc4H", 0x1000, 0x1060, 4, 100, b"seconds", b"s", 10, 900, 0, 90))
    assert counts(result) == {"(leaf, mid or later code)": 900, "main": 90, "leaf": 10}
    assert codes(result) == ["coarse"]


def samples(count):
    rng = random.Random(1)
    return b"".join(b"\x15\0" if rng.random() < 0.3 else
                    b"\x17" + struct.pack("<I", 0x1000 + 2 * rng.randrange(48))
                    for _ in range(count))


def received(data, ratio):
    """What a UART makes of the bytes at `ratio` times their baud rate."""
    rng = random.Random(2)
    levels = [level for byte in data
              for level in (0, *(byte >> i & 1 for i in range(8)), *[1] * rng.choice([1, 1, 8]))]
    heard, free = bytearray(), 1.0
    for edge in range(1, len(levels) - int(10 / ratio)):
        if edge >= free and levels[edge - 1] > levels[edge]:
            heard.append(sum(levels[int(edge + (i + 1.5) / ratio)] << i for i in range(8)))
            free = edge + 9.5 / ratio
    return bytes(heard)


@pytest.mark.parametrize("count", [200, 5000])
@pytest.mark.parametrize("ratio", [1 / 8, 1 / 2, 2 / 3, 0.9, 1.125, 1.25, 1.5, 2, 8])
def test_a_wrong_baud_is_named(elf, ratio, count):
    assert "wrong baud rate" in refusal(elf, received(samples(count), ratio))


def test_trace_between_long_stretches_of_noise_is_kept(elf):
    good = samples(20_000)
    noise = received(good[:20_000], 2)
    result = report(elf, noise + good + noise * 5 + good + noise)
    assert (result["samples"], result["outside_elf"], codes(result)) == (40_000, 0, ["damaged"])
