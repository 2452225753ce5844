"""What an earlier release stored still opens. The folders here are never regenerated."""

import shutil
from pathlib import Path

import pytest

from fairmark.gradebook.totals import load_gradebook
from fairmark.runtime.errors import UserError

FORMAT_1 = Path(__file__).with_name("format_1")


def test_format_1_opens_whole():
    late, overridden = load_gradebook(FORMAT_1).grades
    assert (late.student, late.total, late.max, late.penalty) == ("007", 13.05, 15, 1.45)
    assert (overridden.automatic, overridden.total, overridden.override.reason) == (7, 9, "Appeal")
    assert [check.outcome for check in overridden.result.checks if check.task == "3"] == ["failed", "blocked"]


def test_a_later_format_is_refused(tmp_path):
    register = shutil.copytree(FORMAT_1, tmp_path / "out") / "private" / "register.json"
    register.write_text(register.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(UserError, match="needs a newer fairmark"):
        load_gradebook(tmp_path / "out")
