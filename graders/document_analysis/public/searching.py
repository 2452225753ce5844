"""Running the two searches among scripted learners."""

from fairmark import fail

from .scripted import NOT_TUNED, TRAINING, VALIDATION, accuracy, quality_of_C, quality_of_setting
from .tools import as_number, probes

ONE_POINT = 1.5 / VALIDATION
ON_VALIDATION = (
    "Fit each candidate on the training data alone, score it on the validation data, and keep the best. "
    "Cross-validation on the training data ignores the validation data."
)
TUNE_C = 'Tune C for the vectors too (search_C does it), and return it under the key "C".'


def as_C(value):
    if not (C := as_number(value, "C")) > 0:
        fail(f"C must be above 0, but it is {C}.")
    return C


def search_C(student, best_C, **options):
    """The result, and the values of C that were fitted to the training data."""
    student.trying(
        f"search_C on {TRAINING} training and {VALIDATION} validation points, with a scripted learner"
    )
    result, fits = probes(student, "classifier", "scripted").search_C(best_C, **options)
    return result, sorted({C for _, C, rows in fits if rows == TRAINING})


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
        result = tuning.search_hyperparams()
        if not isinstance(result, dict):
            fail(f"Expected a dictionary, but got {result!r:.200}.", "Return the best values by name.")
        self.leaning, self.best_C = leaning, best_C
        self.chosen = {name: value for name, value in result.items() if name != "C"}
        self.C = as_C(result["C"]) if "C" in result else None
        self.settings, self.searched = tuning.w2v.settings, tuning.searched
        self.fits = [(number, C) for number, C, rows in tuning.fits if rows == TRAINING]
        self.misspelt = tuning.w2v.misspelt()
        self.names = tuning.w2v.names
        self.varied = {
            name
            for name in self.names - NOT_TUNED
            if len({repr(setting.get(name)) for setting in self.settings}) > 1
        }

    def is_chosen(self, setting):
        return all(setting.get(name, value) == value for name, value in self.chosen.items())

    def expect_no_better(self, setting, C, own_C):
        """`setting` with `C` must not beat the chosen setting with `own_C`."""
        own = {name: self.chosen.get(name, value) for name, value in setting.items()}
        tried, chosen = (
            accuracy(quality_of_setting(each, self.leaning) + quality_of_C(its_C, self.best_C))
            for each, its_C in ((setting, C), (own, own_C))
        )
        if chosen < tried - ONE_POINT:
            fail(
                f"The search chose {own} with C={own_C:.4g}, whose validation accuracy is {chosen:.3f}. "
                f"It had tried {setting} with C={C:.4g}, which got {tried:.3f}.",
                f"{ON_VALIDATION} Use one model's word vectors for both sets.",
            )


def search_hyperparams(student, leaning, best_C):
    """Search with a stand-in for search_C or, if that raises an error, with the student's own."""
    try:
        return Search(student, leaning, best_C, own=False)
    except AssertionError:
        raise
    except Exception as error:
        try:
            return Search(student, leaning, best_C, own=True)
        except Exception:
            raise error from None
