"""The records that a gradebook holds about its assignment, its class and their submissions."""

from datetime import datetime
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from ..runtime.rubric import Late, ManualItem, Task
from .store import digest


class Id(NamedTuple):
    """Whom a decision is about. An LMS may give a group and a person the same number, so the kind is kept.

    A `submitter` is a student or a group, by the id under which a download holds their work. A `student` is
    a person, by the id that a roster or a sheet of members gives them. The `class` has no id.
    """

    kind: Literal["submitter", "student", "class"]
    value: str


WHOLE_CLASS = Id("class", "")


class OtherVersion(NamedTuple):
    """A file that could have been taken as `name` or, if that is empty, as the report."""

    name: str
    path: str
    digest: str  # it is stored as reports are


class Inputs(msgspec.Struct, frozen=True, kw_only=True):
    """Digests of all that a result depends on. While they stay the same, it is not marked again."""

    submission: str = ""
    checks: str = ""
    data: str = ""
    versions: str = ""
    isolation: str = ""


class SubmissionRecord(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One attempt by one student or group. Its files are in the private folder, under their digests."""

    submitter: str
    source: str  # the kind of download, which is also the kind of id that `submitter` is
    code: str  # the digest of its files
    report: str = ""  # the digest of its report, if it has one
    report_suffix: str = ""
    name: str = ""
    group: str = ""  # where the download itself says who worked together
    lms_name: str = ""  # what the LMS needs in the name of a feedback file
    label: str = ""  # how the download names this attempt
    order: tuple[float, ...] = ()  # among one submitter's attempts the greatest is the latest, if known
    origin: str = ""  # the path of the download
    submitted: datetime | None = None  # without a zone, it is by the clock of the due date
    flagged_late: bool = False
    repairs: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()  # those of `reviews` that the student is told too
    reviews: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()  # these become reviews if the checks take any marks off
    other_versions: tuple[OtherVersion, ...] = ()
    asked: str = ""  # a digest of the files that the rubric asked for when this was taken
    code_file: str = ""  # format 1 did not name this file by `code`
    stored_late_days: int | None = None  # format 1 kept the days late, and not the time

    @property
    def attempt(self) -> str:
        """What decisions are tied to. The same files handed in again are the same attempt."""
        return digest([self.code, self.report])

    @property
    def stored_as(self) -> str:
        return self.code_file or self.code


class StudentRecord(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One row of the class list: a student, or a group whose members are not known."""

    student: str
    stem: str  # the id, made safe as a file name
    own: Id  # takes the decisions that concern this row alone
    subjects: list[Id]  # a decision about any of these applies to this row
    submission: SubmissionRecord | None = None  # their own or their group's
    name: str = ""
    group: str = ""
    ids: dict[str, str] = {}  # their other ids, by kind, such as `username`
    reviews: tuple[str, ...] = ()

    @property
    def shared(self) -> Id:
        """Takes the decisions about the work, which reach every member of a group."""
        return Id("submitter", self.submission.submitter) if self.submission else self.own

    @property
    def attempt(self) -> str:
        return self.submission.attempt if self.submission else ""

    @property
    def report_path(self) -> str:
        """The markers' copy of the report, relative to the output folder."""
        has_report = self.submission and self.submission.report
        return f"pdf/{self.stem}{self.submission.report_suffix}" if self.submission and has_report else ""


class Due(msgspec.Struct, frozen=True):
    """A deadline, with the name of its time zone if it has one, since days are counted by that clock."""

    moment: datetime
    zone: str = ""

    @property
    def local(self) -> datetime:
        return self.moment.astimezone(ZoneInfo(self.zone)) if self.zone else self.moment


class Scheme(msgspec.Struct, kw_only=True):
    """The assignment as it was last marked, with as much of the rubric as totals need."""

    assignment: str
    title: str
    data: str
    source: str  # the kind of download that the class's ids come from
    tasks: list[Task]
    inputs: Inputs  # all but the submission
    only: list[str] = []  # the tasks that `--task` chose
    manual: list[ManualItem] = []
    late: Late = msgspec.field(default_factory=Late)
    due: Due | None = None
    wants_report: bool = False
    strays: list[str] = []  # names in the download that are nobody's
    unknown_extensions: list[str] = []  # ids that have an extension, but are not in the class

    @property
    def marked_tasks(self) -> list[Task]:
        return [task for task in self.tasks if not self.only or task.id in self.only]

    @property
    def scope(self) -> str:
        """Results for some of the tasks are kept apart, so that `--task` loses no whole result."""
        return f"tasks-{digest(self.only)[:8]}" if self.only else "all"

    def inputs_of(self, submission: SubmissionRecord) -> Inputs:
        return msgspec.structs.replace(self.inputs, submission=submission.code)


class Revealed(msgspec.Struct, kw_only=True):
    """Students may see the details of hidden checks. It cannot be taken back."""

    author: str
    time: datetime
    attempts: dict[str, list[str]]  # those that had been handed in by then, by submitter


class LastShown(msgspec.Struct, omit_defaults=True):
    """What a student's pages showed when they were last written, and so what a marker can have seen."""

    stem: str
    attempt: str = ""
    reviews: list[str] = []
    digest: str = ""  # of all that the pages were made from


class Published(msgspec.Struct, kw_only=True):
    """What the files that people read were last made from."""

    students: dict[str, LastShown] = {}
    stems: list[str] = []  # of the pages that there are
    last_decision: int = 0
    whole: str = ""  # a digest for marks.csv and the class report
    reports: dict[str, str] = {}  # the digest of the report that each file in pdf/ began as
    is_complete: bool = True  # false while files are being written, so that a killed run is not believed
