"""Writes what the on-target profilers write, and plays their side of the live protocols."""

import asyncio
import json
import os
import random
import select
import socket
import struct
import threading
import tty

import websockets

from support.firmware import assemble

SYMBOLS = [[0x1000, 0x1020, "leaf"], [0x1020, 0x1040, "mid"], [0x1040, 0x1080, "main"]]

# Innermost first. 0x1020 is mid's first instruction, and 0x1041 returns from its last.
STACKS = [[0x1004, 0x102B, 0x104D], [0x1020, 0x104D], [0x1008, 0x1041, 0x104D]]


def example_elf(folder, symbols=SYMBOLS, more=""):
    text = "".join(f".global {name}\n.type {name}, %function\n{name}: .fill {end - start}, 1, 0\n"
                   f".size {name}, {end - start}\n" for start, end, name in symbols)
    return assemble(folder / "example.elf", text + more, base=0x1000)


def zephyr_dump(stacks):
    words = [word for stack in stacks for word in (len(stack), *stack)]
    return [f"Perf buf length {len(words)}", *(f"{word:016x}" for word in words)]


def broken(line, at, message="temperature 23"):
    """A line of the shell's that a printk() has broken into."""
    return f"{line[:at]}{message}\r\n{line[at:]}"


def zephyr_statistics(fires, *cpus):
    return ["", "=== Perf Statistics ===", f"Timer fires: {fires}", "",
            *(f"CPU {cpu}: Attempts={fires}, Samples={samples}"
              for cpu, samples in enumerate(cpus)),
            "=" * 22, ""]


class ZephyrShell:
    """A shell on TCP or a pty, whose recordings take no time and yield STACKS over and over.
    It hangs up in the middle of dump number `last_dump`. `old` firmware has no thread filter, and
    `chatty` firmware prints into every line."""

    PROMPT = "\x1b[1;32muart:~$ \x1b[m"
    ERASE = "\x1b[8D\x1b[J"

    def __init__(self, pty=False, last_dump=None, capacity=2048, stale=(), old=False, perf=True,
                 stacks=STACKS, chatty=False):
        self.chatty = random.Random(1) if chatty else None
        self.commands, self.sent = [], []
        self.last_dump, self.capacity, self.old, self.perf = last_dump, capacity, old, perf
        self.buffer, self.full, self.dumps, self.stacks = list(stale), False, 0, stacks
        self.stopping = threading.Event()
        self.listener = self.slave = None
        if pty:
            self.fd, self.slave = os.openpty()
            tty.setraw(self.slave)
            self.stream = f"serial:{os.ttyname(self.slave)}"
        else:
            self.listener = socket.create_server(("127.0.0.1", 0))
            self.stream = f"tcp:127.0.0.1:{self.listener.getsockname()[1]}"
        self.thread = threading.Thread(target=self.serve)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *details):
        self.stopping.set()
        self.thread.join()
        if self.listener:
            self.listener.close()
        else:
            os.close(self.slave)

    def ready(self, file):
        while not self.stopping.is_set():
            if select.select([file], [], [], 0.02)[0]:
                return True
        return False

    def write(self, text):
        os.write(self.fd, text.encode())

    def say(self, lines, before=""):
        if self.chatty:
            lines = [broken(line, self.chatty.randrange(len(line) + 1)) for line in lines]
        self.write("".join(f"{before}{line}\r\n" for line in lines))

    def serve(self):
        if self.listener:
            if not self.ready(self.listener):
                return
            self.fd = self.listener.accept()[0].detach()
        typed = ""
        try:
            while self.ready(self.fd) and (more := os.read(self.fd, 64).decode()):
                *lines, typed = (typed + more.replace("\n", "")).split("\r")
                for line in lines:
                    self.commands.append(line)
                    self.say([line])
                    self.obey(*line.split())
        except (ConnectionError, EOFError):
            pass
        finally:
            os.close(self.fd)

    def words(self):
        return sum(len(stack) + 1 for stack in self.buffer)

    def obey(self, _perf, verb, *arguments):
        if not self.perf:
            self.say(["\x1b[1;31mperf: command not found\x1b[m"])
        elif verb == "record":
            self.record(*arguments)
        elif verb == "info":
            self.say([f"Perf buf: {self.words()}/{self.capacity} {'(full)' * self.full}"])
        elif verb == "clear":
            self.say(["Perf buffer cleared"])
        else:
            self.dump()
        if verb in ("clear", "printbuf"):
            self.buffer, self.full = [], False
        self.write(self.PROMPT)

    def dump(self):
        self.dumps += 1
        if self.dumps != self.last_dump:
            self.say(zephyr_dump(self.buffer))
            self.sent += self.buffer
            return
        self.say(zephyr_dump(self.buffer)[:len(self.buffer[0]) + 4])
        self.write("00000000")
        self.sent += self.buffer[:1]
        while self.slave and select.select([self.slave], [], [], 0.05)[0]:
            self.stopping.wait(0.01)  # closing a pty drops what has not been read
        raise EOFError

    def record(self, milliseconds, rate, *thread):
        if thread and self.old:
            self.say(["\x1b[1;31mrecord: wrong parameter count\x1b[m"])
            return
        self.say([*(f"Tracing thread: {each}" for each in thread), "Number of CPUs: 1",
                  "Enabled perf"])
        fires, before = 0, len(self.buffer)
        while fires < max(int(milliseconds) * int(rate) // 1000, 1) and not self.full:
            stack = self.stacks[fires % len(self.stacks)]
            fires += 1
            self.full = self.words() + len(stack) >= self.capacity
            self.buffer += [] if self.full else [stack]
        self.pause(int(milliseconds) / 1000)
        self.say(["[00:00:01.250,000] <inf> app: tick",
                  *zephyr_statistics(fires, len(self.buffer) - before),
                  "\x1b[1;31mPerf buf overflow!" if self.full else "Perf done!"],
                 before=self.PROMPT + self.ERASE)

    def pause(self, seconds):
        pass


def ove_caps(most, rate, wall_clock=False):
    return struct.pack("<IBIII", 0x0F, 3, most, rate, wall_clock)


def ove_symbols(symbols=SYMBOLS):
    return struct.pack("<IB", 0x0F, 2) + json.dumps(symbols).encode()


def ove_names(names, generation=1):
    entries = [struct.pack("<IIB", thread, generation, len(name)) + name.encode()
               for thread, name in names.items()]
    return struct.pack("<IBBHI", 0x0E, 0, 2, len(entries), 0) + b"".join(entries)


def ove_samples(samples, dropped=0, word="I"):
    """A sample is its time in microseconds, thread, state and stack."""
    body = b"".join(struct.pack(f"<QIBBH{len(stack)}{word}", time, thread, len(stack), state, 0,
                                *stack) for time, thread, state, stack in samples)
    return struct.pack("<IBBBHI", 0x0F, 1, 1, 4, len(samples), dropped) + body


def ove_stream(*messages):
    return b"\x89oveRTOS" + b"".join(struct.pack("<I", len(each)) + each for each in messages)


class OveBridge:
    """Serves a WebSocket, and runs `script(websocket)` for each client."""

    def __init__(self, script):
        self.script, self.requests = script, []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.stream = f"ws://127.0.0.1:{self.listener.getsockname()[1]}"
        self.loop = asyncio.new_event_loop()
        self.stopping = self.loop.create_future()
        self.thread = threading.Thread(target=self.loop.run_until_complete, args=[self.serve()])

    async def serve(self):
        async def handle(client):
            request = getattr(client, "request", None)  # the library's newer interface
            self.requests.append((request.path, request.headers) if request
                                 else (client.path, client.request_headers))
            try:
                await self.script(client)
            except websockets.ConnectionClosed:
                pass

        async with websockets.serve(handle, sock=self.listener, compression=None):
            await self.stopping

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *details):
        self.loop.call_soon_threadsafe(self.stopping.set_result, None)
        self.thread.join()
        self.loop.close()


def liteos_section(records, fields, kind=1, number=0, variant="32"):
    """A record is a dict of cpu, task, process, event, period, time and stack."""
    def address(value):
        value, module = value if isinstance(value, tuple) else (value, "kernel")
        name = module.encode().ljust(-(-len(module) // 4) * 4, b"\0")
        return (struct.pack("<II", value, len(name)) + name if variant == "module"
                else struct.pack("<Q" if variant == "64" else "<I", value))

    data = struct.pack("<5I", 0xEFEFEF00, kind, 20, fields, number)
    for record in records:
        for bit, name, code in [(1, "cpu", "I"), (2, "task", "I"), (0x80, "process", "I"),
                                (4, "event", "I"), (8, "period", "I"), (0x10, "time", "Q")]:
            data += struct.pack("<" + code, record.get(name, 0)) if fields & bit else b""
        pointer, *chain = record["stack"]
        data += address(pointer) if fields & 0x20 else b""
        if fields & 0x40:
            data += struct.pack("<I", len(chain)) + b"".join(map(address, chain))
    return data
