"""Builds of a firmware whose main() works and then waits for a tick, and sessions of them."""

import re

from support import SOURCE
from support.firmware import CORTEX_M4, run
from support.scribe import addresses, timed, write_session

TEXT = """volatile unsigned ticks, sum;
void SysTick_Handler(void) { ticks++; }
__attribute__((noipa)) void work(void) { for (unsigned i = 0; i < ROUNDS; i++) sum += i; }
__attribute__((noipa)) void send(void) { while (!(*(volatile unsigned *)0x40011000 & 128)) {} }
int main(void) {
    *(volatile unsigned *)0xE000E014 = 16000; *(volatile unsigned *)0xE000E010 = 7;
    for (;;) {PADDING
        unsigned seen = ticks; work();
        while (ticks == seen) {}
    }
}
__attribute__((section(".isr_vector"), used)) void *const vectors[16] = {
    (void *)0x20001000, main, [15] = SysTick_Handler};
"""
WAIT_LINE = 9


def superloop(folder, rounds=500, moved=0, level="-O2"):
    """Builds folder/app.elf, with the lines of its loop `moved` down. Returns its path."""
    folder.mkdir(exist_ok=True)
    (folder / "app.c").write_text(TEXT.replace("PADDING", "\n" * moved))
    run("arm-none-eabi-gcc", *CORTEX_M4, level, "-g", "-nostdlib", f"-DROUNDS={rounds}", "-e",
        "main", "-T", SOURCE / "data/demo/stm32f407.ld", folder / "app.c", "-o", folder / "app.elf")
    return folder / "app.elf"


def instructions(elf, function):
    """The address, mnemonic and operands of each."""
    listing = run("arm-none-eabi-objdump", f"--disassemble={function}", "--no-show-raw-insn", elf)
    return [(int(address, 16), mnemonic, operands) for address, mnemonic, operands in
            re.findall(r"^ *([0-9a-f]+):\t([a-z]\S*)\t?(.*)", listing, re.M)]


def waiting_branch(elf, function):
    """The address of the function's first conditional branch."""
    return next(address for address, mnemonic, _ in instructions(elf, function)
                if re.match("b(eq|ne|pl)", mnemonic))


def superloop_session(elf, work, wait, send=0):
    """Writes a session beside the ELF, with so many samples in work() and in each wait."""
    runs = [(work // 100, [addresses(elf, "work")[0]]),
            (wait // 100, [waiting_branch(elf, "main")]),
            (send // 100, [waiting_branch(elf, "send")])]
    return write_session(elf.with_suffix(".swoop"), elf,
                         timed(*[run for run in runs * 100 if run[0] > 0]))
