"""The transport of swoop-sim's socket, under every bare client."""

import json
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

from support.sim import SWOOP_SIM


class Client:
    """A context manager. Afterwards, `truth` holds the simulator's truth. Unless it is told to run
    in `real_time`, the board runs only during transfers and sleep()."""

    command_out, reply_in = 0x01, 0x81

    def __init__(self, *options, real_time=False):
        self.folder = tempfile.TemporaryDirectory()
        self.truth_path = Path(self.folder.name) / "truth.json"
        self.truth = None
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(60)
        argv = [SWOOP_SIM, *options, *["--lockstep"] * (not real_time), "--truth", self.truth_path,
                "--serve-fd", theirs.fileno()]
        with theirs:
            self.process = subprocess.Popen([str(word) for word in argv],
                                            pass_fds=[theirs.fileno()])
        self.vendor, self.product, length = struct.unpack("<3I", self.receive(12))
        self.elf = Path(self.receive(length).decode())

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.socket.close()
        with self.folder:
            assert self.process.wait(60) == 0
            self.truth = json.loads(self.truth_path.read_text())

    def violated(self, *fragments):
        """Whether the violations are exactly one for each fragment, in order."""
        found = self.truth["violations"]
        return len(found) == len(fragments) and all(map(str.__contains__, found, fragments))

    def receive(self, size):
        data = b""
        while len(data) < size:
            chunk = self.socket.recv(size - len(data))
            assert chunk, "the simulator closed the socket"
            data += chunk
        return data

    def sleep(self, seconds):
        """Returns the board's time afterwards, in seconds."""
        self.socket.sendall(struct.pack("<3I", 0, 0, round(seconds * 1000)))
        return struct.unpack("<2I", self.receive(8))[1] / 1e6

    def now(self):
        return self.sleep(0)

    def wait_until(self, condition):
        deadline = self.now() + 10
        while not condition():
            assert self.sleep(0.002) < deadline, "gave up waiting"

    def send(self, data, endpoint=None):
        self.socket.sendall(struct.pack("<3I", endpoint or self.command_out, len(data), 0) + data)
        return struct.unpack("<2I", self.receive(8))[0]

    def fetch(self, size, endpoint=None, timeout_ms=10_000):
        self.socket.sendall(struct.pack("<3I", endpoint or self.reply_in, size, timeout_ms))
        status, actual = struct.unpack("<2I", self.receive(8))
        return status, self.receive(actual)
