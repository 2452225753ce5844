"""Question 1: logistic regression, and the search for its regularisation parameter."""

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

type Matrix = np.ndarray | csr_matrix


def train_model(X: Matrix, y: np.ndarray, C: float) -> LogisticRegression:
    """Provided. A classifier fitted to the rows of `X`. A smaller `C` regularises more."""
    return LogisticRegression(alpha=1 / C, solver="liblinear", random_state=0).fit(X, y)


def eval_model(X: Matrix, y: np.ndarray, model: LogisticRegression) -> float:
    """Provided. The share of the rows of `X` that the model labels correctly."""
    return float(np.mean(model.predict(X) == y))


def search_C(
    X_train: Matrix, y_train: np.ndarray, X_val: Matrix, y_val: np.ndarray, return_best_acc: bool = False
) -> float | tuple[float, float]:
    """The C whose model is most accurate on the validation data; with `return_best_acc`, (C, accuracy)."""
    # BEGIN SOLUTION search_C
    # C scales a penalty, so it is its order of magnitude that matters.
    accuracy = {
        C: eval_model(X_val, y_val, train_model(X_train, y_train, C))
        for C in tqdm((0.1, 1, 10, 100, 1000), desc="Search for C", leave=False, disable=None)
    }
    best = max(accuracy, key=accuracy.__getitem__)
    return (best, accuracy[best]) if return_best_acc else best
    # END SOLUTION
