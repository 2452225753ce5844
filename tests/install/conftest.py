"""fairmark installed in a new environment, away from the checkout. It borrows this one's libraries."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest
from uv import find_uv_bin

CHECKOUT = Path(__file__).parents[2]
LITTER = shutil.ignore_patterns(".*", "__pycache__")


@dataclass
class Install:
    prefix: Path
    site: Path

    def run(self, program, *arguments, cwd):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PY")}
        command = [self.prefix / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


def succeed(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def wheel(source):
    """By way of the source distribution, so that a file missing from either is noticed."""
    succeed(find_uv_bin(), "build", "--no-build-isolation", "--python", sys.executable, cwd=source)
    return ["--no-index", *source.glob("dist/*.whl")]


def git_url(source):
    """uv fetches the build tools for this one."""
    succeed("git", "init", cwd=source)
    succeed("git", "add", ".", cwd=source)
    succeed("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m.", cwd=source)
    return [f"git+{source.as_uri()}"]


@pytest.fixture(scope="session", params=[wheel, pytest.param(git_url, marks=pytest.mark.slow)])
def install(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    source, prefix = folder / "source", folder / "venv"
    for name in ("src", "spec", "assignments", "graders", "resources"):
        shutil.copytree(CHECKOUT / name, source / name, ignore=LITTER)
    for path in filter(Path.is_file, CHECKOUT.iterdir()):
        if path.name != ".git":  # a file, in a linked working tree
            shutil.copy(path, source)
    venv.create(prefix, symlinks=True)
    options = ["--python", prefix / "bin" / "python", "--no-deps", "--compile-bytecode"]
    succeed(find_uv_bin(), "pip", "install", *options, *request.param(source), cwd=folder)
    shutil.rmtree(source)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return Install(prefix, site)
