"""Notebooks at intake, and the written answers that a marker is shown."""

import base64
import json
import os

import pytest

from fairmark.course.sources import flat_sources
from fairmark.gradebook.answers import notebook_answers
from fairmark.intake import limits
from fairmark.intake.omissions import HandedOut
from fairmark.intake.submission import load_submission

from .tools import cell, text


def plot(image):
    return {"output_type": "display_data", "data": {"image/png": base64.b64encode(image).decode()}}


@pytest.fixture
def blanks(squares):
    return flat_sources(squares, solved=False)


@pytest.fixture
def hand_in(squares, blanks, tmp_path):
    def take(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        return load_submission(tmp_path, squares.rubric, HandedOut(blanks))

    return take


def test_100_mb_of_saved_outputs(hand_in, marked, right, blanks):
    right["a1"]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "epoch 1\n" * 5_000_000}]
    right["a2"]["outputs"] = [plot(os.urandom(2**20))] * 45
    right["a5"]["outputs"] = [plot(b"the plot")]
    assert len(content := right.content) > 100 * 2**20
    submission = hand_in({"lab.ipynb": content})
    assert len(submission.files["lab.ipynb"]) <= limits.KEPT_OUTPUT_BYTES and not submission.reviews
    assert marked(submission.files["lab.ipynb"]).total == 7
    assert notebook_answers(submission.files, blanks)["plot"][-1].image == b"the plot"


@pytest.mark.parametrize("name", ["Copy of lab.ipynb", "LAB (1).ipynb", "mine.ipynb", "lab.ipynb.txt"])
def test_a_renamed_notebook_is_taken(hand_in, right, name):
    submission = hand_in({name: right.content})
    assert submission.files == {"lab.ipynb": right.content} and not submission.reviews


def test_work_beside_the_blank_is_taken_and_reviewed(hand_in, right, blank):
    scratch = json.dumps({"cells": [cell("1 + 1")]}).encode()
    submission = hand_in({"lab.ipynb": blank.content, "mine.ipynb": right.content, "notes.ipynb": scratch})
    assert submission.files["lab.ipynb"] == right.content and "mine.ipynb was marked" in submission.reviews[0]


def test_the_older_notebook_format(hand_in, marked, right):
    cells = [
        {"cell_type": "code", "input": each["source"], "outputs": [], "language": "python", "metadata": {}}
        for each in right.cells
        if each["cell_type"] == "code"
    ]
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}
    assert marked(hand_in({"lab.ipynb": json.dumps(old).encode()}).files["lab.ipynb"]).total == 7


def test_a_file_that_a_cell_names_is_missed(hand_in, right):
    right.set("a1", "values = open('values.txt').read()")
    assert "values.txt" in hand_in({"lab.ipynb": right.content, "values.txt": b"1"}).doubts[0]


@pytest.mark.parametrize("keeps_metadata", [True, False])
def test_written_answers_and_plots(right, blanks, keeps_metadata):
    right.set("a4", "The gaps grow.").insert("a4", text("<b>By two.</b>"))
    right["a5"]["outputs"] = [plot(b"png")]
    files = {"lab.ipynb": (right if keeps_metadata else right.without_metadata()).content}
    answers = notebook_answers(files, blanks)
    assert [part.text for part in answers["why"]] == ["The gaps grow.", "<b>By two.</b>"]
    assert [(part.kind, part.image) for part in answers["plot"]] == [("code", b""), ("image", b"png")]
    assert not keeps_metadata or notebook_answers(files) == answers


def test_an_unwritten_answer_is_empty(blanks):
    assert notebook_answers(blanks, blanks)["why"] == []
    assert notebook_answers({"lab.ipynb": b"{"}, blanks) == {}
