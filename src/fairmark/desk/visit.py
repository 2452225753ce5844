"""One request: who is asking, what they may see, and the checks that each of their changes passes."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from flask import Response, abort, current_app, g, jsonify, request, url_for

from ..cells import parse_number
from ..gradebook.book import GradeReader
from ..gradebook.decisions import AnyAction, Decision, Decisions, Withdraw
from ..gradebook.records import Id, StudentRecord
from ..gradebook.store import digest
from ..gradebook.totals import Grade
from ..reports.figures import Cause, cause_key
from ..reports.overview import ReportLinks
from ..reports.pages import count, render
from ..runtime.errors import UserError
from ..runtime.failures import OUTCOMES
from ..runtime.result import CheckResult, Result, rounded
from ..runtime.rubric import ManualItem, exact
from .access import MARKER
from .markers import Marker
from .roll import Roll
from .state import Desk
from .undo import decide_undoably

LONGEST_TEXT = 10_000
PAGE_POLICY = "frame-ancestors 'none'"  # the rest of a page's policy is in its own head


class Overtaken(UserError):
    """Someone else has decided the same thing since the page was shown."""


class Choice(NamedTuple):
    """One decision that a marker asks for."""

    record: StudentRecord
    action: AnyAction
    out_of: float | None = None
    subject: Id | None = None  # by default the work, and so a whole group


class Visit(ReportLinks):
    is_desk = True

    def __init__(self, desk: Desk, marker: Marker) -> None:
        self.desk, self.marker, self.database = desk, marker, desk.database
        self.has_decided = False
        self.seen = self.database.last_decision()  # what is read from here on is at least as new

    @cached_property
    def roll(self) -> Roll:
        return self.desk.roll()

    def record(self, number: int) -> StudentRecord:
        return self.roll.records.get(number) or abort(404, "The class has no such student.")

    def number(self, student: Grade | StudentRecord) -> int:
        if student.student not in self.roll.numbers:  # `mark` has added them during this request
            self.roll = self.desk.roll()
        return self.roll.numbers[student.student]

    def question(self, name: str) -> ManualItem:
        found = (each for each in self.roll.scheme.manual if each.id == name)
        return next(found, None) or abort(404, "The rubric has no such question.")

    def decisions(self, record: StudentRecord) -> Decisions:
        return self.database.decisions(record.subjects)

    def grade(self, record: StudentRecord) -> Grade:
        return GradeReader(self.database).grade(record) or abort(404, "This student has been removed.")

    def full_result(self, grade: Grade) -> Result:
        """With the details of hidden checks."""
        return self.database.result(grade.result_key, reveal=True) if grade.result_key else grade.result

    def name(self, grade: Grade | StudentRecord) -> tuple[str, str]:
        if not self.marker.shows_names:
            return f"Student {self.number(grade)}", ""
        return (grade.name, grade.student) if grade.name else (grade.student, "")

    def authors(self, record: StudentRecord) -> str:
        """Whose work it is, with the rest of their group."""
        others = self.roll.group_sizes[record.shared] - 1
        return self.name(record)[0] + f" and {count(others, 'other')}" * bool(others)

    def student(self, grade: Grade | StudentRecord) -> str:
        return url_for("students.student", number=self.number(grade))

    def cause(self, cause: Cause) -> str:
        return self.same_failure(cause.check)

    def same_failure(self, check: CheckResult) -> str:
        return url_for("failures.check", id=check.id, like=cause_key(check))

    @property
    def may_run_code(self) -> bool:
        """Without the sandbox, edited code would run with the instructor's rights."""
        return self.marker.is_instructor or self.roll.scheme.inputs.isolation != "none"

    def require_instructor(self) -> None:
        if not self.marker.is_instructor:
            abort(403, "Only the instructor's link can do this.")

    def shown_record(self, number: int, attempt: str | None = None) -> StudentRecord:
        """The student whom a form is about, provided that its page showed their present attempt."""
        record = self.record(number)
        if record.attempt != (request.form["attempt"] if attempt is None else attempt):
            raise UserError(f"{self.authors(record)} has handed in other work since. Reload the page.")
        return record

    def listed_record(self, entry: str) -> tuple[StudentRecord, str]:
        """A form about many students names each as `number:attempt:rest`. Gives the student and the rest."""
        if not (found := re.fullmatch(r"(\d{1,9}):(\w*):(\w*)", entry)):
            abort(400)
        return self.shown_record(int(found[1]), found[2]), found[3]

    def open_review(self, grade: Grade, key: str) -> str:
        """The reason whose digest is `key`, unless it has been settled."""
        return next((reason for reason in grade.reviews if digest(reason) == key), "")

    def decide(self, choices: Sequence[Choice], label: str, address: str) -> None:
        """Save them as one change, which can be undone. When this returns, they are on the disk."""
        self.has_decided = True
        seen, decisions = request.form.get("seen", 0, int), []
        with self.database.transaction():
            for record, action, out_of, subject in choices:
                subject = subject or record.shared
                log = self.database.decisions([subject, *record.subjects])
                last = log.latest.get(action.topic)
                if last and last.number > seen and last.author != self.marker.name:
                    raise Overtaken(
                        f"Not saved: {last.author} has just set the {action.topic} to {last.action}. "
                        "Do it again if yours should stand."
                    )
                attempt = "" if subject.kind == "class" else record.attempt
                made = Decision(
                    subject=subject, action=action, attempt=attempt, out_of=out_of, author=self.marker.name
                )
                is_disputed = any(each.of == action.topic for each, _ in log.open_disputes())
                if is_disputed or not _repeats(made, last):
                    decisions.append(made)
            if decisions:
                address = address.removeprefix(request.script_root)
                decide_undoably(self.database, self.marker, decisions, label, address)

    def fragment(self, template: str, **values: Any) -> str:
        shared = {"visit": self, "url": url_for, "request": request, "outcomes": OUTCOMES}
        shared["scheme"] = self.roll.scheme
        return render(f"desk/templates/{template}.html", **shared | values).decode()

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        return Response(self.fragment(template, **values), status, {"Content-Security-Policy": PAGE_POLICY})


def _repeats(new: Decision, last: Decision | None) -> bool:
    if isinstance(new.action, Withdraw):
        return not last or isinstance(last.action, Withdraw)
    return bool(last and (last.action, last.attempt, last.out_of) == (new.action, new.attempt, new.out_of))


def current_visit() -> Visit:
    if "visit" not in g:
        g.visit = Visit(current_app.extensions["desk"], request.environ[MARKER])
    return g.visit


def done(message: str = "Saved", *, go: str = "", html: str | None = None, **more: str) -> Response:
    """The answer to a form. The page takes `html` in place of its parts, or else goes to `go` or reloads."""
    return jsonify(message=message, go=go, html=html, **more)


def text_field(name: str, *, needed: str = "") -> str:
    """`needed` names the field in the refusal, if it must not be empty."""
    text = request.form.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > LONGEST_TEXT:
        raise UserError(f"That text is longer than the limit of {LONGEST_TEXT:,} characters.")
    if needed and not text:
        raise UserError(f"Give {needed}.")
    return text


def marks_field(name: str, most: float, *, may_be_negative: bool = False) -> Fraction:
    try:
        marks = parse_number(text_field(name, needed="a number of marks"))
    except ValueError as error:
        raise UserError(f"{error}.") from None
    if marks == exact(rounded(exact(most))):  # pages show a maximum of two thirds as 0.67
        return exact(most)
    if abs(marks) > exact(most) or (marks < 0 and not may_be_negative):
        raise UserError(f"{float(marks):g} is not between 0 and {rounded(exact(most)):g}.")
    return marks
