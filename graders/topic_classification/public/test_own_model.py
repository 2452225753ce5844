"""The student's own model. The hidden check of its accuracy holds the marks, and depends on these."""

from fairmark import check

from .running import TRAINING, classify, read_rows, review_of_timeout


def summaries(data):
    """The training rows and the test texts, without their quotation marks."""
    rows = [(text.replace('"', ""), topic) for text, topic in read_rows(data.public / "summaries.tsv")]
    return rows[:TRAINING], [text for text, _ in rows[TRAINING:]]


@check("my", weight=0)
def test_my_runs(student, data, marking, rng):
    """my_classifier.py gives a topic for each test article"""
    training, texts = summaries(data)
    with review_of_timeout(marking):
        classify(student, "my", training, [*texts, "See https://example.org/news, for £5 (or 8%)."], rng)


@check("my", weight=0, requires=["my_runs"])
def test_my_output(student, data, rng):
    """my_classifier.py reads any two files of the format, and prints its answers and nothing else"""
    training, texts = summaries(data)
    texts[1], texts[-2] = f'"{texts[1]}', f'{texts[-2]}"'
    files = ("known.tsv", "new.tsv")
    output = classify(student, "my", training, texts, rng, files=files, in_order=False)
    output.expect_first_line_read()
    output.expect_tidy()
