"""Task BNB: the standard Bernoulli naive Bayes model.

python3 BNB_classifier.py TRAINING.tsv TEST.tsv
"""

# BEGIN SOLUTION BNB
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import Pipeline, make_pipeline

from .topics import run, word_counter


def build_model() -> Pipeline:
    # BernoulliNB turns counts into present or absent, and takes each absent word as evidence too.
    return make_pipeline(word_counter(), BernoulliNB())


# END SOLUTION


def main() -> None:
    """Train on the first file, then print the number and the topic of each article in the second."""
    # BEGIN SOLUTION BNB
    run(build_model())
    # END SOLUTION


if __name__ == "__main__":
    main()
