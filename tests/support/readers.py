"""Reads each export with another project's reader. Stacks are tuples of names, the root first."""

import json
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

from support import BUILD, SOURCE
from support.firmware import run

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SVG = "{http://www.w3.org/2000/svg}"


def node_modules():
    modules = BUILD / "readers/node_modules"
    if not modules.exists():
        pytest.skip("tools/test installs the readers that need Node.js 20 and npm")
    return modules


def with_node(kind, path):
    return json.loads(run("node", SOURCE / "tests/readers/read.mjs", node_modules(), kind, path))


def flame_totals(svg):
    """Samples by name, summed over the frames of a flame graph."""
    totals = Counter()
    for title in ElementTree.fromstring(svg).iter(SVG + "title"):
        name, count = re.fullmatch(r"(.*) \(([\d,]+) samples?, .*\)", title.text).groups()
        totals[name] += int(count.replace(",", ""))
    return totals


def folded_totals(path):
    return flame_totals(run("perl", FLAMEGRAPH, "--minwidth", "0", path).encode())


def speedscope_stacks(path):
    """Samples by stack, under the name of their profile."""
    document = json.loads(Path(path).read_text())
    schema = node_modules() / "speedscope/dist/release/file-format-schema.json"
    jsonschema.validate(document, json.loads(schema.read_text()))
    names = [frame["name"] for frame in document["shared"]["frames"]]
    stacks = Counter()
    for profile in document["profiles"]:
        assert profile["endValue"] - profile["startValue"] == sum(profile["weights"])
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
            stacks[(profile["name"], *(names[index] for index in stack))] += weight
    return stacks


def pprof_stacks(profile):
    stacks = Counter()
    for sample in profile["samples"]:
        names = [frame[0] for frame in reversed(sample["frames"])]
        stacks[(*sample["labels"].values(), *names)] += sample["values"][0]
    return stacks


def callgrind_costs(path, inclusive=False):
    """Samples by (file's name, function), and the total under None."""
    text = run("callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no",
               f"--inclusive={'yes' if inclusive else 'no'}", path)
    costs = {}
    for count, label in re.findall(r"^ *([\d,]+) +(.+?)(?: \[.*\])?$", text, re.MULTILINE):
        file, _, name = label.partition(":")
        costs[(Path(file).name, name) if name else None] = int(count.replace(",", ""))
    return costs


def gprof_costs(elf, path):
    """Self time by function, in the file's unit."""
    costs = Counter()
    text = run("arm-none-eabi-gprof", "-b", "-p", elf, path)
    for cost, name in re.findall(r"^ *[\d.]+ +[\d.]+ +([\d.]+) +(\S.*)$", text, re.MULTILINE):
        costs[name] += float(cost)
    return costs
