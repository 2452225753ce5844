"""The class report: one page, for staff."""

import statistics
from collections import Counter

from ..results.gradebook import Grade, Gradebook
from .feedback import OUTCOMES
from .figures import causes, distribution, pass_rates, task_means
from .pages import count, render


def class_report(book: Gradebook) -> bytes:
    grades = book.grades
    results = {row: grade.result for row, grade in enumerate(grades) if grade.result.checks}
    totals = {row: grade.total for row, grade in enumerate(grades) if grade.total is not None}
    most = max((grade.max for grade in grades), default=0)
    manual = book.manual_items if book.manual_in_play else []
    any_late = any(grade.penalty for grade in grades)
    columns = [(task.id, task.title) for task in book.tasks] + [(item.id, item.title) for item in manual]
    averages = {"Mean": statistics.fmean, "Median": statistics.median} if totals else {}
    return render(
        "reports/templates/report.html",
        book=book,
        most=most,
        notices=_notices(book),
        statuses=Counter(grade.status for grade in grades),
        averages={name: average(totals.values()) for name, average in averages.items()},
        bins=distribution(totals, most) if totals else [],
        queue=[grade for status in ("error", "review") for grade in grades if grade.status == status],
        causes=causes(results),
        outcomes=OUTCOMES,
        sat=len(results),
        rates=pass_rates(results),
        means=task_means(results),
        columns=columns + [("Late", "Marks lost for lateness")] * any_late,
        rows=[(grade, _marks(book, grade) + [-grade.penalty or None] * any_late) for grade in grades],
    )


def _marks(book: Gradebook, grade: Grade) -> list[float | None]:
    marks = {task.id: task.marks for task in grade.result.tasks} | {m.id: m.marks for m in grade.manual}
    manual = book.manual_items if book.manual_in_play else []
    return [marks.get(task.id) for task in book.tasks] + [marks.get(item.id) for item in manual]


def _notices(book: Gradebook) -> list[str]:
    notices = []
    lacking = sum(grade.lacks_manual and grade.total is not None for grade in book.grades)
    if book.partial:
        notices.append(f"Only these tasks were marked: {', '.join(task.id for task in book.tasks)}.")
    elif lacking and book.manual_in_play:
        notices.append(f"Manual marks are still to come for {count(lacking, 'student')}.")
    elif lacking:
        notices.append("No manual marks have been supplied: totals cover the checks alone.")
    if any(grade.result.isolation == "none" for grade in book.grades):
        notices.append("Students' code ran without isolation.")
    return notices
