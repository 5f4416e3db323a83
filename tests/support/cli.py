"""Runs swoop-cli, and makes captures for it."""

import json
import struct
import subprocess

from support import BUILD

SWOOP_CLI = BUILD / "swoop-cli"
SLEEP = None


def cli(*arguments, status=0, timeout=120, **keywords):
    """Returns the CompletedProcess, with its output as text, after checking its exit status."""
    result = subprocess.run([SWOOP_CLI, *map(str, arguments)], capture_output=True,
                            timeout=timeout, **keywords)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert result.returncode == status, result.stderr
    return result


def cli_json(*arguments, **keywords):
    return json.loads(cli(*arguments, "--format", "json", **keywords).stdout)


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def counts(report, key="function"):
    return {row[key]: row["samples"] for row in report["rows"]}


def itm(addresses):
    """PC sample packets; SLEEP stands for a sleep sample."""
    return b"".join(b"\x15\0" if pc is SLEEP else struct.pack("<BI", 0x17, pc) for pc in addresses)
