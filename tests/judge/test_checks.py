"""The API that authors write checks with, and their mistakes."""

import pytest

from fairmark.runtime.errors import UserError
from fairmark.runtime.job import Job

from .tools import add_checks, check_named, mark, outcomes, pool_for, with_body

EXTRA = b"""
import enum, sys

class Kind(enum.Enum):
    A = "a"

class Box:
    def __init__(self, items): self.items = items
    def grow(self): self.items.append(Kind.A)
    @staticmethod
    def make(): return 1

class Refusal(KeyError): pass
def refuse(): raise Refusal("no")
def blank(): raise NotImplementedError
def spin(n): return sum(range(n))
"""
SCRIPT = b"""
import atexit, os, sys
atexit.register(print, "bye")
left_open = open("note.txt", "w"); left_open.write("kept")
print(__name__, sys.argv, input(), "counts" in sys.modules, flush=True)
os.write(1, b"raw\\n")
sys.exit("oops")
"""
CHECKS = r"""
from hypothesis import given, strategies as st

def one(function):
    function.__doc__ = "A title"
    return check("1", hint="usual")(function)

@one
def test_handles(student):
    counts = student.module("counts")
    items = student.keep([1])
    box = counts.Box(items)
    box.grow()
    assert student.fetch(items) == [1, counts.Kind.A] and student.attribute(box, "items") is items
    assert student.is_instance(box, counts.Box) and student.type_name(box) == "Box" and len(items) == 2
    assert not hasattr(box, "absent") and box != counts.Box([1])
    student.patch("counts.Box.make", student.stub(7))
    assert box.make() == 7
    with expect_raises("Refusal", "'no'"):
        counts.refuse()
    with pytest.raises(KeyError, match="no"):
        counts.refuse()

@one
def test_aliases(student):
    student.patch("words.split_words", stub := student.stub(["x"]))
    assert student.module("counts").count_words("A") == {"x": 1} and stub.calls == [(("a",), {})]

@one
def test_program(student):
    done = student.run("script.py", "a b", stdin="typed\n", check=False)
    assert (done.status, done.stderr, student.read("note.txt")) == (1, "oops\n", b"kept")
    expect_text(done.stdout, "__main__ ['script.py', 'a b'] typed False\nraw\nbye\n")

@one
def test_swallowed_blank(student):
    with pytest.raises(BaseException):
        student.module("counts").blank()

@one
def test_truthy_handle(student):
    assert student.module("counts").Box([])

@one
def test_upset(student):
    student.module("counts").Box.make()["key"]

@one
def test_skipped(student):
    pytest.skip()

@one
def test_author_typo(student):
    student.module("counts").Box.make() + undefined

@pytest.fixture
def broken():
    raise ValueError("set-up")

@one
def test_set_up_fails(student, broken):
    student.module("counts")

@one
@pytest.mark.parametrize("n", [1, 2, 3])
def test_cases(student, n):
    assert student.module("counts").spin(n) != 1, f"case {n}"

@one
def test_no_credit(student, marking):
    student.module("counts"), marking.award(0)

@one
def test_too_much_credit(student, marking):
    student.module("counts"), marking.award(1.5)

@one
def test_near_threshold(student, marking):
    student.module("counts"), marking.threshold("accuracy", 0.895, [[0.8, 0.5], [0.9, 1]])

@one
def test_fast(student):
    spin = student.module("counts").spin
    student.expect_speed("spin", 50, [lambda: spin(10)])

@one
def test_slow(student):
    spin = student.module("counts").spin
    student.expect_speed("spin", 1, [lambda: spin(10**7)])

@one
@given(st.integers(0, 1000))
def test_property(student, n):
    assert student.module("counts").spin(n) < 45, "too big"
"""


@pytest.mark.parametrize("forks", [True, False], ids=["forked", "spawned"])
def test_each_kind_of_check_ends_as_it_should(own_tally, solved, monkeypatch, forks):
    add_checks(own_tally, CHECKS)
    solved |= {"counts.py": solved["counts.py"] + EXTRA, "script.py": SCRIPT}
    monkeypatch.setenv("FAIRMARK_NO_FORK", "" if forks else "1")
    with pool_for(own_tally, isolation="sandbox" if forks else "none") as pool:
        result = mark(pool, solved, tasks=("1",))
    ended = {check.id: check.outcome for check in result.checks if check.outcome != "passed"}
    failed = dict.fromkeys(["truthy_handle", "upset", "cases", "no_credit", "slow", "property"], "failed")
    errors = dict.fromkeys(["skipped", "author_typo", "set_up_fails", "too_much_credit"], "error")
    assert ended == failed | errors | {"swallowed_blank": "not_attempted"}, result.checks
    assert (result.status, result.total, result.max) == ("error", None, 3)
    assert check_named(result, "skipped").marks is None and check_named(result, "no_credit").marks == 0
    near = check_named(result, "near_threshold")
    assert near.marks == near.max_marks / 2 and any("0.8950" in reason for reason in result.reviews)
    assert check_named(result, "cases").message == "case 2"
    assert check_named(result, "property").tried.endswith("spin(10)")


def test_a_failure_says_what_was_tried_expected_and_where(pool, solved):
    check = check_named(
        mark(pool, with_body(solved, "print('hello'); return {'a': 1, 'cat': 1}")), "counts_example"
    )
    assert check.tried == "count_words('A cat a')"
    assert check.message.startswith("In the result, at ['a']: expected 2, but got 1.")
    assert [(each.file, each.function) for each in check.code] == [("counts.py", "count_words")]
    assert (check.hint, check.output) == ("Upper and lower case are the same word.", "hello\n")


def test_outcomes_do_not_depend_on_other_checks_or_on_jobs(tally, pool, solved):
    files = with_body(solved, "return {text: 1}")
    whole = mark(pool, files, reveal=True)
    alone = [check for task in "1234" for check in mark(pool, files, tasks=(task,), reveal=True).checks]
    assert alone == whole.checks
    with pool_for(tally, jobs=3) as parallel:
        results = list(parallel.mark(Job(student=str(n), files=files, reveal=True) for n in range(5)))
    assert [result.checks for result in results] == [whole.checks] * 5


def test_hidden_inputs_follow_the_seed_and_public_ones_do_not(tally, pool, solved):
    files = with_body(solved, "return {}")
    with pool_for(tally, seed=2) as other:
        pair = [mark(each, files, reveal=True) for each in (pool, other)]
    assert len({check_named(result, "counts_example").tried for result in pair}) == 1
    assert len({check_named(result, "counts_unseen").tried for result in pair}) == 2


def test_the_rubric_reweights_and_drops_checks(own_tally, solved):
    with own_tally.rubric_file.open("a") as rubric:
        rubric.write("[checks.counts_example]\nweight = 4\n[checks.normalise_example]\nweight = 0\n")
    with pool_for(own_tally) as pool:
        result = mark(pool, with_body(solved, "if 'UNSEEN' in text: return {}"))
    assert result.total == 9 and outcomes(result, "3") == {"passed"}
    assert [check.max_marks for check in result.checks if check.task == "3"] == [3]


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ('@check("9")\ndef test_x(student): "Title"', r"test_added.py:4: the rubric has no task '9'"),
        ('def test_x(student): "Title"', r"test_added.py:4: test_x needs @check"),
        ('@check("1")\ndef test_x(student): pass', r"test_added.py:4: test_x needs a docstring"),
        ('@check("1", requires=["counts_unseen"])\ndef test_x(student): "T"', "cannot require the hidden"),
        ('@check("1", requires=["x"])\ndef test_x(student): "T"', "require each other"),
        ('@check("1")\ndef test_top_unseen(student): "T"', "also defined at"),
        ("import absent_module", r"test_added.py:4: ModuleNotFoundError"),
        ("def test_x(:", r"test_added.py:4: SyntaxError"),
    ],
)
def test_a_mistake_in_a_check_names_its_line(own_tally, source, says):
    add_checks(own_tally, source)
    with pytest.raises(UserError, match=says), pool_for(own_tally) as pool:
        pool.blank("sample")


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (
            'title = "The commonest word"\nmarks = 2',
            'title = "x"\nmarks = "two"',
            r"rubric.toml:16: Expected `float`",
        ),
        ("disk_mb", "disc_mb", r"rubric.toml:44: .*unknown field `disc_mb`"),
        ("[late]", "[checks.absent]\nweight = 1\n[late]", r"rubric.toml:34: there is no check 'absent'"),
        ('id = "2"', "id = ", r"rubric.toml.*line 14"),
        ('["numpy"]', '["numpie"]', "No module named 'numpie'"),
    ],
)
def test_a_mistake_in_the_rubric_names_its_line(own_tally, solved, old, new, says):
    own_tally.rubric_file.write_text(own_tally.rubric_file.read_text().replace(old, new))
    with pytest.raises(UserError, match=says), pool_for(own_tally) as pool:
        mark(pool, solved)


def test_a_judge_that_dies_gives_an_error_and_the_next_job_is_marked(own_tally, solved):
    source = """
    @check("1")
    def test_x(student):
        "T"
        if "die.py" in student.files: __import__("os")._exit(1)
    """
    add_checks(own_tally, source)
    with pool_for(own_tally) as pool:
        dead, alive = mark(pool, solved | {"die.py": b""}), mark(pool, solved)
    assert (dead.status, dead.total, {check.outcome for check in dead.checks}) == ("error", None, {"error"})
    assert alive.total == 10


def test_a_check_may_say_what_it_tried(own_tally, solved):
    source = '''
    @check("1")
    def test_told(student):
        """A title"""
        student.trying("count_words on a long novel")
        assert student.module("counts").count_words("a") == {}
    '''
    add_checks(own_tally, source)
    with pool_for(own_tally) as pool:
        assert check_named(mark(pool, solved), "told").tried == "count_words on a long novel"


def test_calls_of_probes_are_shown_only_if_there_are_no_others(own_tally, solved):
    source = """
    @check("1")
    def test_both(student):
        "T"
        for _ in range(2):
            student.module("counts").count_words("a")
        for number in range(5):
            student.probes("own").same(number)
        fail("No.")

    @check("1")
    def test_probe_alone(student):
        "T"
        student.probes("own").same(7)
        fail("No.")
    """
    add_checks(own_tally, source)
    (own_tally.grader / "public" / "own.py").write_text("def same(x): return x")
    with pool_for(own_tally) as pool:
        result = mark(pool, solved)
    both, alone = check_named(result, "both"), check_named(result, "probe_alone")
    assert (both.tried, alone.tried) == ("count_words('a')", "same(7)")
    assert (both.code[0].function, alone.cause) == ("count_words", "both")


def test_a_wrong_answer_is_laid_to_the_function_of_its_task(own_tally, solved):
    source = """
    @check("1")
    def test_x(student):
        "T"
        student.module("counts").count_words("a")
        student.module("scaling").normalise(np.ones((1, 1)))
        fail("No.")
    """
    add_checks(own_tally, source)
    with pool_for(own_tally) as pool:
        assert check_named(mark(pool, solved), "x").code[0].function == "count_words"


EACH_TASK = '''
@pytest.mark.parametrize("word", ["a", "b"])
@pytest.mark.parametrize("task", [pytest.param(task, marks=check(task)) for task in "12"])
def test_rule(student, task, word):
    """Task {task} keeps the rule"""
    student.module("counts")
    assert (task, word) != ("2", "b")

@check("1", after=["1_rule", "2_rule"])
def test_follows(marking):
    """It runs after a failure"""
    assert marking.failed_earlier == ["2_rule"]
'''


def test_a_case_may_be_a_check_and_a_check_may_run_after_another(own_tally, solved):
    add_checks(own_tally, EACH_TASK)
    with pool_for(own_tally) as pool:
        whole, one_task = mark(pool, solved), mark(pool, solved, tasks=("1",))
    first, second = check_named(whole, "1_rule"), check_named(whole, "2_rule")
    assert (first.task, first.title, first.outcome) == ("1", "Task 1 keeps the rule", "passed")
    assert (second.task, second.outcome) == ("2", "failed")
    assert check_named(whole, "follows").outcome == check_named(one_task, "follows").outcome == "passed"
