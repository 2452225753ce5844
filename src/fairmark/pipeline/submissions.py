"""Adding a download to what the gradebook holds. No earlier attempt is lost, and nobody is removed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import msgspec

from ..gradebook.database import Database
from ..gradebook.records import OtherVersion, Scheme, SubmissionRecord
from ..gradebook.store import Settings, digest, keep_code, keep_report
from ..intake import ClassDownload, Entry
from ..intake.omissions import some
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError
from ..runtime.rubric import Rubric

PLAIN_SOURCES = ("folder", "git")  # their ids are the instructor's choice, so they may be an LMS's


@dataclass
class Taken:
    """What a download adds. The files are in the private folder already, but the gradebook is unchanged."""

    source: str
    latest: dict[str, SubmissionRecord]  # by submitter, with those of earlier downloads
    in_download: set[str]
    strays: list[str]
    added: list[SubmissionRecord] = field(default_factory=list)  # oldest first
    notes: list[str] = field(default_factory=list)


def asked_for(rubric: Rubric) -> str:
    return digest([rubric.student_files, rubric.extras, rubric.report])[:8]


def nothing_taken(database: Database, download: ClassDownload) -> Taken:
    return Taken(
        _class_source(database, download), database.latest_attempts(), set(download.students), download.strays
    )


def repository_prefixes(database: Database, assignment: str) -> list[str]:
    """What stood before students' names in earlier folders of repositories, so that ids stay the same."""
    known = {each.lms_name for each in database.latest_attempts().values() if each.source in PLAIN_SOURCES}
    return [*sorted(known, reverse=True), f"{assignment}-", f"{assignment.replace('_', '-')}-"]


def take_download(
    database: Database,
    download: ClassDownload,
    rubric: Rubric,
    data: DataSet,
    settings: Settings,
    preferred: list[str],
    deadlines: Mapping[str, datetime],
) -> Taken:
    """Unpack each submission once. For the students in `preferred`, this download's attempt is the one."""
    taken = nothing_taken(database, download)
    recorder, older = _Recorder(database.out, download, rubric, data, settings), []
    for entry in download.entries(deadlines):
        known = database.attempts(entry.student)
        new = recorder.record(entry)
        earlier = [recorder.record(each, is_latest=False) for each in entry.earlier]
        last = new if not known or entry.student in preferred else _later(known, new)
        if last.attempt != new.attempt:
            older.append(entry.student)
        seen = {last.attempt, *(each.attempt for each in known)}
        unseen = [each for each in (*earlier, new) if each.attempt not in seen]
        if unseen or known[-1:] != [last]:
            taken.added += [*unseen, last]
            taken.latest.pop(entry.student, None)
            taken.latest[entry.student] = last
    recorder.check_skeletons()
    if older:
        taken.notes.append(
            f"For {some(older)}, this download has an older attempt than the gradebook, "
            "so the later one stays. `--again STUDENT` takes this download's."
        )
    return taken


def _class_source(database: Database, download: ClassDownload) -> str:
    scheme = database.get(Scheme)
    if scheme is None or scheme.source in PLAIN_SOURCES:
        return download.source
    if download.source not in (scheme.source, *PLAIN_SOURCES):
        raise UserError(
            f"{database.out} holds a class from {scheme.source.title()}, and this download has the ids of "
            f"{download.source.title()}; choose another folder for --out"
        )
    return scheme.source


def _later(known: list[SubmissionRecord], new: SubmissionRecord) -> SubmissionRecord:
    """Of a submitter's last attempt and this download's, the one to mark."""
    last = known[-1]
    is_ordered = last.order and new.order and last.source == new.source
    if is_ordered and new.order < last.order:
        return last
    if last.attempt == new.attempt:
        if last.order and not new.order:  # a plain copy knows less than the LMS's download did
            return last
        return msgspec.structs.replace(new, origin=last.origin or new.origin)
    origins = [each.origin for each in known if each.attempt == new.attempt]
    if not origins or new.origin == last.origin or (is_ordered and new.order > last.order):
        return new
    if new.origin in origins:  # an earlier download has been given again
        return last
    doubt = (
        f"{Path(new.origin).name} has the files of an earlier attempt, and the later attempt was marked. "
        "If the student went back to them, mark that download with --again and this id."
    )
    return msgspec.structs.replace(last, reviews=tuple(dict.fromkeys([*last.reviews, doubt])))


class _Recorder:
    def __init__(
        self, out: Path, download: ClassDownload, rubric: Rubric, data: DataSet, settings: Settings
    ) -> None:
        self.out, self.download, self.data, self.settings = out, download, data, settings
        self.asked = asked_for(rubric)
        self.built_here = 0
        self.built_elsewhere: dict[str, str] = {}

    def record(self, entry: Entry, *, is_latest: bool = True) -> SubmissionRecord:
        submission = entry.load()
        reviews = [*filter(None, [submission.refused]), *submission.reviews]
        if is_latest and submission.built_on == self.data.digest:
            self.built_here += 1
        elif is_latest and submission.built_on and self.settings.accepted_data != self.data.digest:
            other = f"the data set {submission.built_on_name} ({submission.built_on})"
            if submission.built_for not in ("", self.settings.assignment):
                other = f"the assignment {submission.built_for}"
            self.built_elsewhere[entry.student] = other
            reviews.append(f"Its skeleton was built for {other}.")
        suffix = Path(submission.report[0]).suffix.lower() if submission.report else ""
        return SubmissionRecord(
            submitter=entry.student,
            source=self.download.source,
            code=keep_code(self.out, submission.files),
            report=keep_report(self.out, submission.report[1]) if submission.report else "",
            report_suffix=suffix if suffix[1:].isalnum() else "",
            name=entry.name,
            group=entry.group,
            lms_name=entry.lms_name,
            label=entry.attempt,
            order=entry.order,
            origin=ascii(str(self.download.path.resolve()))[1:-1],
            submitted=entry.submitted,
            flagged_late=entry.flagged_late,
            repairs=tuple(submission.repairs),
            notices=tuple(filter(None, [submission.refused, *submission.notices])),
            reviews=tuple(reviews),
            doubts=tuple(submission.doubts),
            other_versions=tuple(
                OtherVersion(name, path, keep_report(self.out, content))
                for (name, path), content in submission.other_versions.items()
            ),
            asked=self.asked,
        )

    def check_skeletons(self) -> None:
        """A few odd skeletons get `review`; they must not hold up a class that has the right one."""
        if self.built_elsewhere and len(self.built_elsewhere) >= self.built_here:
            [(other, count)] = Counter(self.built_elsewhere.values()).most_common(1)
            student = next(student for student, built in self.built_elsewhere.items() if built == other)
            raise UserError(
                f"{count} of {len(self.download.students)} submissions, such as {student!r}, have a skeleton "
                f"built for {other}, but this is {self.settings.assignment} on the data set {self.data.name} "
                f"({self.data.digest}); give the skeleton's --data, or --accept-data to mark on this one"
            )
