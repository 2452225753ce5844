"""The manual's commands work, and its links lead somewhere."""

import re
import shlex

import pytest

from ..files import under, write, zipped
from .commands import parse
from .pages import CHECKOUT, PAGES, Terminal, blocks_of, follow


def test_the_instructor_s_week(own_tally, solved):
    here = own_tally.course.root
    download = zipped(under("007/", solved | {"a.pdf": "%PDF"}) | under("008/", solved))
    write(here, {"download.zip": download, "roster.csv": "id\n007\n008\n009\n"})
    terminal = Terminal(here)
    for page in "docs/instructor.md", "docs/exports.md":
        follow(page, terminal, lambda command: command.replace("ASSIGNMENT", "tally"))
    rows = (here / "marks" / "marks.csv").read_text().splitlines()[1:]
    assert [row.split(",")[:3] for row in rows] == [
        ["007", "marked", "14.5"],
        ["008", "marked", "9"],
        ["009", "missing", ""],
    ]
    assert (here / "autograder.zip").is_file() and (here / "marks/similarity/index.html").is_file()


@pytest.mark.parametrize("page", PAGES)
def test_each_command_is_one_that_fairmark_takes(page):
    commands = [part for block in blocks_of(page) for line in block.commands for part in line.split("&&")]
    commands += re.findall(r"\| `(fairmark [^`]+)` \|", (CHECKOUT / page).read_text("utf-8"))
    for program, *words in (shlex.split(command, comments=True) for command in commands):
        assert not program.endswith("fairmark") or parse(words)


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_somewhere(page):
    path = CHECKOUT / page
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / file if file else path
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    assert all(f"({page})" in (CHECKOUT / "README.md").read_text("utf-8") for page in PAGES[1:])
