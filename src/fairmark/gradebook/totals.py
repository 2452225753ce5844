"""A class's final marks, as every report and export shows them. Totals are computed here alone."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..runtime.errors import UserError
from ..runtime.result import Result, Status, rounded
from ..runtime.rubric import ManualItem, Task, exact
from .late import after_penalty
from .manual import Entered, read_manual, refuse
from .records import ClassList, Inputs, Marked, StudentRecord, marked_path, recall, remember
from .store import MANUAL, Versioned, digest, read_stored


class ManualMark(NamedTuple):
    id: str
    title: str
    marks: float | None
    max_marks: float
    comment: str = ""


class Override(NamedTuple):
    marks: float
    reason: str


@dataclass(kw_only=True)
class Grade:
    """`status`, `total` and `max` are final; those of `result` are the checks' alone."""

    student: str
    stem: str  # the id, made safe as a file name
    load_result: Callable[[], Result] = field(repr=False, compare=False)
    status: Status
    total: float | None  # None if the status is `missing` or `error`
    max: float
    name: str = ""
    lms_name: str = ""
    automatic: float | None = None  # what the checks gave
    task_marks: dict[str, float | None] = field(default_factory=dict)
    manual: list[ManualMark] = field(default_factory=list)  # empty until manual marks are in play
    lacks_manual: bool = False  # the rubric has manual items, and `total` does not have them all
    comment: str = ""  # a marker's, on the whole submission
    override: Override | None = None
    late_days: int = 0
    penalty: float = 0  # marks lost by being late
    reviews: list[str] = field(
        default_factory=list
    )  # all of them, the result's included; not for the student
    repairs: list[str] = field(default_factory=list)
    attempt: str = ""
    report: str = ""  # the PDF, relative to the output folder
    inputs: Inputs | None = None
    result_digest: str = ""

    @property
    def result(self) -> Result:
        """Read from disk on each use, so that a class's checks are never in memory together."""
        return self.load_result()


@dataclass(kw_only=True)
class Gradebook:
    assignment: str
    title: str
    data: str
    source: str = "folder"
    tasks: list[Task]  # those that were marked
    manual_items: list[ManualItem] = field(default_factory=list)
    manual_in_play: bool = False
    partial: bool = False  # marked with --task
    strays: list[str] = field(default_factory=list)
    grades: list[Grade] = field(default_factory=list)


class Overrides(Versioned, kw_only=True):
    """What each override was out of when it was first seen, by a digest of its row."""

    out_of: dict[str, float] = {}


def load_gradebook(out: Path) -> Gradebook:
    return Bookkeeper(out, open_class_list(out)).gradebook()


def open_class_list(out: Path) -> ClassList:
    if (register := recall(out, ClassList)) is None:
        raise UserError(f"{out} holds no marks; give the folder that `fairmark mark --out` wrote")
    return register


class Bookkeeper:
    """Joins the checks' marks with the manual sheet, as it stands now, and the late policy.

    Under `--task`, totals are those tasks' marks and nothing else.
    """

    def __init__(self, out: Path, register: ClassList) -> None:
        self.out, self.register = out, register
        self.rows = {} if register.partial else read_manual(out, register)
        self.items = [] if register.partial else register.manual
        self.in_play = any(row.marks for row in self.rows.values())
        automatic = sum((exact(task.marks) for task in register.tasks), Fraction(0))
        self.whole = automatic + sum(exact(item.marks) for item in self.items)
        self.automatic_max, self.max = rounded(automatic), rounded(self.whole if self.in_play else automatic)
        self.overrides = recall(out, Overrides) or Overrides()
        faults = [
            f"row {row.row}: the override {float(row.override):g} is not from 0 to {self.max:g}"
            for row in self.rows.values()
            if row.override is not None and not 0 <= row.override <= exact(self.max)
        ]
        refuse(out, faults)

    def cover(self) -> Gradebook:
        """The gradebook without its grades."""
        register = self.register
        return Gradebook(
            assignment=register.assignment,
            title=register.title,
            data=register.data,
            source=register.source,
            tasks=register.tasks,
            manual_items=register.manual,
            manual_in_play=self.in_play,
            partial=register.partial,
            strays=register.strays,
        )

    def gradebook(self) -> Gradebook:
        book = self.cover()
        book.grades = [self.grade(seat, self.result(seat)) for seat in self.register.seats]
        return book

    def result(self, seat: StudentRecord) -> Result:
        register = self.register
        if seat.inputs is None:
            return Result(
                student=seat.student,
                status="missing",
                total=None,
                max=self.automatic_max,
                assignment=register.assignment,
                data=register.data,
            )
        marked = read_stored(marked_path(self.out, register, seat.student), Marked)
        if marked is None or marked.inputs != seat.inputs:
            raise UserError(f"the marking in {self.out} is not finished; run `fairmark mark` again")
        return marked.result

    def grade(self, seat: StudentRecord, result: Result) -> Grade:
        row = self.rows.get(seat.student, Entered())
        grade = Grade(
            student=seat.student,
            stem=seat.stem,
            load_result=partial(self.result, seat),
            status=result.status,
            total=None,
            max=self.max,
            name=seat.name,
            lms_name=seat.lms_name,
            automatic=result.total,
            task_marks={sys.intern(task.id): task.marks for task in result.tasks},
            manual=[_manual_mark(item, row) for item in self.items if self.in_play],
            comment=row.comment,
            late_days=0 if self.register.partial else seat.late_days,
            reviews=[*seat.reviews, *result.reviews],
            repairs=list(seat.repairs),
            attempt=seat.attempt,
            report=seat.report,
            inputs=seat.inputs,
            result_digest=digest(result),
        )
        lacking = [item.id for item in self.items if item.id not in row.marks]
        if row.override is not None:
            self._override(grade, row.override, row.reason)
            grade.lacks_manual = bool(lacking) and not self.in_play
        elif result.total is not None:
            earned = sum(
                (Fraction(task.exact or 0) for task in result.tasks), sum(row.marks.values(), Fraction(0))
            )
            kept = after_penalty(earned, self.whole, grade.late_days, self.register.late)
            grade.total = rounded(kept)
            grade.penalty = round(rounded(earned) - grade.total, 2)
            grade.lacks_manual = bool(lacking)
            grade.reviews += self._manual_reviews(seat, lacking) if self.in_play else []
            grade.status = "review" if grade.reviews else result.status
        elif row.marks and result.status == "missing":
            grade.reviews.append(
                "Nothing was handed in, so the manual marks do not count; an override would."
            )
        return grade

    def _override(self, grade: Grade, marks: Fraction, reason: str) -> None:
        """A person has settled the total, and with it whatever there was to review."""
        grade.override = Override(rounded(marks), reason)
        grade.status, grade.total, grade.reviews = "marked", rounded(marks), []
        then = self.overrides.out_of.get(digest([grade.student, grade.override]), self.max)
        if marks and then != self.max:
            grade.status = "review"
            grade.reviews.append(
                f"The override was given out of {then:g}, and marks are now out of {self.max:g}. "
                f"To confirm it, change its mark or its reason in {MANUAL}."
            )

    def _manual_reviews(self, seat: StudentRecord, lacking: list[str]) -> list[str]:
        reviews = [f"{MANUAL} has no mark for {', '.join(lacking)}."] if lacking else []
        if self.register.wants_report and not seat.report:
            reviews.append("No report was handed in.")
        return reviews

    def note_overrides(self, book: Gradebook) -> None:
        keys = [digest([grade.student, grade.override]) for grade in book.grades if grade.override]
        if new := {key: self.max for key in keys if key not in self.overrides.out_of}:
            remember(self.out, Overrides(out_of=self.overrides.out_of | new))


def _manual_mark(item: ManualItem, row: Entered) -> ManualMark:
    marks = rounded(row.marks[item.id]) if item.id in row.marks else None
    return ManualMark(item.id, item.title, marks, item.marks, row.comments.get(item.id, ""))
