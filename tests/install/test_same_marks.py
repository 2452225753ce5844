import json

import pytest

from .same_marks import compare


@pytest.mark.parametrize(
    ("other", "agree", "said"),
    [
        ({"a": ["passed", 1]}, True, "1 of 1 marks are the same on py311, py313."),
        ({"a": ["passed", 0.5]}, False, "a: py311 ['passed', 1], py313 ['passed', 0.5]"),
        ({}, False, "a: py311 ['passed', 1], py313 absent"),
        (None, True, "Nothing to compare: marks were recorded on py311."),
    ],
)
def test_marks_are_compared_across_pythons(tmp_path, other, agree, said):
    for python, marks in {"py311": {"a": ["passed", 1]}, "py313": other}.items():
        (tmp_path / python / "tmp").mkdir(parents=True)
        if marks is not None:
            (tmp_path / python / "tmp" / "marks-lab.json").write_text(json.dumps(marks))
    found, lines = compare(tmp_path)
    assert (found, lines[0]) == (agree, said)
