"""Sheets of people: a roster, an LMS's gradebook or worksheet, a list of groups, or a map of ids."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..runtime.errors import UserError
from ..sheets import Row, Sheet, heading_key
from .directory import FIRST_NAME, LAST_NAME, NAME, Directory, id_text, name_in
from .tree import clean
from .worksheet import is_draft, read_class_sheet

# Where nothing else says which column holds the ids, it is the first of these that the sheet has.
ID_COLUMNS = (
    *("id", "identifier", "username", "sid", "student id", "student number", "canvas user id", "user id"),
    *("id number", "orgdefinedid", "github username", "sis user id", "sis login id", "login", "login id"),
    *("student", "member", "email", "email address"),
)
GROUP = ("group", "group name", "team", "team name")
_NOT_STUDENTS = {"points possible", "student, test", "test student"}  # rows of a Canvas gradebook


@dataclass(frozen=True)
class Person:
    student: str  # the id as the class has it, or else as the sheet does
    name: str = ""
    group: str = ""
    listed_as: str = field(default="", compare=False)  # the id as the sheet has it
    ids: dict[str, str] = field(default_factory=dict, compare=False)  # by the keys of their headings
    is_known: bool = field(default=False, compare=False)
    is_draft: bool = field(default=False, compare=False)  # by Moodle's worksheet


def read_roster(path: Path, directory: Directory, groups: Iterable[str] = ()) -> list[Person]:
    """`directory` settles which column holds the ids, and how each is spelled."""
    return _each_once(read_class_sheet(path, ID_COLUMNS, groups=groups), directory)


def read_groups(path: Path, directory: Directory, groups: Iterable[str] = ()) -> list[Person]:
    """A row for each member. Those with an empty cell for their group work alone."""
    return _each_once(read_class_sheet(path, ID_COLUMNS, GROUP, groups=groups), directory)


def read_id_map(path: Path, directory: Directory) -> list[Person]:
    """Every column but names and groups is a kind of id, and one of them must be known already."""
    sheet = read_class_sheet(path)
    others = set(map(heading_key, (*NAME, *FIRST_NAME, *LAST_NAME, *GROUP, "")))
    columns = [at for at, key in enumerate(sheet.keys) if key not in others]
    people = _each_once(sheet, directory, columns) if columns else []
    if not any(person.is_known for person in people):
        raise UserError(f"no column of {path} holds the ids of this class's submissions")
    return people


def _each_once(sheet: Sheet, directory: Directory, columns: list[int] | None = None) -> list[Person]:
    people: dict[tuple[str, bool], tuple[Person, Row]] = {}
    for person, row in people_in(sheet, directory, columns):
        first, first_row = people.setdefault((person.student, person.is_known), (person, row))
        if first.name.casefold() != person.name.casefold():
            raise row.error(
                f"the id {person.listed_as!r} is also in row {first_row.number}, under another name"
            )
        if first.group != person.group:
            raise row.error(f"{person.listed_as!r} is also in row {first_row.number}, in another group")
        if columns and first.ids != person.ids:
            raise row.error(f"{person.listed_as!r} is also in row {first_row.number}, with other ids")
    if not people:
        raise UserError(f"{sheet.path} lists no students")
    return [person for person, _ in people.values()]


def people_in(
    sheet: Sheet, directory: Directory, columns: list[int] | None = None, *, or_group: bool = False
) -> Iterator[tuple[Person, Row]]:
    """Each row that is a student's. With `or_group`, a row may name a group alone, and then has no id."""
    is_canvas = {"id", "section"} <= set(sheet.keys) and not {"student", "lastname"}.isdisjoint(sheet.keys)
    if columns is None:
        names = (name for name in ID_COLUMNS if not (is_canvas and name == "student"))
        columns = list({at: None for name in names if (at := sheet.column(name)) is not None})
    if not columns:
        yield from ((Person("", group=clean(row[GROUP])), row) for row in sheet.rows)
        return
    rows = [
        row
        for row in sheet.rows
        if (name := name_in(row, -1).casefold()) not in _NOT_STUDENTS and (name or row["id"] or not is_canvas)
    ]
    matching = directory.match(sheet, rows, columns)
    for student, name in sorted(matching.namesakes.items())[:1]:
        raise UserError(
            f"{sheet.path}: more than one student is called {name!r}, so it is not known which is {student}; "
            "give --ids a sheet that has the download's number beside another id"
        )
    for row in rows:
        text, group = id_text(row, matching.column), clean(row[GROUP])
        if not text and sheet.keys[matching.column] == "sid":  # as Gradescope's export is read
            text = clean(row["email"])
        if not (text or row in matching.students or (or_group and group)):
            raise row.error(f"it has nothing under {sheet.header[matching.column]!r}")
        ids = {sheet.keys[at]: id_text(row, at) for at in columns if row[at]}
        is_known = row in matching.students or (sheet.keys[matching.column] == "sid" and "@" in text)
        name = name_in(row, matching.column)
        yield Person(matching.students.get(row, text), name, group, text, ids, is_known, is_draft(row)), row
