"""Task my: a model of your own.

python3 my_classifier.py TRAINING.tsv TEST.tsv
"""

# BEGIN SOLUTION my
import numpy as np
from scipy.sparse import csr_matrix
from scipy.stats import entropy
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import normalize

from .topics import run

STEM = r"\b\w{2,5}"  # the first five letters of a word
PART_LENGTHS = (4, 5)  # shorter runs of letters occur in every topic
PRIOR_COUNT = 0.5  # Jeffreys' prior, so that one article cannot tie a word to its topic


class TopicWeighting(TransformerMixin, BaseEstimator):
    """Weights each feature by how much it says about the topic. IDF would favour any rare one."""

    def fit(self, X: csr_matrix, topics: list[str]) -> "TopicWeighting":
        is_topic = np.equal.outer(topics, np.unique(topics))  # [articles, topics]
        counts = (X > 0).astype(float).T @ is_topic + PRIOR_COUNT  # [features, topics]
        # The divergence from an even spread is 0 for a feature that all the topics use alike.
        divergence = entropy(counts, np.ones_like(counts), axis=1)
        self.weights_ = np.sqrt(divergence.clip(min=0))  # rounding can take a 0 just below
        return self

    def transform(self, X: csr_matrix) -> csr_matrix:
        return normalize(X.multiply(self.weights_))


def build_model() -> Pipeline:
    # Logarithms and IDF stop a story's own much-repeated names from drowning its topic. Parts of words
    # let "investor" vouch for "investment", which matters with only 800 articles to learn from.
    words = TfidfVectorizer(sublinear_tf=True, lowercase=False)
    stems = TfidfVectorizer(sublinear_tf=True, token_pattern=STEM)
    parts = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=PART_LENGTHS)
    features = FeatureUnion([("words", words), ("stems", stems), ("parts", parts)])
    return make_pipeline(features, TopicWeighting(), RidgeClassifier())


# END SOLUTION


def main() -> None:
    """Train on the first file, then print the number and the topic of each article in the second."""
    # BEGIN SOLUTION my
    run(build_model())
    # END SOLUTION


if __name__ == "__main__":
    main()
