"""Builds small Cortex-M images for tests, with arm-none-eabi-gcc and no C library."""

import subprocess
from pathlib import Path

CORTEX_M4 = ["-mcpu=cortex-m4", "-mthumb"]

# The firmware that the STM32F105 capture was recorded from: address, size, name, first line.
STM32F105_FUNCTIONS = [
    (0x08000190, 0x42, "ITM_Print", 104),
    (0x080001D4, 0x3C, "ITM_SendValue", 118),
    (0x08000210, 0x0C, "delay", 127),
    (0x0800021C, 0x98, "main", 170),
    (0x080002B4, 0x38, "bubble_sort", 133),
    (0x080002EC, 0x6C, "TIM2_IRQ", 148),
]
STM32F105_DELAY_LINES = {0: 128, 4: 130, 6: 129, 10: 131}


def run(*command, **options):
    """Runs a tool and returns its output. A failure shows what the tool said."""
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                            **options)
    assert result.returncode == 0, f"{command[0]} failed:\n{result.stderr}"
    return result.stdout


def assemble(output, text, *flags, base=0x08000000):
    """Links Thumb assembly at `base`, and returns the path of the ELF."""
    source = Path(output).with_suffix(".s")
    source.write_text(".syntax unified\n.thumb\n" + text + "\n")
    run("arm-none-eabi-gcc", *CORTEX_M4, "-nostdlib", f"-Wl,-Ttext={base:#x},-e,{base:#x}", *flags,
        source, "-o", output)
    return Path(output)


def stm32f105_stand_in(directory):
    """Builds an ELF with the functions, vectors and hot lines of the STM32F105 capture's firmware.

    Its source, trace_example.c, is written beside it. Returns the path of the ELF.
    """
    directory = Path(directory).resolve()
    source = directory / "trace_example.c"
    source.write_text("".join(f"line({line});\n" for line in range(1, 201)))

    text = [f'.file 1 "{source}"', "myvectors: .word 0x20010000, main", ".org 44 * 4",
            ".word TIM2_IRQ"]
    for address, size, name, first_line in STM32F105_FUNCTIONS:
        lines = STM32F105_DELAY_LINES if name == "delay" else {0: first_line}
        text += [f".org {address - 0x08000000}", f".global {name}", f".type {name}, %function",
                 f"{name}:"]
        for offset in range(0, size, 2):
            text += [f".loc 1 {lines[offset]}"] if offset in lines else []
            text += ["nop"]
        text += [f".size {name}, {size}"]
    return assemble(directory / "trace_example.elf", "\n".join(text))
