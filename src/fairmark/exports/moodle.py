"""Filling in Moodle's grading worksheet, and packing the feedback that it takes as a zip."""

import re
from pathlib import Path

from ..gradebook.records import SubmissionRecord
from ..gradebook.totals import Gradebook
from ..intake.worksheet import CAN_CHANGE, read_class_sheet
from ..runtime.errors import UserError
from ..sheets import Row, parse_number
from .filling import GradeColumn, fill
from .matching import Choices, columns, match_rows
from .pages import Unfit, pages_zip
from .upload import Upload

ID_COLUMNS = ["ID number", "Username", "Email address"]

_YES = (
    "yes ja oui sí si sì sim tak ano áno igen da да так ναι evet kyllä jah jā taip já bai ya có ใช่ "
    "はい 是 예 네 نعم بله כן हाँ हां ydw ie oo ndiyo po"
)
_NO = (
    "no nein non não nao nee nej nei nie ne nem nu не нет ні όχι hayır ei nē ez tidak không ไม่ ไม่ใช่ "
    "いいえ 否 아니오 아니요 لا خیر לא नहीं na nac hindi hapana jo"
)


def fill_worksheet(book: Gradebook, path: Path, choices: Choices) -> Upload:
    groups = [grade.name for grade in book.grades]
    try:
        sheet = read_class_sheet(path, "Grade", groups=groups)
    except UserError as error:
        if not choices.column:
            advice = "; give the worksheet as Moodle made it, or name that column with --column"
            raise UserError(f"{error}{advice * ("named 'Grade'" in str(error))}") from None
        sheet = read_class_sheet(path, choices.column)
        [at] = columns(sheet, choices.column)  # the order of the columns is the same in every language
        sheet.rename({0: "Identifier", 1: "Full name", at: "Grade", at + 1: "Maximum Grade"})
    if choices.id_column and sheet.column(choices.id_column) is None:
        raise UserError(f"{path} needs a column named {choices.id_column!r}")
    if sheet.column("Scale") is not None:
        raise UserError(f"{path} is graded on a scale; set the assignment's grade type to Point")
    sheet.delimiter = ","  # the only one that every Moodle reads
    [column] = columns(sheet, "Grade")
    if choices.column and sheet.column(choices.column) != column:
        raise UserError(f"Moodle reads marks from {sheet.header[column]!r}, and not from {choices.column!r}")
    # A folder's number is more likely the university's than Moodle's, so that is never assumed.
    has_numbers = book.source == "moodle" or any(
        g.record and "identifier" in g.record.ids for g in book.grades
    )
    id_columns = columns(sheet, *["Identifier"] * (has_numbers or bool(choices.ids)), *ID_COLUMNS)
    matches = match_rows(book, "moodle", sheet, sheet.rows, id_columns, choices)

    def most(row: Row) -> float | None:
        return float(row.parse("Maximum Grade", parse_number)) if row["Maximum Grade"] else None

    def refusal(row: Row) -> str:
        return "the sheet says that this grade cannot be changed" * (
            row[CAN_CHANGE].casefold() in _NO.split()
        )

    target = GradeColumn(
        sheet, sheet.rows, column, columns(sheet, "Full name"), matches, most, refusal=refusal
    )
    upload = fill(book, target, choices)
    for word in sorted(
        {row[CAN_CHANGE].casefold() for row in sheet.rows} - {"", *_YES.split(), *_NO.split()}
    ):
        upload.notes.append(f"If {word!r} means that a grade cannot be changed, Moodle will skip those rows.")
    upload.notes.append(
        "Moodle skips a row whose grade has changed since the worksheet was downloaded. "
        "To upload again, download a new worksheet first."
    )
    return upload


def feedback_zip(book: Gradebook) -> Upload:
    people = {grade.student: grade.record for grade in book.grades if grade.record and grade.record.ids}
    grouped = {r.shared.value for r in people.values() if r.group}

    def name_of(submission: SubmissionRecord) -> str:
        if not submission.submitter.isdecimal():
            raise Unfit("the folder has no number, so Moodle would pass it over")
        namesake = people.get(submission.submitter)
        if namesake and namesake.submission != submission:
            kind = "group" if submission.submitter in grouped else "folder"
            raise Unfit(f"the {kind}'s number is also a participant's, who would get the page in Moodle 4.1")
        return re.sub(r"[/\\\x00]", " ", submission.lms_name) + "/feedback.html"

    upload = pages_zip(book, "moodle", name_of)
    if not people:
        upload.notes.append(
            "If these are groups, mark with the worksheet as --roster first: "
            "Moodle 4.1 can give a group's page to the participant who has the same number."
        )
    return upload
