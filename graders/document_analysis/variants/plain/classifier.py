import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score


def train_model(X, y, C):
    model = LogisticRegression(C=C, max_iter=1000)
    model.fit(X, y)
    return model


def eval_model(X, y, model):
    return accuracy_score(y, model.predict(X))


def search_C(X_train, y_train, X_val, y_val, return_best_acc=False):
    best_C, best_acc = None, 0
    for C in np.logspace(-2, 2, 9):
        acc = eval_model(X_val, y_val, train_model(X_train, y_train, C))
        print(C, acc)
        if acc > best_acc:
            best_C, best_acc = C, acc
    if return_best_acc:
        return best_C, best_acc
    return best_C
