"""What a student may read. Pages and exports for students are made from this record and from nothing else."""

from collections import defaultdict
from dataclasses import dataclass

from ..gradebook.totals import Grade, Gradebook
from ..runtime.result import CheckResult, TaskResult
from .figures import is_short
from .pages import render

OUTCOMES = {
    "passed": "part marks",
    "failed": "failed",
    "not_attempted": "not attempted",
    "timeout": "out of time",
    "crashed": "crashed",
    "out_of_memory": "out of memory",
    "blocked": "not run",
    "error": "not marked",
}
OUR_FAULT = "Marking went wrong on our side, so there is no mark yet. Please tell the course staff."


@dataclass
class Failure:
    """A check that earned less than it could, with any others that one fault stopped in the same way."""

    titles: list[str]
    outcome: str
    marks: float | None
    max_marks: float
    hidden: bool
    hint: str = ""
    message: str = ""
    tried: str = ""
    where: str = ""
    output: str = ""


@dataclass
class TaskFeedback:
    title: str
    marks: float | None
    max_marks: float
    failures: list[Failure]
    passes: list[tuple[str, float | None]]


@dataclass
class ManualFeedback:
    title: str
    marks: float | None
    max_marks: float
    comment: str


@dataclass
class Feedback:
    title: str
    data: str
    student: str
    name: str
    attempt: str
    total: float | None
    max: float
    late_days: int
    penalty: float
    overridden: bool  # the reason is for staff
    notices: list[str]
    tasks: list[TaskFeedback]
    manual: list[ManualFeedback]
    comment: str
    repairs: list[str]

    def page(self) -> bytes:
        return render("reports/templates/feedback.html", page=self)


def feedback_for(book: Gradebook, grade: Grade) -> Feedback:
    result, checks = grade.result, defaultdict(list)
    for check in result.checks:
        checks[check.task].append(check)
    manual = grade.manual if book.manual_in_play and grade.status != "missing" else []
    return Feedback(
        title=book.title,
        data=book.data,
        student=grade.student,
        name=grade.name,
        attempt=grade.attempt,
        total=grade.total,
        max=grade.max,
        late_days=grade.late_days,
        penalty=grade.penalty,
        overridden=grade.override is not None,
        notices=_notices(book, grade),
        tasks=[_task(task, checks[task.id]) for task in result.tasks if checks[task.id]],
        manual=[ManualFeedback(f"{m.id}. {m.title}", m.marks, m.max_marks, m.comment) for m in manual],
        comment=grade.comment,
        repairs=list(grade.repairs),
    )


def shown_failure(check: CheckResult) -> Failure:
    """A hidden check's details would show its inputs, and an error's would show the check's code."""
    failure = Failure([check.title], OUTCOMES[check.outcome], check.marks, check.max_marks, check.hidden)
    if check.outcome != "error":
        failure.hint = check.hint
        if not check.hidden:
            failure.message, failure.tried = check.message, check.tried
            failure.where, failure.output = check.where, check.output
    return failure


def _task(task: TaskResult, checks: list[CheckResult]) -> TaskFeedback:
    failures: dict[object, Failure] = {}
    for check in sorted(filter(is_short, checks), key=lambda c: (c.outcome == "blocked", c.hidden)):
        failure = shown_failure(check)
        # A stub, a file that does not load or a failed prerequisite stops many checks: say it once.
        stopped = check.outcome in ("not_attempted", "blocked") or (failure.where and not failure.tried)
        key = (check.outcome, check.hidden, failure.message, failure.hint) if stopped else check.id
        if (first := failures.setdefault(key, failure)) is not failure:
            first.titles += failure.titles
            first.max_marks += failure.max_marks
    passes = [(check.title, check.marks) for check in checks if not is_short(check)]
    title = f"Task {task.id}: {task.title}"
    return TaskFeedback(title, task.marks, task.max_marks, list(failures.values()), passes)


def _notices(book: Gradebook, grade: Grade) -> list[str]:
    if grade.total is None:
        return ["We have no submission from you." if grade.status == "missing" else OUR_FAULT]
    notices = []
    if book.partial:
        notices.append("Only the tasks below were marked, so this is not the assignment's total.")
    elif grade.lacks_manual and not grade.override:
        notices.append("This total does not yet include all of the parts that a person marks.")
    return notices
