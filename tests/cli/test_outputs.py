"""An output never replaces an input or another output, and keeps the permissions that it finds."""

import os
import shutil
import stat

import pytest
from test_nrf_dataset import ROWS, dataset, table

from support.cli import cli
from support.firmware import run
from support.project import Project


@pytest.fixture
def folder(tmp_path, monkeypatch):
    project = Project(tmp_path)
    monkeypatch.chdir(tmp_path)
    run("arm-none-eabi-objcopy", "--only-keep-debug", project.elf, "app.debug")
    run("arm-none-eabi-objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", project.elf,
        "stripped.elf")
    os.symlink("app.elf", "soft.elf")
    os.link("app.elf", "hard.elf")
    dataset(tmp_path, table(ROWS))
    cli("import", "capture.swo", "--elf", "app.elf", "-o", "a.swoop")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


# The status is 2 where the command line shows the clash, and 1 where only reading the inputs does.
@pytest.mark.parametrize("command, status", [
    ("import capture.swo --elf app.elf@0 -o app.elf", 2),
    ("import capture.swo --elf app.elf -o soft.elf", 2),
    ("import capture.swo --elf app.elf -o src/../hard.elf", 2),
    ("import capture.swo -o ./capture.swo", 2),
    ("import - -o capture.swo", 2),
    ("import capture.swo --elf stripped.elf -o app.debug", 1),
    ("import run.csv -o run.json", 1),
    ("import run.json -o run.csv", 1),
    ("record --stream - -o capture.swo", 2),
    ("record --stream - --save-raw capture.swo", 2),
    ("record --stream - --elf stripped.elf --save-raw app.debug", 1),
    ("record --stream - -o new --save-raw ./new", 2),
    ("record --stream - -o a.swoop --save-raw src/../a.swoop", 2),
    ("export run.csv --to trace -o run.json", 1),
    ("export capture.swo --elf stripped.elf --to folded -o app.debug", 1),
    ("export a.swoop --to folded -o ./a.swoop", 1),
    ("export a.swoop --to folded -o app.elf", 1),
    ("doctor --probe demo --elf app.elf@0 --log soft.elf", 2),
    ("doctor --probe demo --elf stripped.elf --log app.debug", 2),
])
def test_a_clash_is_refused_however_it_is_spelt(folder, command, status):
    before = contents(folder)
    with open("capture.swo", "rb") as stdin:
        refusal = cli(*command.split(), "--force", stdin=stdin, status=status)
    assert "replace one of the inputs" in refusal.stderr or "need different files" in refusal.stderr
    assert contents(folder) == before


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
@pytest.mark.parametrize("command", [
    "import capture.swo -o", "record --stream - -o", "record --stream - --save-raw",
    "export capture.swo --to folded -o"])
def test_permissions_are_kept(folder, command, mode):
    shutil.copy("run.csv", "old")
    os.chmod("old", mode)
    cli(*command.split(), "old", "--force", input=(folder / "capture.swo").read_bytes())
    assert (folder / "old").read_bytes() != (folder / "run.csv").read_bytes()
    assert stat.S_IMODE(os.stat("old").st_mode) == mode
