"""A student's files: pages of a PDF, downloads, and comments on lines of code."""

import io
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request, send_file, url_for

from ...gradebook.decisions import SetNote, Withdraw
from ...gradebook.records import StudentRecord
from ...gradebook.store import code_of
from ...runtime.errors import UserError
from ...runtime.notebooks.cells import DamagedNotebook
from ..viewers.work import HandedInReport, line_of, reports_of, work_view
from ..visit import Choice, Visit, current_visit, done, text_field

blueprint = Blueprint("files", __name__, url_prefix="/students/<int:number>")


def marked_files(visit: Visit, record: StudentRecord) -> dict[str, bytes]:
    """With a marker's repair, if there is one."""
    submission = visit.decisions(record).as_marked(record) or abort(404, "Nothing was handed in.")
    return code_of(visit.desk.out, submission.stored_as)


def viewer_values(visit: Visit, record: StudentRecord, wanted: str, question: str = "") -> dict[str, Any]:
    """What viewer.html shows."""
    decisions, reports = visit.decisions(record), reports_of(visit.desk.out, record)
    handed_out = visit.desk.handed_out(visit.roll)
    files = {n: each for n, each in marked_files(visit, record).items() if n not in handed_out.provided}
    view = work_view(reports, files, handed_out.skeleton, wanted, question)
    notes = {each.about: each for each, made in decisions.standing(SetNote) if made.attempt == record.attempt}
    keys = list(view.tabs)
    return {
        "view": view,
        "next_view": next(iter(keys[keys.index(view.key) + 1 :] + keys), "") if keys else "",
        "digest": reports[view.key].digest if view.is_pdf else "",
        "notes": notes,
        "lacks_report": visit.roll.scheme.wants_report and not reports,
        "is_repaired": bool(decisions.repair_of(record)),
    }


@blueprint.get("/files")
def browse(number: int) -> Response:
    visit = current_visit()
    record = visit.record(number)
    values = viewer_values(visit, record, request.args.get("view", ""))
    return visit.page("files", number=number, record=record, grade=visit.grade(record), **values)


@blueprint.get("/download")
def download(number: int) -> Response:
    """A browser saves it, and is told nothing that would make it open it."""
    visit, key = current_visit(), request.args.get("view", "")
    record = visit.record(number)
    if report := reports_of(visit.desk.out, record).get(key):
        name, content = f"report{report.suffix}", report.path.read_bytes()
    elif key in (files := marked_files(visit, record)):
        name, content = key.rpartition("/")[2], files[key]
    else:
        abort(404, "This student has no such file.")
    return send_file(io.BytesIO(content), "application/octet-stream", True, f"student-{number}-{name}")


def _report(number: int, digest: str) -> HandedInReport:
    visit = current_visit()
    reports = reports_of(visit.desk.out, visit.record(number)).values()
    return next((each for each in reports if each.digest == digest), None) or abort(404, "No such report.")


@blueprint.get("/pdf/<digest>")
def pdf(number: int, digest: str) -> Response:
    try:
        outline = current_visit().desk.pdfs.outline(_report(number, digest).path, digest)
    except UserError as error:
        return jsonify(sizes=[], notice=f"{error} Download it to look at it.")
    shown = len(outline.sizes)
    notice = f"These are the first {shown} of {outline.pages:,} pages. Download the PDF to see the rest."
    return jsonify(sizes=outline.sizes, notice=notice * (outline.pages > shown))


@blueprint.get("/pdf/<digest>/<int:page>.png")
def pdf_page(number: int, digest: str, page: int) -> Response:
    picture = current_visit().desk.pdfs.picture(_report(number, digest).path, digest, page)
    return Response(picture, mimetype="image/png", headers={"Cache-Control": "private, max-age=3600"})


@blueprint.post("/line")
def comment_on_line(number: int) -> Response:
    visit = current_visit()
    record, name, line = visit.shown_record(number), request.form["name"], request.form.get("line", 0, int)
    try:
        quote = line_of(marked_files(visit, record), name, line)
    except DamagedNotebook:
        quote = None
    if quote is None:
        raise UserError(f"{name} has no line {line}.")
    note = SetNote(f"{name}, line {line}", text_field("text"), quote.strip()[:200])
    address = url_for(".browse", number=number, view=name.partition(", cell ")[0])
    label = f"the comment on {note.about} of {visit.authors(record)}"
    visit.decide([Choice(record, note if note.text else Withdraw(note.topic))], label, address)
    return done()
