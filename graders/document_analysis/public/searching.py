"""Running the two searches among scripted learners, and judging what they chose."""

from fairmark import fail

from . import scripted
from .scripted import TRAINING, VALIDATION, accuracy, quality_of_C, quality_of_setting
from .tools import as_number, probes, with_either_helper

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


def expect_several(tried):
    if len(tried) < 3:
        hint = "Try three or more values of C, fitting LogisticRegression to all of X_train for each."
        fail(f"LogisticRegression was fitted to the training data with C in {tried}.", hint)


def expect_best_C(C, tried, best_C):
    best = max(tried, key=lambda each: accuracy_with(each, best_C), default=None)
    if len(tried) < 2 or accuracy_with(C, best_C) < accuracy_with(best, best_C) - ONE_POINT:
        scores = ", ".join(f"{each:.4g}: {accuracy_with(each, best_C):.3f}" for each in tried[:12])
        fail(f"search_C chose {C:.4g}. The validation accuracies by C were {{{scores}}}.", ON_VALIDATION)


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

    def expect_two_tuned(self):
        if unknown := self.misspelt or sorted(map(str, self.chosen.keys() - self.names)):
            hint = "Spell each hyper-parameter as Word2Vec does: **kwargs takes a wrong name without a word."
            fail(f"{unknown[0]!r} is no argument of train_w2v or of Word2Vec.", hint)
        tuned = [
            name
            for name in self.chosen.keys() - scripted.NOT_TUNED
            if len({repr(setting.get(name)) for setting in self.settings}) > 1
        ]
        if len(tuned) < 2:
            hint = (
                "Pass several values of at least two hyper-parameters to train_w2v, and return each by name."
            )
            fail(f"Of the hyper-parameters returned, only {sorted(tuned)} took more than one value.", hint)

    def expect_C_tuned(self):
        if self.C is None:
            fail('The result has no "C".', TUNE_C)
        if not self.searched and len({C for _, C in self.fits}) < 2:
            fail("Only one value of C was tried.", TUNE_C)
        its_own = [C for number, C in self.searched.items() if self._is_chosen(self.settings[number])]
        if its_own and self.C not in its_own:
            hint = "Return the C that was best for the best setting, and not that of another."
            fail(f"For the chosen setting search_C gave {its_own[0]}, but the result has {self.C}.", hint)
        for number, C in self.fits:
            if self._is_chosen(setting := self.settings[number]):
                self._expect_no_worse(setting, C, self.C)

    def expect_best_setting(self):
        if len(self.settings) < 2 or not self.fits or not self.chosen:
            fail("No two settings were compared on classifiers fitted to the training data.", ON_VALIDATION)
        for name, value in self.chosen.items():
            tried = [setting[name] for setting in self.settings if name in setting]
            if tried and value not in tried:
                fail(f"The result has {name}={value!r}, which was never tried.", ON_VALIDATION)
        # A joint search may find its best pair in a setting that would not be the best with another's C.
        fitted_with = [C for number, C in self.fits if self._is_chosen(self.settings[number])]
        own_C = max(fitted_with, key=lambda C: quality_of_C(C, self.best_C), default=self.best_C)
        for number, C in self.fits:
            self._expect_no_worse(self.settings[number], C, own_C)

    def _is_chosen(self, setting):
        return all(setting.get(name, value) == value for name, value in self.chosen.items())

    def _expect_no_worse(self, setting, C, own_C):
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


def search(student, leaning, best_C, judge):
    with_either_helper(lambda own: judge(Search(student, leaning, best_C, own)), final=AssertionError)
