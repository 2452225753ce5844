"""A regrade runs only the checks that have changed, and gives what a first marking would."""

import json

import pytest

from tests.files import under, write

from .test_regrade import edit

NOTES_ITS_RUNS = """
import pytest

@pytest.fixture(autouse=True)
def note(request):
    with open(request.config.rootpath.parent / "runs", "a") as runs:
        print(request.node.originalname.removeprefix("test_"), file=runs)
"""
PUBLIC, RUBRIC = "graders/tally/public/test_examples.py", "graders/tally/rubric.toml"


@pytest.fixture
def regrade(command, here, work):
    """Marks a class. Gives a function that edits the course, marks again, and says which checks ran."""
    broken = work.right | {"scaling.py": "def normalise(:"}
    write(here / "class", under("1/", work.right) | under("2/", work.wrong) | under("3/", broken))
    write(here, {"graders/tally/conftest.py": NOTES_ITS_RUNS})
    write(here, {"graders/tally/hidden/importing.py": "from ..public import test_examples"})
    runs = here.parent / "runs"

    def results(out):
        command("mark", "tally", "class", "--out", out)
        found = [json.loads(path.read_bytes()) for path in sorted((here / out).glob("results/*.json"))]
        return [each | {"cpu_seconds": 0} for each in found]

    def run(file, old, new):
        edit(here / file, old, new)
        runs.write_text("")
        again = results("out")
        ran = set(runs.read_text().split())
        assert again == results("afresh") != first
        return ran

    first = results("out")
    assert "history" not in first[0]
    return run


def test_marks_and_weights_run_nothing(regrade, here):
    edit(here / RUBRIC, 'title = "Normalise rows"\nmarks = 3', 'title = "Rows"\nmarks = 30')
    edit(here / RUBRIC, "[late]", "[checks.longest_example]\nweight = 5\n\n[late]")
    assert regrade(PUBLIC, '@check("1"', '@check("1", weight=7') == set()


def test_an_edited_check_runs_alone(regrade):
    assert regrade(PUBLIC, '"horse\\n"', '"cart\\n"') == {"longest_example"}


def test_a_check_is_kept_while_its_edited_prerequisite_has_the_same_outcome(regrade):
    assert regrade(PUBLIC, '@check("3")', '@check("3", weight=5, hint="Rows.")') == {"normalise_example"}


def test_a_check_is_blocked_once_its_edited_prerequisite_fails(regrade, here):
    regrade(PUBLIC, "[0.25, 0.75]", "[0.75, 0.25]")
    checks = json.loads((here / "out/results/1.json").read_bytes())["checks"]
    assert [each["outcome"] for each in checks if each["task"] == "3"] == ["failed", "blocked"]


def test_an_edited_helper_runs_everything(regrade, here):
    ran = regrade(
        "graders/tally/conftest.py",
        "    with open",
        "    request.getfixturevalue('marking').score('n', 1)\n    with open",
    )
    assert {"longest_example", "normalise_example", "normalise_unseen"} < ran
