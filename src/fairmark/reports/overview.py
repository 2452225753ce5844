"""The class report: one page, for staff."""

import statistics
from collections import Counter

from ..gradebook.totals import Grade, Gradebook
from .feedback import OUTCOMES
from .figures import CheckFigures, distribution
from .pages import count, render


def class_report(book: Gradebook) -> bytes:
    grades = book.grades
    figures = CheckFigures()
    for row, grade in enumerate(grades):
        figures.add(row, grade.result)
    totals = {row: grade.total for row, grade in enumerate(grades) if grade.total is not None}
    most = max((grade.max for grade in grades), default=0)
    manual = book.manual_items if book.manual_in_play else []
    any_late = any(grade.penalty for grade in grades)
    columns = [(task.id, task.title) for task in book.tasks] + [(item.id, item.title) for item in manual]
    marks = list(totals.values())
    return render(
        "reports/templates/report.html",
        book=book,
        most=most,
        notices=_notices(book, figures),
        statuses=Counter(grade.status for grade in grades),
        averages={"Mean": statistics.fmean(marks), "Median": statistics.median(marks)} if marks else {},
        bins=distribution(totals, most) if totals else [],
        queue=[grade for status in ("error", "review") for grade in grades if grade.status == status],
        figures=figures,
        outcomes=OUTCOMES,
        means={task.id: _mean(grades, task.id) for task in book.tasks},
        columns=columns + [("Late", "Marks lost for lateness")] * any_late,
        rows=[(grade, _marks(book, grade) + [-grade.penalty or None] * any_late) for grade in grades],
    )


def _marks(book: Gradebook, grade: Grade) -> list[float | None]:
    marks = grade.task_marks | {m.id: m.marks for m in grade.manual}
    manual = book.manual_items if book.manual_in_play else []
    return [marks.get(task.id) for task in book.tasks] + [marks.get(item.id) for item in manual]


def _mean(grades: list[Grade], task: str) -> float | None:
    marks = [mark for grade in grades if (mark := grade.task_marks.get(task)) is not None]
    return statistics.fmean(marks) if marks else None


def _notices(book: Gradebook, figures: CheckFigures) -> list[str]:
    notices = []
    lacking = sum(grade.lacks_manual and grade.total is not None for grade in book.grades)
    if book.partial:
        notices.append(f"Only these tasks were marked: {', '.join(task.id for task in book.tasks)}.")
    elif lacking and book.manual_in_play:
        notices.append(f"Manual marks are still to come for {count(lacking, 'student')}.")
    elif lacking:
        notices.append("No manual marks have been supplied: totals cover the checks alone.")
    if figures.unconfined:
        notices.append("Students' code ran without isolation.")
    return notices
