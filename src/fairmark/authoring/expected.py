"""Computes the values that a skeleton stores for its public checks, in a process of their own."""

import dataclasses
import importlib
import inspect
import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from ..course.layout import Assignment
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError
from ..runtime.sandbox.launcher import ONE_THREAD
from ..runtime.wire import codec


def expected_values(assignment: Assignment, data: DataSet) -> dict[str, bytes]:
    """Each public function of expected.py, encoded. They are shown no hidden data, so they can store none."""
    source = assignment.grader / "expected.py"
    if not source.is_file():
        return {}
    with tempfile.TemporaryDirectory() as out:
        public = dataclasses.replace(data, hidden=Path(out, "no-hidden-data-in-a-skeleton"))
        run = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps((source, public, Path(out))),
            env=os.environ | ONE_THREAD | {"PYTHONHASHSEED": "0"},
            capture_output=True,
        )
        if run.returncode:
            reason = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise UserError(reason or f"{source} ended Python with status {run.returncode}")
        return {path.name: path.read_bytes() for path in sorted(Path(out).iterdir())}


def _compute(source: Path, data: DataSet, out: Path) -> None:
    sys.path.insert(0, str(source.parents[2]))
    try:
        module = importlib.import_module(f"graders.{source.parent.name}.expected")
        for name, value in list(vars(module).items()):
            is_own = inspect.isroutine(value) and value.__module__ == module.__name__
            if is_own and not name.startswith("_"):
                (out / f"{name}.bin").write_bytes(codec.dumps(value(data)))
    except Exception as error:
        lines = [
            f":{f.lineno}" for f in traceback.extract_tb(error.__traceback__) if f.filename == str(source)
        ]
        sys.exit(f"{source}{''.join(lines[-1:])}: {type(error).__name__}: {' '.join(str(error).split())}")


if __name__ == "__main__":
    _compute(*pickle.load(sys.stdin.buffer))
