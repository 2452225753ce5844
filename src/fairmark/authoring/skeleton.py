"""The folder that students get. Everything in it is named here: nothing is copied by default."""

import json
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from ..course.dataset import DataSet
from ..course.layout import PACKAGE, Assignment
from ..course.rubric import load_rubric
from ..course.sources import flat_sources
from ..errors import UserError
from ..results.record import Result
from .expected import expected_values
from .handout import render_handout

RUNTIME = """
    __init__.py errors.py text.py course/__init__.py course/dataset.py course/layout.py course/rubric.py
    results/__init__.py results/record.py judge/*.py wire/*.py worker/*.py
"""
PYTEST_INI = """[pytest]
testpaths = checks
pythonpath = checks/runtime
addopts = -p fairmark.judge.plugin -q -rN
"""
HOW_TO_CHECK = """
## Checking your work

In this folder, run `pip install -r requirements.txt` once. Then `pytest` shows your marks so far.
"""


@dataclass
class Skeleton:
    """Files by their path in the folder."""

    written: dict[str, bytes]  # from the author's own text
    data: dict[str, Path]
    runtime: dict[str, Path]

    def write(self, out: Path) -> None:
        files: dict[str, bytes | Path] = {**self.written, **self.data, **self.runtime}
        for name, content in files.items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, bytes):
                (out / name).write_bytes(content)
            else:
                shutil.copyfile(content, out / name)


def build_skeleton(assignment: Assignment, data: DataSet, listing: Result, *, solved: bool) -> Skeleton:
    """`listing` is any result that lists every check with its worth."""
    rubric = assignment.rubric
    marks = {check.id: check.max_marks for check in listing.checks if not check.hidden}
    plan = {
        "format": 1,
        "assignment": assignment.name,
        "data": data.name,
        "data_digest": data.digest,
        "real": data.real,
        "data_files": sorted(path.name for path in data.public.glob("*")),
        "marks": marks,
    }
    written = flat_sources(assignment, solved=solved)
    stamp = f"# fairmark skeleton: {assignment.name}, data {data.name} {data.digest}\n".encode()
    for name in (name for name in rubric.student_files if name.endswith(".py")):
        lines = written[name].splitlines(keepends=True)
        lines.insert(written[name].startswith(b"#!"), stamp)
        written[name] = b"".join(lines)
    handout = render_handout(assignment)
    pins = assignment.course.requirements.read_text(encoding="utf-8-sig").partition("# Instructors only")[0]
    blank = flat_sources(assignment, solved=False)
    public = files_under(assignment.grader / "public", "checks/")
    own = {
        "README.md": (handout if "pytest" in handout else handout + HOW_TO_CHECK).encode(),
        "requirements.txt": (pins.rstrip() + "\n").encode(),
        "pytest.ini": PYTEST_INI.encode(),
        "checks/plan.json": json.dumps(plan, indent=1).encode(),
        "checks/rubric.toml": _public_rubric(assignment, data).encode(),
        **{f"checks/blank/{name}.txt": blank[name] for name in rubric.files},
        **{f"checks/expected/{name}": value for name, value in expected_values(assignment, data).items()},
    }
    data_files = files_under(data.public) | (
        files_under(data.nltk_data, "nltk_data/") if data.nltk_data else {}
    )
    # Not in a dot-folder, which is lost when a folder's visible files are zipped, copied or uploaded.
    runtime = {
        f"checks/runtime/fairmark/{path.relative_to(PACKAGE).as_posix()}": path
        for pattern in RUNTIME.split()
        for path in PACKAGE.glob(pattern)
    }
    names = [*written, *own, *public, *data_files, *runtime]
    if twice := next((name for name, count in Counter(names).items() if count > 1), None):
        raise UserError(f"two files would both be {twice} in the skeleton of {assignment.name}; rename one")
    written |= own | {name: path.read_bytes() for name, path in public.items()}
    return Skeleton(written, data_files, runtime)


def files_under(folder: Path, prefix: str = "") -> dict[str, Path]:
    """Without caches, dot-files and editors' backups."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        prefix + name.as_posix(): path
        for name, path in found.items()
        if not any(part.startswith((".", "__pycache__")) or part.endswith("~") for part in name.parts)
    }


def _public_rubric(assignment: Assignment, data: DataSet) -> str:
    """The rubric for this data set, less the markers' guidance and the names of hidden checks."""
    table = msgspec.to_builtins(load_rubric(assignment.rubric_file, data.real))
    public = "".join(
        path.read_text(encoding="utf-8-sig") for path in assignment.grader.glob("public/**/*.py")
    )
    table["checks"] = {name: rule for name, rule in table["checks"].items() if f"def test_{name}(" in public}
    table["manual"] = [item | {"guidance": None} for item in table["manual"]]
    return tomli_w.dumps(_without_none(table))


def _without_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_none(each) for key, each in value.items() if each is not None}
    return [_without_none(each) for each in value] if isinstance(value, list) else value
