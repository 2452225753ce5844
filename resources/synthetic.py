"""Made-up data in the shapes of `Sources`: an invented language, its word vectors, and texts in it.

Texts mix English stop words with invented words. Each sentence has a theme (a topic or a sentiment) that
colours some of its words, and not every sentence of a text has the text's own theme, so no model is perfect.
The language is fixed; only the texts depend on the seed.
"""

import itertools
import random
from collections.abc import Sequence
from functools import cache

import numpy as np

from .records import LONGEST_NAME, Article, Review

TOPICS = ("business", "entertainment", "politics", "sport", "tech")
SENTIMENTS = ("pos", "neg")
STOP_WORDS = """the of and to a in is that it for was on with as at by this be from or an are but not have
they has had their which were will been its would there about than into after""".split()  # noqa: SIM905
# The real GloVe has these too, and they trip up readers that treat the file as a table.
AWKWARD_WORDS = [",", ".", '"', "'s", "nan", "null", "1,000", "#", "n/a"]
THEME_SIZES = {"plain": 1500} | dict.fromkeys(TOPICS, 250) | dict.fromkeys(SENTIMENTS, 60)
GLOVE_WORDS = 38534

CONSONANTS = "bdfgklmnprtvz"
VOWELS = "aeiou"
ENDINGS = "kpvz"  # no English inflection ends so: stemmers and lemmatisers leave the words alone


class SyntheticSources:
    """Each call depends on the seed and its own arguments alone, not on the calls before it."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def glove_widths(self) -> list[int]:
        return [50]

    def glove(self, width: int = 50, words: int = GLOVE_WORDS) -> tuple[list[str], np.ndarray]:
        """The first `words` words, commonest first, and their float32 vectors. Texts use the first 3,000."""
        themed = [(rank / len(ws), w, theme) for theme, ws in lexicon().items() for rank, w in enumerate(ws)]
        entries = [(word, "plain") for word in STOP_WORDS[:1] + AWKWARD_WORDS + STOP_WORDS[1:]]
        entries += [(word, theme) for _, word, theme in sorted(themed)]
        entries += [(word, "plain") for word in _invented(words + len(themed))[len(themed) :]]
        entries = entries[:words]

        rng = np.random.default_rng(width)
        directions = rng.normal(size=(len(THEME_SIZES), width))
        directions *= 2.5 / np.linalg.norm(directions, axis=1, keepdims=True)
        directions[0] = 0  # plain words lean nowhere
        row = {theme: n for n, theme in enumerate(THEME_SIZES)}
        noise = rng.normal(scale=0.5, size=(len(entries), width))
        vectors = directions[[row[theme] for _, theme in entries]] + noise
        return [word for word, _ in entries], vectors.round(5).astype(np.float32)

    def articles(self, per_topic: int = 200) -> list[Article]:
        """Articles of about 200 words. The topics take turns, so any run of them is balanced."""
        rng = self._rng("articles")
        return [_article(rng, topic) for _ in range(per_topic) for topic in TOPICS]

    def reviews(self, count: int = 2000) -> list[Review]:
        """Labelled reviews of about 80 words, positive and negative in turn, all in the "train" half."""
        rng = self._rng("reviews")
        labels = [SENTIMENTS[n % 2] for n in range(count)]
        return [Review(n // 2, "train", label, _review(rng, label)) for n, label in enumerate(labels)]

    def names(self, count: int = 2000) -> list[str]:
        """Distinct names, given then family, in letters and one space."""
        rng = self._rng("names")
        names: dict[str, None] = {}
        while len(names) < count:
            if len(name := _name(rng)) <= LONGEST_NAME:
                names[name] = None
        return list(names)

    def _rng(self, purpose: str) -> random.Random:
        return random.Random(f"{purpose} {self.seed}")


@cache
def lexicon() -> dict[str, list[str]]:
    """The invented words of each theme ("plain", a topic or a sentiment), commonest first."""
    words = iter(_invented(sum(THEME_SIZES.values())))
    return {theme: list(itertools.islice(words, size)) for theme, size in THEME_SIZES.items()}


def _invented(count: int) -> list[str]:
    """The first `count` of an endless list of distinct, pronounceable words."""
    rng = random.Random("words")
    syllables = [consonant + vowel for consonant in CONSONANTS for vowel in VOWELS]
    words: dict[str, None] = {}
    while len(words) < count:
        words["".join(rng.choices(syllables, k=2 + (rng.random() < 0.4))) + rng.choice(ENDINGS)] = None
    return list(words)


@cache
def _zipf(size: int) -> list[float]:
    return list(itertools.accumulate(1 / (rank + 3) for rank in range(size)))


def _draw(rng: random.Random, words: Sequence[str], count: int) -> list[str]:
    return rng.choices(words, cum_weights=_zipf(len(words)), k=count)


def _phrase(rng: random.Random, theme: str, length: int, colour: float) -> str:
    """`length` words: about a third stop words, a share `colour` from the theme, and the rest plain."""
    pools = [STOP_WORDS, lexicon()[theme], lexicon()["plain"]]
    kinds = rng.choices(range(3), weights=[0.35, colour, 0.65 - colour], k=length)
    drawn = [iter(_draw(rng, pool, kinds.count(kind))) for kind, pool in enumerate(pools)]
    words = [next(drawn[kind]) for kind in kinds]
    if length > 8 and rng.random() < 0.4:
        words[rng.randrange(2, length - 2)] += ","
    return " ".join(words).capitalize()


def _article(rng: random.Random, topic: str) -> Article:
    # Like real news, an article touches on a second topic, and now and then is mostly about it.
    aside = rng.choice([other for other in TOPICS if other != topic])
    focus = rng.betavariate(7, 1.3)
    sentences = []
    for _ in range(rng.randint(10, 20)):
        theme = rng.choice(TOPICS) if rng.random() < 0.2 else topic if rng.random() < focus else aside
        sentences.append(_phrase(rng, theme, rng.randint(8, 18), colour=0.25) + ".")
    paragraphs = [" ".join(sentences[start : start + 3]) for start in range(0, len(sentences), 3)]
    return Article(_phrase(rng, topic, rng.randint(5, 8), 0.4), topic, "\n".join(paragraphs), paragraphs[0])


def _review(rng: random.Random, label: str) -> str:
    opposite = SENTIMENTS[label == "pos"]
    themes = [label if rng.random() < 0.85 else opposite for _ in range(rng.randint(6, 10))]
    return " ".join(_phrase(rng, theme, rng.randint(7, 13), 0.35) + rng.choice("...!") for theme in themes)


@cache
def _name_parts(vowels: str) -> tuple[list[str], list[str], list[str]]:
    """The given names, family stems and family endings of the clan that uses these vowels."""
    rng = random.Random(vowels)

    def parts(count: int, syllables: int) -> list[str]:
        spelt = (
            (rng.choice(CONSONANTS) + rng.choice(vowels) for _ in range(syllables)) for _ in range(count)
        )
        return ["".join(part) + rng.choice("lnrs") for part in spelt]

    return parts(30, 2), parts(40, 1), parts(6, 1)


def _name(rng: random.Random) -> str:
    """A name keeps to its clan's vowels and stock of parts, which one letter of context cannot know."""
    given, stems, endings = _name_parts(rng.choice(["aou", "ei", "ai"]))
    family = _draw(rng, stems, rng.choice([1, 2, 2, 3])) + _draw(rng, endings, 1)
    return f"{_draw(rng, given, 1)[0]} {''.join(family)}".title()
