import numpy as np
import pandas as pd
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


NAN = float("nan")
WRAPPERS = {
    "list": lambda number: [{"a": (number,)}],
    "set": lambda number: {number},
    "key": lambda number: {(number, 1): "a"},
    "array": lambda number: {"a": np.array([[number]])},
    "object array": lambda number: np.array([None, [number]], object),
    "sparse": lambda number: [sparse.csr_array([[number]])],
    "huge sparse": lambda number: sparse.csr_array(([number], ([5], [7])), shape=(10**5, 10**5)),
    "series": lambda number: [pd.Series([number], ["a"])],
    "frame": lambda number: pd.DataFrame({"a": ["x"], "b": [number]}),
    "tensor": lambda number: (__import__("torch").tensor([number], dtype=float, requires_grad=True),),
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_numbers_are_compared_alike_in_every_container(wrap):
    for actual, expected in [(float("nan"), NAN), (0.1 + 0.2, 0.3), (0.01**5, 1e-10), (np.inf, np.inf)]:
        expect_equal(wrap(actual), wrap(expected))
    for actual, expected in [(0.0, 1e-10), (-5e-10, 1e-10), (NAN, 1.0), (1.0, NAN), (1e308, np.inf)]:
        with pytest.raises(AssertionError, match="^In the result"):
            expect_equal(wrap(actual), wrap(expected))


@pytest.mark.parametrize("expect", [expect_equal, expect_array])
def test_a_small_value_beside_a_large_one_counts_unless_it_is_rounding_noise(expect):
    expect(np.array([1.0, 0.0, 1e-17]), np.array([1.0, np.cos(np.pi / 2), 0.0]))
    expect(np.float32([1.0, 2e-8]), np.float32([1.0, -3e-8]))
    expect(np.array([0.5, 0.0]), np.array([0.5, 1e-10]), atol=1e-6)
    for actual, expected in [
        ([0.5, 0.0], [0.5, 1e-10]),
        ([1e-8, 1e-8], [1e-8, 0.0]),
        ([1e9, 2.0], [1e9, 1.0]),
    ]:
        with pytest.raises(AssertionError):
            expect(np.array(actual), np.array(expected))


def test_a_coarse_dtype_of_the_students_earns_no_tolerance():
    expect_array(np.float16([0.3335]), np.float16([0.3333]))
    with pytest.raises(AssertionError):
        expect_array(np.float16([0.3335]), np.array([0.3333]))


@pytest.mark.parametrize(
    ("actual", "says"),
    [
        (pd.DataFrame({"b": [1, 2]}), r"the columns \['a'\], but got \['b'\]"),
        (pd.DataFrame({"a": [1]}), "expected 2 rows, but got 1"),
        (pd.DataFrame({"a": [1, 2]}, [1, 0]), r"at .index\[0\]: expected 0, but got 1"),
        (pd.DataFrame({"a": [1, None]}), r"at \['a'\]\[1\]: expected 2, but got nan"),
        (pd.Series([1, 2]), r"\(DataFrame\), but got Series"),
    ],
)
def test_a_frame_shows_its_first_difference(actual, says):
    with pytest.raises(AssertionError, match=says):
        expect_equal(actual, pd.DataFrame({"a": [1, 2]}))


def test_a_value_that_cannot_be_shown_still_fails_plainly():
    class Unprintable(list):
        def __repr__(self):
            raise RuntimeError

    with pytest.raises(AssertionError, match="Unprintable"):
        expect_equal(Unprintable(), 10**5000)
