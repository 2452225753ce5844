"""Bring the files that people read into line with the gradebook, writing only those that would differ."""

import contextlib
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import msgspec

from ..gradebook.store import (
    MARKS,
    PRIVATE,
    REPORT,
    Versioned,
    digest,
    locked,
    read_stored,
    write_atomically,
    write_record,
)
from ..gradebook.totals import Bookkeeper, Grade, Gradebook, open_class_list


class Written(Versioned, kw_only=True):
    """Digests of what each student's files, and the class's, were made from."""

    students: dict[str, str] = {}
    whole: str = ""


def files_of(out: Path, stem: str) -> list[Path]:
    return [out / "results" / f"{stem}.json", out / "feedback" / f"{stem}.html"]


class Publisher:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.path = out / PRIVATE / "written.json"
        self.written = read_stored(self.path, Written) or Written()

    def student(self, book: Gradebook, grade: Grade) -> str:
        """Write one student's result and feedback. Gives the digest of what they show."""
        shown = digest([_facts(replace(book, grades=[], strays=[])), _facts(grade)])
        files = files_of(self.out, grade.stem)
        if self.written.students.get(grade.stem) != shown or not all(map(Path.is_file, files)):
            from ..reports.write import write_feedback

            self.path.unlink(missing_ok=True)  # a run that is killed from here on must not be believed
            result = grade.result
            grade = replace(grade, load_result=lambda: result)
            write_atomically(files[0], _result_file(book, grade))
            write_feedback(self.out, book, grade)
            self.written.students[grade.stem] = shown
        return shown

    def whole_class(self, keeper: Bookkeeper) -> Gradebook:
        book = keeper.gradebook()
        keeper.note_overrides(book)
        whole = digest([book.strays, [self.student(book, grade) for grade in book.grades]])
        marks = self.out / MARKS
        is_intact = marks.is_file() and (self.out / REPORT).is_file()
        # marks.csv is the file that gets opened in a spreadsheet and saved over.
        if not is_intact or self.written.whole != digest([whole, marks.read_bytes()]):
            from ..reports.write import write_report

            self.path.unlink(missing_ok=True)
            write_atomically(marks, _marks_sheet(book))
            write_report(self.out, book)
            self.written.whole = digest([whole, marks.read_bytes()])
        if not self.path.exists():
            write_record(self.path, self.written)
        return book


@contextlib.contextmanager
def published(out: Path) -> Iterator[Gradebook]:
    """The gradebook, with the folder held and its files up to date with the manual sheet."""
    open_class_list(out)  # so that a wrong folder is refused before a lock is left in it
    with locked(out):
        yield Publisher(out).whole_class(Bookkeeper(out, open_class_list(out)))


def _facts(record: Grade | Gradebook) -> list[Any]:
    return [getattr(record, field.name) for field in fields(record) if field.compare]


def _result_file(book: Gradebook, grade: Grade) -> bytes:
    final = "status total max reviews name attempt repairs automatic late_days penalty lacks_manual comment"
    record = msgspec.structs.asdict(grade.result) | {name: getattr(grade, name) for name in final.split()}
    record["manual"] = [mark._asdict() for mark in grade.manual]
    record["override"] = grade.override._asdict() if grade.override else None
    record["partial"] = book.partial
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"


def _marks_sheet(book: Gradebook) -> bytes:
    """After the tasks come whichever other columns a total needs to add up."""
    from ..reports.pages import number
    from ..sheets import write_csv

    header = ["student", "status", "total", "max", *(task.id for task in book.tasks)]
    header += [item.id for item in book.manual_items if book.manual_in_play]
    any_late = any(grade.late_days for grade in book.grades)
    any_override = any(grade.override for grade in book.grades)
    header += ["late_days", "late_penalty"] * any_late + ["override"] * any_override

    def row(grade: Grade) -> list[str]:
        marks = [grade.total, grade.max, *(grade.task_marks.get(task.id) for task in book.tasks)]
        marks += [mark.marks for mark in grade.manual]
        marks += [grade.late_days, grade.penalty] * any_late
        marks += [grade.override.marks if grade.override else None] * any_override
        return [grade.student, grade.status, *map(number, marks)]

    return write_csv([header, *map(row, book.grades)])
