"""Task my: a model of your own.

python3 my_classifier.py TRAINING.tsv TEST.tsv
"""

# BEGIN SOLUTION my
import numpy as np
from scipy.sparse import csr_matrix
from scipy.stats import entropy
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import normalize

from .topics import run


class WeightedRidge(BaseEstimator):
    """A ridge regression for each topic, on words weighted by how much they say about the topic."""

    def fit(self, X: csr_matrix, topics: list[str]) -> "WeightedRidge":
        self.classes_ = np.unique(topics)
        is_topic = 1.0 * np.equal.outer(topics, self.classes_)  # [articles, topics]
        # IDF favours any rare word. This favours those whose articles share a topic.
        spread = entropy((X > 0).T @ is_topic + 0.5, axis=1)
        self.weights_ = (1.001 - spread / np.log(5)) ** 0.5
        self.ridge_ = Ridge(alpha=0.5).fit(normalize(X.multiply(self.weights_)), is_topic)
        return self

    def predict(self, X: csr_matrix) -> np.ndarray:
        scores = self.ridge_.predict(normalize(X.multiply(self.weights_)))
        return self.classes_[scores.reshape(-1, len(self.classes_)).argmax(axis=1)]


def build_model() -> Pipeline:
    # Logarithms and IDF stop a story's own much-repeated names from drowning its topic. Parts of words
    # let "investor" vouch for "investment", which matters with only 800 articles to learn from.
    words = TfidfVectorizer(sublinear_tf=True, lowercase=False)
    stems = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\b\w{2,5}")
    parts = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(4, 5), min_df=2)
    features = FeatureUnion([("words", words), ("stems", stems), ("parts", parts)])
    return Pipeline([("features", features), ("learner", WeightedRidge())])


# END SOLUTION


def main() -> None:
    """Train on the first file, then print the number and the topic of each article in the second."""
    # BEGIN SOLUTION my
    run(build_model())
    # END SOLUTION


if __name__ == "__main__":
    main()
