"""Building the zip, and the settings that it asks for."""

import re
import zipfile

import msgspec
import pytest

from fairmark.exports.gradescope.advice import Needs, advice
from fairmark.runtime.rubric import CheckRule, Limits


def build(fairmark, assignment, out, *options):
    return fairmark("gradescope", "tally", "--course", assignment.course.root, "--out", out, *options)


def test_the_command_writes_a_private_zip_and_names_the_settings(fairmark, own_tally, tmp_path):
    (own_tally.course.root / "requirements.txt").write_text(
        "# Ours\nNumPy >= 2\npyyaml\nanother_labs_library==1.0\n"
    )
    rubric = own_tally.rubric_file.read_text()
    own_tally.rubric_file.write_text(f'requires = ["numpy", "PyYAML"]\n{rubric}')
    (own_tally.course.root / "graders" / "other").mkdir()
    (own_tally.course.root / "graders" / "other" / "rubric.toml").write_text(rubric)
    (own_tally.course.root / "assignments" / "other").mkdir()
    (own_tally.course.root / "assignments" / "other" / "answer.py").touch()
    (own_tally.grader / ".token").touch()
    run = build(fairmark, own_tally, out := tmp_path / "new" / "autograder.zip", "--show-hidden", "visible")
    assert "Autograder points: 10.\nManual items, to add to the outline: 5.\n" in run.stdout, run.stderr
    assert "0.5 CPU, 0.75 GB (the default)" in run.stdout and "Timeout: 10 minutes" in run.stdout
    assert 40 < int(re.search(r"took (\d+) MB", run.stdout)[1]) < 250
    assert out.stat().st_mode & 0o077 == 0 and list(out.parent.iterdir()) == [out]
    with zipfile.ZipFile(out) as archive:
        assert all(
            archive.getinfo(name).external_attr >> 16 & 0o100 for name in ("setup.sh", "run_autograder")
        )
        assert b'"hidden":"visible"' in archive.read("autograder.json")
        requirements = archive.read("requirements.txt").decode().splitlines()
        names = archive.namelist()
    assert requirements == ["NumPy>=2", "pyyaml"]
    assert not [name for name in names if re.search(r"/other/|variants/|\.token|\.pyc", name)]
    # setup.sh copies this folder to where students' code can read it.
    assert [name for name in names if name.startswith("fairmark/bundled")] == [
        "fairmark/bundled/requirements.txt"
    ]


def test_a_reference_that_loses_marks_leaves_the_old_zip(fairmark, own_tally, autograder, tmp_path):
    (out := tmp_path / "autograder.zip").write_bytes(autograder.read_bytes())
    counts = own_tally.reference / "counts.py"
    counts.write_text(counts.read_text().replace(".lower()", ""))
    run = build(fairmark, own_tally, out)
    assert run.returncode == 1 and "lost marks on counts_example" in run.stderr
    assert out.read_bytes() == autograder.read_bytes()


def test_another_file_is_not_overwritten(fairmark, tally, tmp_path):
    (out := tmp_path / "submissions.zip").write_text("precious")
    assert "not an autograder" in build(fairmark, tally, out).stderr
    assert out.read_text() == "precious"


@pytest.mark.parametrize(
    ("memory_mb", "cpu_seconds", "cap", "container", "timeout"),
    [
        (600, 10, 10, "0.5 CPU, 0.75 GB", "10 minutes, enough"),
        (700, 10, 10, "1.0 CPU, 1.5 GB", "10 minutes, enough"),
        (600, 300, 10, "0.5 CPU, 0.75 GB", "20 minutes, enough"),
        (600, 10, 1500, "1.0 CPU, 1.5 GB", "30 minutes, enough"),
        (4000, 10, 2400, "4.0 CPU, 6 GB", "40 minutes, the longest. Code that loops in task 3"),
    ],
)
def test_the_smallest_settings_that_fit(tally, pool, memory_mb, cpu_seconds, cap, container, timeout):
    checks = {"normalise_unseen": CheckRule(cpu_seconds=cap)}
    rubric = msgspec.structs.replace(tally.rubric, checks=checks, limits=Limits())
    said = "\n".join(advice(rubric, Needs(memory_mb, cpu_seconds, pool.blank(""))))
    assert f"Container: {container}" in said and f"Timeout: {timeout}" in said


def test_too_much_memory_for_any_container_is_said(tally, pool):
    assert "more memory than Gradescope offers" in advice(tally.rubric, Needs(5000, 1, pool.blank("")))[-1]
