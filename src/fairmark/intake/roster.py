"""Who is in the class: from a plain list, or from an LMS's gradebook or worksheet."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..runtime.errors import UserError
from ..sheets import Ids, Row, Sheet, read_sheet
from .tree import clean

# In an LMS's own sheet, the first of these that it has holds the ids of that LMS's download.
ID_COLUMNS = (
    *("id", "identifier", "username", "sid", "student id", "student number", "user id", "id number"),
    *("sis user id", "sis login id", "login", "student", "email", "email address"),
)
_NOT_STUDENTS = {"points possible", "student, test"}  # rows of a Canvas gradebook


@dataclass(frozen=True)
class Person:
    student: str
    name: str


def read_roster(path: Path, known: Iterable[str] = ()) -> list[Person]:
    """`known` is the download's ids. They settle which column holds the ids, and how each is spelled."""
    sheet = read_sheet(path, ID_COLUMNS)
    ids = Ids(known)
    column = id_column(sheet, ids)
    people: dict[str, tuple[Person, Row]] = {}
    for student, row in students_in(sheet, ids, column):
        person = Person(student, _name(row, column))
        first, first_row = people.setdefault(student, (person, row))
        if first.name.casefold() != person.name.casefold():
            raise row.error(f"the id {student!r} is also in row {first_row.number}, under another name")
    if not people:
        raise UserError(f"{path} lists no students")
    if ids.known and ids.known.isdisjoint(people):
        raise UserError(
            f"none of the ids in {path}, such as {next(iter(people))!r}, is among those of the submissions, "
            f"such as {min(ids.known)!r}; use the gradebook or worksheet of the same LMS"
        )
    return [person for person, _ in people.values()]


def id_column(sheet: Sheet, ids: Ids) -> int:
    """Of the columns that could hold ids, the one with the most that are known."""
    columns = [at for name in ID_COLUMNS if (at := sheet.column(name)) is not None]

    def hits(at: int) -> int:
        return sum(_is_known(_id_text(row, at, ids), ids) for row in sheet.rows)

    return max(columns, key=hits) if ids.known and columns[1:] else columns[0]


def students_in(sheet: Sheet, ids: Ids, column: int | None = None) -> Iterator[tuple[str, Row]]:
    """Each row that is a student's, with the id as `ids` spells it, or else as the sheet does."""
    column = id_column(sheet, ids) if column is None else column
    is_canvas = None not in (sheet.column("student"), sheet.column("id"), sheet.column("section"))
    for row in sheet.rows:
        text = _id_text(row, column, ids)
        if row["student"].casefold() in _NOT_STUDENTS or (is_canvas and not text and not row["student"]):
            continue
        if not text and sheet.column("sid") == column:  # as Gradescope's export is read
            text = clean(row["email"])
        if not text:
            raise row.error(f"it has nothing under {sheet.header[column]!r}")
        try:
            student = ids.find(text) or text
        except ValueError as error:
            raise row.error(str(error)) from None
        yield student, row


def _is_known(text: str, ids: Ids) -> bool:
    try:
        return ids.find(text) is not None
    except ValueError:
        return True


def _id_text(row: Row, column: int, ids: Ids) -> str:
    """Moodle writes `Participant 123`, with the word in the language of the site."""
    text = clean(row[column])
    found = re.fullmatch(r"(\D+?) ?(\d+)", text)
    if found and text not in ids.known:
        is_worksheet = row.sheet.column("identifier") == column and " " in text
        if is_worksheet or found[1].casefold() == "participant":
            return found[2]
    return text


def _name(row: Row, column: int) -> str:
    parts = row["first name", "given name", "forename"], row["last name", "surname", "family name"]
    canvas = row["student"] if row.sheet.column("student") != column else ""
    return clean(row["name", "full name", "student name"] or " ".join(filter(None, parts)) or canvas)
