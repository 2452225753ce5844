"""A student's route: the oldest Python that a skeleton supports, its requirements.txt, and no fairmark."""

import os
import re
import subprocess
from dataclasses import replace

import pytest
from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

from fairmark.course.layout import Course
from fairmark.course.pythons import pythons_for
from fairmark.course.requirements import OLDEST_PYTHON, requirements_of

from .conftest import succeed


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", Course.bundled().names())
def test_a_solved_skeleton_gets_its_public_marks_on_the_oldest_python(fairmark, tmp_path, name):
    needs = requirements_of(Course.bundled().assignment(name))
    oldest = next(pythons_for(replace(needs, python=SpecifierSet(f"=={OLDEST_PYTHON}.*"))), None)
    assert oldest, f"install Python {OLDEST_PYTHON}"
    folder = tmp_path / "skeleton"
    made = fairmark("skeleton", name, "--solved", "--out", folder)
    assert made.returncode == 0, made.stderr
    succeed(find_uv_bin(), "venv", "--python", oldest[1], cwd=folder)
    succeed(find_uv_bin(), "pip", "install", "--python", ".venv", "-r", "requirements.txt", cwd=folder)

    variables = {name: value for name, value in os.environ.items() if not name.startswith(("PY", "FAIRMARK"))}
    run = subprocess.run([".venv/bin/pytest"], cwd=folder, env=variables, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert re.search(r"\d+ passed", run.stdout) and "skipped" not in run.stdout
