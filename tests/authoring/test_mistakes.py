"""An author's mistake names its file and line."""

import pytest

from fairmark.authoring.handout import render_handout
from fairmark.authoring.scaffold import start_assignment
from fairmark.authoring.verify import Options, Verification
from fairmark.course.layout import Course
from fairmark.runtime.errors import UserError

RUBRIC = "graders/lab/rubric.toml"
PUBLIC = "graders/lab/public/test_examples.py"
VARIANTS = "graders/lab/variants/mistakes.toml"


@pytest.fixture
def lab(tmp_path):
    start_assignment(Course(tmp_path), "lab", None)
    return Course(tmp_path).assignment("lab")


def complaints(lab):
    try:
        findings = Verification(lab, Options(only=["handout", "reference"], jobs=1)).findings()
        return "\n".join(line for each in findings if not each.ok for line in (each.summary, *each.details))
    except UserError as error:
        return str(error)


@pytest.mark.parametrize(
    ("name", "old", "new", "line"),
    [
        (RUBRIC, "marks = 6", "mark = 6", 12),
        (RUBRIC, "exercises.py", "exercise.py", 2),
        (RUBRIC, 'files = ["exercises.py"]', "", 1),
        (PUBLIC, '@check("2")', "@check", 12),
        (PUBLIC, '@check("2")', "@check(2)", 12),
        (PUBLIC, "test_centre_of_three", "centre_of_three", 12),
        (PUBLIC, "test_centre_of_three", "test_mean_of_two", 12),
        (PUBLIC, "three(student):", "three(student)", 13),
        (PUBLIC, "three(student):", "three(studnet):", 12),
        (RUBRIC, "files = [", 'preload = ["nonesuch"]\nfiles = [', 2),
        (PUBLIC, ".centre(", ".center(", 12),
        (VARIANTS, "fails =", "fail =", 4),
        (VARIANTS, '"mean_of_two"', "1", 4),
        (VARIANTS, '"mean_of_two"', '"mean_of_2"', 3),
        ("spec/lab.md", "{{total}}", "{{totl}}", 1),
    ],
)
def test_a_mistake_is_located(lab, name, old, new, line):
    path = lab.course.root / name
    path.write_text(path.read_text().replace(old, new))
    assert f"{path}:{line}" in complaints(lab)


def test_checks_in_a_file_that_pytest_ignores(lab):
    path = (lab.grader / "hidden" / "test_unseen.py").rename(lab.grader / "hidden" / "unseen.py")
    assert f"{path}:6: a file of checks is called test_*.py" in complaints(lab)


def test_a_handout_keeps_braces_of_its_own(lab):
    own = r'$x^{{2}}$ and f"{{name}}" and {{}}'
    lab.handout.write_text(lab.handout.read_text() + own)
    assert render_handout(lab).endswith(own)
