"""Train a sentiment classifier on BOW or GloVe sentence vectors. Provided: the marker uses its own copy."""

import argparse
import math
import random
import sys
from pathlib import Path

from .model import Model
from .prediction import Predictor
from .review_data import DataError, Vocab, build_vocab, read_reviews


def parse_args(argv: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Train a sentiment classifier on film reviews.")
    add = parser.add_argument
    add("--algo", choices=["BOW", "GLOVE"], default="BOW", help="the kind of sentence vector (BOW)")
    add("--lr", type=float, default=0.001, help="the learning rate (0.001)")
    add("--hidden_size", type=int, default=5, help="the width of the hidden layer (5)")
    add("--embed_size", type=int, default=50, help="the width of the GloVe vectors (50)")
    add("--emb_file", help="the GloVe file (./glove/glove.6B.<embed_size>d.txt)")
    add("--review_file", default="./data/reviews.txt", help="one review on each line (%(default)s)")
    add("--label_file", default="./data/labels.txt", help="one label on each line (%(default)s)")
    add("--test", action="store_true", help="keep a fifth of the reviews to score as the marker does")
    args = parser.parse_args(argv)
    for name in ("lr", "hidden_size", "embed_size"):
        if not 0 < getattr(args, name) < math.inf:
            parser.error(f"--{name} must be a number above 0")
    args.emb_file = args.emb_file or f"./glove/glove.6B.{args.embed_size}d.txt"
    return args


def build_model(args: argparse.Namespace, reviews: list[tuple[list[str], int]]) -> tuple[Model, Vocab]:
    """An untrained model for these reviews, and their vocabulary."""
    vocab = build_vocab(words for words, _ in reviews)
    if not vocab:
        raise DataError(f"{args.review_file} is too short: no word is common enough for the vocabulary")
    usable = [(words, label) for words, label in reviews if any(word in vocab for word in words)]
    pos_data = [words for words, label in usable if label == 0]
    neg_data = [words for words, label in usable if label == 1]
    return Model(args, vocab, pos_data, neg_data), vocab


def experiment(args: argparse.Namespace) -> None:
    if args.algo == "GLOVE" and not Path(args.emb_file).is_file():
        raise DataError(f"there is no GloVe file {args.emb_file}; see --emb_file and --embed_size")
    reviews = read_reviews(args.review_file, args.label_file)
    test_size = math.ceil(len(reviews) / 5) if args.test else 0
    if args.test:
        random.Random(0).shuffle(reviews)
    model, vocab = build_model(args, reviews[test_size:])
    print(f"{args.algo}: {len(reviews) - test_size} reviews, {len(vocab)} words in the vocabulary")
    predictor = Predictor(model, args.algo, vocab)  # calls model.load_dataset()
    model.training()
    if args.test:
        sentences, labels = zip(*reviews[:test_size], strict=True)
        right = predictor.scores(list(sentences)).argmax(axis=1) == labels
        print(f"Test accuracy on {test_size} unseen reviews: {right.mean():.1%}")


def main() -> None:
    try:
        experiment(parse_args())
    except DataError as error:
        sys.exit(f"run.py: {error}")


if __name__ == "__main__":
    main()
