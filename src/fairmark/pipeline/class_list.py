"""From a download, a roster and a deadline to one seat for each student, with their files kept."""

from collections import Counter
from pathlib import Path

import msgspec

from ..gradebook.records import ClassList, Inputs, Settings, StudentRecord
from ..gradebook.store import code_of, digest, drop_code, save_code, stems, write_atomically
from ..intake import ClassDownload, Entry
from ..intake.roster import read_roster
from ..runtime.dataset import DataSet
from ..runtime.errors import UserError
from ..runtime.rubric import Rubric
from .deadline import Deadline
from .publish import files_of


class ClassListBuilder:
    """Reads one submission at a time, and writes nothing until `file` is called."""

    def __init__(
        self, download: ClassDownload, rubric: Rubric, data: DataSet, settings: Settings, shared: Inputs
    ) -> None:
        self.download, self.data, self.settings, self.shared = download, data, settings, shared
        entries = {entry.student: entry for entry in download.entries}
        roster = settings.options.get("roster")
        self.roster = {p.student: p.name for p in read_roster(Path(roster), entries)} if roster else {}
        self.stems = stems(entries.keys() | self.roster.keys())
        self.deadline = Deadline(settings.options, rubric.late, download, self.stems)
        self.built_here = 0
        self.built_elsewhere: dict[str, str] = {}
        self.seats = [
            self._seat(entries[student])
            if student in entries
            else StudentRecord(student=student, stem=self.stems[student], name=self.roster[student])
            for student in sorted(self.stems)
        ]
        self._check_skeletons()

    def _seat(self, entry: Entry) -> StudentRecord:
        submission, stem = entry.load(), self.stems[entry.student]
        days, doubts = self.deadline.lateness(entry)
        reviews = [*filter(None, [submission.refused]), *submission.reviews, *doubts]
        if self.roster and entry.student not in self.roster:
            reviews.append("This student is not on the roster.")
        if submission.built_on == self.data.digest:
            self.built_here += 1
        elif submission.built_on and self.settings.accepted_data != self.data.digest:
            other = f"the data set {submission.built_on_name} ({submission.built_on})"
            if submission.built_for not in ("", self.settings.assignment):
                other = f"the assignment {submission.built_for}"
            self.built_elsewhere[entry.student] = other
            reviews.append(f"Its skeleton was built for {other}.")
        suffix = Path(submission.report[0]).suffix.lower() if submission.report else ""
        return StudentRecord(
            student=entry.student,
            stem=stem,
            inputs=msgspec.structs.replace(self.shared, submission=digest(submission.files)),
            name=entry.name or self.roster.get(entry.student, ""),
            lms_name=entry.lms_name,
            attempt=entry.attempt,
            report=f"pdf/{stem}{suffix if suffix[1:].isalnum() else ''}" if submission.report else "",
            report_digest=digest(submission.report[1]) if submission.report else "",
            late_days=days,
            repairs=tuple(submission.repairs),
            reviews=tuple(reviews),
        )

    def _check_skeletons(self) -> None:
        """A few odd skeletons get `review`; they must not hold up a class that has the right one."""
        if self.built_elsewhere and len(self.built_elsewhere) >= self.built_here:
            [(other, count)] = Counter(self.built_elsewhere.values()).most_common(1)
            student = next(student for student, built in self.built_elsewhere.items() if built == other)
            raise UserError(
                f"{count} of {len(self.download.entries)} submissions, such as {student!r}, have a skeleton "
                f"built for {other}, but this is {self.settings.assignment} on the data set {self.data.name} "
                f"({self.data.digest}); give the skeleton's --data, or --accept-data to mark on this one"
            )

    def file(self, out: Path, earlier: ClassList | None) -> None:
        """Keep each student's code and report, and clear away the pages of those who have left."""
        before = {seat.student: seat for seat in earlier.seats} if earlier else {}
        seats = {seat.student: seat for seat in self.seats}
        for student, old in before.items():
            if student not in seats or seats[student].inputs is None:
                drop_code(out, student)
            if self.stems.get(student) != old.stem:
                for path in files_of(out, old.stem):
                    path.unlink(missing_ok=True)
        for entry in self.download.entries:
            seat, was = seats[entry.student], before.get(entry.student)
            assert seat.inputs
            # A report is left alone while the student's is the same, as a marker may have written on it.
            is_known = was and was.report_digest == seat.report_digest
            needs_report = seat.report and not (is_known and (out / seat.report).exists())
            if needs_report or digest(code_of(out, seat.student)) != seat.inputs.submission:
                submission = entry.load()
                if digest(submission.files) != seat.inputs.submission:
                    raise UserError(
                        f"the submission of {seat.student!r} changed as it was read; run this again"
                    )
                save_code(out, seat.student, submission.files)
                if needs_report and submission.report:
                    write_atomically(out / seat.report, submission.report[1])
