"""Task my: a model of your own.

python3 my_classifier.py TRAINING.tsv TEST.tsv
"""

# BEGIN SOLUTION my
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC

from .topics import run


def build_model() -> Pipeline:
    # Logarithms and IDF stop a story's own much-repeated names from drowning its topic. Parts of words
    # let "investor" vouch for "investment", which matters with only 800 articles to learn from.
    words = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    parts = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(4, 5), min_df=2)
    return make_pipeline(make_union(words, parts), LinearSVC(random_state=0))


# END SOLUTION


def main() -> None:
    """Train on the first file, then print the number and the topic of each article in the second."""
    # BEGIN SOLUTION my
    run(build_model())
    # END SOLUTION


if __name__ == "__main__":
    main()
