"""The reference's own model against standard MNB, on five samples of 1,000 real articles."""

import statistics
from pathlib import Path

from assignments.topic_classification import MNB_classifier, my_classifier
from resources.sources import Sources
from resources.topic_classification import draw

SAMPLES = 5
TRAINING = 800


def measure(data: Path, sources: Path) -> list[tuple[str, str, str]]:
    articles = Sources(sources).articles()
    samples = [draw(articles, seed)[0] for seed in range(SAMPLES)]
    rows = []
    for what, field in ("articles", "text"), ("summaries", "summary"):
        mine, standard = (
            statistics.mean(accuracy(program, sample, field) for sample in samples)
            for program in (my_classifier, MNB_classifier)
        )
        lead = f"{100 * (mine - standard):+.1f} points ({mine:.1%} against {standard:.1%})"
        rows.append((f"my_classifier.py against MNB, on {what}", lead, "+2 points"))
    return rows


def accuracy(program, sample, field: str) -> float:
    texts, topics = [getattr(article, field) for article in sample], [article.topic for article in sample]
    model = program.build_model().fit(texts[:TRAINING], topics[:TRAINING])
    return float(statistics.fmean(model.predict(texts[TRAINING:]) == topics[TRAINING:]))
