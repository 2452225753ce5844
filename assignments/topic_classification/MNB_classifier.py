"""Task MNB: the standard multinomial naive Bayes model.

python3 MNB_classifier.py TRAINING.tsv TEST.tsv
"""

# BEGIN SOLUTION MNB
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline

from .topics import run, word_counter


def build_model() -> Pipeline:
    # MultinomialNB takes every use of a word as fresh evidence, and ignores the words that are absent.
    return make_pipeline(word_counter(), MultinomialNB())


# END SOLUTION


def main() -> None:
    """Train on the first file, then print the number and the topic of each article in the second."""
    # BEGIN SOLUTION MNB
    run(build_model())
    # END SOLUTION


if __name__ == "__main__":
    main()
