"""Task DT: the standard decision tree.

python3 DT_classifier.py TRAINING.tsv TEST.tsv
"""

# BEGIN SOLUTION DT
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeClassifier

from .topics import run, word_counter


def build_model() -> Pipeline:
    # A fraction is a share of the training set, so the 1% rule holds for a file of any size.
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=0.01, random_state=0)
    # The cap belongs to the counter. The tree has a max_features too, but that one picks words at random.
    return make_pipeline(word_counter(most_words=1000), tree)


# END SOLUTION


def main() -> None:
    """Train on the first file, then print the number and the topic of each article in the second."""
    # BEGIN SOLUTION DT
    run(build_model())
    # END SOLUTION


if __name__ == "__main__":
    main()
