"""Repair and mark again: a marker's copy of a submission is marked in its place, and the original is kept."""

import re

import msgspec
from flask import Blueprint, Response, abort, request
from markupsafe import escape

from ...gradebook.database import ResultKey
from ...gradebook.decisions import AnyAction, ClearReview, RepairCode, Withdraw
from ...gradebook.records import StudentRecord, SubmissionRecord
from ...gradebook.store import code_of, keep_code, report_file
from ...gradebook.totals import Grade, maximum
from ...reports.pages import number as spelt
from ...runtime.code import is_source
from ...runtime.errors import UserError
from ...runtime.notebooks.cells import is_notebook
from ...runtime.result import Result, is_short
from ..copies import LARGEST_EDITED, difference, editable_texts, with_texts
from ..visit import Choice, Visit, current_visit, done, marks_field, text_field
from .files import marked_files

blueprint = Blueprint("repairs", __name__, url_prefix="/students/<int:number>")


@blueprint.before_request
def require_sandbox() -> None:
    if not current_visit().may_run_code:
        abort(403, "This class was marked without the sandbox, so only the instructor can run a repair.")


def _submission(record: StudentRecord) -> SubmissionRecord:
    return record.submission or abort(404, "Nothing was handed in.")


def _repairable(visit: Visit, files: dict[str, bytes]) -> list[str]:
    """With the files that were asked for and are missing."""
    handed_out = visit.desk.handed_out(visit.roll)
    own = (name for name in files if is_source(name) or is_notebook(name))
    return [name for name in dict.fromkeys([*handed_out.asked, *own]) if name not in handed_out.provided]


@blueprint.get("/repair")
def editor(number: int) -> Response:
    visit = current_visit()
    record = visit.record(number)
    grade, files = visit.grade(record), marked_files(visit, record)
    names, checks = _repairable(visit, files), list(filter(is_short, visit.full_result(grade).checks))
    checks.sort(key=lambda check: check.outcome == "not_attempted")
    faulty = (name for check in checks for name in names if name in check.where)
    file = request.args.get("file") or next(faulty, None) or next(iter(names), "")
    if file not in names:
        abort(404, "There is no such file to repair.")
    texts = editable_texts(file, files.get(file, b""))
    if any(len(text) > LARGEST_EDITED for text in texts.values()):
        raise UserError(f"{file} is too large to edit here.")
    check = next((each for each in checks if file in each.where), None)
    places = re.findall(rf"{re.escape(file)}(?:, cell (\d+))?, line (\d+)", check.where if check else "")
    visit.desk.runner.warm_up()
    return visit.page(
        "repair",
        number=number,
        record=record,
        grade=grade,
        names=names,
        file=file,
        sources=[name for name in names if name in files] * (file not in files),
        texts={cell: escape(text) for cell, text in texts.items()},  # as they are, since they come back
        check=check,
        fault=(int(places[-1][0] or 0), int(places[-1][1])) if places else None,
    )


@blueprint.post("/repair")
def repair(number: int) -> Response:
    """With `try`, the copy is marked and nothing is decided."""
    visit = current_visit()
    record, file = visit.shown_record(number), request.form["file"]
    grade, files = visit.grade(record), marked_files(visit, record)
    if grade.code != request.form["code"]:
        raise UserError("This submission has been repaired since the page was shown. Reload it.")
    if file not in _repairable(visit, files):
        abort(404, "There is no such file to repair.")
    texts = {int(key[5:]): text for key, text in request.form.items() if re.fullmatch(r"text-\d{1,6}", key)}
    if source := request.form.get("source"):
        files[file] = files[source] if source in files else abort(404, "There is no such file.")
    elif content := with_texts(file, files.get(file, b""), texts):
        files[file] = content
    if "try" in request.form:
        result = _marked_copy(visit, record, files)[1]
        failures = list(filter(is_short, result.checks))
        values = {"grade": grade, "result": result, "failures": failures}
        return done(
            "The copy is marked. Nothing is saved yet", html=visit.fragment("repair_outcome", **values)
        )
    deduction = marks_field("deduction", float(maximum([*visit.roll.scheme.tasks])))
    return _keep(visit, grade, files, text_field("reason", needed="what you changed"), float(deduction))


@blueprint.post("/version")
def choose_version(number: int) -> Response:
    visit = current_visit()
    record = visit.shown_record(number)
    found = (e for e in _submission(record).other_versions if e.name and e.digest == request.form["digest"])
    other, grade = next(found, None) or abort(404, "There is no such version."), visit.grade(record)
    content = report_file(visit.desk.out, other.digest).read_bytes()
    reason = f"{grade.repair.reason} " if grade.repair else ""
    reason += f"The version of {other.name} in {other.path} was marked."
    deduction = grade.repair.deduction if grade.repair else 0
    return _keep(visit, grade, marked_files(visit, record) | {other.name: content}, reason, deduction)


@blueprint.post("/again")
def mark_again(number: int) -> Response:
    visit = current_visit()
    record = visit.shown_record(number)
    before = visit.grade(record)
    visit.desk.runner.run(visit.decisions(record).as_marked(record) or _submission(record))
    visit.desk.publisher.request()
    return done(_change(before, visit.grade(record)))


def _marked_copy(visit: Visit, record: StudentRecord, files: dict[str, bytes]) -> tuple[str, Result]:
    """The copy's digest and its result. A copy that has been tried is not marked twice."""
    code, scheme = keep_code(visit.desk.out, files), visit.roll.scheme
    copy = msgspec.structs.replace(_submission(record), code=code, code_file="")
    stamp = visit.database.stamp(key := ResultKey(copy.submitter, scheme.scope, code))
    if stamp and stamp.inputs == scheme.inputs_of(copy) and stamp.status != "error":
        return code, visit.database.result(key, reveal=True)
    return code, visit.desk.runner.run(copy)


def _keep(visit: Visit, grade: Grade, files: dict[str, bytes], reason: str, deduction: float) -> Response:
    assert (record := grade.record)
    original = code_of(visit.desk.out, _submission(record).stored_as)
    if files == original and not grade.repair:
        raise UserError("The copy is the same as what was handed in.")
    code, result = _marked_copy(visit, record, files)
    if result.total is None:
        raise UserError(f"Marking the copy went wrong, so nothing has changed. {' '.join(result.reviews)}")
    action: AnyAction = RepairCode(code, reason, deduction, difference(original, files))
    choices = [Choice(record, Withdraw(action.topic) if files == original else action)]
    settled = visit.open_review(grade, request.form.get("review", ""))
    if settled and settled not in grade.result.reviews:  # those of the checks go if the repair has worked
        choices.append(Choice(record, ClearReview(settled, reason)))
    visit.decide(choices, f"the repair for {visit.authors(record)}", visit.student(record))
    is_from_editor = request.endpoint == "repairs.repair"
    return done(_change(grade, visit.grade(record)), go=visit.student(record) * is_from_editor)


def _change(before: Grade, after: Grade) -> str:
    old, new = (spelt(each.total) or "no mark" for each in (before, after))
    return f"Marked again: the total {'is still' if old == new else f'went from {old} to'} {new}"


def mark_if_pending(visit: Visit, record: StudentRecord) -> None:
    """When a repair is taken back or restored, the files that now count may have no current result."""
    decisions = visit.decisions(record)
    was_repaired = any(isinstance(each.action, RepairCode) for each in decisions.log)
    if was_repaired and visit.grade(record).is_pending and (submission := decisions.as_marked(record)):
        visit.desk.runner.run(submission)
