"""`pytest graders/`, run as a user runs it."""

import shutil
import subprocess
import sys

import pytest

from .tools import with_body


@pytest.fixture
def run(pytester, own_tally, monkeypatch):
    monkeypatch.chdir(own_tally.course.root)
    return pytester.runpytest_subprocess


def test_the_reference_gets_a_table_of_full_marks(run):
    result = run("graders/")
    result.assert_outcomes(passed=8)
    result.stdout.fnmatch_lines(
        ["*marks: tally, on the data set sample*", "1 *Count words* 3 / 3 *", "Total* 10 / 10*"]
    )


def test_another_submission_is_marked_and_its_text_stays_text(run, solved, tmp_path):
    (folder := tmp_path / "sample").mkdir()
    for name, text in with_body(solved, "raise ValueError('\\x1b[2J')").items():
        (folder / name).write_bytes(text)
    result = run("graders/", "--submission", folder)
    result.assert_outcomes(passed=6, failed=2)
    result.stdout.fnmatch_lines(["  Tried: count_words('A cat a')", "Total* 7 / 10*"])
    assert "\x1b" not in result.stdout.str()


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)], ids=["last", "first"])
def test_no_file_of_a_submission_runs_in_pytest_itself(own_tally, solved, tmp_path, order):
    (folder := tmp_path / "sample").mkdir()
    spy = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    files = dict.fromkeys(["conftest.py", "test_mine.py", "plugin.py", "__init__.py"], spy)
    files["pytest.ini"] = b"[pytest]\npythonpath = .\naddopts = -p plugin"
    for name, text in (solved | files).items():
        (folder / name).write_bytes(text)
    parts = [["graders/"], ["--submission", folder]][order]
    command = [sys.executable, "-P", "-m", "pytest", *parts[0], *parts[1]]
    done = subprocess.run(command, cwd=own_tally.course.root, capture_output=True, text=True)
    assert "10 / 10" in done.stdout and not (tmp_path / "ran").exists(), done.stdout + done.stderr


def test_a_submission_may_be_a_zip(run, solved, tmp_path):
    (folder := tmp_path / "sample" / "my work").mkdir(parents=True)
    for name, text in solved.items():
        (folder / name).write_bytes(text)
    archive = shutil.make_archive(tmp_path / "sample", "zip", folder.parent)
    run("graders/", "--submission", archive).stdout.fnmatch_lines(["Total* 10 / 10*"])


def test_a_blocked_check_fails_after_its_cause_and_is_no_error(run, solved, tmp_path):
    (folder := tmp_path / "sample").mkdir()
    for name, text in (solved | {"scaling.py": b"def normalise(x): return None"}).items():
        (folder / name).write_bytes(text)
    result = run("graders", "-k", "normalise_unseen", "--submission", folder)
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(
        ["*: failed, 3 marks lost", "*other matrices (not run)", "*1 failed, 1 blocked"]
    )
    result.stdout.no_fnmatch_line("*Warning*")


@pytest.mark.parametrize(
    "choice",
    [("graders", "-k", "normalise_unseen"), ("graders/tally/hidden/test_unseen.py::test_normalise_unseen",)],
)
def test_one_check_keeps_its_marks_and_prerequisite(run, choice):
    result = run(*choice)
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["Total* 3 / 3*", "Not run: unselected checks, worth 7 more marks."])


def test_a_wrong_folder_is_one_line(run):
    result = run("graders", "--submission", "absent")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["ERROR: --submission absent: there is no such folder"])
