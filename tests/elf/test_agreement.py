"""Every address of compiled firmware, against addr2line and llvm-symbolizer where they agree."""

import os
import re

import pytest
from resolver import (FIRMWARE, FLASH, addresses_of, build, compile_objects, frames, functions,
                      link, named)
from support.firmware import run

OPTIMISATIONS = {"O0": ["-O0"], "O2": ["-O2"], "Os": ["-Os"], "LTO": ["-O2", "-flto"]}


def ask(command, addresses):
    """Runs a tool that answers as `addr2line -afi` does; returns (name, file, line) chains."""
    output = run(*command, input="".join(f"{address:#x}\n" for address in addresses))
    chains = []
    for answer in re.split(r"^0x[0-9a-f]+\n", output, flags=re.MULTILINE)[1:]:
        chains.append([
            (name, "" if file == "??" else os.path.normpath(file), int(line.replace("?", "0")))
            for name, file, line in re.findall(r"(.*)\n(.*):(\d+|\?).*\n", answer)])
    assert len(chains) == len(addresses)
    return chains


def places(chain):
    return [(file, line) for _, file, line in chain]


def check_against_tools(image, addresses, ours, addr2line="arm-none-eabi-addr2line"):
    gnu = ask([addr2line, "-afi", "-e", image], addresses)
    llvm = ask(["llvm-symbolizer", "--output-style=GNU", "--no-demangle", "-afi", "-e", image],
               addresses)
    symbols = sorted({name for chain in gnu for name, _, _ in chain})
    readable = dict(zip(symbols, run("c++filt", *(s.split(".")[0] for s in symbols)).splitlines()))

    compared = 0
    for address, first, second, chain in zip(addresses, gnu, llvm, ours):
        if places(first) != places(second):
            # One of them is wrong here, but which one depends on the compiler.
            assert places(chain) in (places(first), places(second)), hex(address)
            continue
        compared += 1
        assert places(chain) == places(first), hex(address)
        for (name, _, _), (other, _, _), frame in zip(first, second, chain):
            # DWARF has only the bare name of a static C++ function, and the symbol has it all.
            if name == other and frame.name != readable[name]:
                assert frame is chain[-1] and name.split("<")[0] in frame.name, hex(address)
    return compared


@pytest.mark.parametrize("app", ["app.c", "app.cpp"])
@pytest.mark.parametrize("dwarf", [4, 5])
@pytest.mark.parametrize("optimisation", OPTIMISATIONS)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_agrees_with_the_tools_and_with_itself_at_zero(tmp_path, compiler, optimisation, dwarf,
                                                       app):
    flags = [*OPTIMISATIONS[optimisation], f"-gdwarf-{dwarf}"]
    objects = compile_objects(tmp_path, compiler, flags, app)
    high = link(tmp_path / "high.elf", objects, compiler, flags)
    addresses = addresses_of(high)
    ours = frames(high, addresses)
    assert check_against_tools(high, addresses, ours) > 40
    assert max(map(len, ours)) >= 3

    low = link(tmp_path / "low.elf", objects, compiler, flags, base=0)
    assert frames(low, [address - FLASH for address in addresses]) == ours
    for image in (high, low):
        assert functions(image) == functions(image, command="functions-after-lines")


@pytest.mark.parametrize("dwarf", [4, 5])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_real_code_at_zero_keeps_its_lines(tmp_path, compiler, dwarf):
    flags = ["-O2", f"-gdwarf-{dwarf}", "-DWITHOUT_VECTORS"]
    objects = compile_objects(tmp_path, compiler, flags)
    # With filter.c first, the function at 0 shares its unit with the dropped ones.
    objects.insert(0, objects.pop(1))
    high = link(tmp_path / "high.elf", objects, compiler, flags)
    low = link(tmp_path / "low.elf", objects, compiler, flags, base=0)
    addresses = addresses_of(low)
    assert addresses[0] == 0
    expected = frames(high, [address + FLASH for address in addresses])
    assert expected[0][-1].file == str(FIRMWARE / "filter.c")
    assert frames(low, addresses) == expected

    run("arm-none-eabi-objcopy", "--strip-all", "--keep-section=.debug*", low)
    assert frames(low, addresses) == expected


def test_the_vector_table_at_zero_has_no_lines(tmp_path):
    image = build(tmp_path, base=0)
    assert frames(image, range(0, 64, 2)) == [[(".text", "", 0)]] * 32


@pytest.mark.parametrize("target, step", [("x86_64", 1), ("riscv32", 2), ("aarch64_be", 4)])
def test_other_processors(tmp_path, target, step):
    image = tmp_path / "other.elf"
    run("clang", f"--target={target}-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-static", "-O2",
        "-g", "-ffreestanding", *(["-mno-relax"] if target == "riscv32" else []),
        "-Wl,-e,Reset_Handler", *(FIRMWARE / name for name in ["startup.c", "filter.c", "app.c"]),
        "-o", image)
    addresses = addresses_of(image, step)
    assert check_against_tools(image, addresses, frames(image, addresses), "addr2line") > 40
    assert not any(f.isr for f in functions(image))


def test_an_address_above_4_gib(tmp_path):
    image = tmp_path / "high.elf"
    run("clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-static", "-g",
        "-Wl,-e,run,--image-base=0xffff000000000000",
        *(FIRMWARE / name for name in ["startup.c", "filter.c", "app.c"]), "-o", image)
    found = named(image)["checksum"]
    assert found.address > 0xFFFF000000000000
    assert found.file == str(FIRMWARE / "filter.c")
