"""One student, with all that staff need to answer an appeal."""

from dataclasses import replace

from flask import Blueprint, Response, abort, request, url_for

from ...gradebook.book import GradeReader
from ...gradebook.decisions import ClearReview, RepairCode, SetComment, SetNote, SetOverride, Withdraw
from ...reports.feedback import feedback_for
from ...reports.reviews import kind_of
from ...reports.similar import compared_as, last_comparison
from ...runtime.errors import UserError
from ...runtime.result import is_short
from ..visit import Choice, current_visit, done, marks_field, text_field
from .repairs import mark_if_pending
from .reviews import review_entry

WITHDRAWN_HERE = SetOverride, SetNote, RepairCode, ClearReview

blueprint = Blueprint("students", __name__, url_prefix="/students/<int:number>")


@blueprint.get("")
def student(number: int) -> Response:
    visit = current_visit()
    record = visit.record(number)
    grade, decisions = visit.grade(record), visit.decisions(record)
    result, similarity = visit.full_result(grade), last_comparison(visit.desk.out)
    standing = [made for made in decisions.latest.values() if isinstance(made.action, WITHDRAWN_HERE)]
    return visit.page(
        "student",
        number=number,
        record=record,
        grade=grade,
        result=result,
        failures=list(filter(is_short, result.checks)),
        reviews=[(kind_of(grade, each), review_entry(visit, grade, each)) for each in grade.reviews],
        pairs=[each for each in (similarity.pairs if similarity else []) if compared_as(grade) in each.ids],
        standing=standing,
        history=decisions.log[::-1],
    )


@blueprint.get("/feedback")
def feedback(number: int) -> Response:
    visit = current_visit()
    record = visit.record(number)
    return visit.page("feedback", number=number, record=record, grade=visit.grade(record))


@blueprint.get("/feedback.html")
def feedback_page(number: int) -> Response:
    """The student's own page. It is shown in a frame that has none of the desk's rights."""
    visit = current_visit()
    grade = visit.grade(visit.record(number))
    if not visit.marker.shows_names:
        grade = replace(grade, student=visit.name(grade)[0], name="", group="", attempt="")
    page = feedback_for(GradeReader(visit.database).heading(), grade).page()
    return Response(page, headers={"Content-Security-Policy": "sandbox; frame-ancestors 'self'"})


@blueprint.post("/adjust")
def adjust(number: int) -> Response:
    """Give a task, a check or the total another mark."""
    visit = current_visit()
    record, target = visit.shown_record(number), request.form["target"]
    grade = visit.grade(record)
    result = grade.result
    most = {check.id: check.max_marks for check in result.checks}
    most |= {task.id: task.max_marks for task in result.tasks} | {"": grade.max}
    if target not in most:
        raise UserError(f"There is no task or check {target}.")
    if target and result.total is None:
        raise UserError("The checks gave no mark, so only the total can be set.")
    marks = float(marks_field("marks", most[target]))
    override = SetOverride(target, marks, text_field("reason", needed="a reason"))
    choices = [Choice(record, override, most[target], None if target else record.own)]
    if target and (settled := visit.open_review(grade, request.form.get("review", ""))):
        choices.append(Choice(record, ClearReview(settled, override.reason)))
    visit.decide(choices, f"the {override.topic} for {visit.authors(record)}", visit.student(record))
    return done()


@blueprint.post("/comment")
def comment(number: int) -> Response:
    visit = current_visit()
    record, written = visit.shown_record(number), SetComment("", text_field("text"))
    choice = Choice(record, written if written.text else Withdraw(written.topic))
    visit.decide([choice], f"the comment for {visit.authors(record)}", visit.student(record))
    return done(html="")


@blueprint.post("/withdraw")
def withdraw(number: int) -> Response:
    visit = current_visit()
    record, wanted = visit.shown_record(number), request.form.get("decision", 0, int)
    found = (each for each in visit.decisions(record).log if each.number == wanted)
    if not (made := next(found, None)) or not isinstance(made.action, WITHDRAWN_HERE):
        abort(404, "There is no such decision.")
    choice = Choice(record, Withdraw(made.action.topic), subject=made.subject)
    visit.decide([choice], f"taking back the {made.action.topic}", url_for(".student", number=number))
    mark_if_pending(visit, record)
    return done("Taken back")
