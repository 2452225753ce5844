"""Students' feedback pages in one zip, under the names that an LMS reads."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ..gradebook.records import SubmissionRecord
from ..gradebook.totals import Grade, Gradebook
from ..reports.feedback import feedback_for
from ..runtime.errors import UserError
from .upload import Upload


class Unfit(Exception):
    """Why the LMS would not give a submission's page to the right people."""


def pages_zip(book: Gradebook, lms: str, name_of: Callable[[SubmissionRecord], str]) -> Upload:
    """An LMS gives one file to a whole group, so a group has one page."""
    if book.source != lms:
        raise UserError(
            f"this export needs the ids of a {lms.title()} download, "
            f"but these marks came from a {book.source.title()} download"
        )
    upload, content = Upload(), io.BytesIO()
    sharing: dict[str, list[Grade]] = defaultdict(list)
    for grade in upload.with_totals(book):
        submission = grade.record and grade.record.submission
        try:
            if not submission or submission.source != lms:
                raise Unfit(f"the {lms.title()} download has nothing from this student")
            sharing[name_of(submission)].append(grade)
        except Unfit as why:
            upload.left_out.append((grade, str(why)))
    with zipfile.ZipFile(content, "w") as archive:
        for name, grades in sharing.items():
            if len({(grade.total, grade.late_days) for grade in grades}) > 1:
                upload.left_out += [
                    (g, "the group would share one page, but its marks differ") for g in grades
                ]
                continue
            shown = replace(grades[0], student=grades[0].group, name="") if grades[0].group else grades[0]
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, feedback_for(book, shown).page(), zipfile.ZIP_DEFLATED)
            upload.included += grades
    if unfinished := sum(book.partial or grade.lacks_manual for grade in upload.included):
        upload.notes.append(f"Pages that say that their total is not yet whole: {unfinished:,}.")
    upload.content = content.getvalue()
    return upload
