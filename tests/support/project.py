"""A small C firmware project, built where a test wants it."""

import contextlib
import os
import sqlite3
import subprocess
from pathlib import Path

import pytest

from support.cli import SLEEP, cli, itm
from support.firmware import CORTEX_M4
from support.tracks import TO_FORMAT_2

SOURCES = {
    "src/util.h": """\
static inline __attribute__((always_inline)) int scale(int value)
{
    return value * value + (value >> 3);
}
""",
    "src/filter.c": """\
#include "util.h"
static __attribute__((noinline)) int helper(int value) { return value * 3; }

int filter(volatile int *input)
{
    int sum = helper(input[0]);
    sum += scale(input[1]);
    return sum;
}
""",
    "src/main.c": """\
int filter(volatile int *input);
static __attribute__((noinline)) int helper(int value) { return value + 7; }
volatile int data[2];

void Reset_Handler(void)
{
    for (;;)
        data[0] = filter(data) + helper(data[1]);
}

void NMI_Handler(void) { data[1]++; }

__attribute__((section(".isr_vector")))
void (*const g_pfnVectors[])(void) = {(void (*)(void))0x20001000, Reset_Handler, NMI_Handler};
""",
}


def public_capture(name):
    if "SWOOP_CAPTURES" not in os.environ:
        pytest.skip("SWOOP_CAPTURES is not set")
    return Path(os.environ["SWOOP_CAPTURES"]) / name


class Project:
    """`built_in` is the folder that its DWARF claims. The capture has, in this order, 10 samples
    at each halfword of filter(), 3 in NMI_Handler(), 20 asleep and 1 outside."""

    def __init__(self, folder, built_in=None, flags=("-g",), compiler=("arm-none-eabi-gcc",)):
        self.folder = Path(folder)
        for name, text in SOURCES.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.elf = self.folder / "app.elf"
        subprocess.run(
            [*compiler, *CORTEX_M4, "-O1", "-nostdlib", *flags,
             f"-fdebug-prefix-map={self.folder}={built_in or self.folder}",
             "-Wl,--section-start=.isr_vector=0x08000000,-Ttext=0x08000100,-e,Reset_Handler",
             "src/filter.c", "src/main.c", "-o", self.elf], cwd=self.folder, check=True)

        self.addresses = [*self.halfwords("filter")] * 10
        self.in_filter = len(self.addresses)
        self.addresses += [self.halfwords("NMI_Handler")[0]] * 3 + [SLEEP] * 20 + [0x1FFF0010]
        self.capture = self.folder / "capture.swo"
        self.capture.write_bytes(itm(self.addresses))

    def halfwords(self, function):
        listing = subprocess.check_output(["arm-none-eabi-nm", "-S", self.elf], text=True)
        start, size = next((int(row[0], 16) & ~1, int(row[1], 16))
                           for row in map(str.split, listing.splitlines()) if row[-1] == function)
        return range(start, start + size, 2)

    def session_with_everything(self):
        """A sample each millisecond. Reset_Handler calls filter() in the thread "worker", and the
        rest is the thread "other". NMI_Handler runs at 120 ms for 3 ms, 1 of them nested, and at
        130 ms without an end. The firmware writes a line at 10 ms and one at 121 ms."""
        old, session = self.folder / "format-2.swoop", self.folder / "everything.swoop"
        cli("import", self.capture, "--elf", self.elf, "--clock", "1024k", "--interval", 1024,
            "-o", old)
        code = self.halfwords("filter")
        with contextlib.closing(sqlite3.connect(old)) as db:
            db.executescript(f"""{TO_FORMAT_2}
                INSERT INTO frames VALUES (1, {self.halfwords("Reset_Handler")[-1] + 1}, 0);
                UPDATE keys SET thread = 2;
                UPDATE keys SET thread = 1, callers = 1
                    WHERE address BETWEEN {code[0]} AND {code[-1]};
                INSERT INTO threads VALUES (1, 'worker', 0, 0), (2, 'other', 0, 0);
                INSERT INTO spans VALUES
                    ('Interrupts', 'NMI_Handler', 120000000, 123000000, NULL, 0, 1000000, NULL),
                    ('Interrupts', 'NMI_Handler', 130000000, NULL, NULL, 0, 0, NULL);
                INSERT INTO marks VALUES (10000000, 5, 0, 0, '<b>first</b> line'),
                                         (121000000, 5, 0, 0, 'second line');""")
        cli("import", old, "-o", session)
        old.unlink()
        return session
