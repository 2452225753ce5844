"""Chooses an assignment's environment: the running one if it fits, or else one that uv builds, once."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from ..files import write_atomically
from ..runtime.errors import UserError
from .environment import Environment, EnvironmentRecord
from .layout import Assignment
from .pythons import pythons_for
from .requirements import OLDEST_PYTHON, RUNTIME_LIBRARIES, Requirements, minor_version, requirements_of

# What the sandbox, and a course's resources/, use of fairmark's own libraries.
SUPPORT_LIBRARIES = "py-landlock pyseccomp charset-normalizer platformdirs pooch python-calamine tqdm"
SAME_AS_OURS = ("msgspec", "pytest")  # fairmark exchanges the one's objects, and uses the other's internals
COMPLETE = "fairmark.json"  # written last, so a folder without it is an interrupted build
PIP_SETTINGS = {"PIP_INDEX_URL": "UV_DEFAULT_INDEX", "PIP_EXTRA_INDEX_URL": "UV_INDEX"}


class BuildFailed(UserError):
    """The libraries cannot be installed on one Python. Another may do."""


def environment_for(assignment: Assignment, record: EnvironmentRecord | None = None) -> Environment:
    """With a `record`, its versions take the place of the course's pins."""
    if found := existing_environment(assignment, record):
        return found
    from filelock import FileLock, Timeout

    needs = _needs(assignment, record)
    folder = _cache_folder(assignment)
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as held:
        lock = FileLock(folder / "lock")
        try:
            held.enter_context(lock.acquire(timeout=0))
        except Timeout:
            held.enter_context(
                progress(f"Waiting for another run to make the environment of {assignment.name}")
            )
            held.enter_context(lock)
        for abandoned in folder.glob("*/"):
            if not (abandoned / COMPLETE).exists():
                shutil.rmtree(abandoned, ignore_errors=True)
        return existing_environment(assignment, record) or _build(assignment.name, needs, record, folder)


def existing_environment(
    assignment: Assignment, record: EnvironmentRecord | None = None
) -> Environment | None:
    needs = _needs(assignment, record)
    if not (running := Environment.running()).lacks(needs, record):
        return running
    built = map(_open, sorted(_cache_folder(assignment).glob(f"*/{COMPLETE}"), key=os.path.getmtime))
    return next((each for each in built if each and not each.lacks(needs, record)), None)


@contextlib.contextmanager
def progress(heading: str) -> Iterator[None]:
    """Say what is being waited for. A terminal also shows a spinner and the time so far."""
    print(f"{heading}...", file=sys.stderr, flush=True)
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    with Progress(
        SpinnerColumn(), TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as shown:
        shown.add_task("")
        yield


def _needs(assignment: Assignment, record: EnvironmentRecord | None) -> Requirements:
    needs = requirements_of(assignment).adding(["huggingface-hub"] if assignment.rubric.models else [])
    return record.applied_to(needs) if record else needs


def _cache_folder(assignment: Assignment) -> Path:
    """It holds an environment for each set of versions. Assignments with the same needs share it."""
    needs, ours = _needs(assignment, None), Environment.running()
    support = [SUPPORT_LIBRARIES, *(ours.installed.get(name) for name in SAME_AS_OURS)]
    key = [sorted(needs.names), str(needs.python), needs.options, support, minor_version(ours.python)]
    return user_cache_path("fairmark") / "environments" / hashlib.sha256(repr(key).encode()).hexdigest()[:16]


def _open(marker: Path) -> Environment | None:
    """None if the Python that it was made from has been removed or replaced."""
    with contextlib.suppress(OSError, ValueError):
        python, modified = json.loads(marker.read_bytes())
        environment = _environment_in(marker.parent, python)
        if os.stat(environment.executable).st_mtime_ns == modified:
            return environment
    return None


def _environment_in(folder: Path, python: str) -> Environment:
    if sys.platform == "win32":
        return Environment(str(folder / "Scripts/python.exe"), python, (str(folder / "Lib/site-packages"),))
    libraries = folder / "lib" / f"python{minor_version(python)}" / "site-packages"
    return Environment(str(folder / "bin/python"), python, (str(libraries),))


def _build(name: str, needs: Requirements, record: EnvironmentRecord | None, parent: Path) -> Environment:
    """Take the first Python for which every library has a wheel, and only then compile any."""
    ours = Environment.running().installed
    own = [each for each in (*RUNTIME_LIBRARIES, *SUPPORT_LIBRARIES.split()) if each in ours]
    recorded = record.libraries if record else {}
    pinned = [f"{each}=={ours[each]}" for each in SAME_AS_OURS if each not in recorded]
    needs = needs.adding(pinned).adding(own)
    failures: list[BuildFailed] = []
    for flags in (["--only-binary", ":all:"], []):
        for version, python in _pythons(name, needs, record):
            folder = Path(tempfile.mkdtemp(dir=parent, prefix=f"{minor_version(version)}-"))
            try:
                return _install(name, needs, record, python, _environment_in(folder, version), flags)
            except BuildFailed as failure:
                failures.append(failure)
            finally:
                if not (folder / COMPLETE).exists():
                    shutil.rmtree(folder, ignore_errors=True)
    raise failures[len(failures) // 2]  # on the best Python, with nothing ruled out


def _pythons(name: str, needs: Requirements, record: EnvironmentRecord | None) -> Iterator[tuple[str, str]]:
    """Those on this machine; or, if there is none, one that uv downloads."""
    preferred = record.python if record else ""
    if next(pythons_for(needs, preferred), None) is None:
        ours = sys.version_info.minor
        nearest = (f"3.{minor}" for minor in sorted(range(100), key=lambda minor: abs(minor - ours)))
        wanted = next((each for each in nearest if needs.allows(f"{each}.99") or needs.allows(each)), None)
        if wanted is None:
            raise UserError(f"{name} asks for Python {needs.python}; fairmark needs {OLDEST_PYTHON} or later")
        if os.environ.get("UV_PYTHON_DOWNLOADS") != "never":
            with contextlib.suppress(UserError), progress(f"Downloading Python {wanted} for {name}"):
                _uv(Path.home(), "python", "install", "--no-bin", preferred or wanted)
        if next(pythons_for(needs, preferred), None) is None:
            raise UserError(
                f"{name} needs Python {wanted}, which is not here and could not be downloaded; "
                f"install it, for example with `pyenv install {wanted}`, so that python{wanted} runs"
            )
    return pythons_for(needs, preferred)


def _install(
    name: str,
    needs: Requirements,
    record: EnvironmentRecord | None,
    python: str,
    new: Environment,
    flags: list[str],
) -> Environment:
    folder = Path(new.executable).parents[1]
    try:
        _uv(folder, "venv", "--no-project", "--allow-existing", "--python", python, ".")
        (folder / "requirements.txt").write_text(needs.as_text(), "utf-8")
        (folder / "constraints.txt").write_text(record.as_text() if record else "", "utf-8")
        options = ["--python", new.executable, "-c", "constraints.txt", *flags]
        _uv(folder, "pip", "compile", "requirements.txt", *options)
        with progress(
            f"Making the environment of {name}, once, on Python {new.python}: installing libraries"
        ):
            _uv(folder, "pip", "install", "-r", "requirements.txt", *options)
    except UserError as error:
        raise type(error)(f"cannot install the libraries of {name} on Python {new.python}: {error}") from None
    # Students' code cannot write bytecode, and would pay for compiling a library at every import.
    with progress("Compiling them"):
        command = [
            new.executable,
            "-I",
            "-m",
            "compileall",
            "-qq",
            "-j0",
            "-x",
            r"site-packages.*[/\\]tests[/\\]",
        ]
        subprocess.run([*command, *new.site_packages], capture_output=True, check=False)
    folder.chmod(0o755)
    write_atomically(
        folder / COMPLETE, json.dumps([new.python, os.stat(new.executable).st_mtime_ns]).encode()
    )
    return new


def _uv(folder: Path, *arguments: str) -> None:
    """Raises BuildFailed if uv finds what is asked impossible, and UserError if it could not find out."""
    from uv import find_uv_bin

    from_pip = {ours: os.environ[pips] for pips, ours in PIP_SETTINGS.items() if os.environ.get(pips)}
    variables = {"UV_SYSTEM_CERTS": "1", **from_pip, **os.environ, "NO_COLOR": "1", "UV_NO_WRAP": "1"}
    run = subprocess.run(
        [find_uv_bin(), "--quiet", *arguments], cwd=folder, env=variables, capture_output=True, check=False
    )
    if run.returncode:
        said = re.split(r"\n\s*(?:\[stdout\]|\[stderr\]|hint:)", run.stderr.decode(errors="replace"))[0]
        reason = " ".join(re.sub(r"(?m)^\W*(error:|cause:|Caused by:)?", "", said).split())
        raise (BuildFailed if run.returncode == 1 else UserError)(reason[:600])
