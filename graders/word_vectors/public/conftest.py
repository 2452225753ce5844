import pytest

from . import tools
from .flags import DEFAULT_WIDTH, read_flags


@pytest.fixture
def width(student):
    """The width of GloVe vectors that the student chose: their code need not work with any other."""
    chosen = read_flags(student.files, "GLOVE").width
    return chosen if chosen <= tools.WIDEST else DEFAULT_WIDTH


@pytest.fixture
def toy_model(student, width):
    """`toy_model(algo, words, glove)` builds a Model with the vocabulary `words` and that GloVe file."""

    def build(algo, words, glove=None):
        if glove:
            lines = [" ".join([word, *(f"{x:.5g}" for x in vector)]) + "\n" for word, vector in glove.items()]
            student.write(tools.glove_path(width), "".join(lines))
        # Each review has the first word, which has a GloVe vector, and a word too rare for the vocabulary.
        reviews = [[words[0], *words[n % 4 :: 4], *words[: n % 3], f"rare{n}"] for n in range(40)]
        student.write("data/reviews.txt", "".join(" ".join(review) + "\n" for review in reviews))
        student.write("data/labels.txt", "positive\nnegative\n" * 20)
        flags = read_flags(student.files, algo).text(width if glove else DEFAULT_WIDTH)
        return tools.build(student, flags, f"made-up reviews in a vocabulary of {len(words)} words")

    return build
