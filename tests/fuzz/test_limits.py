"""Each limit, and small inputs that once cost a great deal, under a cap on memory and CPU time."""

import contextlib
import os
import resource
import socket
import sqlite3
import struct
import subprocess
import threading

import pytest

from support.cli import SWOOP_CLI, cli
from support.profilers import ove_samples, ove_stream, ove_symbols
from support.project import Project
from support.tracks import TO_FORMAT_2

MIB = 1 << 20
CPU_SECONDS = 20
MEMORY_MIB = 700


def capped(*arguments, status=0):
    """Returns all that swoop-cli printed. A sanitizer reserves terabytes, so it keeps the cap."""
    sanitized = b"__asan_init" in SWOOP_CLI.read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MIB * MIB, MEMORY_MIB * MIB))

    options = f"hard_rss_limit_mb={MEMORY_MIB}:quarantine_size_mb=16:malloc_context_size=0"
    result = subprocess.run([SWOOP_CLI, *map(str, arguments)], preexec_fn=limit, text=True,
                            env={**os.environ, "ASAN_OPTIONS": options}, errors="replace",
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=500)
    assert result.returncode == status, result.stdout[-2000:]
    return result.stdout


@pytest.fixture
def file(tmp_path):
    def write(content, name="input"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name
    return write


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    made = Project(tmp_path_factory.mktemp("project"))
    made.session = made.session_with_everything().read_bytes()
    return made


@pytest.fixture
def session(project, file):
    """A copy after some SQL, in which the table n has the numbers i from 1 to `count`."""
    def edit(script, count=0):
        path = file(project.session, "edited.swoop")
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.executescript(f"""CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS
                (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count}) SELECT i FROM n;
                {script}""")
        return path
    return edit


def packed(content):
    """As a blob in SQL."""
    frame = subprocess.check_output(["zstd", "-1", f"--stream-size={len(content)}"], input=content)
    return f"x'{frame.hex()}'"


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def test_an_elf_of_1_gib(project, file):
    elf = file(project.elf.read_bytes())
    os.truncate(elf, 1024 * MIB + 1)
    assert "1 GiB" in capped("report", project.capture, "--elf", elf, status=1)


def test_a_source_file_of_32_mib(tmp_path):
    own = Project(tmp_path)
    os.truncate(tmp_path / "src/filter.c", 4096 * MIB)
    assert "32 MiB" in capped("annotate", own.capture, "filter", "--elf", own.elf)


@pytest.mark.parametrize("name", ["folded", "pc-list", "zephyr-perf", "liteos-perf", "overtos",
                                  "nrf-profiler"])
def test_a_line_of_1_mib(file, name):
    path = file(b"x" * (MIB + 1))
    os.truncate(path, 65536 * MIB)
    assert "limit of 1 MiB" in capped("report", path, "--input-format", name, status=1)


@pytest.mark.parametrize("filling", [b"a", b"1", b"1:11:11 ", b"[", b"0;"])
def test_the_longest_line_is_read_in_one_pass(file, filling):
    capped("report", file(b"?" + filling * (MIB // len(filling) - 1) + b"\n"), status=1)


def test_a_message_of_64_mib(file):
    path = file(ove_stream() + struct.pack("<I", 64 * MIB + 1))
    os.truncate(path, 65536 * MIB)
    assert "limit of 64 MiB" in capped("report", path, status=1)


@pytest.mark.parametrize("piece", [b"0" * MIB, b"type target_trace data " + b"7" * MIB + b"\x1a"],
                         ids=["endless", "only-trace"])
def test_a_message_of_64_mib_from_openocd(piece):
    def flood(server):
        with server.accept()[0] as client, contextlib.suppress(OSError):
            while True:
                client.sendall(piece)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=flood, args=[server], daemon=True).start()
        probe = f"openocd:127.0.0.1:{server.getsockname()[1]}"
        assert "limit of 64 MiB" in capped("record", "--probe", probe, status=1)


def test_a_stack_of_1024_frames(file, session):
    assert "1 sample" in capped("report", file(b"a;" * 1023 + b"b 1\n"))
    assert "1,024 frames" in capped("report", file(b"a;" * 500_000 + b"b 1\n"), status=1)
    deep = session("INSERT INTO frames SELECT i + 1, 4, i FROM n", 2000)
    assert "1,024 frames" in capped("report", deep, status=1)


def test_addresses_that_differ_only_in_their_upper_half(file):
    path = file(b"".join(b"0x%x00000000\n" % i for i in range(1, 100_001)))
    assert "100,000 samples" in capped("report", path, "--by", "address")


def test_wide_buckets_without_code(project, file):
    count = 1 << 17
    header = struct.pack("<4sI13xIIII16s", b"gmon", 1, 0, 0xF0000000, count, 100, b"seconds")
    path = file(header + b"\1\0" * count)
    assert "131,072 samples" in capped("report", path, "--elf", project.elf)


def test_symbols_that_come_one_at_a_time(file):
    symbols = [ove_symbols([[4 * i, 4 * i + 4, f"f{i}"]]) for i in range(20_000)]
    path = file(ove_stream(*symbols, ove_samples([(0, 1, 0, [4 * 19_999])])))
    assert "f19999" in capped("report", path)


def test_symbols_that_share_one_long_name(project, file):
    count, names = 20_000, b"\0" + b"n" * 200_000 + b"\0"
    table = bytes(16) + b"".join(struct.pack("<IIIBBH", 1 + i, 0x1001 + 2 * i, 2, 0x12, 0, 1)
                                 for i in range(count))
    sections = [[0] * 10, [0, 8, 6, 0x1000, 0, 2 * count, 0, 0, 2, 0],
                [0, 2, 0, 0, 212, len(table), 3, 1, 4, 16],
                [0, 3, 0, 0, 212 + len(table), len(names), 0, 0, 1, 0]]
    elf = file(struct.pack("<16sHHIIIIIHHHHHH", b"\x7fELF\1\1\1", 2, 40, 1, 0x1001, 0, 52, 0, 52,
                           0, 0, 40, 4, 3)
               + b"".join(struct.pack("<10I", *each) for each in sections) + table + names)
    assert "names" in capped("report", project.capture, "--elf", elf, status=1)


def test_many_kinds_of_event(session):
    path = session(TO_FORMAT_2 + """INSERT INTO spans
        SELECT i, '', i, i + 1, NULL, 0, 0, NULL FROM n""", 250_000)
    assert "limit of 32,768" in capped("events", path, status=1)
    assert "filter" in capped("report", path)


def test_deeply_nested_arguments(session, tmp_path):
    path = session(TO_FORMAT_2 + """INSERT INTO spans VALUES
        ('Events', 'deep', 1, 2, replace(hex(zeroblob(200000)), '0', '['), 0, 0, NULL)""")
    capped("export", path, "-o", tmp_path / "a.trace.json")


def weighted(session, weights):
    """Its first chunk has the first key with each of these weights."""
    return session(f"""UPDATE chunks SET first_ns = 0, last_ns = 1000000,
        counts = {packed(bytes(1) + varint(min(sum(weights), 1 << 53)))},
        keys = {packed(bytes(4 * len(weights)))}, times = {packed(bytes(len(weights)))},
        weights = {packed(b"".join(map(varint, weights)))};
        UPDATE meta SET value = 1000000 WHERE name = 'end_ns'""")


def test_a_few_heavy_samples_are_exported_at_once(session, tmp_path):
    capped("export", weighted(session, [1 << 40] * 4096), "-o", tmp_path / "a.trace.json")


def test_counts_cannot_wrap(session):
    heavy = weighted(session, [1 << 63] * 2)
    assert "damaged" in cli("report", heavy, "--until", "1us", status=1).stderr
    many = session(f"""DELETE FROM keys;
        INSERT INTO keys SELECT i - 1, 0, i, 0, 0, 0, 0, 0, 0 FROM n;
        UPDATE chunks SET counts = {packed(bytes(2) + (bytes([1]) + varint(1 << 53)) * 2048)}""",
                   2049)
    assert "damaged" in cli("report", many, status=1).stderr


@pytest.mark.parametrize("padding", [b"\0", b"\xff"])
def test_a_session_whose_elf_is_padded(project, tmp_path, padding):
    session = tmp_path / "a.swoop"
    cli("import", project.capture, "--elf", project.elf, "-o", session)
    elf = project.elf.read_bytes()
    with subprocess.Popen(["zstd", "-1", f"--stream-size={len(elf) + 1000 * MIB}", "-o",
                           tmp_path / "frame"], stdin=subprocess.PIPE) as zstd:
        zstd.stdin.writelines([elf, *[padding * MIB] * 1000])
    with contextlib.closing(sqlite3.connect(session)) as db, db:
        db.execute("UPDATE images SET content = ?", [(tmp_path / "frame").read_bytes()])
    with subprocess.Popen([SWOOP_CLI, "report", session], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True) as process:
        said = process.stdout.read()
        assert os.wait4(process.pid, 0)[2].ru_maxrss < MEMORY_MIB * 1024
    assert ("filter" if padding == b"\0" else "damaged") in said
