"""Filling in Moodle's grading worksheet, and packing the feedback that it takes as a zip."""

import io
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from ..gradebook.totals import Grade, Gradebook
from ..reports.feedback import feedback_for
from ..runtime.errors import UserError
from ..sheets import Row, Sheet, parse_number, read_sheet
from .filling import Choices, GradeColumn, Matches, best_match, columns, fill, match_by
from .upload import Upload, require_source

ID_COLUMNS = ["ID number", "Username", "Email address"]
_FOLDER = re.compile(r"(?P<name>.*)_\d+_assignsubmission_[a-z]+_?", re.DOTALL)


def fill_worksheet(book: Gradebook, path: Path, choices: Choices) -> Upload:
    """Headers are translated, but their order is not: identifier, name, ..., grade, maximum."""
    if not choices.id_column:
        require_source(book, "moodle", "folder", "gradescope", "blackboard")
    heading = choices.column or "Grade"
    try:
        sheet = read_sheet(path, heading, choices.id_column or heading)
    except UserError as error:
        advice = "; in another language, name it with --column" * ("named 'Grade'" in str(error))
        raise UserError(f"{error}{advice}") from None
    sheet.delimiter = ","  # the only one that every Moodle reads
    [column], identifier = columns(sheet, heading), sheet.column("Identifier") or 0
    if sheet.column("Scale") is not None:
        raise UserError(f"{path} is graded on a scale; set the assignment's grade type to Point")
    is_english = sheet.column("Identifier") is not None
    maximum = sheet.column("Maximum Grade") if is_english else column + 1
    name = columns(sheet, "Full name") if is_english else [identifier + 1]

    def most(row: Row) -> float | None:
        return float(row.parse(maximum, parse_number)) if maximum is not None and row[maximum] else None

    matches = _matches(book, sheet, identifier, choices.id_column)
    if book.source == "moodle" and not choices.id_column:
        matches = _with_groups(book, sheet, matches, name, range(identifier + 2, column))
    locked = {row for row in sheet.rows if row["Grade can be changed"].casefold() == "no"}
    target = GradeColumn(sheet, sheet.rows, column, name, matches, most, is_locked=locked.__contains__)
    return fill(book, target, choices)


def _matches(book: Gradebook, sheet: Sheet, identifier: int, id_column: str) -> Matches:
    others = [] if book.source == "moodle" else columns(sheet, *ID_COLUMNS)
    # A folder's number is more likely the university's than Moodle's, so that is never assumed.
    candidates = (
        columns(sheet, id_column) if id_column else others or [identifier] * (book.source == "moodle")
    )
    if not candidates:
        raise UserError(f"say which column of {sheet.path} holds your students' ids with --id-column")
    found = {
        at: match_by(book, sheet.rows, at, _participant if at == identifier else str) for at in candidates
    }
    is_grouped = book.source == "moodle" and not id_column  # then no id need match
    return found[identifier] if is_grouped else best_match(sheet, found)


def _participant(cell: str) -> str:
    return re.sub(r"^\D+", "", cell)


def _with_groups(book: Gradebook, sheet: Sheet, by_id: Matches, name: list[int], between: range) -> Matches:
    """A group's folder has the group's number, which may be some participant's too. Its name tells."""
    members: dict[str, list[Row]] = defaultdict(list)
    for row in sheet.rows:
        for cell in {_letters(row[at]) for at in columns(sheet, "Group") or between} - {""}:
            members[cell].append(row)
    folders = {grade.student: _letters(_folder_name(grade)) for grade in book.grades}
    own = {
        student: rows
        for student, rows in by_id.items()
        if any(_letters(rows[0][at]) and folders[student].endswith(_letters(rows[0][at])) for at in name)
    }
    uses = Counter(folders.values())
    groups = {s: members[folder] for s, folder in folders.items() if s not in own and folder in members}
    if groups:
        taken = {row for rows in own.values() for row in rows}
        by_id = own | {
            s: rows for s, rows in groups.items() if uses[folders[s]] == 1 and taken.isdisjoint(rows)
        }
    return best_match(sheet, {between.start - 2: by_id})


def _folder_name(grade: Grade) -> str:
    found = _FOLDER.fullmatch(_lms_name(grade))
    return found["name"] if found else ""


def _lms_name(grade: Grade) -> str:
    return grade.record.submission.lms_name if grade.record and grade.record.submission else ""


def _letters(name: str) -> str:
    """What is left of a name in both a worksheet and a folder's name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def feedback_zip(book: Gradebook) -> Upload:
    require_source(book, "moodle")
    upload, content = Upload(), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for grade in upload.with_totals(book):
            if not _lms_name(grade):
                upload.left_out.append((grade, "the download has no folder for this student"))
                continue
            entry = zipfile.ZipInfo(re.sub(r"[/\\\x00]", " ", _lms_name(grade)) + "/feedback.html")
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, feedback_for(book, grade).page(), zipfile.ZIP_DEFLATED)
            upload.included.append(grade)
    if unfinished := sum(book.partial or grade.lacks_manual for grade in upload.included):
        upload.notes.append(f"Pages that say that their total is not yet whole: {unfinished:,}.")
    upload.content = content.getvalue()
    return upload
