"""search_C and search_hyperparams. Any grid or random search will do, if it returns the best it tried."""

import pytest

from fairmark import check, fail

from ..public import searching
from ..public.scripted import TRAINING, quality_of_C
from ..public.searching import CROSS_VALIDATES, ONE_POINT, accuracy_with, as_C
from ..public.tools import as_number, as_pair, probes
from .words import draw_words

NOT_THE_BEST = "Another candidate that the search tried does better on the validation data."
HELPERS = [
    *("train_w2v_example", "w2v_returns_vectors", "w2v_other_arguments", "document_example"),
    *("search_c_returns_c", "search_c_accuracy"),
]


@check("search_C", weight=5)
def test_search_c_picks_the_best(student, rng):
    """search_C returns the C that does best on the validation data"""
    tried = []
    for best_C in 1e-6, 1e6, None:  # the last is one of the student's own values, away from the ends
        best_C = best_C or tried[rng.integers(1, max(2, len(tried) - 1))]
        result, fits = searching.search_C(student, best_C)
        tried = sorted({C for C, rows in fits if rows == TRAINING})
        if len(tried) < 2 <= len({C for C, _ in fits}):
            fail(f"All of X_train was fitted only with C in {tried}.", CROSS_VALIDATES)
        assert len(tried) >= 2, "No two values of C were compared."
        scores = {C: accuracy_with(C, best_C) for C in tried}
        if accuracy_with(as_C(result), best_C) < max(scores.values()) - ONE_POINT:
            fail(f"search_C chose {result}. The accuracies were {scores}.", NOT_THE_BEST)


@check("search_C", after=["search_c_picks_the_best"], hint="The pair (C, accuracy), with return_best_acc.")
def test_search_c_accuracy(student, marking, rng):
    """search_C also gives the accuracy of its C, if asked"""
    for best_C in 10 ** rng.uniform(-6, -5), 10 ** rng.uniform(5, 6):
        result, fits = searching.search_C(student, best_C, return_best_acc=True)
        C, accuracy = as_pair(result, "the pair (C, accuracy)")
        C, accuracy = as_C(C), as_number(accuracy, "the accuracy")
        assert fits and 0 <= accuracy <= 1, f"{accuracy} is not the accuracy of a fitted model."
        if not marking.failed_earlier:  # a search that scores on other data has lost marks for that already
            expected = accuracy_with(C, best_C)
            assert accuracy == pytest.approx(expected, abs=ONE_POINT), f"Got {accuracy}, not {expected}."


@check("search_hyperparams", weight=5)
@pytest.mark.parametrize("leaning", [1, -1, 0])
def test_search_picks_the_best(student, rng, leaning):
    """search_hyperparams returns the setting that does best on the validation data"""
    best_C = 10 ** rng.uniform(-1, 1)
    search = searching.search_hyperparams(student, leaning, best_C)
    if search.values_of_C and len(search.fits) < 2 <= len(search.settings):
        fail("No two classifiers were fitted to the training data.", CROSS_VALIDATES)
    assert len(search.settings) >= 2 and search.fits and search.chosen, "No two settings were compared."
    for name, value in search.chosen.items():
        tried = [setting[name] for setting in search.settings if name in setting]
        if tried and value not in tried:
            fail(f"The result has {name}={value!r}.", "The result has a value that was never tried.")

    # A joint search may find its best pair in a setting that would not be the best with another's C.
    fitted_with = [C for setting, C in search.fits if search.is_chosen(setting)]
    its_C = max(fitted_with, key=lambda C: quality_of_C(C, best_C), default=best_C)
    for setting, C in search.fits:
        chosen = {name: search.chosen.get(name, value) for name, value in setting.items()}
        if search.accuracy(chosen, its_C) < search.accuracy(setting, C) - ONE_POINT:
            hint = f"{NOT_THE_BEST} That is with one set of word vectors, learnt from the training text."
            fail(f"The search chose {chosen}, but {setting} with C={C:.4g} was better.", hint)


@check("search_hyperparams", weight=2)
@pytest.mark.parametrize("leaning", [1, -1])
def test_search_tunes_c(student, rng, leaning):
    """search_hyperparams tunes C too"""
    search = searching.search_hyperparams(student, leaning, best_C=10 ** (leaning * rng.uniform(2, 3)))
    if not search.searched and len(search.values_of_C) < 2:
        fail(f"C was only {search.values_of_C}.", "Fewer than two values of C were tried.")
    if search.chosen.keys() == search.result.keys():
        fail(f"The result is {search.result}.", 'The result has no "C".')
    returned = as_C(search.result["C"])
    hint = "The C in the result is not the one that was best for the setting in the result."
    found = [C for setting, C in search.searched if search.is_chosen(setting)]
    if found and returned not in found:
        fail(f"For the chosen setting search_C gave {found[0]}, but the result has {returned}.", hint)
    for setting, C in search.fits:
        if (
            search.is_chosen(setting)
            and search.accuracy(setting, returned) < search.accuracy(setting, C) - ONE_POINT
        ):
            fail(f"The result has C={returned:.4g}, but {C:.4g} was better.", hint)


@check(
    "search_hyperparams",
    weight=2,
    after=[*HELPERS, "search_tunes_two"],
    hint="A search of a few short documents that runs with gensim and none of the stand-ins.",
)
def test_search_with_own_functions(student, marking, rng):
    """search_hyperparams works with your own train_w2v, document_to_vector and search_C"""
    if marking.failed_earlier:  # that fault has lost its marks, so the stand-ins stay
        assert searching.search_hyperparams(student).settings, "No word vectors were trained."
        return
    words = draw_words(rng, 8)
    documents = [rng.choice(words[n % 2 :: 2], (2, 20)).tolist() for n in range(60)]
    student.trying("search_hyperparams on 60 documents, until it starts its third Word2Vec")
    vocabularies = probes(student, "word2vec", "spies").start_search(documents, split=40)
    assert vocabularies, "No word vectors were trained."
    if not set(words) <= set(vocabularies[0]):
        hint = "Word2Vec did not get the documents' words. train_w2v takes documents, not sentences."
        fail(f"The vocabulary was {vocabularies[0][:10]}.", hint)
