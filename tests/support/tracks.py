"""A session's spans, counters and readings as rows, read as docs/session-format.md says."""

import contextlib
import sqlite3
import struct
import subprocess

SPANS = ("spans (lane, name, begin_ns, end_ns, arguments, thread, paused_ns, waited_ns, core,"
         " slack_ns, own_is_unknown, follows_unseen, period_ns)")
READINGS = "readings (name, time_ns, kind, value, core)"  # the bits, as a signed integer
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


def decode(blob, kinds, spans, counters, readings):
    data, at, columns = subprocess.check_output(["zstd", "-d"], input=blob), 0, []
    while at < len(data):
        size, at = take(data, at)
        columns.append(data[at:at + size])
        at += size
    codes, beginnings, lengths, pauses, waits, _, values = map(numbers, columns[:7])
    doubts, periods, reading_kinds, changes = map(numbers, columns[7:])
    bits = [0] * len(kinds)
    arguments, last = iter(columns[5].split(b"\0")), [0] * len(kinds)
    for number, untimed in (divmod(code, 2) for code in codes):
        lane, name, thread, core = kinds[number]
        step = 0 if untimed else signed(next(beginnings))
        last[number] += step
        begin = None if untimed else last[number]
        if lane == "Series":
            value, = struct.unpack(">d", struct.pack("<Q", next(values)))
            counters.append((name, begin, value, core))
            continue
        if lane == "Variables":
            bits[number] = (bits[number] + signed(next(changes)) + 2**63) % 2**64 - 2**63
            readings.append((name, begin, next(reading_kinds), bits[number], core))
            continue
        length, wait, doubt, period = next(lengths), next(waits), next(doubts), next(periods)
        spans.append((lane, name, begin, last[number] + signed(length - 1) if length else None,
                      next(arguments).decode() or None, thread, next(pauses),
                      wait - 1 if wait else None, core, doubt >> 3, doubt & 1, doubt >> 1 & 1,
                      step + signed(period - 1) if period else 0))


def query(session, sql):
    """The SQL may also name the tables `spans`, `counters` and `readings`."""
    with contextlib.closing(sqlite3.connect(session)) as db:
        if any(f"FROM {table}" in sql for table in ("spans", "counters", "readings")):
            spans, counters, readings = [], [], []
            for chunk, blob in db.execute("SELECT id, records FROM track_chunks").fetchall():
                decode(blob, db.execute("SELECT lane, name, thread, core FROM track_summaries "
                                        "WHERE chunk = ? ORDER BY number", [chunk]).fetchall(),
                       spans, counters, readings)
            for table in SPANS, COUNTERS, READINGS:
                db.execute(f"CREATE TEMP TABLE {table}")
            db.executemany(f"INSERT INTO spans VALUES (?{', ?' * 12})", spans)
            db.executemany("INSERT INTO readings VALUES (?, ?, ?, ?, ?)", readings)
            db.executemany("INSERT INTO counters VALUES (?, ?, ?, ?)", counters)
        return db.execute(sql).fetchall()


# Turns a session into one of format 2 without spans, into which SQL can put some.
TO_FORMAT_2 = """
    PRAGMA user_version = 2;
    DROP TABLE track_chunks; DROP TABLE track_summaries; DROP TABLE warning_times; DROP TABLE flash;
    CREATE TABLE spans (lane, name, begin_ns, end_ns, arguments, thread, paused_ns, waited_ns);
    CREATE TABLE counters (name, time_ns, value);
"""
