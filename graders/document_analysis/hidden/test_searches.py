"""search_C and search_hyperparams. Any grid or random search will do, if it returns the best it tried."""

import pytest

from fairmark import check

from ..public import searching
from ..public.scripted import quality_of_C
from ..public.searching import ON_VALIDATION, ONE_POINT, TUNE_C
from ..public.tools import as_number, as_pair


@check("search_C", weight=6, hint=ON_VALIDATION)
def test_search_c_picks_the_best(student, rng):
    """search_C returns the C that does best on the validation data"""
    tried = []
    for best_C in 1e-6, 1e6, None:
        best_C = best_C or tried[rng.integers(1, max(2, len(tried) - 1))]
        C, tried = searching.search_C(student, best_C)
        scores = {each: searching.accuracy_with(each, best_C) for each in tried}
        assert len(tried) >= 2, f"All of X_train was fitted only with C in {tried}."
        chosen = searching.accuracy_with(searching.as_C(C), best_C)
        assert chosen >= max(scores.values()) - ONE_POINT, f"search_C chose {C} from {scores}."


@check("search_C", weight=2, hint="With return_best_acc, return the best C and its validation accuracy.")
def test_search_c_accuracy(student, rng):
    """search_C also gives the best accuracy, if asked"""
    for best_C in 10 ** rng.uniform(-6, -5), 10 ** rng.uniform(5, 6):
        result, _ = searching.search_C(student, best_C, return_best_acc=True)
        C, accuracy = as_pair(result, "the pair (C, accuracy)")
        expected = searching.accuracy_with(searching.as_C(C), best_C)
        assert as_number(accuracy, "the accuracy") == pytest.approx(expected, abs=ONE_POINT), (
            f"The validation accuracy with C={C} is {expected}, but search_C gave {accuracy}."
        )


@check("search_hyperparams", weight=5, hint=ON_VALIDATION)
def test_search_picks_the_best(student, rng):
    """search_hyperparams returns the setting that does best on the validation data"""
    for leaning in 1, -1, 0:
        best_C = 10 ** rng.uniform(-1, 1)
        search = searching.search_hyperparams(student, leaning, best_C)
        assert len(search.settings) >= 2 and search.fits and search.chosen, "No two settings were compared."
        for name, value in search.chosen.items():
            tried = [setting[name] for setting in search.settings if name in setting]
            assert not tried or value in tried, f"The result has {name}={value!r}, which was never tried."
        # A joint search may find its best pair in a setting that would not be the best with another's C.
        fitted_with = [C for number, C in search.fits if search.is_chosen(search.settings[number])]
        own_C = max(fitted_with, key=lambda C: quality_of_C(C, best_C), default=best_C)
        for number, C in search.fits:
            search.expect_no_better(search.settings[number], C, own_C)


@check("search_hyperparams", weight=2, hint=TUNE_C)
def test_search_tunes_c(student, rng):
    """search_hyperparams tunes C too"""
    for leaning in 1, -1:
        search = searching.search_hyperparams(student, leaning, best_C=10 ** (leaning * rng.uniform(2, 3)))
        assert search.C is not None, 'The result has no "C".'
        assert search.searched or len({C for _, C in search.fits}) >= 2, "Only one value of C was tried."
        its_own = [C for number, C in search.searched.items() if search.is_chosen(search.settings[number])]
        assert not its_own or search.C in its_own, f"search_C gave {its_own}, but the result has {search.C}."
        for number, C in search.fits:
            if search.is_chosen(setting := search.settings[number]):
                search.expect_no_better(setting, C, search.C)
