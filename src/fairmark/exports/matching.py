"""Finding each student's rows in an LMS's sheet."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..gradebook.totals import Gradebook
from ..intake.directory import Directory, id_text, name_in
from ..intake.groups import Submitters
from ..intake.roster import GROUP, Person, read_id_map
from ..runtime.errors import UserError
from ..sheets import Column, Row, Sheet

_NUMBERED = (
    "canvas",
    "moodle",
    "brightspace",
)  # each has its own numbers, which can meet another's by chance


@dataclass(frozen=True)
class Choices:
    column: str = ""
    id_column: str = ""
    scale: bool = False
    checks_only: bool = False
    ids: Path | None = None


@dataclass
class Matches:
    rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))  # a group has several
    namesakes: dict[str, str] = field(default_factory=dict)


def columns(sheet: Sheet, *names: Column) -> list[int]:
    """Those of the named columns that the sheet has."""
    return [at for name in names if (at := sheet.column(name)) is not None]


def match_rows(
    book: Gradebook, lms: str, sheet: Sheet, rows: list[Row], id_columns: list[int], choices: Choices
) -> Matches:
    records = {grade.student: grade.record for grade in book.grades if grade.record}
    directory = _directory(book, lms, choices)
    id_columns = columns(sheet, choices.id_column) if choices.id_column else id_columns
    if not id_columns:
        raise UserError(f"say which column of {sheet.path} holds your students' ids with --id-column")
    matching = directory.match(sheet, rows, id_columns, is_strict=True, is_chosen=bool(choices.id_column))
    people = {
        row: Person(
            student=matching.students.get(row) or id_text(row, matching.column),
            name=name_in(row, matching.column),
            group=row[GROUP],
            is_known=row in matching.students,
        )
        for row in rows
    }
    alone = {r.submission.submitter: r for r in records.values() if r.submission and not r.group}
    submitters = Submitters({each: r.submission for each, r in alone.items() if r.submission})
    submitters.learn_groups(people.values())
    matches = Matches(namesakes=matching.namesakes)
    for row, person in people.items():
        record = records[person.student] if person.is_known else None
        is_by_number = record and not record.ids and id_text(row, matching.column) == record.student
        if record and is_by_number and record.own.kind == "submitter" and not submitters.own(person):
            record = None  # the number is a group's, and this person has it by chance
        if not (record and record.submission) and (group := submitters.named(person.group)):
            matches.rows[alone[group.submitter].student].append(row)
        elif record:
            if matches.rows[record.student]:
                raise row.error(f"{record.student} is also in row {matches.rows[record.student][0].number}")
            matches.rows[record.student].append(row)
    if not matches.rows and not matches.namesakes:
        headings = " or ".join(repr(sheet.header[at].strip()) for at in id_columns)
        raise UserError(
            f"no id in {headings} of {sheet.path} is that of a student who was marked; check that it is this "
            "class's sheet and that the download was not anonymous, or give --id-column or --ids"
        )
    return matches


def _directory(book: Gradebook, lms: str, choices: Choices) -> Directory:
    directory = Directory((grade.student for grade in book.grades), book.source)
    for grade in book.grades:
        directory.add(grade.student, grade.record.ids if grade.record else {})
    for person in read_id_map(choices.ids, directory) if choices.ids else []:
        if person.is_known:
            directory.add(person.student, person.ids)
    if book.source == lms == "brightspace":
        directory.names = {grade.student: grade.name for grade in book.grades if grade.name}
    elif book.source in _NUMBERED and book.source != lms and not choices.id_column:
        kinds = directory.kinds
        for kind in [kind for kind in kinds if all(value in kinds[kind][value] for value in kinds[kind])]:
            kinds[kind].clear()
        if not any(kinds.values()):
            raise UserError(
                f"this export needs the ids of {lms.title()}, but these marks came from a "
                f"{book.source.title()} download; give --ids a sheet that has both kinds"
            )
    return directory
