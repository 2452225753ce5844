"""Task 4.1, on other files."""

from fairmark import check, expect_equal

from ..public.test_load_glove import expect_vectors, loaded_words, write_glove
from ..public.tools import invent_vectors, invent_words


@check(
    "4.1",
    weight=11,
    hint="Every line's word must be kept as text, in order: stop words too, and words that look like values.",
)
def test_loads_other_words(student, toolkit, rng):
    """load_glove keeps every word of another file"""
    words = sorted([*invent_words(rng, 60), "a", "inf", "nan", "none", "null", "the", "true", "word"])
    write_glove(student, words, invent_vectors(rng, len(words)))
    toolkit.load_glove()
    expect_equal(loaded_words(toolkit), words, "list_vocabulary")


@check("4.1", weight=11, hint="Every number of a line must become a float, even one written like 5.2e-05.")
def test_loads_other_vectors(student, toolkit, rng):
    """load_glove reads every form of number"""
    words, matrix = sorted(invent_words(rng, 30)), invent_vectors(rng, 30)
    matrix[:, -1] = rng.integers(11, 99, 30) * -1e-6
    write_glove(student, words, matrix)
    toolkit.load_glove()
    expect_vectors(toolkit, words, matrix)


@check(
    "4.1",
    weight=5,
    requires=["loads_words", "loads_vectors"],
    after=["loads_glove_again"],
    hint="A file must load even if its lines do not have 50 numbers, or if it has just one line.",
)
def test_loads_other_widths(student, toolkit, marking, rng):
    """load_glove reads vectors of any length, and a file of one line"""
    shapes = [(1, int(rng.integers(2, 50))), (5, int(rng.integers(51, 100)))]
    for count, width in shapes[:1] if marking.failed_earlier else shapes:
        words, matrix = sorted(invent_words(rng, count)), invent_vectors(rng, count, width)
        write_glove(student, words, matrix)
        toolkit.load_glove()
        expect_vectors(toolkit, words, matrix)
