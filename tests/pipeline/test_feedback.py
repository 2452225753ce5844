"""Feedback pages of a marked class: what they start with, and revealing the hidden checks."""

import html
import json
import re

import pytest

from ..files import write


def text_of(page):
    body = page.read_text().partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def seed_of(out):
    return json.loads((out / "private/settings.json").read_text())["seed"]


@pytest.fixture(autouse=True)
def own_seeds(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("FAIRMARK_SEED")


def test_revealing_shows_hidden_inputs_and_retires_the_seed(command, here, work, monkeypatch):
    wrong = work.right | {"counts.py": work.right["counts.py"].replace(b"text.lower()", b"text")}
    write(here / "class/a", wrong)
    command("mark", "tally", "class", "--out", "out", "--jobs", 1)
    shown = [here / "out/feedback/a.html", here / "out/results/a.json"]
    assert not any("UNSEEN" in path.read_text() for path in shown)
    seed = seed_of(here / "out")
    assert "retired" in command("reveal", "out")
    assert all("UNSEEN" in path.read_text() for path in shown)

    write(here / "class/b", work.right)
    assert "have been revealed" in command("mark", "tally", "class", "--out", "out", "--jobs", 1)
    a, b = (json.loads((here / f"out/results/{name}.json").read_text()) for name in "ab")
    assert (seed_of(here / "out"), a["status"], b["status"]) == (seed, "marked", "review")

    command("mark", "tally", "class", "--out", "next", "--jobs", 1)
    assert seed_of(here / "next") != seed and "UNSEEN" not in (here / "next/feedback/a.html").read_text()
    monkeypatch.setenv("FAIRMARK_SEED", str(seed))
    assert "have been revealed" in command("mark", "tally", "class", "--out", "third", status=1)


def test_nothing_is_revealed_while_an_extension_runs(scored, command, here, work):
    write(here / "class/a", work.right)
    (here / "extensions.csv").write_text("student,due\na,2099-01-01 12:00\n")
    command(
        "mark",
        "tally",
        "class",
        "--out",
        "out",
        "--due",
        "2020-01-01 12:00 UTC",
        "--extensions",
        "extensions.csv",
    )
    assert "'a' is not due until 2099-01-01" in command("reveal", "out", status=1)
    assert "have been revealed" not in text_of(here / "out/feedback/a.html")
    command("reveal", "out", "--early")
    assert "have been revealed" in text_of(here / "out/feedback/a.html")


def test_the_page_starts_with_lateness_and_the_version_that_was_marked(scored, command, here, work):
    write(here / "class/a", work.right | {"own.py": b"SCORE = 10", "old/counts.py": b"pass"})
    (here / "times.csv").write_text("student,time\na,2027-03-03 23:01\n")
    command(
        "mark",
        "tally",
        "class",
        "--out",
        "out",
        "--due",
        "2027-03-03 23:00 Europe/London",
        "--times",
        "times.csv",
    )
    top = text_of(here / "out/feedback/a.html").partition("Marks by task")[0]
    assert "late, which cost 1 mark. It was due on 3 March 2027 at 23:00" in top
    assert re.search(r"handed in on 3 March 2027 at 23:01.*, 1 minute later", top)
    assert "counts.py was marked, not old/counts.py" in top
