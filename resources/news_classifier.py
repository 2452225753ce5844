"""news_classifier's data: a reduced GloVe file, 32 saved pages, and held-out stories for hidden checks."""

import json
import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fairmark.data import MissingSource

from .news_classifier_pages import Story, make_page
from .records import Article
from .sources import Sources
from .synthetic import GLOVE_WORDS, SyntheticSources

GLOVE_FILE = "glove.6B.50d_Reduced.csv"
PUBLIC_TOPICS = ("sport", "business")
TRAINING, TESTING = 10, 6  # public articles of each topic
HELD_OUT = 3  # hidden articles of each topic


def sample(out: Path, seed: int) -> None:
    public = SyntheticSources(0)
    glove = public.glove(words=GLOVE_WORDS + 100)  # a few of its words are punctuation
    _write_public(out / "public", glove, public.articles(TRAINING + TESTING))
    _write_hidden(out / "hidden", SyntheticSources(seed + 1).articles(HELD_OUT), random.Random(seed))


def prepare(sources: Sources, out: Path) -> None:
    # The provided parser ends a title at " |", so such a title would not survive its page.
    articles = [article for article in sources.articles() if " |" not in article.title]
    rng = random.Random("news_classifier")
    rng.shuffle(articles)
    shown = _write_public(out / "public", sources.glove(), articles)
    _write_hidden(out / "hidden", [article for article in articles if article.title not in shown], rng)


def write_glove(path: Path, words: Sequence[str], vectors: np.ndarray) -> None:
    """The commonest words that are all letters, in alphabetical order."""
    rows = [row for row, word in enumerate(words) if re.fullmatch("[a-z]+", word)][:GLOVE_WORDS]
    line = "%s" + ",%.5g" * vectors.shape[1] + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        for row in sorted(rows, key=words.__getitem__):
            file.write(line % (words[row], *vectors[row].tolist()))


def write_pages(folder: Path, stories: Sequence[Story], rng: random.Random, size: int | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, story in enumerate(stories, 1):
        page = make_page(story, rng, size)
        (folder / f"{number:0{len(str(len(stories)))}}.htm").write_bytes(page.encode())


def tell(article: Article, label: int | None, rng: random.Random) -> Story:
    """A training story; or with no label a testing one, which may or may not say so."""
    title = " ".join(article.title.split())
    if label is None:
        return Story(title, article.text, rng.choice(["Testing", None]), None)
    return Story(title, article.text, "Training", str(label))


def _write_public(out: Path, glove: tuple[list[str], np.ndarray], articles: list[Article]) -> set[str]:
    """Returns the titles that it used."""
    counts = Counter(article.topic for article in articles)
    topics = [topic for topic, count in counts.most_common() if count >= TRAINING + TESTING]
    if len(topics) < 2:
        raise MissingSource(f"two topics with {TRAINING + TESTING} articles each")
    topics.sort(key=lambda topic: topic not in PUBLIC_TOPICS)
    rng = random.Random("pages")
    chosen = [
        (article, label if number < TRAINING else None)
        for label, topic in enumerate(topics[:2], 1)
        for number, article in enumerate(_about(topic, articles)[: TRAINING + TESTING])
    ]
    rng.shuffle(chosen)
    write_glove(out / "resources" / GLOVE_FILE, *glove)
    write_pages(out / "resources" / "News", [tell(article, label, rng) for article, label in chosen], rng)
    return {article.title for article, _ in chosen}


def _write_hidden(out: Path, articles: list[Article], rng: random.Random) -> None:
    topics = [topic for topic, _ in Counter(article.topic for article in articles).most_common(5)]
    stories = [
        tell(article, label if number else None, rng)
        for label, topic in enumerate(topics, 1)
        for number, article in enumerate(_about(topic, articles)[:HELD_OUT])
    ]
    if not stories:
        raise MissingSource(f"more than {2 * (TRAINING + TESTING)} articles")
    rng.shuffle(stories)
    out.mkdir(parents=True, exist_ok=True)
    (out / "stories.json").write_text(json.dumps(stories), encoding="utf-8")


def _about(topic: str, articles: list[Article]) -> list[Article]:
    return [article for article in articles if article.topic == topic]
