"""What people decide about a student, as entries of a log that is only ever added to.

A `Decision` says who did what, when, and about which attempt. Its `Action` says what. Actions on one topic,
such as the mark for Q1, follow one another, and the last one stands. To add a kind of decision, add a
subclass of `Action` with a new tag, list it in `AnyAction`, and give it its effect in totals.py.
"""

import getpass
from collections.abc import Iterable
from datetime import UTC, datetime

import msgspec

from .records import Id, StudentRecord, SubmissionRecord


class Action(msgspec.Struct, frozen=True, tag_field="kind"):
    """Tags and field names are stored, so they must not change."""

    @property
    def topic(self) -> str:
        return self.kind()

    @classmethod
    def kind(cls) -> str:
        return str(cls.__struct_config__.tag)


class RubricItem(msgspec.Struct, frozen=True):
    """A remark that markers share, with the marks that it gives or takes off."""

    id: str
    text: str
    marks: float
    deducts: bool = False

    @property
    def signed(self) -> str:
        return f"{'−' if self.deducts else '+'}{self.marks:g}"


class DefineItem(Action, frozen=True, tag="rubric item"):
    """Adds a rubric item to the manual item `question`, or changes one. Its subject is the class."""

    question: str
    item: RubricItem
    is_deleted: bool = False

    @property
    def topic(self) -> str:
        return f"rubric item {self.item.id} of {self.question}"

    def __str__(self) -> str:
        return f'{self.item.signed} "{self.item.text}"{", deleted" * self.is_deleted}'


class SetMark(Action, frozen=True, omit_defaults=True, tag="mark"):
    """The mark for one of the rubric's manual items. `items` and `extra` say how a marker reached it."""

    item: str
    marks: float
    items: tuple[RubricItem, ...] = ()
    extra: float = 0  # what the marker added to the sum of the items
    marker: str = ""  # who judged the answer, which a later change to an item does not alter

    @property
    def topic(self) -> str:
        return f"mark for {self.item}"

    def __str__(self) -> str:
        return f"{self.marks:g}"


class SetComment(Action, frozen=True, tag="comment"):
    """A comment for the student, on a manual item or, if `item` is empty, on the whole submission."""

    item: str
    text: str

    @property
    def topic(self) -> str:
        return f"comment on {self.item}" if self.item else "comment"

    def __str__(self) -> str:
        return f'"{self.text}"'


class SetNote(Action, frozen=True, tag="note"):
    """A comment for the student on a line of code or on a check, such as "counts.py, line 9"."""

    about: str
    text: str
    quote: str = ""  # the line, as the marker saw it

    @property
    def topic(self) -> str:
        return f"note on {self.about}"

    def __str__(self) -> str:
        return f'"{self.text}"'


class RepairCode(Action, frozen=True, tag="repair"):
    """A marker's edited copy of the files, stored under the digest `code`, is marked in their place."""

    code: str
    reason: str
    deduction: float
    diff: str  # from the files that were handed in

    def __str__(self) -> str:
        return f"{self.reason} (less {self.deduction:g})"


class SetOverride(Action, frozen=True, tag="override"):
    """A mark in place of the one that a task or a check earned or, if `target` is empty, of the total."""

    target: str
    marks: float
    reason: str

    @property
    def topic(self) -> str:
        return f"override of {self.target}" if self.target else "override"

    def __str__(self) -> str:
        return f"{self.marks:g} ({self.reason})"


class GrantExtension(Action, frozen=True, tag="extension"):
    """A due date of the student's own, or else days to add to the class's."""

    due: datetime | None = None
    days: float = 0

    def __str__(self) -> str:
        return self.due.isoformat(" ") if self.due else f"{self.days:g} days"


class SetTime(Action, frozen=True, tag="time of submission"):
    time: datetime

    def __str__(self) -> str:
        return self.time.isoformat(" ")


class ClearReview(Action, frozen=True, tag="review"):
    """A person has looked into this reason for review, and accepts the mark."""

    reason: str
    note: str = ""

    @property
    def topic(self) -> str:
        return f'review "{self.reason}"'

    def __str__(self) -> str:
        return f"cleared ({self.note})"


class RemoveStudent(Action, frozen=True, tag="removal"):
    reason: str = ""

    def __str__(self) -> str:
        return self.reason or "no reason given"


class Withdraw(Action, frozen=True, tag="withdrawal"):
    """Takes back whatever stands on the topic `of`."""

    of: str

    @property
    def topic(self) -> str:
        return self.of

    def __str__(self) -> str:
        return "none"


class Dispute(Action, frozen=True, tag="dispute"):
    """Another value for the topic `of`, from someone who had not seen the one that stands.

    It changes no mark. It is open until the next decision on that topic.
    """

    of: str
    value: str

    @property
    def topic(self) -> str:
        return f"dispute of the {self.of}, for {self.value}"

    def __str__(self) -> str:
        return "raised"


class RefuseRow(Action, frozen=True, tag="refusal"):
    """A row of a marker's sheet that could not be taken. It is withdrawn when the sheet is mended."""

    sheet: str
    fault: str

    @property
    def topic(self) -> str:
        return f"refused row of {self.sheet}"

    def __str__(self) -> str:
        return self.fault


AnyAction = (
    SetMark
    | SetComment
    | SetNote
    | DefineItem
    | RepairCode
    | SetOverride
    | GrantExtension
    | SetTime
    | ClearReview
    | RemoveStudent
    | Withdraw
    | Dispute
    | RefuseRow
)


def current_user() -> str:
    try:
        return getpass.getuser()
    except OSError:  # a container's user may have no name
        return "unknown"


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    subject: Id
    action: AnyAction
    attempt: str = ""  # the digest of the submission that it was about; empty if there was none
    out_of: float | None = None  # the maximum of the mark that it gives, at the time
    author: str = msgspec.field(default_factory=current_user)
    time: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    source: str = ""  # the sheet that it was read from, if any
    number: int = 0  # its place in the log, which the database gives it

    @property
    def origin(self) -> str:
        return f"{self.author}, in {self.source}" if self.source else self.author


class Decisions:
    """One student's decisions, oldest first."""

    def __init__(self, log: Iterable[Decision] = ()) -> None:
        self.log = list(log)
        self.latest = {each.action.topic: each for each in self.log}  # withdrawals included

    def standing[Kind: Action](self, kind: type[Kind]) -> list[tuple[Kind, Decision]]:
        """The actions of this kind that nothing has replaced or withdrawn, each with its decision."""
        return [(each.action, each) for each in self.latest.values() if isinstance(each.action, kind)]

    def on(self, topic: str) -> list[Decision]:
        return [each for each in self.log if each.action.topic == topic]

    def repair_of(self, record: StudentRecord) -> RepairCode | None:
        """A repair counts only for the attempt that it was made on."""
        repairs = (each for each, made in self.standing(RepairCode) if made.attempt == record.attempt)
        return next(repairs, None)

    def as_marked(self, record: StudentRecord) -> SubmissionRecord | None:
        """The student's submission, with a repaired copy of its files if there is one."""
        if record.submission and (repair := self.repair_of(record)):
            return msgspec.structs.replace(record.submission, code=repair.code, code_file="")
        return record.submission

    def open_disputes(self) -> list[tuple[Dispute, Decision]]:
        return [
            (dispute, each)
            for dispute, each in self.standing(Dispute)
            if dispute.of in self.latest and self.latest[dispute.of].number < each.number
        ]
