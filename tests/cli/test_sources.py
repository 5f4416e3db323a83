"""A source file is shown and kept only if it belongs to the build."""

import os
import shutil

import pytest

from support.cli import cli, cli_json, codes, itm
from support.firmware import CORTEX_M4, assemble, run
from support.project import SOURCES, Project

FILTER = SOURCES["src/filter.c"]
CLANG = ("clang", "--target=arm-none-eabi", "-fuse-ld=lld", "-gdwarf-5", "-fno-inline")
CXX = """\
struct Base { Base(int n) { value = n; } int value; };
struct Ring : Base {
    using Base::Base;
    int size();
};
int run() { return Ring(3).size(); }
int
Ring::
size()
{ return value; }
"""


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def annotate(project, function="filter", *options):
    return cli("annotate", project.capture, function, "--elf", project.elf, *options)


def save(project, *options):
    """Returns what Swoop said, and the names of the sources in the session."""
    project.session = project.folder / "a.swoop"
    said = cli("import", project.capture, "--elf", project.elf, "--force", "-o", project.session,
               *options).stderr
    return said, [os.path.basename(row["file"])
                  for row in cli_json("sources", project.session)["rows"]]


def test_the_files_are_counted_and_listed(tmp_path):
    project = Project(tmp_path)
    said, kept = save(project)
    assert "3 source files" in said and kept == ["filter.c", "main.c", "util.h"]
    assert f"{len(FILTER)}  {tmp_path}/src/filter.c" in cli("sources", project.session).stdout
    assert (f"{tmp_path}/src/filter.c,{len(FILTER)},false"
            in cli("sources", project.session, "--format", "csv").stdout)
    assert save(project, "--no-sources")[1] == []


def test_a_file_more_private_than_the_session_stays_out(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "src/filter.c").chmod(0o600)
    said, kept = save(project)
    assert "leaving out 1 that is more private" in said and kept == ["main.c", "util.h"]
    assert "volatile" in annotate(project).stdout
    project.session.chmod(0o600)
    assert "filter.c" in save(project)[1]


@pytest.mark.parametrize("mode", [0o600, 0o644])
def test_a_file_that_is_no_source(tmp_path, mode):
    project = Project(tmp_path)
    secret = tmp_path / "credentials"
    secret.write_text("password = hunter2\n" * 9)
    secret.chmod(mode)
    project.elf = assemble(tmp_path / "odd.elf", f'.file 1 "{secret}"\n.type filter, %function\n'
                           "filter:\n.loc 1 1\nnop\n.loc 1 2\nnop\n.size filter, 4")
    project.capture.write_bytes(itm([0x08000000, 0x08000002] * 50))
    result = annotate(project)
    assert "hunter2" not in result.stdout and "does not fit" in result.stderr
    assert save(project)[1] == []


def test_a_namesake_near_the_elf(tmp_path):
    project = Project(tmp_path / "build", built_in="/ci/job")
    shutil.rmtree(project.folder / "src")
    (tmp_path / "main.c").write_text("".join(f"int unrelated_{n} = {n};\n" for n in range(20)))
    result = annotate(project, "NMI_Handler")
    assert "unrelated" not in result.stdout and "does not fit" in result.stderr
    assert save(project)[1] == []

    (tmp_path / "main.c").write_text(SOURCES["src/main.c"])
    assert "data[1]++" in annotate(project, "NMI_Handler").stdout


def test_a_weak_match_is_asked_about(tmp_path):
    project = Project(tmp_path / "build", built_in="/ci/job")
    shutil.move(project.folder / "src/util.h", tmp_path)
    result = annotate(project)
    assert "value >> 3" not in result.stdout
    assert "may not be" in result.stderr and "--source-map" in result.stderr
    assert "util.h" not in save(project)[1]
    consent = ("--source-map", f"/ci/job/src/util.h={tmp_path}/util.h")
    assert "value >> 3" in annotate(project, "filter", *consent).stdout
    assert "util.h" in save(project, *consent)[1]


def test_of_namesakes_the_one_that_fits_is_taken(tmp_path):
    project = Project(tmp_path / "a" / "out", built_in="/ci/job")
    shutil.move(project.folder / "src", tmp_path / "all/new/src")
    (tmp_path / "all/old/src").mkdir(parents=True)
    (tmp_path / "all/old/src/filter.c").write_text("/* older */\n" + FILTER)
    assert "int sum" in annotate(project, "filter", "--source-root", tmp_path / "all").stdout


@pytest.mark.parametrize("edit, compiler", [
    (lambda text: "/* new */\n" + text, ("arm-none-eabi-gcc",)),
    (lambda text: text.replace("    sum +=", "\n    sum +="), ("arm-none-eabi-gcc",)),
    (lambda text: text.replace("input[1]", "input[2]"), CLANG),
], ids=["functions moved", "a line moved", "only the checksum tells"])
def test_an_edit_is_seen_though_the_elf_is_newer(tmp_path, edit, compiler):
    project = Project(tmp_path, compiler=compiler)
    (tmp_path / "src/filter.c").write_text(edit(FILTER))
    os.utime(tmp_path / "src/filter.c", (1, 1))
    result = annotate(project)
    assert "[source-changed]" in result.stderr and "int sum" not in result.stdout
    assert "filter.c" not in save(project)[1]
    assert "source-changed" in codes(cli_json("report", project.session))


def test_the_ways_of_cxx_are_no_change(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "app.cpp").write_text(CXX)
    run("arm-none-eabi-g++", *CORTEX_M4, "-g", "-nostdlib", "-fno-exceptions",
        "-Wl,-Ttext=0x08000000,-e,0x08000000", tmp_path / "app.cpp", "-o", project.elf)
    project.capture.write_bytes(itm([*range(0x08000000, 0x080000A0, 2)] * 9))
    said, kept = save(project)
    assert "source-changed" not in said and kept == ["app.cpp"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("compiler", [("arm-none-eabi-gcc",), CLANG], ids=["gcc", "clang"])
def test_a_fresh_checkout_is_no_change(tmp_path, compiler, line_end):
    project = Project(tmp_path, compiler=compiler)
    os.utime(project.elf, (1, 1))
    for name, text in SOURCES.items():
        (tmp_path / name).write_bytes(text.replace("\n", line_end).encode())
    result = annotate(project)
    assert "source-changed" not in result.stderr and "int sum" in result.stdout
    assert len(save(project)[1]) == 3
    assert "source-changed" not in codes(cli_json("report", project.session))
