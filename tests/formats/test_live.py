"""Zephyr's shell and oveRTOS's bridge, played by peers on loopback or a pty."""

import json
import signal
import socket
import struct
import subprocess

import pytest

from support.cli import SWOOP_CLI, cli, cli_json, codes, counts
from support.profilers import (STACKS, OveBridge, ZephyrShell, example_elf, ove_caps, ove_names,
                               ove_samples, ove_symbols)


def zephyr(shell, *arguments):
    return ["record", "--stream", shell.stream, "--input-format", "zephyr-perf", *arguments]


def recordings(shell):
    return [command.split()[2:] for command in shell.commands if "record" in command]


@pytest.mark.parametrize("pty", [False, True])
def test_zephyr_until_the_link_breaks(elf, tmp_path, pty):
    log, session = tmp_path / "shell.log", tmp_path / "run.swoop"
    with ZephyrShell(pty, last_dump=3, stale=[[0x1044]]) as shell:
        result = cli_json(*zephyr(shell, "--elf", elf, "--save-raw", log, "-o", session))
    assert shell.commands == ["perf info", "perf clear", "perf record 500 99", "perf printbuf",
                              *["perf record 2000 99", "perf printbuf"] * 2]
    leaves = sum(len(stack) == 3 for stack in shell.sent)
    assert counts(result) == {"leaf": leaves, "mid": len(shell.sent) - leaves, "main": 0}
    assert codes(result) == ["probe-lost", "truncated"]
    assert "timer 99 Hz; CPU 0: 445 attempts, 445 samples" in result["settings"]["notes"]
    assert counts(cli_json("report", log, "--elf", elf)) == counts(result)
    assert cli_json("report", session, "--from", "0")["samples"] == len(shell.sent)


def test_zephyr_with_printk_in_every_line(elf):
    with ZephyrShell(last_dump=4, chatty=True) as shell:
        result = cli_json(*zephyr(shell, "--elf", elf))
    assert (result["samples"], len(recordings(shell))) == (len(shell.sent), 4)
    assert result["outside_elf"] == 0 and "timer 99 Hz" in result["settings"]["notes"]


@pytest.mark.parametrize("tick_hz, rate", [(100, "100"), (10000, "99")])
def test_zephyrs_default_rate_suits_its_tick(tmp_path, tick_hz, rate):
    elf = example_elf(tmp_path, more=".global CONFIG_SYS_CLOCK_TICKS_PER_SEC\n"
                      f".equ CONFIG_SYS_CLOCK_TICKS_PER_SEC, {tick_hz}\n")
    with ZephyrShell(last_dump=2) as shell:
        cli_json(*zephyr(shell, "--elf", elf))
    assert [asked for _, asked in recordings(shell)] == [rate] * 2


def test_zephyr_batches_shrink_to_the_buffer(elf):
    with ZephyrShell(last_dump=5, capacity=400, stacks=[[0x1004] + [0x102B] * 20]) as shell:
        result = cli_json(*zephyr(shell, "--elf", elf, "--rate", "1k"))
    assert [rate for _, rate in recordings(shell)] == ["1000"] * 5
    assert (result["overflows"], result["samples"]) == (1, len(shell.sent))
    assert "overflow" in codes(result)


def test_zephyr_one_thread_for_a_time(elf):
    with ZephyrShell() as shell:
        result = cli_json(*zephyr(shell, "--elf", elf, "--thread", "0x20000100", "--by", "thread",
                                  "--batch", "100ms", "--duration", "300ms"))
    assert all(int(ms) <= 100 and thread == "0x20000100" for ms, _, thread in recordings(shell))
    assert shell.commands[-1] == "perf printbuf"
    assert ([row["samples"] for row in result["rows"]], codes(result)) == ([len(shell.sent)], [])


def test_zephyr_refusals(elf):
    with ZephyrShell(perf=False) as shell:
        assert "CONFIG_PROFILING_PERF" in cli(*zephyr(shell), status=1).stderr
    with ZephyrShell(old=True) as shell:
        assert "cannot sample one thread" in cli(*zephyr(shell, "--target-thread", "20000100"),
                                                 status=1).stderr
        assert "neither an address" in cli(*zephyr(shell, "--elf", elf, "--target-thread", "app"),
                                           status=2).stderr


def rate_command(number, rate):
    return struct.pack("<5I", 4, 0xFFFFFFFE, number, 4, rate)


async def greet(client):
    for message in (b"\x01\0\0\0" + bytes(300_000), "text", ove_symbols(), ove_caps(1000, 250),
                    ove_names({0x100: "app"})):
        await client.send(message)


def batch(dropped=0):
    return ove_samples([(1000 * i, 0x100, 0, stack) for i, stack in enumerate(STACKS)], dropped)


@pytest.mark.parametrize("number", [20, 100])
def test_overtos_rate_is_set_until_the_link_breaks(tmp_path, number):
    heard = []

    async def script(client):
        await greet(client)
        while rate_command(number, 100) not in heard:
            heard.append(await client.recv())
        for message in (ove_caps(1000, 100), batch(dropped=4)):
            await client.send(message)
        await (await client.ping())
        client.transport.write(b"\x82\x7e\x01\x00half a message")
        client.transport.close()

    with OveBridge(script) as bridge:
        result = cli_json("record", "--stream", bridge.stream, "--rate", 100,
                          "--save-raw", tmp_path / "stream")
    (path, headers), = bridge.requests
    assert (path, "Origin" in headers) == ("/ws", False)
    assert heard[0] == bytes.fromhex("04000000 feffffff 14000000 04000000 64000000")
    assert counts(result) == {"leaf": 2, "mid": 1, "main": 0}
    assert result["settings"]["notes"] == "100 Hz of at most 1 kHz, on-CPU, 4 dropped"
    assert codes(result) == ["overflow", "probe-lost"]
    assert cli_json("report", tmp_path / "stream")["rows"] == result["rows"]


def test_overtos_rate_is_put_back():
    heard = []

    async def script(client):
        await greet(client)
        heard.append(await client.recv())
        for message in (ove_caps(1000, 1000), batch()):
            await client.send(message)
        await (await client.ping())
        recorder.send_signal(signal.SIGINT)
        async for command in client:
            heard.append(command)

    with OveBridge(script) as bridge:
        recorder = subprocess.Popen([SWOOP_CLI, "record", "--stream", bridge.stream + "/ws",
                                     "--rate", "5k", "--last", "30s", "--format", "json"],
                                    stdout=subprocess.PIPE)
        result = json.loads(recorder.communicate(timeout=60)[0])
    assert (heard[0], heard[-1][-4:]) == (rate_command(20, 5000), struct.pack("<I", 250))
    assert (result["samples"], codes(result), recorder.returncode) == (3, [], 0)


def test_overtos_message_past_the_limit_keeps_the_samples():
    async def script(client):
        await greet(client)
        await client.send(batch())
        await (await client.ping())
        client.transport.write(b"\x82\x7f" + struct.pack(">Q", 65 << 20))
        await client.wait_closed()

    with OveBridge(script) as bridge:
        result = cli("record", "--stream", bridge.stream, status=1)
    assert "limit of 64 MiB" in result.stderr and "\n3 samples" in result.stdout


def test_overtos_without_a_bridge():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        stream = f"ws://127.0.0.1:{closed.getsockname()[1]}/ws"
        assert f"Cannot reach {stream}" in cli("record", "--stream", stream, status=1).stderr
