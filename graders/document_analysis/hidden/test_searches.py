"""search_C and search_hyperparams. Any grid or random search will do, if it returns the best it tried."""

from fairmark import check, fail

from ..public import searching
from ..public.searching import ON_VALIDATION, TUNE_C, Search
from ..public.tools import as_number, as_pair


@check("search_C", weight=6, hint=ON_VALIDATION)
def test_search_c_picks_the_best(student, rng):
    """search_C returns the C that does best on the validation data"""
    tried = []
    for best_C in 1e-6, 1e6, None:
        best_C = best_C or tried[rng.integers(1, max(2, len(tried) - 1))]
        C, tried = searching.search_C(student, best_C)
        searching.expect_best_C(searching.as_C(C), tried, best_C)


@check("search_C", weight=2, hint="With return_best_acc, return the best C and its validation accuracy.")
def test_search_c_accuracy(student, rng):
    """search_C also gives the best accuracy, if asked"""
    for best_C in 10 ** rng.uniform(-6, -5), 10 ** rng.uniform(5, 6):
        result, _ = searching.search_C(student, best_C, return_best_acc=True)
        C, accuracy = as_pair(result, "the pair (C, accuracy)")
        expected = searching.accuracy_with(searching.as_C(C), best_C)
        if abs(as_number(accuracy, "the accuracy") - expected) > searching.ONE_POINT:
            fail(f"The validation accuracy with C={C} is {expected}, but search_C gave {accuracy}.")


@check("search_hyperparams", weight=5, hint=ON_VALIDATION)
def test_search_picks_the_best(student, rng):
    """search_hyperparams returns the setting that does best on the validation data"""
    for leaning in 1, -1, 0:
        searching.search(student, leaning, 10 ** rng.uniform(-1, 1), Search.expect_best_setting)


@check("search_hyperparams", weight=2, hint=TUNE_C)
def test_search_tunes_c(student, rng):
    """search_hyperparams tunes C too"""
    for leaning in 1, -1:
        searching.search(student, leaning, 10 ** (leaning * rng.uniform(2, 3)), Search.expect_C_tuned)
