"""The review queue."""

from typing import NamedTuple

from flask import Blueprint, Response, request, url_for

from ...gradebook.book import load_gradebook
from ...gradebook.decisions import ClearReview, SetComment, SetMark
from ...gradebook.records import OtherVersion
from ...gradebook.store import code_of, digest, report_file
from ...gradebook.totals import Grade
from ...reports.pages import count
from ...reports.reviews import evidence, review_groups
from ...runtime.errors import UserError
from ...runtime.result import CheckResult
from ..copies import difference
from ..visit import Choice, Visit, current_visit, done, text_field

blueprint = Blueprint("reviews", __name__, url_prefix="/reviews")


class ReviewEntry(NamedTuple):
    grade: Grade
    number: int
    reason: str
    key: str  # names the reason in a form, which could not carry every character of it
    check: CheckResult | None
    versions: list[tuple[OtherVersion, str]]  # each with how it differs from the one that was marked
    file: str  # the one to repair
    question: str  # the manual item that it is about, if any


def review_entry(visit: Visit, grade: Grade, reason: str) -> ReviewEntry:
    """A reason for review, with the evidence for it."""
    submission, out = grade.record and grade.record.submission, visit.desk.out
    versions = []
    for other in submission.other_versions if submission else ():
        if other.name and f"versions of {other.name}." in reason:
            marked = {other.name: code_of(out, grade.code).get(other.name, b"")}
            unmarked = {other.name: report_file(out, other.digest).read_bytes()}
            versions.append((other, difference(marked, unmarked)))
    check = evidence(visit.full_result(grade), reason)
    named = f"{reason} {check.where if check else ''}"
    files = sorted((f for f in visit.desk.handed_out(visit.roll).asked if f in named), key=named.index)
    questions = [each.id for each in visit.roll.scheme.manual if _is_about(reason, each.id)]
    about = next(iter(files), ""), next(iter(questions), "")
    return ReviewEntry(grade, visit.number(grade), reason, digest(reason), check, versions, *about)


def _is_about(reason: str, question: str) -> bool:
    topics = SetMark(question, 0).topic, SetComment(question, "").topic
    return any(topic + after in reason for topic in topics for after in ",: ")


@blueprint.get("")
def queue() -> Response:
    visit = current_visit()
    book = load_gradebook(visit.database, finished=False)
    groups = []
    for group in review_groups(sorted((g for g in book.grades if not g.is_pending), key=visit.number)):
        # A group's members share their reasons, and one decision settles them for all.
        once = {(g.record.shared, reason): (g, reason) for g, reason in group.entries[::-1] if g.record}
        groups.append((group.kind, [review_entry(visit, *each) for each in once.values()][::-1]))
    return visit.page("reviews", book=book, groups=groups)


@blueprint.post("/accept")
def accept() -> Response:
    """Each `entry` is a student's number, their attempt and a reason's key, with colons between."""
    visit, choices = current_visit(), []
    for entry in request.form.getlist("entry"):
        record, key = visit.listed_record(entry)
        grade = visit.grade(record)
        if grade.status == "error":
            raise UserError("There is no mark to accept. Mark it again, or set the total.")
        if reason := visit.open_review(grade, key):
            choices.append(Choice(record, ClearReview(reason, text_field("note"))))
    whom = visit.authors(choices[0].record) if len(choices) == 1 else count(len(choices), "review")
    visit.decide(choices, f"accepting {whom}", url_for(".queue"))
    return done("Accepted" if choices else "That has been settled already")
