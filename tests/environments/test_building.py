"""Environments that uv really builds. fairmark's own few libraries come from the package index."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from fairmark.course.pythons import pythons_for
from fairmark.course.requirements import requirements_of
from fairmark.course.venvs import environment_for
from fairmark.runtime.errors import UserError


@pytest.fixture(autouse=True)
def environments(tmp_path, monkeypatch):
    """Where they are built: an empty cache for fairmark, while uv keeps its own."""
    from platformdirs import user_cache_path

    monkeypatch.setenv("UV_CACHE_DIR", os.environ.get("UV_CACHE_DIR") or str(user_cache_path("uv")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "fairmark" / "environments"


def test_the_running_environment_is_used_if_it_fits(own_tally, environments):
    own_tally.course.requirements.write_text('numpy>=2\nabsent; python_version < "3"\n')
    assert environment_for(own_tally).executable == sys.executable
    assert not environments.exists()


@pytest.mark.parametrize(
    ("keys", "requirements", "complaint"),
    [
        ('python = "<3.12"', "", "asks for Python <3.12; fairmark needs 3.13 or later"),
        (f'python = ">3.{sys.version_info.minor + 5}"', "", r"needs Python 3\.\d+, .*install it"),
        (
            "",
            "--no-index\nabsent-library==1.0",
            "cannot install the libraries of tally on Python .*absent-library",
        ),
    ],
)
def test_what_cannot_be_had_is_named_in_one_line(rubric, environments, keys, requirements, complaint):
    (assignment := rubric(keys)).course.requirements.write_text(requirements)
    with pytest.raises(UserError, match=complaint) as refusal:
        environment_for(assignment)
    assert "\n" not in str(refusal.value) and not list(environments.glob("*/*/"))


@pytest.mark.timeout(900)
def test_a_class_is_marked_in_an_environment_of_its_own_and_again_next_year(
    rubric, wheels, solved, environments, tmp_path
):
    assignment = rubric('python = "<3.14"')
    if not next(pythons_for(requirements_of(assignment)), None):
        pytest.skip("needs Python 3.13")
    assignment.course.requirements.write_text(f"{wheels}fairmark-sample-library==1\n")
    solved["counts.py"] += b"\nimport sample_library\nassert sample_library.VERSION == 1\n"
    (folder := tmp_path / "class" / "sample").mkdir(parents=True)
    for name, text in solved.items():
        (folder / name).write_bytes(text)

    def start(out, *options):
        command = [sys.executable, "-m", "fairmark", "mark", "tally", folder.parent, "--out", tmp_path / out]
        return subprocess.Popen(
            [*command, *options],
            cwd=assignment.course.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def result(out, run):
        said = run.communicate()[0]
        assert run.returncode == 0, said
        found = json.loads((tmp_path / out / "results" / "sample.json").read_text())
        return found["total"], found["versions"]["fairmark-sample-library"], said

    with start("killed") as killed:
        while not list(environments.glob("*/*/lib/*/site-packages/numpy")):
            assert killed.poll() is None, killed.communicate()[0]
            time.sleep(0.02)
        os.killpg(killed.pid, signal.SIGKILL)
    together = {out: start(out) for out in ("first", "second")}
    results = [result(out, run) for out, run in together.items()]
    assert [each[:2] for each in results] == [(10, "1")] * 2
    assert sum("Making the environment" in each[2] for each in results) == 1
    assert len(list(environments.glob("*/*/"))) == 1
    record = (tmp_path / "first" / "environment.txt").read_text()
    assert record.startswith("# Python 3.13.") and "\nfairmark-sample-library==1\n" in record

    assignment.course.requirements.write_text(f"{wheels}fairmark-sample-library==2\n")
    total, version, said = result("first", start("first"))
    assert (total, version) == (5, "2")
    kept = said.partition("pass --environment ")[2].split()[0]
    assert result("appeal", start("appeal", "--environment", kept))[:2] == (10, "1")
    assert (tmp_path / "appeal" / "environment.txt").read_text() == record
