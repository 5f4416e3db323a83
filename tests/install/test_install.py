"""What `meson install` leaves, used from outside the checkout, and meson's options."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, SOURCE
from support.firmware import run

APP = "app.swoop.Swoop"
SESSION_TYPE = "application/x-swoop-session"
needs_gui = pytest.mark.skipif(not (BUILD / "swoop").exists(), reason="built without the window")


def introspect(build, part):
    return json.loads((build / "meson-info" / f"intro-{part}.json").read_text())


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The build, staged with DESTDIR and then moved."""
    folder = tmp_path_factory.mktemp("install").resolve()
    run("meson", "install", "--quiet", "--no-rebuild", "-C", BUILD, "--destdir", folder / "stage")
    options = {option["name"]: option["value"] for option in introspect(BUILD, "buildoptions")}
    return Path(f"{folder}/stage{options['prefix']}").rename(folder / "a prefix")


@pytest.fixture(scope="module")
def session(prefix):
    path = prefix.parent / "demo.swoop"
    run(prefix / "bin/swoop-cli", "record", "--probe", "demo", "--duration", "1s", "--no-sources",
        "-o", path, cwd="/")
    return path


def test_the_demo_runs_and_finds_its_sources(prefix, session):
    cli = prefix / "bin/swoop-cli"
    rows = json.loads(run(cli, "report", session, "--format", "json"))["rows"]
    hottest = next(row for row in rows if row["line"] and row["file"].endswith(".c"))

    source = prefix / "share/swoop/demo" / hottest["file"]
    lines = source.read_text().splitlines()
    lines[hottest["line"] - 1] += " /* the installed copy */"
    source.write_text("\n".join(lines))
    assert "the installed copy" in run(cli, "annotate", session, hottest["function"], cwd="/")


def test_nothing_is_left_out(prefix):
    programs = [name for name in ("swoop", "swoop-cli", "swoop-sim") if (BUILD / name).exists()]
    for name in programs:
        assert run(prefix / "bin" / name, "--version").startswith(name + " ")
        assert (prefix / f"share/man/man1/{name}.1").is_file()
        assert (prefix / "share/bash-completion/completions" / name).is_file()
    assert (prefix / "lib/udev/rules.d/60-swoop.rules").is_file()
    assert "0BSD" in (prefix / "include/swoop-markers.h").read_text()

    readme = prefix / "share/doc/swoop/README.md"
    links = re.findall(r"\]\((docs/[^)#]+|COPYING)", readme.read_text())
    assert links and [link for link in links if not (readme.parent / link).exists()] == []


def test_without_the_simulator_the_demo_says_why(prefix, tmp_path):
    cli = shutil.copy(prefix / "bin/swoop-cli", tmp_path)
    result = subprocess.run([cli, "record", "--probe", "demo"], capture_output=True, text=True,
                            env=dict(os.environ, PATH=str(tmp_path)), timeout=120)
    assert result.returncode == 1
    assert "swoop-sim" in result.stderr and "-Dsim=true" in result.stderr


@needs_gui
def test_desktop_entry_icon_and_appstream_data(prefix):
    entry = prefix / f"share/applications/{APP}.desktop"
    assert run("desktop-file-validate", entry) == ""
    assert f"MimeType={SESSION_TYPE};" in entry.read_text()
    icon = re.search("^Icon=(.*)", entry.read_text(), re.M)[1]
    assert (prefix / f"share/icons/hicolor/scalable/apps/{icon}.svg").is_file()

    # Versions from 1.0 on warn that there is no home page.
    result = subprocess.run(
        ["appstreamcli", "validate", "--no-net", prefix / f"share/metainfo/{APP}.metainfo.xml"],
        capture_output=True, text=True)
    complaints = re.findall(r"^[EW]: \S+ (\S+)", result.stdout, re.M)
    assert result.returncode == 0 or complaints == ["url-homepage-missing"], result.stdout


@needs_gui
def test_sessions_are_known_by_content_and_by_name(prefix, session, tmp_path):
    environment = dict(os.environ, XDG_DATA_DIRS=f"{prefix}/share:/usr/share")
    result = subprocess.run(["update-mime-database", prefix / "share/mime"], env=environment,
                            capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")

    def kind(name, content):
        (tmp_path / name).write_bytes(content)
        return run("gio", "info", "-a", "standard::content-type", tmp_path / name,
                   env=environment).split()[-1]

    content = session.read_bytes()
    assert kind("renamed", content) == SESSION_TYPE
    assert kind("damaged.swoop", b"\1" * 100) == SESSION_TYPE
    assert kind("database", content[:68] + bytes(4) + content[72:]) == "application/vnd.sqlite3"


@needs_gui
def test_the_window_alone_under_an_awkward_prefix(tmp_path):
    from gi.repository import GLib

    prefix = "/opt/my $5 tools"
    run("meson", "setup", tmp_path, SOURCE, "--prefix", prefix, "-Dsim=false")
    installed = introspect(tmp_path, "installed").values()
    assert f"{prefix}/bin/swoop" in installed
    assert [path for path in installed if "swoop-sim" in path or "/demo/" in path] == []

    entry = tmp_path / f"data/{APP}.desktop"
    assert run("desktop-file-validate", entry) == ""
    keys = GLib.KeyFile()
    keys.load_from_file(str(entry), GLib.KeyFileFlags.NONE)
    command = GLib.shell_parse_argv(keys.get_string("Desktop Entry", "Exec"))[1]
    assert command == [f"{prefix}/bin/swoop", "%f"]


def test_the_command_line_alone_needs_neither_gtk_nor_unicorn(tmp_path):
    run("meson", "setup", tmp_path, SOURCE, "--prefix", "/opt", "-Dgui=false", "-Dsim=false")
    installed = introspect(tmp_path, "installed").values()
    assert [path for path in installed if "/bin/" in path] == ["/opt/bin/swoop-cli"]
    log = (tmp_path / "meson-logs/meson-log.txt").read_text()
    assert "libusb" in log and not re.search("(gtk4|unicorn|umockdev|arm-none-eabi).* found", log)
