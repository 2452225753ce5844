"""The student's own model. Its marks come from a hidden check of its accuracy."""

from fairmark import check

from .hints import RUNS
from .running import TRAINING, classify, read_rows


@check("my", weight=0, hint=RUNS)
def test_my_output(student, data, rng):
    """my_classifier.py prints a topic for each test article, and nothing else"""
    rows = read_rows(data.public / "summaries.tsv")
    classify(student, "my", rows[:TRAINING], [text for text, _ in rows[TRAINING:]], rng).expect_tidy()
