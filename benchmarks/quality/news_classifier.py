"""The reference news classifier on real GloVe vectors and real articles."""

import contextlib
import io
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from unittest import mock

from assignments.news_classifier.advanced_news_classifier import AdvancedNewsClassifier
from assignments.news_classifier.articles_embedding import ArticlesEmbedding
from assignments.news_classifier.news_articles import DataType
from assignments.news_classifier.toolkit import Toolkit
from fairmark.course.layout import Course
from fairmark.runtime.sandbox.calibration import slowness
from resources.news_classifier import tell, write_pages
from resources.records import Article
from resources.sources import Sources
from resources.synthetic import TOPICS

from . import spread

SAMPLES = 5
HELD_OUT = 40


def measure(data: Path, sources: Path) -> list[tuple[str, str, str]]:
    resources = data / "news_classifier" / "public" / "resources"
    articles = Sources(sources).articles()
    rows = []
    for what, topics, training, target in [
        ("sport against business, 10 training articles each", ("sport", "business"), 10, "95%"),
        ("five topics, 160 training articles each", TOPICS, 160, "85%"),
    ]:
        scores = [accuracy(resources, articles, topics, training, seed) for seed in range(SAMPLES)]
        rows.append((f"Accuracy, {what}", spread(scores), target))
    return rows + speeds(resources)


def accuracy(
    resources: Path, articles: list[Article], topics: Sequence[str], training: int, seed: int
) -> float:
    """Run the whole program, from saved pages to labels, on one random sample of the articles."""
    rng = random.Random(seed)
    stories, answers = [], []
    for label, topic in enumerate(topics, 1):
        drawn = rng.sample([article for article in articles if article.topic == topic], training + HELD_OUT)
        stories += [tell(article, label if n < training else None, rng) for n, article in enumerate(drawn)]
        answers += [str(label)] * HELD_OUT
    with tempfile.TemporaryDirectory() as folder, _reading(Path(folder)):
        shutil.copy(resources / Toolkit.FILENAME_GLOVE, folder)
        write_pages(Path(folder, Toolkit.FOLDER_NEWS), stories, rng, size=0)
        embedded = AdvancedNewsClassifier.main().list_embedding
    labels = [article.get_news_label() for article in embedded if article.get_news_type() is DataType.TESTING]
    return statistics.mean(label == answer for label, answer in zip(labels, answers, strict=True))


def speeds(resources: Path) -> list[tuple[str, str, str]]:
    """Mean CPU time of a call, beside the handout's limit as the marker would scale it on this machine."""
    settings = Course.bundled().assignment("news_classifier").rubric.settings
    rows = []

    def timed(action: Callable[[], object], calls: int) -> None:
        start = time.process_time()
        for _ in range(calls):
            action()
        mean_ms = 1000 * (time.process_time() - start) / calls
        limit = settings[f"{action.__name__}_ms"]
        target = f"{limit} ms, scaled to {limit * slowness():.0f} ms"
        rows.append((f"CPU time of {action.__name__}", f"{mean_ms:.3g} ms", target))

    with _reading(resources):
        classifier = AdvancedNewsClassifier()
        classifier.load_data()
        timed(Toolkit.load_glove, 5)
        timed(Toolkit.load_news, 5)
        size = classifier.calculate_embedding_size(classifier.list_embedding)  # loads the lemmatiser
        article = ArticlesEmbedding("", classifier.list_news[0].get_news_content(), DataType.TESTING, "-1")
        article.set_embedding_size(size)
        timed(article.get_news_content, settings["repeated_calls"])
        timed(article.get_embedding, settings["repeated_calls"])
    return rows


@contextlib.contextmanager
def _reading(resources: Path) -> Iterator[None]:
    with mock.patch.object(Toolkit, "RESOURCES", resources), contextlib.redirect_stdout(io.StringIO()):
        yield
