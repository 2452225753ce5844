"""Folders of repositories, made by git itself."""

import os
import shutil
import subprocess

import pytest

from tests.files import write

from .test_groups import scoring, totals

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

MARK = ("mark", "tally", "class", "--out", "out", "--due", "2027-03-25 17:00 UTC")


def git(folder, *words, day=1):
    variables = {"GIT_CONFIG_GLOBAL": os.devnull, "PATH": os.environ["PATH"]}
    for role in "AUTHOR", "COMMITTER":
        about = {"NAME": "Sample", "EMAIL": "sample@example.org", "DATE": f"2027-03-{day:02}T12:00:00Z"}
        variables |= {f"GIT_{role}_{name}": value for name, value in about.items()}
    subprocess.run(["git", *words], cwd=folder, env=variables, check=True, capture_output=True)


def repository(folder, scores):
    """`scores` has what the code earns as committed on each day."""
    for day, tenths in scores.items():
        git(write(folder, scoring(tenths)), "init")
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Work", day=day)
    return folder


def test_each_is_taken_at_its_last_commit_before_its_own_deadline(scored, command, here):
    git(repository(here / "class/hw1-ann", {20: 2, 25: 4, 26: 10}), "gc")
    repository(here / "class/hw1-bo-b", {24: 3, 27: 9, 29: 10})
    repository(here / "class/hw1-otters", {27: 10})
    write(here, {"longer.csv": "student,days\nbo-b,2\n", "groups.csv": "student,team\nc,Otters\nd,Otters\n"})
    assert "the student's word" in command(*MARK, "--extensions", "longer.csv", "--groups", "groups.csv")
    assert totals(here) == {
        "ann": ("marked", "4"),
        "bo-b": ("marked", "9"),
        "c": ("review", "8"),
        "d": ("review", "8"),
    }
    repository(here / "later/hw1-eve", {24: 7})
    command("mark", "tally", "later", "--out", "out")
    assert totals(here)["eve"] == ("marked", "7")


def test_no_hook_or_configuration_runs(scored, command, here):
    folder, script = repository(here / "class/ann", {20: 2, 26: 9}), f"#!/bin/sh\ntouch {here}/ran\n"
    for name in "post-checkout", "reference-transaction", "post-index-change":
        (write(folder / ".git/hooks", {name: script}) / name).chmod(0o755)
    hook = folder / ".git/hooks/post-checkout"
    write(folder, {".git/info/attributes": "* filter=x\n"})
    write(
        folder, {".git/config": f'[core]\nfsmonitor = {hook}\n[filter "x"]\nsmudge = {hook}\n[not even valid'}
    )
    command(*MARK)
    assert totals(here) == {"ann": ("marked", "2")} and not (here / "ran").exists()


def test_work_that_is_not_in_a_readable_commit_is_for_a_person(scored, command, here):
    write(repository(here / "class/ann", {20: 2}), scoring(9))
    shutil.rmtree(next((repository(here / "class/bob", {20: 3}) / ".git/objects").glob("??")))
    git(here / "class", "clone", "--shared", "ann", "cyd")
    git(write(here / "class/dee", scoring(4)), "init")
    printed = command(*MARK)
    assert "never committed" in printed and "from outside its folder" in printed
    assert [status for status, _ in totals(here).values()] == ["review"] * 4
