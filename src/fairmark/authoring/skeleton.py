"""The folder that students get. Everything in it is named here: nothing is copied by default."""

import shutil
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from ..course.environment import Environment
from ..course.layout import PACKAGE, Assignment
from ..course.notebooks import SETUP, SETUP_ID, with_source
from ..course.requirements import RUNTIME_LIBRARIES, requirements_of
from ..course.sources import flat_sources
from ..course.venvs import environment_for
from ..files import files_under
from ..runtime.call import call_in
from ..runtime.code import is_source
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError
from ..runtime.job import Listing
from ..runtime.judge.expected import compute_expected
from ..runtime.rubric import load_rubric
from ..runtime.suite import SKELETON_PLAN, SkeletonPlan, file_digest
from .handout import render_handout
from .imports import listed_modules

PYTEST_INI = """[pytest]
testpaths = checks
pythonpath = checks/runtime
addopts = -p no:fairmark -p fairmark.runtime.plugin -q -rN
"""
CHECK_FROM_A_CELL = '''"""Gives a notebook `check_task`, which runs a task's public checks."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "runtime"))

from fairmark.runtime.notebooks.kernel import checker

check_task = checker(Path(__file__).parent)
'''
HAND_IN = "checks/hand_in.py"
HAND_IN_SCRIPT = '''"""Zips your work, and runs the public checks on that zip: python checks/hand_in.py"""

import sys
from pathlib import Path

if __name__ == "__main__":
    checks = Path(__file__).resolve().parent
    sys.path[0] = str(checks / "runtime")

    from fairmark.runtime.hand_in import main

    sys.exit(main(checks))
'''
# Each is added to a handout that does not mention its command.
HOW_TO = {
    "pytest": """
## Checking your work

In this folder, run `pip install -r requirements.txt` once. Then `pytest` shows your marks so far.
""",
    HAND_IN: f"""
## Checking what you hand in

`python {HAND_IN}` zips your work and runs the public checks on that zip, as they are run when you are
marked. It names anything that is missing, left out or replaced.
""",
}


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


def build_skeleton(assignment: Assignment, data: DataSet, listing: Listing, *, solved: bool) -> Skeleton:
    rubric, environment = assignment.rubric, environment_for(assignment)
    written = flat_sources(assignment, solved=solved)
    stamp = f"# fairmark skeleton: {assignment.name}, data {data.name} {data.digest}\n".encode()
    for name in (name for name in rubric.student_files if is_source(name)):
        lines = written[name].splitlines(keepends=True)
        lines.insert(written[name].startswith(b"#!"), stamp)
        written[name] = b"".join(lines)
    for name in rubric.notebooks:
        written[name] = with_source(written[name], SETUP_ID, stamp.decode() + SETUP)
    handout = render_handout(assignment)
    pins = requirements_of(assignment).adding([f"{n}=={environment.installed[n]}" for n in RUNTIME_LIBRARIES])
    expected = _expected_values(assignment, environment, data)
    blank = flat_sources(assignment, solved=False)
    public = files_under(assignment.grader / "public", "checks/")
    own = {
        "README.md": (
            handout + "".join(text for word, text in HOW_TO.items() if word not in handout)
        ).encode(),
        "requirements.txt": pins.as_text().encode(),
        "pytest.ini": PYTEST_INI.encode(),
        HAND_IN: HAND_IN_SCRIPT.encode(),
        "checks/rubric.toml": _public_rubric(assignment, environment, data, listing).encode(),
        **{f"checks/blank/{name}.txt": blank[name] for name in rubric.student_files + rubric.provided},
        **{f"checks/expected/{name}": value for name, value in expected.items()},
    }
    if rubric.notebooks:
        own["checks/run.py"] = CHECK_FROM_A_CELL.encode()
    data_files = files_under(data.public)
    for folder in rubric.data_folders:
        data_files |= files_under(data.root / folder.name, f"{folder.name}/")
    # Not in a dot-folder, which is lost when a folder's visible files are zipped, copied or uploaded.
    runtime = files_under(PACKAGE / "runtime", "checks/runtime/fairmark/runtime/")
    runtime["checks/runtime/fairmark/__init__.py"] = PACKAGE / "__init__.py"
    plan = SkeletonPlan(
        assignment=assignment.name,
        data=data.name,
        data_digest=data.digest,
        real=data.real,
        data_files=sorted(path.name for path in data.public.glob("*")),
        marks={check.id: float(check.max_marks) for check in listing.checks if not check.hidden},
        digests=dict.fromkeys([name for name in (*written, *own) if not name.startswith("checks/")], "")
        | {name: file_digest(path) for name, path in (public | files_under(data.public)).items()},
    )
    own[f"checks/{SKELETON_PLAN}"] = msgspec.json.format(msgspec.json.encode(plan), indent=1)
    names = [*written, *own, *public, *data_files, *runtime]
    if twice := next((name for name, count in Counter(names).items() if count > 1), None):
        raise UserError(f"two files would both be {twice} in the skeleton of {assignment.name}; rename one")
    written |= own | {name: path.read_bytes() for name, path in public.items()}
    return Skeleton(written, data_files, runtime)


def _expected_values(assignment: Assignment, environment: Environment, data: DataSet) -> dict[str, bytes]:
    """The functions of expected.py are shown no hidden data, so they can store none."""
    if not (source := assignment.grader / "expected.py").is_file():
        return {}
    nowhere = data.public / "no-hidden-data-in-a-skeleton"
    return call_in(
        environment.executable, compute_expected, source, replace(data, hidden=nowhere, root=nowhere)
    )


def _public_rubric(assignment: Assignment, environment: Environment, data: DataSet, listing: Listing) -> str:
    """The rubric for this data set, less the markers' guidance, hidden checks and unlisted libraries."""
    table = msgspec.to_builtins(load_rubric(assignment.rubric_file, data.real))
    public = {check.id for check in (*listing.checks, *listing.dropped) if not check.hidden}
    table["checks"] = {name: rule for name, rule in table["checks"].items() if name in public}
    installed = listed_modules(assignment, environment)
    table["preload"] = [name for name in table["preload"] if name.partition(".")[0] in installed]
    table["manual"] = [item | {"guidance": None} for item in table["manual"]]
    return tomli_w.dumps(_without_none(table))


def _without_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_none(each) for key, each in value.items() if each is not None}
    return [_without_none(each) for each in value] if isinstance(value, list) else value
