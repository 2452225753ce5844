"""What a student may read. Pages and exports for students are made from this record and from nothing else."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from ..gradebook.decisions import SetNote
from ..gradebook.totals import Grade, Gradebook, ManualMark
from ..runtime import failures
from ..runtime.failures import Failure
from ..runtime.result import CheckResult, CodeExcerpt, Result, TaskResult, is_short
from .pages import count, number, render

OUR_FAULT = "Marking went wrong on our side, so there is no mark yet. Please tell the course staff."


@dataclass
class Notice:
    """Something that the student must know before reading their marks."""

    text: str
    more: str = ""
    is_costly: bool = False
    code: list[CodeExcerpt] = field(default_factory=list)
    diff: str = ""


@dataclass
class MarkChange:
    """A line of the table that lies between the parts and the total."""

    title: str
    marks: float
    reason: str = ""


@dataclass
class Feedback:
    title: str
    data: str
    student: str
    name: str
    attempt: str
    total: float | None
    max: float
    revealed: bool
    notices: list[Notice]
    comment: str
    notes: list[SetNote]
    manual: list[ManualMark]
    failures: list[Failure]
    tasks: list[TaskResult]
    changes: list[MarkChange]
    passes: list[CheckResult]
    repairs: list[str]

    def page(self) -> bytes:
        return render("reports/templates/feedback.html", page=self, failures=failures)


def feedback_for(book: Gradebook, grade: Grade) -> Feedback:
    result = grade.result
    result = replace(result, checks=[shown_check(book, check) for check in result.checks])
    checked = {check.task for check in result.checks}
    return Feedback(
        title=book.title,
        data=book.data,
        student=grade.student,
        name=grade.name,
        attempt=grade.attempt,
        total=grade.total,
        max=grade.max,
        revealed=book.revealed,
        notices=_notices(book, grade, result),
        comment=grade.comment,
        notes=grade.notes,
        manual=grade.manual if grade.status != "missing" else [],
        failures=failures.failures_of(result),
        tasks=[task for task in result.tasks if task.id in checked],
        changes=_changes(grade),
        passes=[check for check in result.checks if not is_short(check)],
        repairs=list(grade.repairs),
    )


def shown_check(book: Gradebook, check: CheckResult) -> CheckResult:
    """A hidden check's details would show its inputs, and an error's would show the check's code."""
    if check.outcome == "error":
        return replace(check.without_details(), hint="")
    return check.without_details() if check.hidden and not book.revealed else check


def _notices(book: Gradebook, grade: Grade, result: Result) -> list[Notice]:
    if grade.total is None:
        return [Notice("We have no submission from you." if grade.status == "missing" else OUR_FAULT)]
    notices = [_lateness(grade)] if grade.late_days else []
    for problem in result.file_problems:
        cost = failures.cost_of(problem, result)
        notices.append(Notice(problem.message, cost, bool(cost), problem.code))
    notices += map(Notice, grade.notices)
    if grade.repair:
        text = "The course staff changed a copy of your code, and that copy was marked instead."
        notices.append(Notice(text, grade.repair.reason, diff=grade.repair.diff))
    if book.partial:
        notices.append(Notice("Only the tasks below were marked, so this is not the assignment's total."))
    elif grade.lacks_manual and not grade.override:
        notices.append(Notice("This total does not yet include all of the parts that a person marks."))
    return notices


def _lateness(grade: Grade) -> Notice:
    days, cost = count(grade.late_days, "day"), f"{number(grade.penalty)} mark{'s' * (grade.penalty != 1)}"
    text = f"Your work was late, which cost {cost}." if grade.penalty else "Your work was late."
    if grade.late_times is None:
        return Notice(text, f"It counts as {days} late.", bool(grade.penalty))
    submitted, due = grade.late_times
    gap = timedelta(seconds=submitted.timestamp() - due.timestamp())  # the clocks may have changed between
    clock = "%H:%M:%S" if gap < timedelta(minutes=1) else "%H:%M"
    times = f"It was due on {_moment(due, clock)}, and handed in on {_moment(submitted, clock)}"
    more = f"{times}, {_duration(gap)} later. That counts as {days} late."
    return Notice(text, more, bool(grade.penalty))


def _moment(time: datetime, clock: str) -> str:
    return f"{time.day} {time:%B %Y} at {time.strftime(clock)} {time:%Z}".rstrip()


def _duration(gap: timedelta) -> str:
    parts = {"day": gap.days, "hour": gap.seconds // 3600, "minute": gap.seconds // 60 % 60}
    return " ".join(count(n, unit) for unit, n in parts.items() if n) or "less than a minute"


def _changes(grade: Grade) -> list[MarkChange]:
    """With these, the table adds up to the total. The reason for a total's override is for staff."""
    changes = [
        MarkChange(
            f"Adjusted by the course staff: {each.title}", round(each.after - each.before, 2), each.reason
        )
        for each in grade.adjustments
    ]
    if grade.deduction:
        changes.append(MarkChange("Deducted for the change to your code", -grade.deduction))
    if grade.penalty:
        changes.append(MarkChange(f"Late by {count(grade.late_days, 'day')}", -grade.penalty))
    if grade.override:
        parts = [grade.automatic, *(each.marks for each in grade.manual if grade.status != "missing")]
        rest = sum(filter(None, parts)) + sum(change.marks for change in changes)
        changes.append(MarkChange("Adjusted by the course staff", round(grade.override.marks - rest, 2)))
    return changes
