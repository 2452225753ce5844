"""Failures by cause, and one comment or adjustment for all the students who share one."""

from collections import defaultdict

from flask import Blueprint, Response, abort, request, url_for

from ...gradebook.book import load_gradebook
from ...gradebook.decisions import SetNote, SetOverride
from ...gradebook.totals import Grade
from ...reports.figures import CheckFigures, cause_key, exception_in
from ...reports.pages import count
from ...runtime.errors import UserError
from ...runtime.result import CheckResult, is_short
from ..visit import Choice, Visit, current_visit, done, marks_field, text_field

blueprint = Blueprint("failures", __name__, url_prefix="/failures")


def _one_for_each_work(visit: Visit) -> list[Grade]:
    grades = {visit.number(each): each for each in load_gradebook(visit.database, finished=False).grades}
    return [grades[number] for number in visit.roll.work if number in grades]


@blueprint.get("")
def causes() -> Response:
    visit, figures = current_visit(), CheckFigures()
    for row, grade in enumerate(_one_for_each_work(visit)):
        figures.add(row, visit.full_result(grade))
    return visit.page("causes", figures=figures)


@blueprint.get("/check")
def check() -> Response:
    """Everyone who lost marks on one check, grouped by how. The group `like` is chosen to begin with."""
    visit, wanted = current_visit(), request.args["id"]
    groups: dict[str, list[tuple[Grade, CheckResult]]] = defaultdict(list)
    for grade in _one_for_each_work(visit):
        for each in visit.full_result(grade).checks:
            if each.id == wanted and is_short(each) and grade.automatic is not None:
                groups[cause_key(each)].append((grade, each))
    if not groups:
        abort(404, "Nobody with a mark has failed this check.")
    like = request.args.get("like")
    ordered = sorted(groups.items(), key=lambda group: (group[0] != like, -len(group[1])))
    example = ordered[0][1][0][1]
    return visit.page("check", check=example, groups=ordered, exception_in=exception_in)


@blueprint.post("/check")
def act_on_many() -> Response:
    """With a mark, the comment is the adjustment's reason. Without, it is a comment on the check."""
    visit, wanted = current_visit(), request.form["id"]
    text = text_field("text", needed="the comment or the reason")
    records = [visit.listed_record(entry)[0] for entry in request.form.getlist("entry")]
    if not records:
        raise UserError("Choose at least one student.")
    result = visit.grade(records[0]).result
    checks = (each for each in result.checks if each.id == wanted)
    check = next(checks, None) or abort(404, "There is no such check.")
    if text_field("marks"):
        task = next(each for each in result.tasks if each.id == check.task)
        part = task if request.form.get("part") == "task" else check
        marks = float(marks_field("marks", part.max_marks))
        choices = [Choice(each, SetOverride(part.id, marks, text), part.max_marks) for each in records]
    else:
        choices = [Choice(each, SetNote(f"Task {check.task}: {check.title}", text)) for each in records]
    whom = count(len(records), "submission")
    label = f"the {'adjustment' if text_field('marks') else 'comment'} for {whom}"
    visit.decide(choices, label, url_for(".check", id=wanted))
    return done(f"Saved for {whom}")
