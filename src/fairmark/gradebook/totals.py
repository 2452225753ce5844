"""A student's final mark, as a pure function of their result and people's decisions.

Totals are computed here alone. Every report and export shows the `Grade` that `grade_of` gives.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from ..runtime.result import Result, Status, rounded
from ..runtime.rubric import ManualItem, Task, exact
from .database import ResultKey
from .decisions import (
    ClearReview,
    Decision,
    Decisions,
    RefuseRow,
    RepairCode,
    RubricItem,
    SetComment,
    SetMark,
    SetNote,
    SetOverride,
)
from .late import after_penalty, lateness
from .records import Inputs, Revealed, Scheme, StudentRecord


class ManualMark(NamedTuple):
    id: str
    title: str
    marks: float | None
    max_marks: float
    comment: str = ""
    items: tuple[RubricItem, ...] = ()
    extra: float = 0  # what the marker added to the sum of the items


class Override(NamedTuple):
    marks: float
    reason: str


class Adjustment(NamedTuple):
    """A task's or a check's mark, as a person changed it."""

    id: str
    title: str
    before: float
    after: float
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
    group: str = ""
    automatic: float | None = None  # what the checks gave
    task_marks: dict[str, float | None] = field(default_factory=dict)  # after any adjustments
    adjustments: list[Adjustment] = field(default_factory=list)
    manual: list[ManualMark] = field(default_factory=list)  # empty until manual marks are in play
    lacks_manual: bool = False  # the rubric has manual items, and `total` does not have them all
    comment: str = ""  # a marker's, on the whole submission
    notes: list[SetNote] = field(default_factory=list)  # markers' comments on lines and on checks
    repair: RepairCode | None = None  # if there is one, the result is that of the repaired copy
    deduction: float = 0  # marks taken off for the repair
    code: str = ""  # the name under which the files that were marked are stored
    override: Override | None = None
    late_days: int = 0
    late_times: tuple[datetime, datetime] | None = None  # if it was late: when it came, and when it was due
    penalty: float = 0  # marks lost by being late
    reviews: list[str] = field(default_factory=list)  # those that are open; not for the student
    repairs: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # what the student must be told about their upload
    attempt: str = ""  # as the download names it
    report: str = ""  # the PDF, relative to the output folder
    inputs: Inputs | None = None
    result_key: ResultKey | None = field(default=None, compare=False)
    result_digest: str = ""
    is_pending: bool = False  # it has yet to be marked, and its status is `error` until then
    record: StudentRecord | None = field(default=None, repr=False, compare=False)

    @property
    def result(self) -> Result:
        """It is read on each use, to keep a class out of memory. Students may see all of it but `reviews`."""
        return self.load_result()


@dataclass(kw_only=True)
class Gradebook:
    """A class's grades at one moment."""

    assignment: str
    title: str
    data: str
    source: str = "folder"
    tasks: list[Task]  # those that were marked
    manual_items: list[ManualItem] = field(default_factory=list)
    manual_in_play: bool = False  # someone has a manual mark, so everyone's maximum counts them
    partial: bool = False  # marked with --task
    revealed: bool = False  # students may see the details of hidden checks
    strays: list[str] = field(default_factory=list)
    refused_rows: list[str] = field(default_factory=list)  # of markers' sheets
    grades: list[Grade] = field(default_factory=list)


def maximum(parts: list[Task | ManualItem]) -> Fraction:
    return sum((exact(part.marks) for part in parts), Fraction(0))


def grade_of(
    scheme: Scheme,
    record: StudentRecord,
    load_result: Callable[[], Result],
    decisions: Decisions,
    manual_in_play: bool,
    revealed: Revealed | None = None,
) -> Grade:
    """Under `--task`, the total is the checks' marks for those tasks, and no decision changes it."""
    result, submission = load_result(), decisions.as_marked(record)
    grade = Grade(
        student=record.student,
        stem=record.stem,
        load_result=load_result,
        status=result.status,
        total=result.total,
        max=rounded(maximum([*scheme.marked_tasks, *(scheme.manual if manual_in_play else [])])),
        name=record.name,
        group=record.group,
        automatic=result.total,
        task_marks={sys.intern(task.id): task.marks for task in result.tasks},
        reviews=[*record.reviews, *(submission.reviews if submission else ()), *result.reviews],
        report=record.report_path,
        record=record,
    )
    if submission:
        grade.repairs, grade.attempt = list(submission.repairs), submission.label
        grade.inputs, grade.code = scheme.inputs_of(submission), submission.stored_as
        grade.repair, grade.notices = decisions.repair_of(record), list(submission.notices)
        if revealed and record.attempt not in revealed.attempts.get(submission.submitter, ()):
            grade.reviews.append("This attempt was first seen after the hidden checks were revealed.")
        grade.reviews += submission.doubts if result.total != result.max else ()
    if not scheme.only:
        _Totals(grade, scheme, record, decisions, manual_in_play).apply(result)
    reviewed = (each for each, made in decisions.standing(ClearReview) if made.attempt == record.attempt)
    cleared = {each.reason: each.note for each in reviewed}
    if (
        repair := grade.repair
    ):  # a notice that the repair settled, such as which version was marked, is untrue
        grade.notices = [n for n in grade.notices if not (cleared.get(n) and cleared[n] in repair.reason)]
    if grade.total is not None or grade.status == "missing":
        grade.reviews = [reason for reason in dict.fromkeys(grade.reviews) if reason not in cleared]
    if grade.total is not None:
        grade.status = "review" if grade.reviews else "marked"
    return grade


@dataclass
class _Totals:
    """Applies one student's decisions to their grade. One that no longer fits asks for a review."""

    grade: Grade
    scheme: Scheme
    record: StudentRecord
    decisions: Decisions
    in_play: bool

    def apply(self, result: Result) -> None:
        grade, scheme, submission = self.grade, self.scheme, self.record.submission
        manual = self._manual_marks()
        grade.notes = [note for note, made in self.decisions.standing(SetNote) if self._fits(made, None)]
        if submission:
            grade.late_days, doubt, grade.late_times = lateness(scheme, submission, self.decisions)
            grade.reviews += [doubt] if doubt and scheme.late.policy != "none" else []
        if result.total is not None:
            earned = self._less_deduction(self._task_marks(result)) + manual
            obtainable = maximum([*scheme.tasks, *scheme.manual])
            grade.total = rounded(after_penalty(earned, obtainable, grade.late_days, scheme.late))
            grade.penalty = round(rounded(earned) - grade.total, 2)
            if self.in_play and scheme.wants_report and not grade.report:
                grade.reviews.append("No report was handed in.")
        elif result.status == "missing" and any(mark.marks is not None for mark in grade.manual):
            grade.reviews.append(
                "Nothing was handed in, so the manual marks do not count; an override would."
            )
        self._override()
        for dispute, other in self.decisions.open_disputes():
            stands = self.decisions.latest[dispute.of]
            grade.reviews.append(
                f"There are two values for the {dispute.of}: {stands.action} ({stands.origin}), which counts "
                f"for now, and {dispute.value} ({other.origin})."
            )
        grade.reviews += [f"{each.sheet}, {each.fault}." for each, _ in self.decisions.standing(RefuseRow)]

    def _fits(self, decision: Decision, most: float | None) -> bool:
        """Whether the decision is about the present attempt. If it or the maximum has changed, says so."""
        what = f"The {decision.action.topic}, {decision.action},"
        if decision.attempt != self.record.attempt:
            when = "for an earlier attempt" if decision.attempt else "when nothing had been handed in"
            effect = "" if isinstance(decision.action, SetMark) else ", and does not count now"
            self.grade.reviews.append(f"{what} was given {when}{effect}.")
            return False
        if most is not None and decision.out_of not in (None, most):
            self.grade.reviews.append(f"{what} was given out of {decision.out_of:g}, which is now {most:g}.")
        return True

    def _less_deduction(self, marks: Fraction) -> Fraction:
        """A repair's deduction comes off the checks' marks, and takes no more than those."""
        repairs = [each for each, made in self.decisions.standing(RepairCode) if self._fits(made, None)]
        taken = min(marks, exact(repairs[0].deduction)) if repairs else Fraction(0)
        self.grade.deduction = rounded(taken)
        return marks - taken

    def _manual_marks(self) -> Fraction:
        """Gives their sum. A mark for an earlier attempt counts until a person has looked again."""
        grade, total = self.grade, Fraction(0)
        given = {each.item: (each, made) for each, made in self.decisions.standing(SetMark)}
        comments = {each.item: (each.text, made) for each, made in self.decisions.standing(SetComment)}
        grade.comment = comments.get("", ("",))[0]
        for item in self.scheme.manual:
            mark = ManualMark(item.id, item.title, None, item.marks, comments.get(item.id, ("",))[0])
            if item.id in given:
                action, made = given[item.id]
                self._fits(made, item.marks)
                total += (marks := exact(min(action.marks, item.marks)))
                mark = mark._replace(marks=rounded(marks), items=action.items, extra=action.extra)
            if self.in_play or item.id in comments:
                grade.manual.append(mark)
        for about, (_, made) in comments.items():
            if about not in given and made.attempt and made.attempt != self.record.attempt:
                grade.reviews.append(f"The {made.action.topic} was written for an earlier attempt.")
        lacks = any(item.id not in given for item in self.scheme.manual)
        grade.lacks_manual = lacks and grade.total is not None
        return total

    def _task_marks(self, result: Result) -> Fraction:
        """Gives their sum. A task's override outranks those of its checks."""
        marks = {task.id: Fraction(task.exact or 0) for task in result.tasks}
        given = {each.target: (each, made) for each, made in self.decisions.standing(SetOverride)}
        if not given.keys() - {""}:
            return sum(marks.values(), Fraction(0))

        def adjusted(name: str, title: str, before: float, most: float) -> float:
            if name not in given or not self._fits(given[name][1], most):
                return before
            after = min(given[name][0].marks, most)
            self.grade.adjustments.append(Adjustment(name, title, before, after, given[name][0].reason))
            return after

        for task in result.tasks:
            count = len(self.grade.adjustments)
            after = adjusted(task.id, f"Task {task.id}", task.marks or 0, task.max_marks)
            if len(self.grade.adjustments) > count:
                marks[task.id] = exact(after)
            elif checks := [c for c in result.checks if c.task == task.id and c.id not in marks]:
                pairs = [(c, adjusted(c.id, c.title, c.marks or 0, c.max_marks)) for c in checks]
                marks[task.id] += sum(exact(new) - exact(c.marks or 0) for c, new in pairs)
                # A check's marks are stored rounded, so thirds would not add up to all or nothing.
                if all(new == c.max_marks for c, new in pairs) or marks[task.id] > exact(task.max_marks):
                    marks[task.id] = exact(task.max_marks)
                elif not any(new for _, new in pairs):
                    marks[task.id] = Fraction(0)
            self.grade.task_marks[task.id] = rounded(marks[task.id])
        for name in sorted(given.keys() - {"", *marks, *(check.id for check in result.checks)}):
            self.grade.reviews.append(f"There is an override of {name}, which is no longer marked.")
        return sum(marks.values(), Fraction(0))

    def _override(self) -> None:
        """A person who sets the total also settles whatever there was to review."""
        grade = self.grade
        for override, made in self.decisions.standing(SetOverride):
            if override.target:
                continue
            if made.attempt == self.record.attempt:
                grade.reviews = []
            if self._fits(made, grade.max if override.marks else None):
                grade.total, grade.penalty = rounded(exact(min(override.marks, grade.max))), 0
                grade.override = Override(grade.total, override.reason)
                grade.lacks_manual = bool(self.scheme.manual) and not self.in_play
                kinds = SetMark, SetOverride, RepairCode
                standing = [each for kind in kinds for each in self.decisions.standing(kind)]
                if later := [f"{a.topic} ({a})" for a, each in standing if each.number > made.number]:
                    grade.reviews.append(f"The override, {override}, hides the later {', '.join(later)}.")
