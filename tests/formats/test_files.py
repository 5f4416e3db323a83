"""The on-target profilers' files and the plain inputs, through swoop-cli."""

import json
import random
import sqlite3
import struct

import pytest

from support.cli import cli, cli_json, codes, counts
from support.profilers import (STACKS, SYMBOLS, broken, example_elf, liteos_section, ove_caps,
                               ove_names, ove_samples, ove_stream, ove_symbols, zephyr_dump,
                               zephyr_statistics)

EXAMPLE = {"main;mid;leaf": 2, "main;mid": 1}
RECORDS = [{"stack": stack, "time": 1000 * (i + 1), "period": 100}
           for i, stack in enumerate(STACKS)]


def text(lines):
    return "".join(line + "\n" for line in lines).encode()


def report(data, *arguments):
    return cli_json("report", "-", *arguments, input=data)


def refusal(data, *arguments):
    return cli("report", "-", *arguments, input=data, status=1).stderr


def stacks(data, *arguments):
    lines = cli("export", "-", "--to", "folded", "-o", "-", *arguments, input=data).stdout
    return {stack: int(count) for stack, count in
            (line.rsplit(" ", 1) for line in lines.splitlines())}


def message(result, code):
    return next(warning["message"] for warning in result["warnings"] if warning["code"] == code)


def figures(result):
    return {(row["scope"], row["name"]): row["count"] for row in result["target_counts"]}


def hex_lines(data):
    return ["".join(f" {byte:02x}" for byte in data[at:at + 4]) for at in range(0, len(data), 4)]


TEXTS = {
    "zephyr-perf": zephyr_dump(STACKS),
    "liteos-perf": hex_lines(liteos_section(RECORDS, 0x60)),
    "pc-list": ["0x00001004", "0x0000100a", "0x00001020"],
    "folded": ["main;mid;leaf 2", "main;mid 1"],
    "overtos": [ove_samples([(i, 0, 0, stack)]).hex() for i, stack in enumerate(STACKS)],
}
LOG = "[00:00:01.250,000] <inf> app: battery at 87"
SAVED = {
    "clean": text,
    "crlf with a bom": lambda lines: ("\ufeff" + "\r\n".join(lines)).encode(),
    "powershell": lambda lines: "\r\n".join([*lines, ""]).encode("utf-16"),
    "big-endian": lambda lines: ("\ufeff" + "\r".join(lines)).encode("utf-16-be"),
    "colours and erased prompts": lambda lines: text(
        f"\x1b[1;32muart:~$ \x1b[m\x1b[8D\x1b[J\x1b[0m{line}\x1b[0m\r\r" for line in lines),
    "timestamps, logs and blanks": lambda lines: text(
        f"{stamp} {each}" for line, stamp in zip(lines, [
            "[Fri Dec 25 10:00:00.123 2026]", "2026-12-25T10:00:00.123Z", "10:00:00.123 ->",
            "[ 12.345678]"] * 9) for each in (line, "", LOG)),
    "a logger's banners": lambda lines: text([
        "=~=~=~=~=~=~=~=~=~=~=~= PuTTY log 2026.12.25 10:00:00 =~=~=~=~=~=~=~=~=~=~=~=",
        'Script started on 2026-12-25 10:00:00+00:00 [TERM="xterm"]', *lines,
        "Script done on Fri Dec 25 10:00:09 2026"]),
    "commands at a prompt": lambda lines: text(["me@box:~/app$ cat dump", *lines, "OHOS # "]),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("mode", TEXTS)
def test_text_as_people_save_it(elf, mode, form):
    result = report(SAVED[form](TEXTS[mode]), "--elf", elf)
    assert (result["mode"], result["samples"], codes(result)) == (mode, 3, [])
    assert (counts(result)["leaf"], counts(result)["mid"]) == (2, 1)


@pytest.mark.parametrize("mode", ["zephyr-perf", "liteos-perf", "pc-list", "overtos"])
def test_several_dumps_in_upper_case(elf, mode):
    lines = [line if "Perf" in line else line.upper() for line in TEXTS[mode]]
    result = report(text([*lines, LOG, *lines]), "--elf", elf)
    assert (result["samples"], counts(result)["leaf"], codes(result)) == (6, 4, [])


def test_limits_are_named():
    assert "Line 2 is past the limit of 1 MiB" in refusal(b"a;b 1\n" + b"a;" * 600_000 + b"b 1\n")
    assert "line 1 is past the limit of 1,024 frames" in refusal(b"a;" * 1024 + b"b 1\n")
    assert report(b"a;" * 1023 + b"b 1\n")["samples"] == 1
    assert "1,024 frames" in refusal(text(zephyr_dump([[0x1004] * 1025])))
    assert "limit of 64 MiB" in refusal(ove_stream() + struct.pack("<I", (64 << 20) + 1))
    assert "2^53" in refusal(b"a;b 18446744073709551615\n")


def test_other_text_is_no_profile():
    for other in (b"17 04 10 00 08\n17 04 10 00 08\n", b"Booting version 3\nready\n",
                  b"face\nadd\n", b"time,value\n1,2\n3,4\n"):
        assert "finds no profile" in refusal(other)


def test_zephyr_example_deep_in_a_log(elf):
    assert stacks(text([LOG] * 8000 + zephyr_dump(STACKS)), "--elf", elf) == EXAMPLE


def test_zephyr_statistics_and_overflow(elf):
    log = text(["uart:~$ perf record 1000 99 0x20000100", "Tracing thread: 0x20000100",
                "Enabled perf", *zephyr_statistics(100, 2, 1), "Perf done!", *zephyr_dump(STACKS),
                "Enabled perf", *zephyr_statistics(7, 7, 7), "Perf done!", "Perf buffer cleared",
                "Enabled perf", *zephyr_statistics(2, 1, 0), "Perf buf overflow!",
                *zephyr_dump([STACKS[0] + [0]])])
    result = report(log, "--elf", elf, "--by", "thread")
    assert figures(result) == {("CPU 0", "attempts"): 102, ("CPU 0", "samples"): 3,
                               ("CPU 1", "attempts"): 102, ("CPU 1", "samples"): 1}
    assert (result["overflows"], codes(result), result["span_s"]) == (1, ["overflow"], None)
    assert counts(result, "thread")[None] == 1 and result["samples"] == 4
    assert report(log, "--elf", elf, "--thread", "0x20000100")["samples"] == 3
    assert cli("report", "-", input=log).stdout.startswith(
        "Zephyr perf (timer 100 Hz; CPU 0: 102 attempts, 3 samples; CPU 1: 102 attempts, ")


def test_zephyr_stacks_at_the_depth_limit(elf):
    cut, whole = [0x1004] + [0x102B] * 7, [0x1004] + [0x102B] * 6 + [0x104D]
    log = text(zephyr_dump([cut, whole, STACKS[1]]))
    assert "1 of 3 stacks" in message(report(log, "--elf", elf), "stacks-cut")
    assert "(unfinished stack);" + "mid;" * 7 + "leaf" in stacks(log, "--elf", elf)
    assert codes(report(log, "--elf", elf, "--stack-limit", 16)) == []


def test_a_zephyr_dump_with_words_lost_never_invents_a_stack(elf):
    lines = zephyr_dump(STACKS * 2)
    for lost in range(1, 12):
        log = text(lines[:lost] + lines[lost + 1:])
        found = stacks(log, "--elf", elf)
        assert set(found) <= set(EXAMPLE) and sum(found.values()) >= 4
    assert "line 1 has only 21 of its 22 words" in message(report(log), "truncated")

    cut = report(text(lines[:10]) + b"00000000", "--elf", elf)
    assert (cut["samples"], codes(cut)) == (2, ["truncated"])
    headless = report(text(lines[3:]), "--elf", elf)
    assert (headless["mode"], headless["samples"], codes(headless)) == (
        "zephyr-perf", 5, ["truncated"])
    lines[2:3] = [lines[2][:14] + LOG, lines[2][14:]]
    assert codes(report(text(lines), "--elf", elf)) == []
    assert "perf printbuf" in refusal(b"Enabled perf\nPerf done!\n")


def test_a_zephyr_stack_ends_at_its_threads_entry(tmp_path):
    elf = example_elf(tmp_path, [*SYMBOLS, [0x1080, 0x10A0, "z_thread_entry"]])
    log = text(zephyr_dump([[0x1004, 0x102B, 0x102B, 0x102B, 0x104D, 0x1089, 0x1011, 0x1031]]))
    assert stacks(log, "--elf", elf) == {"z_thread_entry;main;mid;mid;mid;leaf": 1}
    assert codes(report(log, "--elf", elf)) == []


SESSION = ["perf record 1000 99", "Enabled perf", *zephyr_statistics(100, 3), "Perf done!",
           "perf printbuf", *zephyr_dump(STACKS)]


@pytest.mark.parametrize("prefix", ["", "DEBUG {n}:twister_harness.device: #: ", "[dut0] "])
@pytest.mark.parametrize("printed", ["temperature 23", "adc 12", "Pump on\r\nfeed 7"])
def test_a_printk_may_land_anywhere_in_zephyrs_output(elf, prefix, printed):
    sessions = [[broken(line, at, printed) if i == place else line
                 for i, line in enumerate(SESSION)]
                for place in range(len(SESSION)) for at in range(len(SESSION[place]) + 1)]
    lines = "\r\n".join(line for session in [SESSION, *sessions] for line in session).split("\r\n")
    log = text(prefix.format(n=n) + line for n, line in enumerate(lines))
    count = 1 + len(sessions)
    assert stacks(log, "--elf", elf) == {stack: count * each for stack, each in EXAMPLE.items()}
    result = report(log, "--elf", elf)
    assert codes(result) == [] and "timer 100 Hz" in result["settings"]["notes"]
    assert figures(result) == {("CPU 0", "attempts"): 100 * count, ("CPU 0", "samples"): 3 * count}


def test_overtos_example():
    data = ove_stream(ove_symbols(), *map(bytes.fromhex, [
        "0f000000 03 e8030000 fa000000 00000000",
        "0e000000 00 02 0100 00000000 00010020 01000000 03 617070",
        "0f000000 01 01 04 0100 02000000 40420f0000000000 00010020 03 00 0000 "
        "04100000 2a100000 4c100000"]))
    result = report(data)
    assert stacks(data) == {"app;main;mid;leaf": 1}
    assert result["settings"]["notes"] == "250 Hz of at most 1 kHz, on-CPU, 2 dropped"
    assert (result["overflows"], result["rows"][0]["address"]) == (2, "0x00001000")
    assert "dropped 2 samples" in message(result, "overflow")


def test_overtos_states_threads_and_the_last_seconds():
    def second(at, stack):
        return ove_samples([(at * 10**6, 0x100, 0, stack), (at * 10**6, 0x200, 2, STACKS[1])],
                           word="Q")  # as early firmware sends them

    data = ove_stream(ove_caps(1000, 1, wall_clock=True), ove_names({0x100: "app", 0x200: "net"}),
                      *(second(at, STACKS[0]) for at in range(50, 58)), b"\x01\0\0\0display",
                      ove_symbols(SYMBOLS[:1]), ove_symbols([[0x1020, 0x1040, "mid@@V1"]]),
                      ove_names({0x100: "IDLE"}, generation=2),
                      *(second(at, STACKS[1]) for at in (58, 59)))
    result = report(data, "--by", "thread")
    assert counts(result, "thread") == {"net": 10, "app": 8, "IDLE": 2}
    assert (result["span_s"], result["idle"], codes(result)) == (10, 2, ["wall-clock"])
    assert figures(result)["all threads", "samples while blocked"] == 10
    last = report(data, "--running", "--last", "3s")
    assert (counts(last), last["span_s"], codes(last)) == ({"mid": 2, "leaf": 1}, 3, [])
    assert report(data, "--running", "--until", "4s", "--last", "2s")["samples"] == 2


def test_overtos_faults():
    batch = ove_samples([(5 * 10**6, 1, 0, STACKS[0])])
    data = ove_stream(ove_symbols(), batch, batch[:-1], ove_symbols()[:5] + b"[" * 100_000,
                      ove_samples([(10, 1, 0, STACKS[0])]), batch)[:-3]
    result = report(data)
    assert (result["samples"], codes(result)) == (2, ["damaged", "target-reset", "truncated"])
    assert f"byte {len(ove_stream(ove_symbols(), batch))} " in message(result, "damaged")


def test_sent_symbols_are_kept_and_an_elf_wins(elf, tmp_path):
    data = ove_stream(ove_symbols([[0x1001, 0x1081, "sent"]]), ove_samples([(0, 1, 0, [0x1000])]))
    cli("import", "-", "-o", tmp_path / "a.swoop", input=data)
    assert counts(cli_json("report", tmp_path / "a.swoop")) == {"sent": 1}
    assert counts(cli_json("report", tmp_path / "a.swoop", "--elf", elf)) == {"leaf": 1}
    assert counts(report(data, "--elf", elf)) == {"leaf": 1}
    assert "only by name" in cli("annotate", tmp_path / "a.swoop", "sent", status=1).stderr


def test_an_option_of_liteos_is_not_ignored_elsewhere():
    assert "LiteOS" in cli("report", "-", "--section", 1, input=b"a;b 1\n", status=2).stderr


def test_liteos_examples(elf):
    data = bytes.fromhex("00efefef 01000000 14000000 72000000 07000000"
                         "05000000 e803000000000000 04100000 02000000 2a100000 4c100000")
    assert stacks(data, "--elf", elf) == {"task_5;main;mid;leaf": 1}
    result = report(data, "--elf", elf)
    assert result["settings"]["notes"] == "timed, section 7, times need --clock, 32-bit"
    assert (result["span_s"], codes(result)) == (None, [])

    kernel = liteos_section([{"stack": [0x40368870, 0x403055CC]}], 0x60, kind=0, variant="module")
    log = text(["[EMG] dump section data, addr: 0x8000000 length: 0x800000",
                "num:  00 01 02 03 04 ...", "hex:  " + kernel.hex(" ")])
    assert len(kernel) == 56
    assert counts(report(log, "--by", "address"), "address") == {"0x40368870": 1}


@pytest.mark.parametrize("variant", ["32", "64", "module"])
def test_liteos_every_sample_type(elf, variant):
    """One file has a section of each type; a few types are also tried alone, in a dump of RAM."""
    data = b"".join(liteos_section(RECORDS, fields, variant=variant) for fields in range(1, 256))
    result = report(data, "--elf", elf, "--event", "timed")
    periodic = report(data, "--elf", elf, "--event", "timed/100")
    assert counts(result) == {"(no address)": 3 * 63, "leaf": 2 * 64, "mid": 64, "main": 0}
    assert (periodic["samples"], codes(result)) == (3 * 128, [])
    for fields, filling in [(0x20, b"\0"), (0x60, b"\xff"), (0x7F, b"\0")]:
        dump = liteos_section(RECORDS, fields, variant=variant).ljust(2048, filling)
        result = report(dump, "--elf", elf)
        assert (result["samples"], counts(result)["leaf"], codes(result)) == (3, 2, [])


def test_liteos_events_sections_tasks_and_cpus(elf):
    hardware = [{**record, "cpu": i % 2, "task": i, "event": event}
                for event in (0xFF, 0x03) for i, record in enumerate(RECORDS)]
    data = (liteos_section(hardware, 0x7F, kind=0, number=1)
            + liteos_section([{"stack": [0x1021], "event": 3, "time": 9000}], 0x7F, 2, number=2))
    result = report(data, "--elf", elf, "--clock", "1k")
    assert (result["event"], result["samples"], round(result["span_s"])) == ("cycles", 3, 8)
    assert "(cycles, dcache-miss, mem-alloc)" in message(result, "several-events")
    assert figures(result) == {("section 1", "hardware samples"): 6,
                               ("section 2", "software samples"): 1}
    assert report(data, "--event", "dcache-miss", "--cpu", 0)["samples"] == 2
    assert counts(report(data, "--thread", 0, "--thread", 2, "--by", "thread"), "thread") == {
        "task 0": 1, "task 2": 1}
    assert counts(report(data, "--elf", elf, "--section", 2)) == {"leaf": 1}  # it returns to mid
    assert "no section 3" in refusal(data, "--section", 3)


def test_liteos_user_modules(elf):
    data = liteos_section([{"stack": [(0x1004, "/bin/example.elf"), (0x1050, "/lib/libc.so")]},
                           {"stack": [(0x1004, "/lib/libc.so")]}], 0x60, variant="module")
    assert stacks(data, "--elf", elf) == {"libc.so+0x1050;leaf": 1, "libc.so+0x1004": 1}


def test_liteos_damage(elf):
    whole = liteos_section(RECORDS, 0x72)
    junk = random.Random(1).randbytes(500)
    for data, samples, code, place in [(whole[:-2], 2, "truncated", 72),
                                       (whole[:-4] + whole, 5, "truncated", 72),
                                       (whole + junk, 3, "damaged", len(whole)),
                                       (whole[30:] + whole, 3, "damaged", 0)]:
        result = report(data, "--elf", elf)
        assert (result["samples"], codes(result)) == (samples, [code])
        assert f"byte {place}," in message(result, code)
    assert "sample type 0x160" in refusal(liteos_section([], 0x160))
    assert "sample type 0x0" in refusal(liteos_section([], 0))
    assert codes(report(whole, "--address-variant", "64"))[0] == "damaged"
    deep = report(liteos_section([{"stack": [0x1004] * 11}], 0x60), "--elf", elf)
    assert codes(deep) == ["stacks-cut"]


def test_liteos_ram_as_a_debugger_prints_it(elf):
    data = liteos_section(RECORDS, 0x60).ljust(96, b"\0")
    words = text(f"{0x20000000 + at:#x} <ring+{at}>:\t"
                 + "\t".join(f"{word:#010x}" for word in struct.unpack_from("<4I", data, at))
                 for at in range(0, 96, 16))
    octets = text(f"{0x20000000 + at:X} = {data[at:at + 16].hex(' ').upper()}  ....+..."
                  for at in range(0, 96, 16))
    assert stacks(words, "--elf", elf) == stacks(octets, "--elf", elf) == EXAMPLE


def test_liteos_addresses_without_a_modules_name():
    def address(value, module):
        return struct.pack("<2I", value, len(module)) + module
    records = (address(0x1004, b"kernel\0\0") + address(0x10, b"")) * 20
    result = report(liteos_section([], 0x20) + records)
    assert (result["samples"], counts(result)) == (40, {"(unknown module)": 20})
    assert "damaged" not in codes(result)


def test_liteos_counting_mode(tmp_path):
    log = text(["[EMG] [cycles] eventType: 0xff: 5466989440",
                "[task switch] eventType: 0x1 [core 1]: 12", "time used: 0.058000(s)",
                "perf count [tid 3 / app]:", "[cycles] eventType: 0xff count: 77",
                "time used: 58001(us)"])
    session = tmp_path / "a.swoop"
    cli("import", "-", "-o", session, input=log)
    assert figures(cli_json("report", session)) == {
        ("all", "cycles"): 5466989440, ("core 1", "task switch"): 12,
        ("all", "microseconds"): 58000, ("run 2, tid 3 / app", "cycles"): 77,
        ("run 2, all", "microseconds"): 58001}
    row = "5,466,989,440 all cycles".split()
    assert row in [line.split() for line in cli("report", session).stdout.splitlines()]
    assert "\nall,cycles,5466989440\n" in cli("report", session, "--format", "csv").stdout
    console = sqlite3.connect(session).execute("SELECT text FROM marks WHERE kind = 5")
    assert row in [line.split() for line, in console]


def test_address_lists(elf):
    for data in (b"1004 2\n0x1020\n", b'"address";"count"\r\n"0x1004";"2"\r\n0x1020;1\r\n;\r\n',
                 b"      2 0x1004\n      1 00001020\n", b"# pc\n1004,2 # hot\n1020\t1",
                 b"0x1004;2,00;leaf\n0x1020;1,0E+00;mid\n"):
        result = report(data, "--elf", elf)
        assert (counts(result), codes(result)) == ({"leaf": 2, "mid": 1}, [])
    result = report(b"0x00001004\n0x00001004\n1,00E+04\n0x00001020\n0x00001", "--elf", elf)
    assert (result["samples"], codes(result)) == (3, ["damaged", "truncated"])
    assert "Line 3 " in message(result, "damaged")
    result = report(b'0x1004,"1,200"\n0x1004;1 200\n0x1004;1.000\n0x1004,#N/A\n0x1004,1,200\n'
                    b"0x1020,\n", "--elf", elf)
    assert (counts(result), codes(result)) == ({"leaf": 2400, "mid": 1}, ["damaged", "ambiguous"])
    assert "Line 3 " in message(result, "damaged") and "2 more" in message(result, "damaged")
    assert codes(report("0x1004,２０\n0x1020,1\n".encode(), "--elf", elf)) == ["damaged"]
    assert "Line 1 (“134218016”) looks decimal" in refusal(b"134218016\n")


def test_folded_stacks_have_names_and_no_addresses(elf, tmp_path):
    data = b"main;ns::f(int, char);main 3\nmain;0x1004 1\n(sleep) 4\nmain;broken\nmain;cu"
    session = tmp_path / "a.swoop"
    cli("import", "-", "--elf", elf, "--input-format", "folded", "-o", session, input=data)
    result = cli_json("report", session)
    assert [(row["function"], row["address"], row["samples"], row["total"])
            for row in result["rows"]] == [("main", None, 3, 4), ("leaf", "0x00001000", 1, 1),
                                           ("ns::f(int, char)", None, 0, 3)]
    assert (result["sleep"], codes(result)) == (4, ["damaged", "truncated"])
    shown = json.dumps(cli_json("report", session, "--by", "address"))
    for more in (["report", "--by", "address"], ["export", "--to", "callgrind", "-o", "-"]):
        shown += cli(*more, session).stdout
    assert "0x7e0" not in shown
    assert "two counts" in refusal(b"a;b 1 2\na;c 3 4\n")


def gmon(addresses, most=131072):
    """As OpenOCD writes it."""
    low, high = min(addresses), max(addresses) + 1
    buckets = [0] * min((high - low) // 2, most)
    for address in addresses:
        buckets[(address - low) * len(buckets) // (high - low)] += 1
    return (b"gmon" + struct.pack("<I12xBIIII15sc", 1, 0, low, high, len(buckets), 100, b"seconds",
                                  b"s")
            + struct.pack(f"<{len(buckets)}H", *(min(count, 65535) for count in buckets)))


def test_gmon(elf):
    addresses = [0x1004, 0x101E, 0x101E, 0x1020, 0x103E, 0x1040]
    data = gmon(addresses)
    result = report(data + b"\1" + bytes(12) + data[20:], "--elf", elf, "--by", "address")
    assert counts(result, "address") == {f"{pc:#010x}": 2 * addresses.count(pc) for pc in addresses}
    assert (result["mode"], codes(result)) == ("gmon", [])
    cut = report(data[:-3], "--elf", elf)
    assert (cut["samples"], codes(cut)) == (4, ["truncated"])
    assert codes(report(gmon(addresses + [0x1004] * 70000, most=2), "--elf", elf)) == [
        "overflow", "coarse"]


@pytest.mark.parametrize("form", ["gmon", "folded"])
def test_exports_read_back(elf, tmp_path, form):
    cli("export", "-", "--elf", elf, "--to", form, "-o", tmp_path / "out",
        input=b"1004 70000\n1040 5\n")
    result = cli_json("report", tmp_path / "out", "--elf", elf)
    assert (counts(result), codes(result)) == ({"leaf": 70000, "main": 5}, [])
