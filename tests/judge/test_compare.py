import numpy as np
import pytest
from scipy import sparse

from fairmark import as_array, expect_array, expect_equal, expect_text


@pytest.mark.parametrize(
    ("actual", "expected", "says"),
    [
        ("a\nb \n", "a\nb\n", "line 2, column 2.\nExpected: 'b\\n'\nGot:      'b \\n'"),
        ("a", "a\n", "Expected: 'a\\n'\nGot:      'a'"),
        ("a\n\n", "a\n", "Expected: nothing more\nGot:      '\\n'"),
        ("x" * 500 + "1", "x" * 500 + "2", "xxx2'\nGot:      ...'xxx"),
        ("\u0430", "a", "Got:      '\\u0430'"),
        (None, "a", "but got None"),
    ],
)
def test_text_shows_the_first_difference(actual, expected, says):
    with pytest.raises(AssertionError) as failure:
        expect_text(actual, expected)
    assert says in str(failure.value)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [(True, 1), (1, True), ("1", 1), ((1,), [1]), ([1], [1, 2]), ({1: 2, 3: 4}, {1: 2}), (float("nan"), 1.0)]
    + [(np.array([1]), 1), (np.array([1, 2]), [1, 2]), (10**400, 1.0), ([[1, 2]], [[1, 3]]), (0, None)],
)
def test_unequal_values_fail(actual, expected):
    with pytest.raises(AssertionError):
        expect_equal(actual, expected)


def test_values_are_compared_not_their_reprs():
    assert expect_equal([np.True_, 0.1 + 0.2, 2.0, {"a": np.int8(1)}], [True, 0.3, 2, {"a": 1}]) is None


@pytest.mark.parametrize(
    ("actual", "says"),
    [
        ([[1.0, 2.0]], "to be a numpy array"),
        (np.array([1.0, 2.0]), r"shape \(1, 2\), but it has shape \(2,\)"),
        (np.array([[1, 2]]), "floats, but it holds integers"),
        (np.array([[1, np.nan]]), r"finite numbers, but at \[0, 1\]"),
        (np.array([[1, 2.001]]), r"At \[0, 1\]: expected 2.0, but got 2.001"),
        (np.array([["1", "2"]]), "to hold numbers"),
    ],
)
def test_arrays_fail_at_the_first_rung(actual, says):
    with pytest.raises(AssertionError, match=says):
        expect_array(actual, [[1.0, 2.0]])


def test_a_single_number_is_shown_as_one():
    with pytest.raises(AssertionError, match=r"^In the result: expected 0.2, but got 0.8.$"):
        expect_array(np.array(0.8), np.array(0.2))


def test_any_numeric_form_becomes_an_array():
    assert as_array([sparse.eye(1), np.ones((1, 1))]).tolist() == [[[1.0]], [[1.0]]]
    for bad in ([[1], [1, 2]], sparse.csr_matrix((10**5, 10**5))):
        with pytest.raises(AssertionError):
            as_array(bad)
