"""topic_classification's data: 1,000 articles, their summaries, and held-out articles for hidden checks."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from fairmark.data import MissingSource

from .records import Article
from .sources import Sources
from .synthetic import TOPICS, SyntheticSources

PUBLIC = 200  # articles of each topic
HELD_OUT = 100  # more of each topic, or as many as there are
LEAST_HELD_OUT = 20
OPENS_WITH_A_QUOTE = 25  # one sample article in so many


def sample(out: Path, seed: int) -> None:
    _write_public(out, _made_up(0, PUBLIC))
    _write_held_out(out, _made_up(seed + 1, HELD_OUT))


def prepare(sources: Sources, out: Path) -> None:
    public, held_out = draw(sources.articles(), seed=0)
    _write_public(out, public)
    _write_held_out(out, held_out)


def draw(articles: Sequence[Article], seed: int) -> tuple[list[Article], list[Article]]:
    """A shuffled public sample with the topics in equal numbers, and a held-out one from the rest."""
    rng = random.Random(seed)
    public, held_out = [], []
    for topic in TOPICS:
        own = [article for article in articles if article.topic == topic]
        if len(own) < PUBLIC + LEAST_HELD_OUT:
            raise MissingSource(
                f"it needs {PUBLIC + LEAST_HELD_OUT} articles on each of {', '.join(TOPICS)}; "
                f"there are {len(own)} on {topic}"
            )
        rng.shuffle(own)
        public += own[:PUBLIC]
        held_out += own[PUBLIC : PUBLIC + HELD_OUT]
    rng.shuffle(public)
    rng.shuffle(held_out)
    return public, held_out


def _write_public(out: Path, articles: list[Article]) -> None:
    _write(out / "public" / "articles.tsv", ((article.text, article.topic) for article in articles))
    _write(out / "public" / "summaries.tsv", ((article.summary, article.topic) for article in articles))


def _write_held_out(out: Path, articles: list[Article]) -> None:
    _write(out / "hidden" / "unseen.tsv", ((article.text, article.topic) for article in articles))


def _write(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    lines = (f"{n}\t{' '.join(text.split())}\t{topic}\n" for n, (text, topic) in enumerate(rows, 1))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines), encoding="utf-8", newline="\n")


def _made_up(seed: int, per_topic: int) -> list[Article]:
    rng = random.Random(f"topics {seed}")
    names = [name.split()[1] for name in SyntheticSources(0).names(300)]
    articles = SyntheticSources(seed).articles(per_topic)
    rng.shuffle(articles)
    return [
        _as_news(article, rng.sample(names, 3), number % OPENS_WITH_A_QUOTE == 3, rng)
        for number, article in enumerate(articles)
    ]


def _as_news(article: Article, names: list[str], is_quoted: bool, rng: random.Random) -> Article:
    """Add what the handout's rules are about: figures, symbols, junk, addresses and quotation marks.

    A story also repeats its own few names, which mislead a model that trusts raw counts, as in real news.
    """
    paragraphs = []
    for paragraph in article.text.split("\n"):
        words = paragraph.split()
        for _ in range(len(words) // 8):
            at = rng.randrange(1, len(words))
            words.insert(at, rng.choice(names) if rng.random() < 0.7 else _oddity(words[at], names[0], rng))
        paragraphs.append(" ".join(words))
    paragraphs[-1] = f'"{paragraphs[-1]}"'
    if is_quoted:  # a quotation that runs on into later paragraphs is closed only once
        paragraphs[0], paragraphs[-1] = f'"{paragraphs[0]}', paragraphs[-1][1:]
    return article._replace(text="\n".join(paragraphs), summary=paragraphs[0])


def _oddity(neighbour: str, name: str, rng: random.Random) -> str:
    word, number = "".join(filter(str.isalpha, neighbour.split("/")[-1])) or "a", rng.randint(1, 30)
    figures = [f"${number}m", f"{number}%", f"£{number},000", f"{number}", f"{1995 + number}"]
    spellings = [f"{name}'s", f"ex-{word}", f"({word})", f"#{word}", f"@{name}_{number}", "-", "a"]
    return rng.choice([*figures, *spellings, f"https://news.example.org/{number}/{word}"])
