"""Files that are not what they should be, several images at once, and threads."""

import os
import shutil

import pytest
from resolver import FLASH, compile_objects, frames, functions, inspect, owners, rows
from support.firmware import run


def refusal(*images):
    result = inspect("functions", *images)
    assert (result.returncode, result.stdout) == (1, "")
    assert str(images[-1]).split("@")[0] in result.stderr
    return result.stderr


def test_what_is_not_a_file(tmp_path):
    assert "does not exist. Check the path" in refusal(tmp_path / "missing.elf")
    assert "is a directory. Choose the ELF" in refusal(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert "is not a regular file" in refusal(tmp_path / "pipe")


@pytest.mark.parametrize("content, cause", [
    (b"", "is empty"),
    (b"int main(void);\n", "is not an ELF file. Choose the ELF"),
    (b"UF2\nWQ]\x9e" + bytes(504), "is a UF2 file"),
    (b"!<arch>\n", "is a library"),
    (b"\x7fELF", "damaged ELF header"),
])
def test_what_is_not_an_elf(elf, content, cause):
    elf.write_bytes(content)
    assert cause in refusal(elf)


@pytest.mark.parametrize("form, cause", [("ihex", "Intel HEX"), ("srec", "S-record"),
                                         ("binary", "raw flash image")])
def test_flash_files_ask_for_the_elf(firmware, elf, form, cause):
    run("arm-none-eabi-objcopy", "-O", form, firmware, elf)
    message = refusal(elf)
    assert cause in message and "Choose the ELF" in message


def test_an_object_file(tmp_path):
    assert "is an object file" in refusal(compile_objects(tmp_path)[0])


def test_a_stripped_elf(firmware, elf):
    run("arm-none-eabi-objcopy", "--strip-all", firmware, elf)
    message = refusal(elf)
    assert "is stripped" in message and "-g" in message


def test_an_elf_cut_short(firmware, elf):
    elf.write_bytes(firmware.read_bytes()[:-100])
    assert "is cut short" in refusal(elf)


def test_the_size_limit(firmware, elf):
    shutil.copy(firmware, elf)
    os.truncate(elf, (1 << 30) + 1)
    assert "1 GiB" in refusal(elf)


def test_a_program_without_images():
    assert rows("frames", numbers=[0, FLASH]) == [[""], [""]]


@pytest.mark.parametrize("offset", [0x10000, -FLASH])
def test_two_images(firmware, addresses, answers, offset):
    moved = f"{firmware}@{offset}"
    both = addresses + [address + offset for address in addresses]
    assert frames(firmware, both, moved) == answers * 2
    assert owners(firmware, [FLASH + 0x8000], moved) == [None]
    alone = functions(firmware)
    assert functions(firmware, moved) == alone + [
        f._replace(address=f.address + offset) for f in alone]


def test_images_may_not_overlap_or_wrap(firmware):
    assert "overlaps" in refusal(firmware, f"{firmware}@0x20")
    assert "overlaps" in refusal(firmware, f"{firmware}@-0x20")
    assert "out of the address space" in refusal(f"{firmware}@{-FLASH - 2}")


def test_a_rebuild_does_not_disturb_an_open_image(firmware, elf, addresses, answers):
    shutil.copy(firmware, elf)
    assert frames(elf, addresses, command="frames-after-rebuild") == answers
    assert elf.stat().st_size == 0


def test_threads_get_the_same_answers(firmware):
    [(start, _, size, _)] = rows("code", firmware)
    every = range(int(start, 16), int(start, 16) + int(size, 16) - 1, 2)
    assert frames(firmware, [], command="frames-from-threads") == frames(firmware, every) * 4
