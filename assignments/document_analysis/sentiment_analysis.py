"""Question 1: classify reviews as positive or negative. Provided, and yours to edit."""

import argparse
from pathlib import Path

import numpy as np
from tqdm import tqdm

from .classifier import eval_model, search_C, train_model
from .course_data import DataError, Document, read_labelled_reviews, run, split_sentences
from .features import get_features_tfidf, get_features_w2v, tokenise_text
from .word2vec import search_hyperparams, train_w2v

Reviews = list[str]
Labels = np.ndarray


def prepare_dataset(filename: str | Path) -> tuple[Reviews, Labels, Reviews, Labels, Reviews, Labels]:
    """Shuffle the reviews, and split them 70/10/20: Xr_train, y_train, Xr_val, y_val, Xr_test, y_test."""
    texts, labels = read_labelled_reviews(filename)
    copies: dict[str, list[int]] = {}
    for row in np.random.default_rng(0).permutation(len(texts)):
        copies.setdefault(texts[row], []).append(labels[row])
    # The copies of a text stay together: a test on a review that was trained on would prove nothing.
    Xr: list[Reviews] = [[], [], []]
    y: list[list[int]] = [[], [], []]
    for text, its_labels in copies.items():
        done = sum(map(len, Xr)) / len(texts)
        part = (done >= 0.7) + (done >= 0.8)
        Xr[part] += [text] * len(its_labels)
        y[part] += its_labels
    if len(set(y[0])) < 2 or not all(Xr):
        raise DataError(f"{filename} has too few reviews to split: it needs ten or more, and both labels")
    return Xr[0], np.array(y[0]), Xr[1], np.array(y[1]), Xr[2], np.array(y[2])


def tokenise_reviews(Xr: Reviews) -> list[Document]:
    reviews = tqdm(Xr, desc="Tokenising", leave=False, disable=None)
    return [[tokenise_text(sentence) for sentence in split_sentences(review)] for review in reviews]


def analyse_sentiment_tfidf(
    Xr_train: Reviews, y_train: Labels, Xr_val: Reviews, y_val: Labels, Xr_test: Reviews, y_test: Labels
) -> float:
    """Choose C, refit on the training and validation reviews together, and give the test accuracy."""
    X_train, X_val = get_features_tfidf(Xr_train, Xr_val)
    C = search_C(X_train, y_train, X_val, y_val)
    print(f"Best C: {C}")
    X_fit, X_test = get_features_tfidf(Xr_train + Xr_val, Xr_test)
    model = train_model(X_fit, np.concatenate([y_train, y_val]), C)  # type: ignore[arg-type]
    return eval_model(X_test, y_test, model)


def analyse_sentiment_w2v(
    Xr_train: Reviews, y_train: Labels, Xr_val: Reviews, y_val: Labels, Xr_test: Reviews, y_test: Labels
) -> float:
    """Tune, refit on the training and validation reviews together, and give the test accuracy."""
    Xt_train, Xt_val, Xt_test = map(tokenise_reviews, (Xr_train, Xr_val, Xr_test))
    params = search_hyperparams(Xt_train, y_train, Xt_val, y_val)
    print(f"Best hyper-parameters: {params}")
    return score_w2v(Xt_train + Xt_val, np.concatenate([y_train, y_val]), Xt_test, y_test, params)


def score_w2v(
    Xt_fit: list[Document], y_fit: Labels, Xt_test: list[Document], y_test: Labels, params: dict
) -> float:
    """The test accuracy with these values of "C" and of the arguments of `train_w2v`."""
    word_vectors = train_w2v(Xt_fit, **{name: value for name, value in params.items() if name != "C"})
    model = train_model(get_features_w2v(Xt_fit, word_vectors), y_fit, params["C"])
    return eval_model(get_features_w2v(Xt_test, word_vectors), y_test, model)


def main() -> None:
    analyses = {"tfidf": analyse_sentiment_tfidf, "w2v": analyse_sentiment_w2v}
    parser = argparse.ArgumentParser(description="Tune a sentiment classifier, and test it.")
    parser.add_argument("features", choices=analyses)
    parser.add_argument("--data", default="data/movie_reviews_labelled.csv", help="default: %(default)s")
    args = parser.parse_args()
    print(f"Test accuracy: {analyses[args.features](*prepare_dataset(args.data)):.4f}")


if __name__ == "__main__":
    run(main)
