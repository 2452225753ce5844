"""The class report, for staff. It is a page of its own, and the desk shows it too."""

import statistics
from collections import Counter
from typing import Any, NamedTuple
from urllib.parse import quote

from ..gradebook.totals import Grade, Gradebook, maximum
from ..runtime.failures import OUTCOMES
from .figures import Cause, CheckFigures, distribution
from .pages import count, number, render
from .reviews import evidence, review_groups
from .similar import SimilaritySummary


class ReportLinks:
    """How the report names students, and where its links lead. These are the output folder's own files."""

    is_desk = False

    def name(self, grade: Grade) -> tuple[str, str]:
        """A name, and the id that goes beside it."""
        return (grade.name, grade.student) if grade.name else (grade.student, "")

    def student(self, grade: Grade) -> str:
        return f"feedback/{quote(grade.stem)}.html"

    def cause(self, cause: Cause) -> str:
        """Empty if there is no page for it but the report's own table."""
        return ""


class Average(NamedTuple):
    name: str
    marks: float
    most: float


def class_report(book: Gradebook, similarity: SimilaritySummary | None, folder: str) -> bytes:
    return render("reports/templates/report.html", folder=folder, **report_values(book, similarity))


def report_values(
    book: Gradebook, similarity: SimilaritySummary | None, links: ReportLinks | None = None
) -> dict[str, Any]:
    """What report_body.html shows."""
    grades, figures = book.grades, CheckFigures()
    for row, grade in enumerate(grades):
        figures.add(row, grade.result)
    unfinished = sum(grade.lacks_manual for grade in grades) if book.manual_in_play else 0
    marks, most, averages = _like_with_like(book, unfinished)
    return table_values(book, figures.scores, links) | {
        "notices": _notices(book, figures),
        "unfinished": unfinished,
        "averages": averages,
        "bins": distribution(marks, most) if marks else [],
        "queue": review_groups(grades),
        "evidence": evidence,
        "figures": figures,
        "outcomes": OUTCOMES,
        "means": {task.id: _mean(grades, task.id) for task in book.tasks},
        "similarity": similarity,
    }


def table_values(
    book: Gradebook, scores: dict[str, dict[int, float]], links: ReportLinks | None = None
) -> dict[str, Any]:
    """What students.html shows. `scores` are by name, and then by row."""
    grades = book.grades
    columns = [(task.id, task.title, [g.task_marks.get(task.id) for g in grades]) for task in book.tasks]
    for item in book.manual_items if book.manual_in_play else []:
        given = [next((m.marks for m in grade.manual if m.id == item.id), None) for grade in grades]
        columns.append((item.id, item.title, given))
    for heading, title, lost in (
        ("Repair", "Marks taken off for a repair", [-grade.deduction or None for grade in grades]),
        ("Late", "Marks lost for lateness", [-grade.penalty or None for grade in grades]),
    ):
        columns += [(heading, title, lost)] * any(lost)
    cells = [[number(marks) for marks in column] for *_, column in columns]
    cells += [[f"{s[n]:.4g}" if n in s else "" for n in range(len(grades))] for s in scores.values()]
    return {
        "book": book,
        "links": links or ReportLinks(),
        "most": max((grade.max for grade in grades), default=0),
        "statuses": Counter(grade.status for grade in grades),
        "columns": [each[:2] for each in columns] + [(name, "A score, not a mark") for name in scores],
        "rows": list(zip(grades, *cells, strict=True)),
    }


def _like_with_like(book: Gradebook, unfinished: int) -> tuple[dict[int, float], float, list[Average]]:
    """The marks for the histogram, by row, their maximum, and the averages.

    While manual marking is under way, totals cover different parts. The whole class is then compared by
    its checks alone, and only finished totals are averaged.
    """
    marked = {row: grade for row, grade in enumerate(book.grades) if grade.total is not None}
    most = max((grade.max for grade in book.grades), default=0)
    totals = {row: g.total or 0 for row, g in marked.items() if not (unfinished and g.lacks_manual)}
    mean = statistics.fmean(totals.values()) if totals else 0
    if not unfinished:
        median = statistics.median(totals.values()) if totals else 0
        return totals, most, [Average("Mean", mean, most), Average("Median", median, most)] * bool(totals)
    checks = {
        row: max(0, sum(filter(None, grade.task_marks.values())) - grade.deduction)
        for row, grade in marked.items()
    }
    automatic = float(maximum([*book.tasks]))
    averages = [Average("Mean of the checks", statistics.fmean(checks.values()), automatic)]
    averages += [Average(f"Mean of {count(len(totals), 'finished total')}", mean, most)] * bool(totals)
    return checks, automatic, averages


def _mean(grades: list[Grade], task: str) -> float | None:
    marks = [mark for grade in grades if (mark := grade.task_marks.get(task)) is not None]
    return statistics.fmean(marks) if marks else None


def _notices(book: Gradebook, figures: CheckFigures) -> list[str]:
    notices = []
    if book.partial:
        notices.append(f"Only these tasks were marked: {', '.join(task.id for task in book.tasks)}.")
    elif book.manual_items and not book.manual_in_play:
        notices.append("No manual marks have been supplied: totals cover the checks alone.")
    if figures.unconfined:
        notices.append("Students' code ran without isolation.")
    return notices + [f"This row was not taken: {row}." for row in book.refused_rows]
