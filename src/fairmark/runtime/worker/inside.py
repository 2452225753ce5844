"""The worker's end of adopted tests that run beside the student's code."""

import marshal
import os
import traceback
from pathlib import Path

import pytest

from . import guards
from .pytest_session import PytestSession, TestSkipped, explain


def open_session(folder: str, codes: dict[str, bytes], handed_in: list[str]) -> PytestSession:
    """The tests' text never reaches the worker's folder, and no conftest.py of the student's stays there."""
    for conftest in list(Path(folder).rglob("conftest.py")):
        conftest.unlink()
    for name in codes:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).unlink(missing_ok=True)
        Path(folder, name).touch()
    loaded = {name: marshal.loads(code) for name, code in codes.items()}
    return PytestSession(folder, loaded, guards.execute, handed_in)


def run(session: PytestSession, test_id: str, seed: int) -> tuple[str, str | float | None]:
    """The outcome, with a message or a share of the marks. An exception from the student's code is raised."""
    try:
        return "passed", session.run(test_id, seed)
    except TestSkipped as skipped:
        return "not_attempted", str(skipped)
    except (Exception, pytest.fail.Exception) as error:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__))
        if isinstance(error, MemoryError) or any(file.startswith(session.root + os.sep) for file in files):
            raise
        return "failed", explain(error)
