"""A worker that serves several checks gives the outcomes that a fresh process for each would give."""

import shutil

import pytest

from fairmark.course.layout import Course
from fairmark.course.sources import flat_sources
from fairmark.data.sets import open_data
from fairmark.pool.local import LocalPool
from fairmark.runtime.job import Job

from ..conftest import COURSE

CHECKS = '''
from fairmark import check

@check("1")
def test_first(student, marking):
    """It leaves a trace"""
    marking.score("first", student.module("os").getpid())
    student.module("counts").leave()

@check("1")
def test_sees(student):
    """It passes only on what the first left"""
    assert student.module("counts").sees()

@check("1")
def test_again(student):
    """It leaves a trace"""
    student.module("counts").leave()

@check("1")
def test_blind(student, marking):
    """It passes only without what the last left"""
    marking.score("blind", student.module("os").getpid())
    assert not student.module("counts").sees()

@check("1")
def test_patches_own(student, marking):
    """It replaces a function of the submission's, and adds a name"""
    marking.score("patches_own", student.module("os").getpid())
    student.patch("counts.error_of", student.stub(7))
    student.module("counts").added = 7

@check("1")
def test_own_replaced(student):
    """It passes only on what the last did"""
    counts = student.module("counts")
    assert hasattr(counts, "added") or counts.error_of(counts.sees) == 7

@check("1")
def test_patches(student):
    """It replaces a library's function"""
    student.patch("math.floor", student.stub(7))

@check("1")
def test_probes(student):
    """Its probe replaces another"""
    student.probes("changing").replace()

@check("1")
def test_replaced(student):
    """It passes only on a replacement"""
    assert 7 in (student.module("math").floor(0), student.module("math").ceil(0))
'''
HIDDEN = '''
from fairmark import check

@check("1")
def test_secret(student, marking):
    """It is hidden"""
    marking.score("secret", student.module("os").getpid())
'''
# What is set up on import, what leaves a trace, and what then sees it.
TRACES = {
    "nothing": ("", "pass", "False"),
    "global": ("n = 0", "global n; n += 1", "n"),
    "new global": ("", "globals()['n'] = 1", "'n' in globals()"),
    "deleted global": ("n = 0", "globals().pop('n', 0)", "'n' not in globals()"),
    "changed, then replaced": ("a = b = []", "global a; a.append(1); a = []", "b"),
    "nested list": ("d = {'a': [[]]}", "d['a'][0].append(1)", "d['a'][0]"),
    "default argument": ("def f(x=[]): return x", "f().append(1)", "f()"),
    "closure": ("f = (lambda x: lambda: x)([])", "f().append(1)", "f()"),
    "function attribute": ("def f(): pass", "f.n = 1", "hasattr(f, 'n')"),
    "class attribute": ("class A:\n    class B: n = 0", "A.B.n += 1", "A.B.n"),
    "static method": ("class A:\n    @staticmethod\n    def f(x={}): return x", "A.f()[1] = 1", "A.f()"),
    "slots": ("class A: __slots__ = 'n'\na = A()", "a.n = 1", "hasattr(a, 'n')"),
    "own pickling": ("class A:\n    def __getstate__(self): pass\na = A()", "a.n = 1", "hasattr(a, 'n')"),
    "cache": ("import functools\nf = functools.cache(abs)", "f(1)", "f.cache_info().currsize"),
    "array": ("import numpy\na = numpy.zeros(3)", "a[1] = 1", "a.any()"),
    "large array": ("import numpy\na = numpy.zeros(10**6)", "a[-1] = 1", "a.any()"),
    "iterator": ("i = iter([0, 1, 1])", "next(i)", "next(i)"),
    "generator": ("i = (n for n in range(9))", "next(i)", "next(i)"),
    "own generator": ("import random\nr = random.Random(1)", "r.random()", "r.random() > 0.5"),
    "random": ("import random\nrandom.seed(1)", "random.random()", "random.random() > 0.5"),
    "numpy's random": ("from numpy import random\nrandom.seed(1)", "random.rand()", "random.rand() > 0.5"),
    "builtins": ("import builtins", "builtins.n = 1", "hasattr(builtins, 'n')"),
    "library function": ("import os", "os.path.isabs = bool", "os.path.isabs('a')"),
    "library class": ("import fractions", "fractions.Fraction.n = 1", "hasattr(fractions.Fraction, 'n')"),
    "library list": ("import keyword", "keyword.kwlist.append('n')", "'n' in keyword.kwlist"),
    "library setting": ("import sys", "sys.setrecursionlimit(777)", "sys.getrecursionlimit() == 777"),
    "setting with a getter": (
        "import numpy",
        "numpy.set_printoptions(precision=1)",
        "str(numpy.array([0.25])) != '[0.25]'",
    ),
    "setter": (
        "from numpy import geterr, seterr as s",
        "s('raise')",
        "'raise' in geterr().values()",
    ),
    "decimal": ("import decimal", "decimal.getcontext().prec = 1", "decimal.Decimal(1) / 4 < 0.25"),
    "import": ("import sys", "import colorsys", "'colorsys' in sys.modules"),
    "variable": ("import os", "os.environ['N'] = '1'", "'N' in os.environ"),
    "directory": ("import os", "os.chdir('..')", "not os.path.exists('counts.py')"),
    "file": ("import os", "open('n', 'w').close()", "os.path.exists('n')"),
    "thread": (
        "import threading, time",
        "threading.Thread(target=time.sleep, args=[60], daemon=True).start()",
        "threading.active_count() > 1",
    ),
    "process": (
        "import os, time",
        "os.fork() or time.sleep(60)",
        "'No' not in error_of(os.waitpid, -1, 1)",
    ),
}
SOURCE = """
def error_of(function, *arguments):
    try:
        return str(function(*arguments))
    except OSError as error:
        return str(error)
{}
def leave():
    {}
def sees():
    return bool({})
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    course = shutil.copytree(COURSE, tmp_path_factory.mktemp("reuse") / "course")
    (course / "graders/tally/public/test_a_traces.py").write_text(CHECKS)
    (course / "graders/tally/public/changing.py").write_text(
        "def replace():\n    import math\n    math.ceil = lambda _: 7\n"
    )
    (course / "graders/tally/hidden/test_secret.py").write_text(HIDDEN)
    tally = Course(course).assignment("tally")
    solved = dict(flat_sources(tally, solved=True))

    def run(trace, **options):
        files = solved | {"counts.py": solved["counts.py"] + SOURCE.format(*trace).encode()}
        [result] = pool.mark([Job(student="sample", files=files, tasks=("1",), **options)])
        return result

    with LocalPool(tally, open_data(tally, None, 1), 1, jobs=1) as pool:
        yield run


def outcomes(result):
    return {check.id: check.outcome for check in result.checks}


@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_no_check_sees_what_another_left(mark, trace):
    found = outcomes(mark(trace))
    assert [name for name in found if found[name] != "passed"] == ["sees", "own_replaced", "replaced"]


@pytest.mark.slow
@pytest.mark.parametrize("name", list(TRACES)[1:])
def test_each_trace_would_be_seen_in_one_process(mark, name):
    setup, leave, sees = TRACES[name]
    assert outcomes(mark((setup, leave, f"leave() or {sees}")))["sees"] == "passed"


def test_clean_code_keeps_its_worker_unless_the_job_asks_otherwise(mark):
    for fresh, count in (False, 1), (True, 2):
        pids = mark(TRACES["nothing"], fresh_workers=fresh, first=("first", "secret")).scores
        assert len({pids["Task 1: first"], pids["Task 1: secret"]}) == count


@pytest.mark.parametrize("name", ["global", "new global", "class attribute"])
def test_a_name_of_the_submission_is_put_back_without_a_new_worker(mark, name):
    for earlier in ("first", "patches_own"):
        pids = mark(TRACES[name], first=(earlier, "blind")).scores
        assert pids[f"Task 1: {earlier}"] == pids["Task 1: blind"]


def test_a_setting_that_is_named_and_left_as_it_was_costs_no_new_worker(mark):
    trace = ("import sys\ndef main(): sys.setrecursionlimit(777)", "pass", "False")
    pids = mark(trace, first=("first", "blind")).scores
    assert pids["Task 1: first"] == pids["Task 1: blind"]


def test_no_worker_goes_from_a_hidden_check_to_a_public_one(mark):
    pids = mark(TRACES["nothing"], first=("secret", "first")).scores
    assert pids["Task 1: first"] != pids["Task 1: secret"]


def test_a_failure_that_unseen_state_caused_does_not_count(mark):
    """The cache of `re` is a library's own, which no snapshot looks into."""
    trace = ("import re", "re.compile('zq')", "'zq' in str(vars(re)[' _cache'.strip()])")
    assert outcomes(mark(trace))["blind"] == "passed"
