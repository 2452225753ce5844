"""A small sample class, made from an assignment's reference as its demo.toml describes."""

import random
import re
import shutil
import tomllib
from pathlib import Path

import msgspec

from ..authoring.variants import Edit, apply_edits
from ..course.layout import Assignment, Course
from ..course.sources import flat_sources
from ..files import write_atomically
from ..gradebook.book import open_database
from ..gradebook.decisions import Decision, DefineItem, RubricItem
from ..gradebook.records import WHOLE_CLASS
from ..runtime.errors import UserError
from ..runtime.rubric import Table
from .demo_reports import SampleReport

SIGN = ".fairmark-demo"


class Sample(Table):
    name: str
    solved: bool = False
    based_on: str = ""  # an earlier student, in place of the reference or the skeleton
    edits: list[Edit] = []
    renames: dict[str, str] = {}
    has_report: bool = True
    cpu_share: float = 1  # of the rubric's CPU limits, so that nobody has to watch a loop run them out


class SampleQuestion(Table):
    id: str
    answers: list[str]
    bars: dict[str, float] = {}
    items: list[tuple[str, float]] = []  # rubric items for the desk


class Demo(Table):
    students: list[Sample]
    questions: list[SampleQuestion] = []


def demo_assignment() -> Assignment:
    course = Course.bundled()
    return course.assignment(min(course.root.glob("graders/*/demo.toml")).parent.name)


def load_demo(assignment: Assignment) -> Demo:
    return msgspec.convert(tomllib.loads((assignment.grader / "demo.toml").read_text(encoding="utf-8")), Demo)


def write_class(assignment: Assignment, demo: Demo, out: Path) -> Path:
    """Make `out`/submissions. The demo uses no folder but an empty one or its own."""
    if out.exists() and not (out / SIGN).exists() and any(out.iterdir()):
        raise UserError(f"{out} holds other files; give the demo a new folder with --out")
    write_atomically(out / SIGN, b"")
    code: dict[str, dict[str, bytes]] = {}
    for turn, sample in enumerate(demo.students):
        code[sample.name] = _code(assignment, sample, code)
        folder = out / "submissions" / sample.name
        if folder.exists():  # someone may be trying edits of their own
            continue
        report = {"report.pdf": sample_report(assignment, demo, turn)} if sample.has_report else {}
        draft = out / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        for name, content in (code[sample.name] | report).items():
            write_atomically(draft / name, content)
        folder.parent.mkdir(exist_ok=True)
        draft.rename(folder)
    return out / "submissions"


def add_rubric_items(demo: Demo, out: Path) -> None:
    """Only the first time, since someone may have changed them in the desk."""
    with open_database(out) as database, database.transaction():
        if database.decisions([WHOLE_CLASS]).log:
            return
        for question in demo.questions:
            for number, (text, marks) in enumerate(question.items):
                item = RubricItem(f"sample{number}", text, abs(marks), deducts=marks < 0)
                database.decide(Decision(subject=WHOLE_CLASS, action=DefineItem(question.id, item)))


def _code(assignment: Assignment, sample: Sample, earlier: dict[str, dict[str, bytes]]) -> dict[str, bytes]:
    files = earlier[sample.based_on] if sample.based_on else flat_sources(assignment, solved=sample.solved)
    files = apply_edits(files, sample.edits) if sample.edits else dict(files)
    for old, new in sample.renames.items():
        for name in assignment.rubric.student_files:
            files[name] = re.sub(rb"\b%b\b" % old.encode(), new.encode(), files[name])
    return files


def sample_report(assignment: Assignment, demo: Demo, turn: int) -> bytes:
    report, rng = SampleReport(assignment.rubric.title), random.Random(turn)
    titles = {item.id: item.title for item in assignment.rubric.manual}
    for question in demo.questions:
        bars = {
            label: share + rng.uniform(-0.004, 0.004) - turn / 400 for label, share in question.bars.items()
        }
        answer = question.answers[turn % len(question.answers)]
        report.add(f"{question.id}. {titles[question.id]}", bars, answer)
    return report.content()
