"""What an earlier release stored still opens. The folders here are never regenerated."""

import shutil
from pathlib import Path

import pytest

from fairmark.gradebook.book import load_gradebook, open_database
from fairmark.runtime.errors import UserError
from tests.files import rows_of

FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "out")


@pytest.mark.parametrize("in_memory", [False, True])
def test_format_1_opens_whole(old, in_memory):
    for _ in range(2):
        with open_database(old, migrate_in_memory=in_memory) as database:
            late, overridden = load_gradebook(database).grades
            checks = overridden.result.checks
        assert (late.student, late.total, late.max, late.penalty) == ("007", 13.05, 15, 1.45)
        assert (overridden.automatic, overridden.total, overridden.override.reason) == (7, 9, "Appeal")
        assert (late.status, overridden.status) == ("marked", "marked")
        assert [check.outcome for check in checks if check.task == "3"] == ["failed", "blocked"]
    assert (old / "private/register.json").exists() == in_memory


def test_a_class_with_comments_overrides_and_a_dropped_student_opens_whole(command, here):
    """Release 0.1.0 marked this folder. Its manual.csv has semicolons and a column that nobody knows."""
    folder = shutil.copytree(FORMAT_1.with_name("format_1_canvas"), here / "out")
    before = rows_of(folder / "marks.csv")
    command("publish", "out")
    before["14"]["status"] = "marked"  # a manual mark that is still to come is no longer a review
    assert rows_of(folder / "marks.csv") == before
    for student, comment in (
        ("11", "Clear – très bien"),
        ("11", "Well done"),
        ("12", "lines"),
        ("14", "Only a"),
    ):
        assert comment in (folder / f"feedback/{student}.html").read_text()
    assert 'comment on Q1: "Gone"' in command("history", "out", "15")


def test_a_later_format_is_refused(old):
    with open_database(old) as database:
        database.sql("PRAGMA user_version = 99")
    with pytest.raises(UserError, match="needs a newer fairmark"):
        open_database(old)
