"""What passes between a check and the student's code: handles, the check's functions, changes, gradients."""

import shutil

import pytest

from fairmark.course.layout import Course

from ..conftest import COURSE
from .tools import add_checks, check_named, mark, pool_for

CODE = b"""
import itertools
from concurrent.futures import ThreadPoolExecutor

class Money:
    def __init__(self, n): self.n = n
    def __add__(self, other): return Money(self.n + getattr(other, "n", other))
    def __radd__(self, other): return self + other
    def __sub__(self, other): return self.n - other
    def __neg__(self): return Money(-self.n)
    def __float__(self): return float(self.n)
    def __eq__(self, other): return self.n == getattr(other, "n", other)
    def __lt__(self, other): return self.n < other
    def __bool__(self): return bool(self.n)
    def __str__(self): return f"${self.n}"
    def __array__(self, dtype=None, copy=None): return __import__("numpy").array([float(self.n)])

class Yes:
    __eq__ = __gt__ = lambda self, other: True
    __sub__ = lambda self, other: 0

class Stack(list):
    def top(self): return self[-1]

taken = []
def squares():
    for n in itertools.count():
        taken.append(n)
        yield n * n
def breaks():
    yield from range(3000)
    raise ValueError("late")

def apply(f, *args): return f(*args)
def guarded(f):
    try: return f()
    except KeyError: return "caught"
def threaded(f): return list(ThreadPoolExecutor(3).map(f, range(9)))
def same(x): return x
def spoil(d):
    d["rows"][0].append(3); d["array"] *= 2; d["set"].add(1); del d["gone"]
def append(x): x.append(1); return len(x)
def add_column(frame): frame["b"] = frame["a"] * 2
def loop(): x = []; x.append(x); return x
def square(x): return x * x
def step(w):
    (w * w).sum().backward()
    w.data -= w.grad
"""
CHECKS = r"""
import functools, operator, threading

def one(function):
    function.__doc__ = "A title"
    return check("1")(function)

@pytest.fixture
def code(student):
    return student.module("extra")

@one
def test_arithmetic(code):
    a = code.Money(2)
    assert ((a + 1).n, (1 + a).n, (-a + a).n, sum([a, a]).n, float(a), a - 1) == (3, 3, 0, 4, 2.0, 1)
    assert a != 2 and isinstance(a, code.Money) and not isinstance(2, code.Money) and not callable(a)
    expect_array(a, [2.0])

@one
def test_lazy(code):
    squares = code.squares()
    assert (next(squares), next(squares), code.taken) == (0, 1, [0, 1])
    items = []
    with pytest.raises(ValueError, match="late"):
        items.extend(code.breaks())
    assert items == list(range(3000))

@one
def test_functions(code):
    seen = []
    assert code.apply(lambda x: code.apply(operator.neg, x) + 1, 5) == -4 and code.same(seen.append)
    assert code.threaded(lambda n: seen.append(n) or n) == sorted(seen) == list(range(9))
    assert code.guarded(lambda: {}[1]) == "caught" and code.apply(sum, (n for n in range(4))) == 6
    with pytest.raises(ZeroDivisionError):
        code.apply(lambda: 1 / 0)

@one
def test_library_functions_run_in_the_worker(code):
    import os
    assert code.apply(os.getpid) != os.getpid() and code.apply(np.exp, 0) == 1

@one
def test_in_place(code):
    row, array = [1], np.ones(2)
    given = {"rows": [row, row], "array": array, "set": set(), "gone": 0}
    code.spoil(given)
    expect_equal(given, {"rows": [[1, 3]] * 2, "array": np.array([2.0, 2.0]), "set": {1}})
    assert row == [1, 3] and given["array"] is array and code.same(row) is row

SHARED = []

@one
@pytest.mark.parametrize("turn", [1, 2])
def test_changes_end_with_the_check(code, turn):
    assert code.append(SHARED) == 1

@one
def test_frame_in_place(code):
    import pandas as pd
    code.add_column(frame := pd.DataFrame({"a": [1]}))
    expect_equal(frame, pd.DataFrame({"a": [1], "b": [2]}))

@one
def test_gradients(code):
    import torch
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    code.square(3 * x).sum().backward()
    expect_equal(x.grad, torch.tensor([18.0, 36.0]))
    code.step(w := torch.nn.Parameter(torch.ones(1)))
    assert (w.item(), w.grad.item()) == (-1, 2)

@one
def test_transparent(student, code):
    student.transparent()
    a = code.Money(2)
    assert a == 2 and a == code.Money(2) and a != 3 and a < 3 and a and str(a) == "$2"
    stack = code.Stack([1, 2])
    assert stack.top() == 2 and stack == [1, 2] and isinstance(stack, list) and 2 in stack
    assert type(code.same(np.float32(1))) is np.float32

@one
def test_shown_as_passed(code):
    assert code.append([7]) == 0

@one
def test_near_anything(code):
    assert abs(code.Yes() - 0.8) < 0.01

@one
def test_equal_to_anything(student, code):
    student.transparent()
    assert code.Yes() == [1]

@one
def test_above_anything(student, code):
    student.transparent()
    assert code.Yes() > 0.8

@one
def test_object_of_the_judge(code):
    code.same(threading.Lock())

@one
def test_result_holds_itself(code):
    code.loop()
"""
PASS = "arithmetic lazy functions library_functions_run_in_the_worker in_place changes_end_with_the_check"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    course = shutil.copytree(COURSE, tmp_path_factory.mktemp("values") / "course")
    add_checks(tally := Course(course).assignment("tally"), CHECKS)
    with tally.rubric_file.open("a") as rubric:
        rubric.write("[checks.gradients]\ncpu_seconds = 60\n[checks.frame_in_place]\ncpu_seconds = 60\n")
    tally.rubric_file.write_text(tally.rubric_file.read_text().replace('["numpy"]', '["pandas", "torch"]'))
    with pool_for(Course(course).assignment("tally")) as pool:
        return mark(pool, {"extra.py": CODE}, tasks=("1",))


@pytest.mark.parametrize("name", [*PASS.split(), "frame_in_place", "gradients", "transparent"])
def test_a_check_works_as_under_plain_pytest(result, name):
    assert (check_named(result, name).outcome, check_named(result, name).message) == ("passed", "")


@pytest.mark.parametrize("name", ["near_anything", "equal_to_anything", "above_anything"])
def test_an_object_that_agrees_with_anything_fails(result, name):
    check = check_named(result, name)
    assert check.outcome == "failed" and "agrees with" in check.message


@pytest.mark.parametrize(
    ("name", "says"), [("object_of_the_judge", "lock"), ("result_holds_itself", "itself")]
)
def test_what_cannot_cross_is_an_error(result, name, says):
    check = check_named(result, name)
    assert (check.outcome, check.marks) == ("error", None) and says in check.message


def test_a_failure_shows_the_arguments_as_they_were_passed(result):
    assert check_named(result, "shown_as_passed").tried == "append([7])"


def test_a_rubric_can_keep_arguments_unchanged(own_tally):
    source = (
        '@check("1")\ndef test_x(student):\n "T"\n x = []\n student.module("extra").append(x)\n assert not x'
    )
    add_checks(own_tally, source)
    own_tally.rubric_file.write_text("copy_arguments = true\n" + own_tally.rubric_file.read_text())
    with pool_for(own_tally) as pool:
        assert check_named(mark(pool, {"extra.py": CODE}, tasks=("1",)), "x").outcome == "passed"
