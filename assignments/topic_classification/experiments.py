"""Run the experiments of report questions 1 to 5, and write their tables and plots.

python3 experiments.py --out experiments
"""

import argparse
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from nltk.stem import PorterStemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, classification_report, precision_recall_fscore_support
from sklearn.naive_bayes import ComplementNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from tqdm import tqdm

from . import BNB_classifier, DT_classifier, MNB_classifier, my_classifier
from .plot import plot_metrics
from .topics import TOPICS, Articles, read_articles, words

STANDARD = {"DT": DT_classifier, "BNB": BNB_classifier, "MNB": MNB_classifier}
STEMMER = PorterStemmer()


@cache
def stem(word: str) -> str:
    return STEMMER.stem(word, to_lowercase=False)  # case is question 4's subject


def stems(text: str) -> list[str]:
    """Stop words go after stemming, so "was", which has become "wa", stays."""
    return [each for each in map(stem, words(text)) if each not in ENGLISH_STOP_WORDS]


def against_standard(names: list[str], label: str, **changes: Any) -> dict[str, Pipeline]:
    models = {}
    for name in names:
        models[name] = STANDARD[name].build_model()
        models[f"{name}, {label}"] = STANDARD[name].build_model().set_params(**changes)
    return models


def alternatives() -> dict[str, Pipeline]:
    learners = {
        "linear SVM": LinearSVC(random_state=0),
        "logistic regression": LogisticRegression(C=10),
        "complement NB": ComplementNB(),
        "nearest neighbours": KNeighborsClassifier(15, metric="cosine"),
    }
    models = {"mine": my_classifier.build_model(), "MNB": MNB_classifier.build_model()}
    for name in "words", "stems", "parts":
        models[f"mine, without {name}"] = my_classifier.build_model().set_params(
            **{f"featureunion__{name}": "drop"}
        )
    for name, learner in learners.items():
        models[f"TF-IDF, {name}"] = make_pipeline(TfidfVectorizer(sublinear_tf=True), learner)
    return models


def questions() -> dict[str, dict[str, Pipeline]]:
    every = list(STANDARD)
    return {
        "q1_stopping": against_standard(["DT"], "no 1% rule", decisiontreeclassifier__min_samples_leaf=1),
        "q2_vocabulary": against_standard(["BNB", "MNB"], "1,000 words", countvectorizer__max_features=1000),
        "q3_stemming": against_standard(every, "stems less stop words", countvectorizer__tokenizer=stems),
        "q4_case": against_standard(every, "lower case", countvectorizer__lowercase=True),
        "q5_my_model": alternatives(),
    }


def metrics(truth: list[str], predicted: list[str]) -> dict[str, float]:
    """A topic's accuracy is that of the yes-or-no question, "is the article on this topic?"."""
    each = [accuracy_score([t == topic for t in truth], [p == topic for p in predicted]) for topic in TOPICS]
    scores = {"micro accuracy": accuracy_score(truth, predicted), "macro accuracy": sum(each) / len(each)}
    for average in "micro", "macro":
        found = precision_recall_fscore_support(truth, predicted, average=average, zero_division=0)
        scores |= {f"{average} {name}": found[n] for n, name in enumerate(["precision", "recall", "F1"])}
    return scores


def compare(models: dict[str, Pipeline], articles: Articles, path: Path) -> None:
    """Train on the first four fifths, test on the rest, and write `path`.csv, .txt, .png and _topics.png."""
    cut = len(articles.texts) * 4 // 5
    truth, scores, by_topic, reports = articles.topics[cut:], {}, {}, []
    for name, model in models.items():
        predicted = model.fit(articles.texts[:cut], articles.topics[:cut]).predict(articles.texts[cut:])
        scores[name] = metrics(truth, predicted)
        f1 = precision_recall_fscore_support(truth, predicted, labels=TOPICS, zero_division=0)[2]
        by_topic[name] = dict(zip(TOPICS, f1, strict=True))
        reports.append(f"{name}\n{classification_report(truth, predicted, digits=3, zero_division=0)}")
    pd.DataFrame(scores).T.to_csv(f"{path}.csv", index_label="model", float_format="%.4f")
    Path(f"{path}.txt").write_text("\n".join(reports), encoding="utf-8")
    title = path.name.replace("_", " ")
    plot_metrics(scores, title, f"{path}.png")
    plot_metrics(by_topic, f"{title}: F1 by topic", f"{path}_topics.png")


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the report's experiments.")
    parser.add_argument("--articles", default="articles.tsv", help="default: %(default)s")
    parser.add_argument("--summaries", default="summaries.tsv", help="default: %(default)s")
    parser.add_argument("--out", type=Path, default=Path("experiments"), help="default: %(default)s")
    args = parser.parse_args()
    try:
        scenarios = {"articles": read_articles(args.articles), "summaries": read_articles(args.summaries)}
        args.out.mkdir(parents=True, exist_ok=True)
        runs = [(question, models, name) for question, models in questions().items() for name in scenarios]
        for question, models, name in tqdm(runs, desc="Experiments", disable=None):
            compare(models, scenarios[name], args.out / f"{question}_{name}")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    print(f"Wrote the tables and plots in {args.out}")


if __name__ == "__main__":
    main()
