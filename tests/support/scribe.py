"""Writes sessions with exactly known records."""

import json
import struct

from support import BUILD
from support.firmware import run

SCRIBE = BUILD / "tests/cli/scribe"
US, MS = 1_000, 1_000_000
GAP, OVERFLOW = range(2)
ENDLESS = (2**63 - 1) // 16


def write_session(path, elf, records):
    run(SCRIBE, path, *([elf] if elf else []), input=json.dumps(records))
    return path


def timed(*runs):
    """Records for runs of (count, stack[, thread]), one sample a millisecond."""
    records, time = [], 0
    for count, stack, *thread in runs:
        records.append({"kind": "samples", "stack": stack, "count": count, "time": time,
                        "step": MS, "thread": thread[0] if thread else 0})
        time += count * MS
    return records


def weighed(*runs):
    """Records for runs of (count, stack), without time."""
    return [{"kind": "samples", "stack": stack, "weight": count} for count, stack in runs if count]


def span(name, time, elapsed, lane="Functions", **more):
    """The record of one run, whose end was not seen if `elapsed` is None."""
    return {"kind": "span", "lane": lane, "name": name, "time": time,
            **({} if elapsed is None else {"end": time + elapsed}), **more}


def periodic(name, period, lengths, **more):
    """Records for runs of these lengths, from time 0 on."""
    return [span(name, i * period, length, period=period if i else 0, **more)
            for i, length in enumerate(lengths)] + [{"kind": "end", "time": len(lengths) * period}]


def addresses(elf, name):
    """Where the functions of this name start, the lowest first."""
    rows = map(str.split, run("arm-none-eabi-nm", "-n", elf).splitlines())
    return [int(row[0], 16) & ~1 for row in rows if row[-1] == name]


UNSIGNED, SIGNED, FLOAT, BOOLEAN, POINTER = range(5)
TRACED, POLLED, UNKNOWN = range(3)


def variable(name, readings, type_name="uint32_t", encoding=UNSIGNED, bits=32, enumerators=()):
    """The record for a variable's readings, each a (time, value) or (time, value, kind)."""
    flat = []
    for time, value, *kind in readings:
        if encoding == FLOAT:
            value = int.from_bytes(struct.pack("<f" if bits == 32 else "<d", value), "little")
        flat += [time, kind[0] if kind else TRACED, (value + 2**63) % 2**64 - 2**63]
    return {"kind": "variable", "name": name, "type": type_name, "encoding": encoding,
            "bits": bits, "enumerators": dict(enumerators), "readings": flat}
