"""What a run shows in the terminal."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from ..gradebook.store import MANUAL, MARKS, REPORT
from ..runtime.result import Result
from ..runtime.text import printable
from .mark import Summary

if TYPE_CHECKING:
    from ..gradebook.totals import Grade
    from .changes import Standing

LISTED = 20  # students to review, and strays; the class report has them all
LOG_SECONDS = 30


def track(results: Iterator[Result], total: int) -> Iterator[Result]:
    """A bar with the time left or, where errors go to a file, a line now and then."""
    return (_bar if sys.stderr.isatty() else _log)(results, total)


def _bar(results: Iterator[Result], total: int) -> Iterator[Result]:
    from rich import progress
    from rich.console import Console

    columns: list[str | progress.ProgressColumn] = ["Marking", progress.BarColumn()]
    columns += [progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "left"]
    console = Console(stderr=True)
    with progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=2, speed_estimate_period=3600
    ) as bar:
        task = bar.add_task("", total=total)
        for result in results:
            yield result
            bar.advance(task)


def _log(results: Iterator[Result], total: int) -> Iterator[Result]:
    start = last = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if (now := time.monotonic()) - last >= LOG_SECONDS and done < total:
            left = timedelta(seconds=round((now - start) / done * (total - done)))
            print(f"Marked {done} of {total}; {left} left", file=sys.stderr, flush=True)
            last = now


def show(summary: Summary, out: Path, *, every_mark: bool = False) -> None:
    for line in _lines(summary, out, every_mark):
        print(printable(line).replace("\n", " "))


def _lines(summary: Summary, out: Path, every_mark: bool) -> Iterator[str]:
    book = summary.book
    scope = f", tasks {', '.join(task.id for task in book.tasks)} alone" if book.partial else ""
    handed_in = sum(grade.inputs is not None for grade in book.grades)
    yield f"{book.assignment}, on the data set {book.data}{scope}"
    yield f"Submissions ({book.source}): {summary.marked} marked now, {handed_in - summary.marked} unchanged"
    counts: Counter[str] = Counter(grade.status for grade in book.grades)
    statuses = [name for name in ("marked", "review", "missing", "error") if name in counts]
    yield "Students: " + ", ".join(f"{counts[name]} {name}" for name in statuses)
    if every_mark:
        width = max(len(grade.student) for grade in book.grades)
        yield from _section(
            "Marks", [f"{g.student:<{width}}  {_mark(g):>9}  {_trouble(g)}" for g in book.grades]
        )
    moved = [f"{c.student}: {_mark(c.before)} -> {_mark(c.after)} ({c.why})" for c in summary.changes]
    yield from _section("Marks that moved", moved)
    for status, title in (("error", "No mark, through no fault of the student"), ("review", "To review")):
        listed = [grade for grade in book.grades if grade.status == status]
        yield from _section(title, [f"{g.student}: {' '.join(g.reviews)[:300]}" for g in listed], LISTED)
    yield from _section("In the download, but nobody's", book.strays, LISTED)
    yield from _section("Rows of markers' sheets to mend", book.refused_rows)
    yield ""
    yield from summary.notes
    if book.manual_in_play and (lacking := sum(grade.lacks_manual for grade in book.grades)):
        yield f"Manual marks are still to come for {lacking} of {handed_in} submissions."
    if book.manual_items and not book.manual_in_play and not book.partial:
        yield f"The totals lack their manual marks: enter those in {out / MANUAL}, and run this again."
    yield f"Marks:  {out / MARKS}"
    yield f"Report: {out / REPORT}"


def _section(title: str, lines: list[str], most: int | None = None) -> Iterator[str]:
    if lines:
        yield from ["", f"{title}:", *(f"  {line}".rstrip() for line in lines[:most])]
    if most and lines[most:]:
        yield f"  and {len(lines) - most} more, in the report"


def _mark(standing: Grade | Standing | None) -> str:
    if standing is None:
        return "none"
    if standing.total is None:
        return standing.status
    return f"{standing.total:g}/{standing.max:g}{' review' if standing.status == 'review' else ''}"


def _trouble(grade: Grade) -> str:
    outcomes = Counter(check.outcome for check in grade.result.checks)
    return ", ".join(f"{count} {outcome.replace('_', ' ')}" for outcome, count in outcomes.most_common())
