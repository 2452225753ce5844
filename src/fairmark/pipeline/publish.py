"""Bring the files that people read into line with the gradebook, writing only those that would differ."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import msgspec

from ..files import write_atomically
from ..gradebook.book import GradeReader, load_gradebook, manual_sheet
from ..gradebook.database import Database
from ..gradebook.merging import SheetsRead
from ..gradebook.records import LastShown, Published, StudentRecord
from ..gradebook.store import MANUAL, MARKS, REPORT, digest, report_file
from ..gradebook.totals import Grade, Gradebook


class Publisher:
    """Use it with the folder held by `store.locked`."""

    def __init__(self, database: Database) -> None:
        self.database, self.out = database, database.out
        self.state = database.get(Published) or Published()
        if not self.state.is_complete:  # the last run was killed, so any page may have been written
            self.state.whole = ""
            for shown in self.state.students.values():
                shown.digest = ""

    def students(self, records: list[StudentRecord]) -> None:
        """Write these students' results and feedback."""
        reader = GradeReader(self.database)
        for grade in filter(None, map(reader.grade, records)):
            self._student(reader.heading(), grade)

    def whole_class(self) -> Gradebook:
        last_decision = self.database.last_decision()
        book = load_gradebook(self.database)
        shown = [self._student(book, grade) for grade in book.grades]
        self._clear_away(book)
        whole, marks = digest([book.strays, book.refused_rows, shown]), self.out / MARKS
        is_intact = marks.is_file() and (self.out / REPORT).is_file()
        # marks.csv is the file that gets opened in a spreadsheet and saved over.
        if not is_intact or self.state.whole != digest([whole, marks.read_bytes()]):
            from ..reports.write import write_report

            self._begin_writing()
            write_atomically(marks, marks_sheet(book))
            write_report(self.out, book)
            self.state.whole = digest([whole, marks.read_bytes()])
        if not book.partial:
            self._offer_manual_sheet(book)
        self.state.is_complete, self.state.last_decision = True, last_decision
        self.database.put(self.state)
        return book

    def _begin_writing(self) -> None:
        if self.state.is_complete:
            self.state.is_complete = False
            self.database.put(self.state)

    def _files(self, stem: str) -> list[Path]:
        return [self.out / "results" / f"{stem}.json", self.out / "feedback" / f"{stem}.html"]

    def _student(self, book: Gradebook, grade: Grade) -> str:
        """Gives the digest of what the student's files show."""
        assert grade.record
        shown = digest([_facts(replace(book, grades=[], strays=[], refused_rows=[])), _facts(grade)])
        last, files = self.state.students.get(grade.student), self._files(grade.stem)
        if last is None or last.digest != shown or not all(map(Path.is_file, files)):
            from ..reports.write import write_feedback

            self._begin_writing()
            result = grade.result
            grade = replace(grade, load_result=lambda: result)
            write_atomically(files[0], _result_file(book, grade))
            write_feedback(self.out, book, grade)
        assert grade.record
        self._copy_report(grade.record)
        self.state.students[grade.student] = LastShown(grade.stem, grade.record.attempt, grade.reviews, shown)
        return shown

    def _copy_report(self, record: StudentRecord) -> None:
        """A copy is left alone while the report is the same. One that a marker has changed is never lost."""
        if not (record.submission and record.report_path):
            return
        path, wanted = self.out / record.report_path, record.submission.report
        original = report_file(self.out, wanted)
        if (self.state.reports.get(record.report_path) == wanted and path.exists()) or not original.exists():
            return
        if path.exists() and not report_file(self.out, found := digest(path.read_bytes())).exists():
            (path.parent / "earlier").mkdir(exist_ok=True)
            path.rename(path.parent / "earlier" / f"{path.stem}-{found[:8]}{path.suffix}")
        write_atomically(path, original.read_bytes())
        self.state.reports[record.report_path] = wanted

    def _clear_away(self, book: Gradebook) -> None:
        """Pages of students who have been removed, or whose id has changed, must not be handed out."""
        students, stems = {grade.student for grade in book.grades}, {grade.stem for grade in book.grades}
        self.state.students = {s: shown for s, shown in self.state.students.items() if s in students}
        for stem in set(self.state.stems) - stems:
            for path in self._files(stem):
                path.unlink(missing_ok=True)
        self.state.stems = sorted(stems)

    def _offer_manual_sheet(self, book: Gradebook) -> None:
        """Keep manual.csv up to date, until a person saves it."""
        path, content = self.out / MANUAL, manual_sheet(self.database, book)
        with self.database.transaction():
            read = self.database.get(SheetsRead) or SheetsRead()
            found = digest(path.read_bytes()) if path.exists() else None
            if found == digest(content) or (found and found not in read.written):
                return
            read.written = [*filter(None, [found]), digest(content)]
            self.database.put(read)
        write_atomically(path, content)


def _facts(record: Grade | Gradebook) -> list[Any]:
    return [getattr(record, field.name) for field in fields(record) if field.compare]


def _result_file(book: Gradebook, grade: Grade) -> bytes:
    final = (
        "status total max reviews name group attempt repairs automatic late_days penalty lacks_manual comment"
    )
    record = msgspec.structs.asdict(grade.result) | {name: getattr(grade, name) for name in final.split()}
    del record["history"]
    record["manual"] = [mark._asdict() for mark in grade.manual]
    record |= {"notes": grade.notes, "repair": grade.repair, "deduction": grade.deduction}
    record["adjustments"] = [each._asdict() for each in grade.adjustments]
    record["override"] = grade.override._asdict() if grade.override else None
    record["partial"] = book.partial
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"


def marks_sheet(book: Gradebook) -> bytes:
    """After the tasks come whichever other columns a total needs to add up."""
    from ..reports.pages import number
    from ..sheets import write_csv

    items = [item.id for item in book.manual_items if book.manual_in_play]
    any_late = any(grade.late_days for grade in book.grades)
    any_deduction = any(grade.deduction for grade in book.grades)
    any_override = any(grade.override for grade in book.grades)
    any_group = any(grade.group for grade in book.grades)
    header = ["student", "status", "total", "max", *(task.id for task in book.tasks), *items]
    header += ["repair_deduction"] * any_deduction
    header += ["late_days", "late_penalty"] * any_late + ["override"] * any_override + ["group"] * any_group

    def row(grade: Grade) -> list[str]:
        marks = [grade.total, grade.max, *(grade.task_marks.get(task.id) for task in book.tasks)]
        marks += [mark.marks for mark in grade.manual if items]
        marks += [grade.deduction] * any_deduction
        marks += [grade.late_days, grade.penalty] * any_late
        marks += [grade.override.marks if grade.override else None] * any_override
        return [grade.student, grade.status, *map(number, marks), *[grade.group] * any_group]

    return write_csv([header, *map(row, book.grades)])
