import pytest

from .words import invent_words


@pytest.fixture
def words(rng):
    """`words(n)` gives n invented words that this check has not had before."""
    return invent_words(rng)
