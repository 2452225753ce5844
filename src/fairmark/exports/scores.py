"""The scores that checks record, as a sheet."""

from ..gradebook.totals import Gradebook
from ..reports.scores import rankings
from ..runtime.errors import UserError
from ..sheets import write_csv
from .upload import Upload, label


def scores_sheet(book: Gradebook) -> Upload:
    """A row for each score of each student, the highest first."""
    if not (ranked := rankings(book)):
        raise UserError("no check has recorded a score; `marking.score` and `marking.threshold` record one")
    rows = [(name, *each) for name, ranking in ranked.items() for each in ranking]
    lines = [[name, rank, grade.student, grade.name, score] for name, rank, grade, score in rows]
    scored = {grade.student for *_, grade, _ in rows}
    upload = Upload(write_csv([["score", "rank", "student", "name", "value"], *lines], bom=True))
    upload.included = [grade for grade in book.grades if grade.student in scored]
    upload.note("No score", [label(grade) for grade in book.grades if grade.student not in scored])
    return upload
