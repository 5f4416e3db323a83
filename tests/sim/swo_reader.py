"""Reads SWO bytes strictly, sharing nothing with the simulator or with Swoop's decoder."""

SOURCES = {0x17: "pc", 0x15: "sleep", 0x0E: "exception", 0x05: "wrap",
           0x8F: "write0", 0x9F: "write1", 0x9D: "byte-write1", 0x5E: "address1",
           0x9E: "half-write1", 0x57: "pc1", 0x0B: "port1", 0x11: "byte-port2",
           **{0x45 + 0x10 * n: f"match{n}" for n in range(4)}}


class Garbage(Exception):
    pass


def packets(data):
    """Returns (kind, value) pairs. Anything that the simulator does not send raises Garbage."""
    found, at = [], 0
    while at < len(data):
        header, size = data[at], 0
        if data[at:at + 6] == b"\0\0\0\0\0\x80":
            kind, value, size = "sync", None, 5
        elif header == 0x70:
            kind, value = "overflow", None
        elif header in range(0x10, 0x70, 0x10):
            kind, value = "time", header >> 4
        elif header in (0xC0, 0xD0):
            kind, value = "time" if header == 0xC0 else "late", 0
            while at + size + 1 < len(data) and (size == 0 or data[at + size] & 0x80):
                value |= (data[at + size + 1] & 0x7F) << 7 * size
                size += 1
        elif header in SOURCES or header in (1, 2, 3):
            kind, size = SOURCES.get(header, "port0"), (1, 2, 4)[(header & 3) - 1]
            value = int.from_bytes(data[at + 1:at + 1 + size], "little")
        else:
            raise Garbage(f"header {header:#x} at byte {at}")
        found.append((kind, value))
        at += 1 + size
    return found


def values(found, *kinds):
    return [value for kind, value in found if kind in kinds]


def timed(found):
    """Returns (ticks, kind, value) for each packet that a timestamp follows."""
    result, waiting, now = [], [], 0
    for kind, value in found:
        if kind in ("time", "late"):
            now += value
            result += [(now, *packet) for packet in waiting]
            waiting = []
        else:
            waiting.append((kind, value))
    return result


def unframe(data):
    """Returns the bytes of each source id in a stream of TPIU frames."""
    streams, source, at = {}, None, 0
    while at < len(data):
        if data[at:at + 4] == b"\xff\xff\xff\x7f":
            at += 4
            continue
        frame = data[at:at + 16]
        for pair in range(8):
            first, extra, owner = frame[2 * pair], frame[15] >> pair & 1, source
            if first & 1:
                source = first >> 1
                owner = owner if extra else source
            else:
                streams.setdefault(source, bytearray()).append(first | extra)
            if pair < 7:
                streams.setdefault(owner, bytearray()).append(frame[2 * pair + 1])
        at += 16
    return streams
