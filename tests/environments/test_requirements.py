"""Reading requirements.txt, and narrowing it to what a rubric needs."""

import platform

import pytest

from fairmark.authoring.release import release
from fairmark.course.environment import Environment, EnvironmentRecord
from fairmark.course.layout import Course
from fairmark.course.requirements import read_requirements, requirements_of
from fairmark.data.sets import open_data
from fairmark.runtime.errors import UserError

SAVED = """# Autumn term
--extra-index-url https://example.org/simple

NumPy == 2.6.0  # arrays
scikit_learn[tests]>=1.9 \\
    --hash=sha256:00 \\
    --hash=sha256:11
-r more.txt
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_as_people_save_it(tmp_path, encoding, newline):
    (tmp_path / "requirements.txt").write_text(SAVED, encoding, newline=newline)
    (tmp_path / "more.txt").write_text('gensim; python_version < "3.14"')
    needs = read_requirements(tmp_path / "requirements.txt")
    assert needs.names == ["numpy", "scikit-learn", "gensim"]
    assert needs.options == ["--extra-index-url https://example.org/simple"]
    assert [len(needs.on(python)) for python in ("3.13.2", "3.15.0")] == [3, 2]


@pytest.mark.parametrize("line", ["numpy=2.6", "-e .", "-r absent.txt", "-r requirements.txt"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "requirements.txt").write_text(f"# Ours\n{line}\n")
    with pytest.raises(UserError, match=r"requirements\.txt:2: "):
        read_requirements(tmp_path / "requirements.txt")


@pytest.mark.parametrize(
    ("bound", "allowed"),
    [("<3.14", ["3.13.2"]), ("3.14", ["3.14.8"]), ("==3.14", ["3.14.8"]), ("<=3.14", ["3.13.2", "3.14.8"])],
)
def test_a_bound_on_python_is_about_minor_versions(rubric, bound, allowed):
    needs = requirements_of(rubric(f'python = "{bound}"'))
    assert [each for each in ("3.12.9", "3.13.2", "3.14.8", "3.15.1") if needs.allows(each)] == allowed


@pytest.mark.parametrize(
    ("key", "complaint"), [('requires = ["pandsa"]', "does not list 'pandsa'"), ('python = "new"', "a bound")]
)
def test_a_mistake_in_the_rubric_is_located(rubric, key, complaint):
    with pytest.raises(UserError, match=rf"rubric\.toml:1: .*{complaint}"):
        requirements_of(rubric(key))


def test_only_the_assignment_that_needs_gensim_is_kept_to_an_older_python():
    course = Course.bundled()
    for needs in (requirements_of(course.assignment(name)) for name in course.names()):
        assert needs.allows("3.15.0") == ("gensim" not in needs.names)


def test_a_library_on_pythonpath_is_not_part_of_the_running_environment(tmp_path, monkeypatch):
    (tmp_path / "extra-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert Environment.running().installed["extra"] == "1.0"
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "extra" not in Environment.running().installed


def test_a_record_has_the_libraries_that_libraries_need_and_reads_back(tally, tmp_path):
    record = Environment.running().record(requirements_of(tally))
    assert record.python == platform.python_version()
    assert "pluggy" in record.libraries and "ruff" not in record.libraries
    (tmp_path / "environment.txt").write_text(record.as_text())
    assert EnvironmentRecord.read(tmp_path / "environment.txt") == record


def test_a_skeleton_lists_its_own_libraries_and_no_others(rubric, tmp_path):
    assignment = rubric('requires = ["pyyaml"]')
    assignment.course.requirements.write_text("PyYAML>=6\ntorch==1.0\n")
    release(assignment, open_data(assignment, None, 1), 1, tmp_path / "out", solved=True)
    listed = read_requirements(tmp_path / "out" / "requirements.txt").names
    assert listed == ["pyyaml", "msgspec", "numpy", "psutil", "pytest", "pytest-timeout"]


@pytest.mark.parametrize("file", ["assignments/tally/words.py", "graders/tally/hidden/test_unseen.py"])
def test_a_release_that_imports_an_unlisted_library_is_refused(own_tally, tmp_path, file):
    optional = "try:\n    import absent\nexcept ImportError:\n    pass\n"
    with (own_tally.course.root / file).open("a") as source:
        source.write(f"\n{optional}\n\ndef unused():\n    import yaml\n")
    with pytest.raises(UserError, match=r"not released; .*\.py:\d+ imports yaml, which is not a listed"):
        release(own_tally, open_data(own_tally, None, 1), 1, tmp_path / "out", solved=False)
    assert not (tmp_path / "out").exists()
