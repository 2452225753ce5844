"""A small sample class, made from an assignment's reference as its demo.toml describes."""

import shutil
import tomllib
from pathlib import Path

import msgspec

from ..authoring.variants import Edit, apply_edits
from ..course.layout import Assignment, Course
from ..course.sources import flat_sources
from ..files import write_atomically
from ..runtime.errors import UserError
from ..runtime.rubric import Table

SIGN = ".fairmark-demo"


class Sample(Table):
    name: str
    solved: bool = True
    blank: list[str] = []
    edits: list[Edit] = []
    cpu_share: float = 1  # of the rubric's CPU limits, so that nobody has to watch a loop run them out


class Demo(Table):
    students: list[Sample]


def demo_assignment() -> Assignment:
    course = Course.bundled()
    return course.assignment(min(course.root.glob("graders/*/demo.toml")).parent.name)


def sample_students(assignment: Assignment) -> list[Sample]:
    table = tomllib.loads((assignment.grader / "demo.toml").read_text(encoding="utf-8"))
    return msgspec.convert(table, Demo).students


def write_class(assignment: Assignment, out: Path) -> Path:
    """Make `out`/submissions. The demo uses no folder but an empty one or its own."""
    if out.exists() and not (out / SIGN).exists() and any(out.iterdir()):
        raise UserError(f"{out} holds other files; give the demo a new folder with --out")
    write_atomically(out / SIGN, b"")
    for sample in sample_students(assignment):
        folder = out / "submissions" / sample.name
        if folder.exists():  # someone may be trying edits of their own
            continue
        files = flat_sources(assignment, solved=sample.solved, blank=sample.blank)
        draft = out / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        for name, content in (apply_edits(files, sample.edits) if sample.edits else files).items():
            write_atomically(draft / name, content)
        folder.parent.mkdir(exist_ok=True)
        draft.rename(folder)
    return out / "submissions"
