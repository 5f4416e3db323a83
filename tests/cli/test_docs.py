"""The manual keeps up with the product."""

import re

from support import SOURCE
from support.cli import cli

README = SOURCE / "README.md"
PAGES = {path: path.read_text() for path in [README, *(SOURCE / "docs").glob("*.md")]}


def anchors(page):
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, link)


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", PAGES[README], re.M)
    assert sorted(SOURCE / name for name in listed) == sorted(PAGES.keys() - {README})


def test_every_warning_is_listed_once():
    header = (SOURCE / "src/model/records/warning.h").read_text()
    cells = re.findall(r"^\| (`.*?) \|", PAGES[SOURCE / "docs/warnings.md"], re.M)
    assert sorted(re.findall(r"`(.*?)`", " ".join(cells))) == sorted(
        re.findall(r'#define SWOOP_WARNING_\w+ "(.*)"', header))


def test_every_option_is_described():
    def options(text):
        return set(re.findall(r"--[a-z][a-z-]+", text))

    commands = re.findall(r"^  ([a-z-]+) +[A-Z]", cli("--help").stdout, re.M)
    assert "annotate" in commands
    described = options(" ".join(PAGES.values()))
    for command in commands:
        assert options(cli(command, "--help").stdout) <= described, command
