import subprocess
import sys

import pytest

from fairmark.course.layout import Course
from fairmark.course.sources import flat_sources
from fairmark.runtime.errors import UserError

RUBRIC = """title = "Sums"
files = ["sums.py"]
provided = ["given.py"]
solution_only = ["survey.py"]
tasks = [{ id = "1", title = "Add", marks = 1 }, { id = "2", title = "Halve", marks = 1 }]
"""
SUMS = '''from . import given, survey as s
from .given import ONE

# BEGIN SOLUTION
import math

# END SOLUTION


def add(a: int, b: int) -> int:
    """The sum."""
    # BEGIN SOLUTION 1
    # the secret
    return a + b
    # END SOLUTION


class Halver:
    # BEGIN SOLUTION 2
    @staticmethod
    def _two():
        return 2

    # END SOLUTION


def halve(a):
    # BEGIN SOLUTION 2
    return math.floor(a / Halver._two())
    # END SOLUTION
'''
BLANK = '''import given, survey as s
from given import ONE


def add(a: int, b: int) -> int:
    """The sum."""
    raise NotImplementedError("Task 1")


class Halver:
    pass


def halve(a):
    raise NotImplementedError("Task 2")
'''


@pytest.fixture
def sums(tmp_path):
    def write(source, given="ONE = 1\n"):
        assignment_files = {"sums.py": source, "given.py": given, "survey.py": "", "notes.py": "secret = 1"}
        files = {f"assignments/sums/{name}": text for name, text in assignment_files.items()}
        for name, text in (files | {"graders/sums/rubric.toml": RUBRIC}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        return Course(tmp_path).assignment("sums")

    return write


@pytest.mark.parametrize("source", [SUMS, "\ufeff" + SUMS.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_blank_keeps_signatures_and_only_listed_files(sums, source):
    assert flat_sources(sums(source), solved=False) == {"sums.py": BLANK.encode(), "given.py": b"ONE = 1\n"}


def test_solved_has_everything_but_the_markers(sums):
    sources = flat_sources(sums(SUMS), solved=True)
    assert set(sources) == {"sums.py", "given.py", "survey.py"}
    assert sources["sums.py"].decode().splitlines()[2:] == [
        line for line in SUMS.splitlines()[2:] if "SOLUTION" not in line
    ]


def test_blanking_a_task_keeps_helpers_and_other_tasks(sums):
    source = flat_sources(sums(SUMS), solved=True, blank=["2"])["sums.py"].decode()
    assert "return a + b" in source and "def _two" in source
    assert source.endswith('def halve(a):\n    raise NotImplementedError("Task 2")\n')


@pytest.mark.parametrize(
    "marker",
    [
        "#BEGIN SOLUTION 1",
        "### BEGIN SOLUTION",
        "# begin solution 1",
        "# BEGIN SOLUTON 1",
        "# BEGIN_SOLUTION 1",
        "# BEGIN  SOLUTION 1",
        "# BEGIN SOLUTIONS 1",
        "# BEGIN SOLUTION: 1",
        "# START SOLUTION",
        "# SOLUTION",
        "# Solution begins",
        "# end of solution",
        "# END SOLUTION 1",
    ],
)
def test_a_near_miss_is_an_error(sums, marker):
    with pytest.raises(UserError, match=r"sums\.py:2: .* is not `# BEGIN SOLUTION TASK`"):
        flat_sources(sums(f"def f():\n    {marker}\n    return 1\n"), solved=False)


@pytest.mark.parametrize("prose", ["# The solution is unique.", "# Solution of Ax = b", "# end of the loop"])
def test_prose_is_not_a_marker(sums, prose):
    assert flat_sources(sums(f"{prose}\n"), solved=False)["sums.py"].decode() == f"{prose}\n"


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ("def f():| <1| x", "2: BEGIN SOLUTION has no END"),
        ("def f():| <1| x| <2| y| >", "2: BEGIN SOLUTION has no END"),
        ("def f():| x| >", "3: END SOLUTION has no BEGIN"),
        ("def f():| <9| x| >", "2: no task '9'"),
        ("def f():| <| x| >", "2: name the task"),
        ("def f():| x <1| y| >", "2: a marker needs a line of its own"),
        ('def f():| """| <1| """| x', "3: this marker is inside a string"),
        ("def f():| x| <1| >", "3: the markers must enclose"),
        ("def f():| x = [| <1| 1,| >| ]", "3: the markers must enclose"),
        ("def f():| <1| if x:|  y| >|  z", "2: the markers must enclose"),
        ("def f():| if x:|  <1|  y| else:|  z|  >", "3: the markers must enclose"),
        ("def f():| <1| x|def g():| y| >", "2: the markers must enclose"),
        ("@cache|<1|def f():| x|>", "2: the markers must enclose"),
        ("x|from ..other import y", "2: students will not have ..other"),
        ("import assignments.sums.given", "1: students will not have"),
        ("x|def f(:", "2: invalid syntax"),
    ],
)
def test_a_mistake_names_its_line(sums, lines, complaint):
    source = lines.replace("|", "\n").replace("<", "# BEGIN SOLUTION ").replace(">", "# END SOLUTION")
    with pytest.raises(UserError, match=f"sums.py:{complaint}"):
        flat_sources(sums(source + "\n"), solved=False)


def test_a_provided_file_cannot_hold_a_solution(sums):
    with pytest.raises(UserError, match=r"given\.py:4: students get a provided file whole"):
        flat_sources(sums("", given=SUMS), solved=False)


def test_a_listed_file_must_exist(sums):
    assignment = sums("")
    (assignment.reference / "given.py").unlink()
    with pytest.raises(UserError, match=r"rubric\.toml:3: .* has no file given\.py"):
        flat_sources(assignment, solved=True)


def test_a_second_run_does_not_import_libcst(sums):
    assignment = sums(SUMS)
    flat_sources(assignment, solved=True)
    script = f"""import sys, pathlib
from fairmark.course.sources import flat_sources
from fairmark.course.layout import Course
flat_sources(Course(pathlib.Path({str(assignment.course.root)!r})).assignment("sums"), solved=False)
assert "libcst" not in sys.modules"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
