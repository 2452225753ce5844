"""The sample cache."""

import subprocess
import sys

import pytest

from fairmark.data import sets
from fairmark.data.sets import open_data
from fairmark.runtime.errors import UserError

GENERATOR = """
    from pathlib import Path
    from .shared import GREETING

    def sample(out, seed):
        with Path(__file__).parents[2].joinpath("runs").open("a") as runs:
            runs.write("x")
        for part, text in (("public", GREETING), ("hidden", str(seed))):
            (out / part).mkdir()
            (out / part / "a.txt").write_text(text)
"""
OPEN = """
import sys
from pathlib import Path
from fairmark.course.layout import Course
from fairmark.data.sets import open_data
print(open_data(Course(Path(sys.argv[1])).assignment("one"), None, int(sys.argv[2])).hidden, flush=True)
sys.stdin.read()
print(sorted({"numpy", "filelock", "pooch", "resources"} & set(sys.modules)))
"""


@pytest.fixture
def course(make_course, cache):
    return make_course(["one", "two"], one=GENERATOR, shared="GREETING = 'hello'")


def runs(course):
    return len((course.root.parent / "runs").read_text())


def opener(course, seed):
    """Another process, which opens the sample and lives until its input is closed."""
    command = [sys.executable, "-c", OPEN, str(course.root), str(seed)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_the_seed_changes_the_hidden_part_alone(course):
    first, second = (open_data(course.assignment("one"), None, seed) for seed in (1, 2))
    assert (first.name, first.real, first.digest) == ("sample", False, second.digest)
    assert first.hidden_digest != second.hidden_digest
    assert (second.hidden / "a.txt").read_text() == "2"


def test_a_sample_is_remade_only_when_its_own_generator_changes(course, make_course):
    before = open_data(course.assignment("one"), None, 1)
    make_course([], two="", two_pages="")
    assert (open_data(course.assignment("one"), None, 1), runs(course)) == (before, 1)
    make_course([], shared="GREETING = 'goodbye'")
    assert (open_data(course.assignment("one"), None, 1).public / "a.txt").read_text() == "goodbye"


def test_an_assignment_with_no_generator_has_empty_folders(course):
    data = open_data(course.assignment("two"), None, 1)
    assert [*data.public.iterdir(), *data.hidden.iterdir()] == []


def test_processes_that_start_together_share_one_generation(course):
    processes = [opener(course, 1) for _ in range(3)]
    assert len({process.communicate()[0].split("\n")[0] for process in processes}) == 1
    assert runs(course) == 1


def test_a_cache_hit_imports_nothing_heavy(course):
    open_data(course.assignment("one"), None, 1)
    assert opener(course, 1).communicate()[0].endswith("[]\n")


def test_pruning_spares_a_sample_that_is_in_use(course, cache, monkeypatch):
    monkeypatch.setattr(sets, "KEPT", 1)
    stale = opener(course, 1).communicate()[0].split("\n")[0]
    with opener(course, 2) as running:
        in_use = running.stdout.readline().strip()
        latest = open_data(course.assignment("one"), None, 3)
        left = {str(path) for path in cache.glob("samples/one/*/one/hidden")}
        running.communicate()
    assert left == {in_use, str(latest.hidden)}
    assert stale not in left


def test_a_failed_generator_names_its_line_and_leaves_nothing(make_course, cache):
    course = make_course(["one"], one="def sample(out, seed):\n    1 / 0")
    with pytest.raises(UserError, match=r"ZeroDivisionError.*one\.py:2"):
        open_data(course.assignment("one"), None, 1)
    assert not [path for path in cache.glob("samples/one/*") if path.is_dir()]
