"""Turning `--due`, `--times` and `--extensions` into a due date and decisions."""

import re
from collections import defaultdict
from copy import deepcopy
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from ..gradebook.database import Database
from ..gradebook.decisions import AnyAction, Decision, Decisions, GrantExtension, SetTime, Withdraw
from ..gradebook.late import extended, lateness, own_due
from ..gradebook.records import Due, Id, Scheme, StudentRecord, SubmissionRecord
from ..intake import ClassDownload
from ..intake.directory import Directory
from ..intake.groups import Submitters
from ..intake.omissions import some
from ..intake.roster import Person
from ..intake.times import read_extensions, read_times
from ..intake.worksheet import SUBMITTED
from ..runtime.errors import UserError
from ..sheets import Row, parse_time
from .class_list import DRAFT, list_class
from .submissions import Taken, nothing_taken

EXAMPLE = '"2027-03-25 17:00 Europe/London"'


def parse_due(text: str) -> Due:
    moment, zone = text.strip(), ""
    if named := re.search(r"\s([A-Za-z_]+/[\w/+-]+)$", moment):
        zone = next((name for name in available_timezones() if name.lower() == named[1].lower()), "")
        if not zone:
            raise UserError(f"--due: there is no time zone {named[1]!r}; write it as {EXAMPLE}")
        moment = moment[: named.start()]
    try:
        due = parse_time(moment, ZoneInfo(zone) if zone else None)
    except ValueError as error:
        raise UserError(f"--due: {error}") from None
    if due.tzinfo is None:
        raise UserError(f"--due needs a time zone, as in {EXAMPLE}")
    return Due(due, zone)


def commit_deadlines(
    database: Database, download: ClassDownload, scheme: Scheme, options: dict[str, str], forget: list[str]
) -> dict[str, datetime]:
    """The moment at which to take each repository: the due date, or the latest extension of its students."""
    if download.source != "git" or not scheme.due:
        return {}
    taken = nothing_taken(database, download)
    unread = {each: SubmissionRecord(submitter=each, source="git", code="") for each in download.students}
    taken.latest = unread | taken.latest
    deadlines = Deadlines(database, deepcopy(scheme), list_class(database, taken, options, ""), taken)
    deadlines.read(options, forget)
    moments = [
        (own_due(scheme.due, deadlines.log(r)), r.shared.value)
        for r in deadlines.records.values()
        if r.submission
    ]
    return {submitter: moment for moment, submitter in sorted(moments)}


class Deadlines:
    """What the sheets of times and extensions add to the log. It writes nothing: see `decisions`.

    It may add reasons for review to the records, and unknown ids to the scheme.
    """

    def __init__(
        self, database: Database, scheme: Scheme, records: list[StudentRecord], taken: Taken
    ) -> None:
        self.database, self.scheme, self.taken = database, scheme, taken
        self.records = {record.student: record for record in records}
        self.submitters = Submitters(taken.latest)
        self.directory = Directory(self.records, scheme.source)
        for record in records:
            self.directory.add(record.student, record.ids)
        self.members: dict[str, str] = {}  # groups by person, where a group has one record for them all
        self.decisions: list[Decision] = []
        self.notes: list[str] = []
        self._new: dict[Id, list[Decision]] = defaultdict(list)

    def read(self, options: dict[str, str], forget: list[str]) -> None:
        scheme = self.scheme
        for name, kind in (("times", SetTime), ("extensions", GrantExtension)):
            if name in options and not scheme.due:
                raise UserError(f"--{name} needs a due date, such as --due {EXAMPLE}")
            for made in self.database.standing(kind) if name in forget else []:
                if made.source:
                    self._decide(made.subject, Withdraw(made.action.topic), f"--forget {name}")
        if scheme.due is None:
            self.notes += ["No --due was given, so the late policy is not applied."] * (
                scheme.late.policy != "none"
            )
            return
        if scheme.late.policy == "none":
            self.notes.append("The rubric sets no late policy, so late work loses nothing.")
        if "times" in options:
            self._read_times(Path(options["times"]), scheme.due)
        if "extensions" in options:
            self._read_extensions(Path(options["extensions"]), scheme.due, "roster" in options)
        timed = [(r.submission, self.log(r).standing(SetTime)) for r in self.records.values() if r.submission]
        untimed = [each for each, given in timed if not (each.submitted or given)]
        if migrated := [each.submitter for each in untimed if each.stored_late_days is not None]:
            self.notes.append(
                f"The days late of {some(migrated)} are as an earlier release counted them. "
                "To count them by this due date, mark their download again."
            )
        if untimed := [each for each in untimed if each.stored_late_days is None]:
            stand_in = " Those that Canvas does not call late count as on time." * (scheme.source == "canvas")
            self.notes.append(
                f"{len(untimed)} of {len(timed)} submissions have no time; "
                f"give the LMS's sheet of times with --times.{stand_in}"
            )
        if scheme.source == "git":
            self.notes.append("Commit times are the student's word: git lets them be set to anything.")

    def log(self, record: StudentRecord) -> Decisions:
        new = [each for subject in record.subjects for each in self._new.get(subject, [])]
        return Decisions([*self.database.decisions(record.subjects).log, *new])

    def _decide(self, subject: Id, action: AnyAction, source: str, attempt: str = "") -> None:
        self.decisions.append(Decision(subject=subject, action=action, attempt=attempt, source=source))
        self._new[subject].append(self.decisions[-1])

    def _find(self, person: Person, row: Row) -> list[StudentRecord]:
        """The records that a row is about: one student's, or those of a whole group."""
        record = self.records.get(person.student) if person.is_known else None
        if record and record.own.kind == "submitter" and record.submission and not record.ids:
            record = record if self.submitters.own(person) or record.student.startswith("group ") else None
        text = person.listed_as or person.group
        group = self.submitters.named(text) or self.taken.latest.get(text)
        members = (
            [r for r in self.records.values() if r.group == text or (group and r.submission is group)]
            if (not record or (group and group is not record.submission))
            else []
        )
        if row.sheet.keys[0] == "identifier" and person.listed_as:  # a worksheet's ids are people's
            return [record] if record else []
        if record and any(each.group for each in members):
            raise row.error(
                f"{text!r} is the id of a student and of a group; give the group's name, or an email"
            )
        return [record] if record else members

    def _read_times(self, path: Path, due: Due) -> None:
        assert due.local.tzinfo
        rows = list(read_times(path, due.local.tzinfo, self.directory, self.submitters.names))
        self.submitters.learn_groups(person for person, _, _ in rows)
        by_submitter = {r.submission.submitter: r for r in self.records.values() if r.submission}
        latest: dict[str, tuple[datetime, Row]] = {}
        absent: dict[Id, tuple[datetime, Row]] = {}
        for person, row, time in rows:
            group = self.submitters.named(person.group)
            if group and group.submitter in by_submitter and not by_submitter[group.submitter].group:
                self.members[person.student] = person.group
            records = [] if group else self._find(person, row)
            for submission in [group] if group else [record.submission for record in records]:
                if person.is_draft and submission and submission.submitter in by_submitter:
                    by_submitter[submission.submitter].reviews += (DRAFT,)
                if time and submission and time >= latest.get(submission.submitter, (time,))[0]:
                    latest[submission.submitter] = time, row
            if time and not group and not any(record.submission for record in records):
                subjects = [r.own for r in records] or [Id("submitter", person.student)] * (not person.group)
                absent |= dict.fromkeys(subjects, (time, row))
        for subject, (time, row) in absent.items():  # so that it is not taken for the time of later work
            last = self.database.decisions([subject]).latest.get(SetTime(time).topic)
            if subject.value not in self.taken.latest and not (last and last.action == SetTime(time)):
                self._decide(subject, SetTime(time), f"{path.name}, row {row.number}")
        if absent:
            who = some([subject.value for subject in absent])
            self.notes.append(f"{path.name} has a time for {who}, but no download has had their work.")
        for submitter, (time, row) in latest.items():
            if submitter in by_submitter:
                self._take_time(by_submitter[submitter], SetTime(time), row)

    def _take_time(self, record: StudentRecord, action: SetTime, row: Row) -> None:
        """A time belongs to the attempt that was there when it first appeared in the sheet."""
        submitter, attempt = record.shared.value, record.attempt
        log = [made for made in self.log(record).on(action.topic) if made.source]
        last = log[-1] if log else None
        known = self.database.attempts(submitter)
        is_new_work = not known or known[-1].attempt != attempt
        if last and last.action == action:
            # A time that came before its work counts once a sheet saved since then still has it.
            is_newer = row.sheet.path.stat().st_mtime > last.time.timestamp()
            if last.attempt or not is_newer or any(made.attempt == attempt for made in log):
                return
        if not last and known and known[-1].stored_late_days is not None:
            attempt = known[-1].attempt  # the sheet was in use before the folder was migrated
        elif last and isinstance(last.action, SetTime) and action.time > last.action.time and not is_new_work:
            # A person may have corrected it, but in an LMS's own sheet it means that there is newer work.
            is_correction = submitter in self.taken.in_download and row.sheet.column(SUBMITTED) is None
            attempt = attempt if is_correction else ""
        self._decide(record.shared, action, f"{row.sheet.path.name}, row {row.number}", attempt)

    def _read_extensions(self, path: Path, due: Due, has_roster: bool) -> None:
        given: dict[Id, GrantExtension] = {}
        for person, row, extension in read_extensions(path, due.local, self.directory):
            if isinstance(extension, timedelta):
                grant = GrantExtension(days=extension / timedelta(days=1))
            else:
                grant = GrantExtension(due=extension)
            who = person.listed_as or person.group
            if person.listed_as and person.student in self.members:
                raise row.error(
                    f"{who!r} is one member of {self.members[person.student]}, which has one mark; "
                    "name the group, or give --roster so that each member has their own"
                )
            records = self._find(person, row)
            logs = [self.log(record).standing(GrantExtension) for record in records]
            is_new = not logs or any([each for each, _ in log] != [grant] for log in logs)
            if is_new and grant.due and grant.due <= due.moment:
                raise row.error(
                    f"the extension, to {grant}, has no effect, as the due date is {due.local}; "
                    "correct it or remove the row"
                )
            if not records and extension:
                if has_roster:
                    raise row.error(
                        f"the extension has no effect, as the class has no student or group {who!r}"
                    )
                self.scheme.unknown_extensions.append(who)
            for record, log in zip(records, logs, strict=True):
                if extended(due, given.setdefault(record.own, grant)) != extended(due, grant):
                    raise row.error(f"{record.student!r} already has a different extension; keep one")
                source = f"{path.name}, row {row.number}"
                from_sheets = [made.action for made in self.log(record).on(grant.topic) if made.source]
                if not extension and log:
                    self._decide(record.own, Withdraw(grant.topic), source)
                elif extension and from_sheets[-1:] != [grant]:
                    self._decide(record.own, grant, source)
        if unknown := self.scheme.unknown_extensions:
            self.notes.append(
                f"There are extensions for ids that are not in the class: {', '.join(unknown[:5])}."
            )
        self._review_extensions(path, given)

    def _review_extensions(self, path: Path, given: dict[Id, GrantExtension]) -> None:
        logs = {student: self.log(record) for student, record in self.records.items() if record.submission}
        groups = {
            self.records[student].group for student, log in logs.items() if log.standing(GrantExtension)
        }
        for student, log in logs.items():
            record, standing = self.records[student], log.standing(GrantExtension)
            assert record.submission
            without = Decisions(each for each in log.log if each.action.topic != GrantExtension().topic)
            if not lateness(self.scheme, record.submission, without)[0]:
                continue
            if not standing and record.group and record.group in groups:
                record.reviews += ("This is late, and another member of the group has an extension.",)
            for grant, made in standing:
                if record.own not in given and made.source.startswith(f"{path.name}, row"):
                    record.reviews += (
                        f"The extension, {grant}, is no longer in {path.name}, and still counts. "
                        "To take it back, give this student `none` there.",
                    )
