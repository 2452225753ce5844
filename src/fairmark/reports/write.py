"""Putting the pages into the output folder."""

from pathlib import Path

from ..gradebook.store import REPORT, write_atomically
from ..gradebook.totals import Grade, Gradebook
from .feedback import feedback_for
from .overview import class_report
from .similar import last_comparison


def write_feedback(out: Path, book: Gradebook, grade: Grade) -> None:
    write_atomically(out / "feedback" / f"{grade.stem}.html", feedback_for(book, grade).page())


def write_report(out: Path, book: Gradebook) -> None:
    write_atomically(out / REPORT, class_report(book, last_comparison(out), out.resolve().name))
