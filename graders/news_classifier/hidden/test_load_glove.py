"""Task 4.1, on other files."""

import pytest

from fairmark import check

from ..public import test_load_glove as public
from ..public.test_load_glove import READ, REPLACE, expect_loaded, load, write_glove
from ..public.tools import invent_vectors, invent_words


@check("4.1", weight=25, hint=READ)
def test_loads_other_glove(student, rng):
    """load_glove reads another GloVe file"""
    words, matrix = public.invent_file(student, rng, int(rng.integers(60, 90)))
    expect_loaded(student, load(student), words, matrix)


@check("4.1", weight=7, hint="Keep every word as text, stop words too, and let float() read every number.")
def test_loads_awkward_glove(student, rng):
    """load_glove keeps every word and every form of number"""
    words = sorted([*invent_words(rng, 5), "a", "inf", "nan", "none", "null", "the", "true", "word"])
    matrix = invent_vectors(rng, len(words))
    matrix[:, -1] = rng.integers(11, 99, len(words)) * -1e-6  # written with an exponent
    write_glove(student, words, matrix)
    expect_loaded(student, load(student), words, matrix)


@check(
    "4.1", weight=3, hint="Take as many numbers as the line has: not every GloVe file has 50, or two lines."
)
@pytest.mark.parametrize("is_large", [True, False])
def test_loads_other_widths(student, rng, is_large):
    """load_glove reads vectors of any length, and a file of one line"""
    count, width = (5, int(rng.integers(51, 100))) if is_large else (1, int(rng.integers(2, 50)))
    words, matrix = sorted(invent_words(rng, count)), invent_vectors(rng, count, width)
    write_glove(student, words, matrix)
    expect_loaded(student, load(student), words, matrix)


@check("4.1", weight=5, hint=REPLACE, requires=["loads_glove"])
def test_loads_other_glove_again(student, rng):
    """A second load_glove replaces what the first one loaded, on other files"""
    public.test_loads_glove_again(student, rng)
