"""The references read files as people save them, and name the line of a bad one."""

import pytest

from assignments.document_analysis import course_data
from assignments.topic_classification.topics import read_articles
from assignments.word_vectors import review_data


@pytest.fixture
def saved(tmp_path):
    """As Windows saves it, with a blank line after each line."""

    def save(text, name="file"):
        (tmp_path / name).write_bytes(("\ufeff" + text.replace("\n", "\r\n\r\n")).encode())
        return tmp_path / name

    return save


def test_articles(saved):
    articles = read_articles(saved('01\t"Half a quote\tSport\n2\tNext\x85one\ttech\n'))
    assert articles == (["01", "2"], ['"Half a quote', "Next\x85one"], ["sport", "tech"])
    with pytest.raises(ValueError, match="line 3: the topic 'art'"):
        read_articles(saved("1\ta\tsport\n2\tb\tart\n"))


def test_reviews_beside_their_labels(saved):
    reviews = saved("Superb\x85film\nDull film\n", "reviews")
    found = review_data.read_reviews(reviews, saved("Positive\nnegative\n", "labels"))
    assert found == [(["superb", "film"], 0), (["dull", "film"], 1)]
    with pytest.raises(review_data.DataError, match="labels:3"):
        review_data.read_reviews(reviews, saved("positive\nso-so\n", "labels"))


def test_a_sheet_of_reviews(saved):
    sheet = saved('Reviews\nLabel;TEXT\nPOS;"Good; ""very"" good"\nneg;Bad\n')
    assert course_data.read_labelled_reviews(sheet) == (['Good; "very" good', "Bad"], [1, 0])
    with pytest.raises(course_data.DataError, match="file:5: expected the label"):
        course_data.read_labelled_reviews(saved("text,label\nGood,pos\nFair,so-so\n"))
