"""A session's spans and counters as rows, read as docs/session-format.md describes them."""

import contextlib
import sqlite3
import struct
import subprocess

SPANS = "spans (lane, name, begin_ns, end_ns, arguments, thread, paused_ns, waited_ns, core)"
COUNTERS = "counters (name, time_ns, value, core)"


def take(data, at):
    """A varint, and where it ends."""
    value = shift = 0
    while True:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
        if data[at - 1] < 0x80:
            return value, at


def numbers(data):
    at = 0
    while at < len(data):
        value, at = take(data, at)
        yield value


def signed(value):
    return value >> 1 ^ -(value & 1)


def decode(blob, kinds, spans, counters):
    data, at, columns = subprocess.check_output(["zstd", "-d"], input=blob), 0, []
    while at < len(data):
        size, at = take(data, at)
        columns.append(data[at:at + size])
        at += size
    codes, beginnings, lengths, pauses, waits, _, values = map(numbers, columns)
    arguments, last = iter(columns[5].split(b"\0")), [0] * len(kinds)
    for number, untimed in (divmod(code, 2) for code in codes):
        lane, name, thread, core = kinds[number]
        last[number] += 0 if untimed else signed(next(beginnings))
        begin = None if untimed else last[number]
        if lane == "Series":
            value, = struct.unpack(">d", struct.pack("<Q", next(values)))
            counters.append((name, begin, value, core))
            continue
        length, wait = next(lengths), next(waits)
        spans.append((lane, name, begin, last[number] + signed(length - 1) if length else None,
                      next(arguments).decode() or None, thread, next(pauses),
                      wait - 1 if wait else None, core))


def query(session, sql):
    """The SQL may also name the tables `spans` and `counters`."""
    with contextlib.closing(sqlite3.connect(session)) as db:
        if "FROM spans" in sql or "FROM counters" in sql:
            spans, counters = [], []
            for chunk, blob in db.execute("SELECT id, records FROM track_chunks").fetchall():
                decode(blob, db.execute("SELECT lane, name, thread, core FROM track_summaries "
                                        "WHERE chunk = ? ORDER BY number", [chunk]).fetchall(),
                       spans, counters)
            db.executescript(f"CREATE TEMP TABLE {SPANS}; CREATE TEMP TABLE {COUNTERS}")
            db.executemany("INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", spans)
            db.executemany("INSERT INTO counters VALUES (?, ?, ?, ?)", counters)
        return db.execute(sql).fetchall()


# Turns a session into one of format 2 without spans, into which SQL can put some.
TO_FORMAT_2 = """
    PRAGMA user_version = 2;
    DROP TABLE track_chunks; DROP TABLE track_summaries; DROP TABLE warning_times; DROP TABLE flash;
    CREATE TABLE spans (lane, name, begin_ns, end_ns, arguments, thread, paused_ns, waited_ns);
    CREATE TABLE counters (name, time_ns, value);
"""
