"""Running the two searches among scripted learners."""

from fairmark import fail

from .scripted import NOT_TUNED, TRAINING, VALIDATION, accuracy, quality_of_C, quality_of_setting
from .tools import as_number, first_that_runs, probes

ONE_POINT = 1.5 / VALIDATION
CROSS_VALIDATES = (
    "The candidates were not fitted to exactly the training data, as happens in cross-validation. "
    "Fit each to all of the training data, and score it on the validation data."
)


def as_C(value):
    """C, also from a pair of it and its accuracy. Whether to return a pair has checks of its own."""
    C = as_number(value[0] if isinstance(value, tuple | list) and value else value, "C")
    if not C > 0:
        fail(f"C must be above 0, but it is {C}.")
    return C


def search_C(student, best_C, **options):
    """The result, and each fit as (C, the number of rows). Accuracy rises as C nears `best_C`."""
    student.trying(
        f"search_C on {TRAINING} training and {VALIDATION} validation points, with a scripted learner"
    )
    result, fits = probes(student, "classifier", "scripted").search_C(best_C, **options)
    return result, [(C, rows) for _, C, rows in fits]


def accuracy_with(C, best_C):
    return accuracy(0.6 + quality_of_C(C, best_C))


class Search:
    """One call of search_hyperparams: what it returned, and what it tried."""

    def __init__(self, student, leaning, best_C, own):
        tuning = probes(student, "word2vec", "scripted").Tuning(leaning, best_C, own)
        student.patch("word2vec.train_w2v", tuning.w2v.train_w2v)
        student.patch("features.document_to_vector", tuning.w2v.document_to_vector)
        student.patch("classifier.search_C", tuning.search_C)
        student.trying("search_hyperparams on one-word documents, with a scripted train_w2v and search_C")
        self.result = tuning.search_hyperparams()
        self.leaning, self.best_C = leaning, best_C
        self.settings, self.names, self.misspelt = (
            tuning.w2v.settings,
            tuning.w2v.names,
            tuning.w2v.misspelt(),
        )
        fits = tuning.fits
        self.values_of_C = {C for _, C, _ in fits}
        # Each of these two holds pairs of a setting and a C.
        self.fits = [(self.settings[number], C) for number, C, rows in fits if rows == TRAINING]
        self.searched = [(self.settings[number], C) for number, C in tuning.searched.items()]
        self.varied = {
            name
            for name in set().union(*self.settings) - NOT_TUNED
            if len({repr(setting.get(name)) for setting in self.settings}) > 1
        }

    @property
    def chosen(self):
        """The Word2Vec arguments in the result."""
        if not isinstance(self.result, dict):
            fail(f"Expected a dictionary, but got {self.result!r:.200}.", "The result is not a dictionary.")
        return {name: value for name, value in self.result.items() if name != "C"}

    def is_chosen(self, setting):
        return all(setting.get(name, value) == value for name, value in self.chosen.items())

    def accuracy(self, setting, C):
        return accuracy(quality_of_setting(setting, self.leaning) + quality_of_C(C, self.best_C))


def search_hyperparams(student, leaning=1, best_C=1):
    """Search with a stand-in for search_C or, if that raises an error, with the student's own.

    With a `leaning` of 1 larger values of the hyper-parameters are better, with -1 smaller, and with 0 some.
    """
    return first_that_runs(
        lambda: Search(student, leaning, best_C, own=False),
        lambda: Search(student, leaning, best_C, own=True),
    )
