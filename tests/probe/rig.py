"""A driver on the simulated board, called one command at a time."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from support import BUILD
from support.sim import sim_argv

CLIENT = BUILD / "tests/probe/probe-client"
RAW_SWD = ["jlink", "cmsis-dap", "cmsis-dap-hid"]
OPENOCDS = {  # the simulated probe, and OpenOCD's adapter and transport
    "openocd-stlink": ("stlink-v2-1", "stlink-dap", "dapdirect_swd"),
    "openocd-hla": ("stlink-v2-1", "stlink", "hla_swd"),
    "openocd-jlink": ("jlink", "jlink", "swd"),
}
CPUID = 0xE000ED00
SCRATCH = 0x20010000  # RAM that the demo firmware leaves alone
NOWHERE = 0x70000000
PORTS = iter(range(10000 + os.getpid() % 200 * 100, 32768))


class Failure(Exception):
    def __init__(self, kind, message):
        super().__init__(f"{kind}: {message}")
        self.kind, self.message = kind, message


class Rig:
    """`truth` and `log` are set once it has been left."""

    def __init__(self, driver, client, server, port):
        self.driver, self.client, self.server, self.port = driver, client, server, port
        self.spec = f"openocd:127.0.0.1:{port}" if port else "auto"
        self.truth = self.log = None

    def text(self, *words):
        print(*words, file=self.client.stdin, flush=True)
        kind, _, rest = self.client.stdout.readline().rstrip("\n").partition(" ")
        if kind != "ok":
            raise Failure(kind, rest)
        return rest

    def __call__(self, *words):
        return [int(number) for number in self.text(*words).split()]

    def failure(self, *words):
        try:
            reply = self.text(*words)
        except Failure as failure:
            return failure
        raise AssertionError(f"{words} gave {reply}")

    def connect(self, core=0):
        self.text("open", self.spec)
        self("connect", 4000, core)
        self("port", 0)
        return self

    def tcl(self, script):
        """Asks OpenOCD, on a connection of its own."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=20) as connection:
            connection.sendall(script.encode() + b"\x1a")
            reply = b""
            while not reply.endswith(b"\x1a") and (part := connection.recv(4096)):
                reply += part
        return reply.rstrip(b"\x1a").decode().strip()


def free_port():
    """Below the ports that the system hands out, one of which a connection might get meanwhile."""
    for port in PORTS:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def stop(process):
    try:
        process.wait(timeout=20)
    except subprocess.TimeoutExpired:
        process.terminate()
        raise


@contextlib.contextmanager
def openocd(port, options, folder, probe, adapter, transport):
    options = (*options, "--probe", probe)
    log = folder / "openocd.log"
    command = ["openocd", "-c", "gdb_port disabled; telnet_port disabled; bindto 127.0.0.1",
               "-c", f"tcl_port {port}", "-f", f"interface/{adapter}.cfg",
               "-c", f"transport select {transport}",
               "-f", "target/stm32f4x.cfg", "-c", "init; echo READY"]
    with log.open("w") as output:
        server = subprocess.Popen(sim_argv(command, *options), stdout=output, stderr=output)
    try:
        while "READY" not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.01)
        yield server
    finally:
        server.terminate()
        stop(server)


@contextlib.contextmanager
def rig(driver, *options, violations=()):
    """`driver` is one of swoop-sim's probes, which runs in lockstep, or a real OpenOCD from
    OPENOCDS, which runs in real time."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        truth, log = folder / "truth.json", folder / "client.log"
        options = ("--truth", truth, *options)
        with contextlib.ExitStack() as running:
            port = server = None
            if driver in OPENOCDS:
                port = free_port()
                server = running.enter_context(openocd(port, options, folder, *OPENOCDS[driver]))
            command = [CLIENT] if port else sim_argv([CLIENT], "--lockstep", "--probe", driver,
                                                     *options)
            client = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                      stderr=running.enter_context(log.open("w")), text=True)
            self = Rig(driver, client, server, port)
            try:
                yield self
            finally:
                client.stdin.close()
                stop(client)
                self.log = log.read_text()
                assert client.returncode == 0, self.log
        self.truth = json.loads(truth.read_text())
        assert (self.truth["halts"], self.truth["resets"]) == (0, 0)
        assert self.truth["violations"] == list(violations)
