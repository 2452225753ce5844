"""The first page, the markers' links, undo, and the pages that the desk shares with the output folder."""

import subprocess
import sys
from collections import Counter

from flask import Blueprint, Response, abort, redirect, request, send_from_directory, url_for
from werkzeug.wrappers import Response as BaseResponse

from ...gradebook.book import load_gradebook
from ...reports.overview import report_values, table_values
from ...reports.scores import rankings
from ...reports.similar import FOLDER, last_comparison
from ...runtime.errors import UserError
from .. import markers
from ..questions import QuestionMarks
from ..undo import undo_last
from ..visit import PAGE_POLICY, current_visit, done, text_field
from .repairs import mark_if_pending

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def overview() -> Response:
    visit = current_visit()
    book = load_gradebook(visit.database, finished=False)
    questions = [QuestionMarks(visit.database, visit.roll, each) for each in visit.roll.scheme.manual]
    return visit.page(
        "home",
        book=book,
        statuses=Counter(grade.status for grade in book.grades),
        to_review=sum(bool(grade.reviews) for grade in book.grades),
        pending=sum(grade.is_pending for grade in book.grades),
        questions=questions,
        by_marker={each.question.id: each.by_marker() for each in questions},
        marker_names=sorted({name for each in questions for name in each.markers.values()}),
    )


@blueprint.post("/undo")
def undo() -> Response:
    visit = current_visit()
    entry, subjects = undo_last(visit.database, visit.roll, visit.marker)
    visit.has_decided = True
    if len(subjects) <= 2:  # a repair is made with at most the review that it settles
        for record in visit.roll.records.values():
            if record.shared in subjects:
                mark_if_pending(visit, record)
    return done(f"Undid {entry.label}", go=request.script_root + entry.address)


@blueprint.post("/names")
def names() -> Response:
    visit, shown = current_visit(), bool(request.form["shown"])
    markers.show_names(visit.database, visit.marker.id, shown)
    return done("Names are shown" if shown else "Names are hidden")


@blueprint.get("/markers")
def marker_list() -> Response:
    visit = current_visit()
    visit.require_instructor()
    address = visit.desk.origin or request.host_url.removesuffix("/")
    return visit.page("markers", markers=markers.all_markers(visit.database), address=address)


@blueprint.post("/markers")
def add_marker() -> Response:
    visit = current_visit()
    visit.require_instructor()
    markers.add_marker(visit.database, text_field("name"))
    return done("Added. Send them their link")


@blueprint.post("/markers/<int:id>")
def change_link(id: int) -> Response:
    visit = current_visit()
    visit.require_instructor()
    if id not in {each.id for each in markers.all_markers(visit.database) if not each.is_instructor}:
        abort(404, "There is no such marker.")
    if "withdraw" in request.form:
        markers.withdraw_link(visit.database, id)
        return done("The link no longer works")
    markers.renew_link(visit.database, id)
    return done("There is a new link")


@blueprint.get("/students")
def student_list() -> Response:
    visit = current_visit()
    book = load_gradebook(visit.database, finished=False)
    if not visit.marker.shows_names:  # the order of ids would give them away
        book.grades.sort(key=visit.number)
    return visit.page("student_list", **table_values(book, {}, visit))


@blueprint.get("/report.html")
def report() -> Response:
    visit = current_visit()
    book = load_gradebook(visit.database, finished=False)
    if not visit.marker.shows_names:
        book.grades.sort(key=visit.number)
    return visit.page("report", **report_values(book, last_comparison(visit.desk.out), visit))


@blueprint.get("/scores")
def scores() -> Response:
    visit = current_visit()
    book = load_gradebook(visit.database, finished=False)
    book.grades.sort(key=visit.number)
    return visit.page("scores", rankings=rankings(book))


@blueprint.get("/feedback/<stem>.html")
def by_file_name(stem: str) -> BaseResponse:
    """The similarity pages link to students by the names of their feedback files."""
    visit = current_visit()
    found = (each for each in visit.roll.records.values() if each.stem == stem)
    return redirect(visit.student(next(found, None) or abort(404, "This student has left the class.")))


@blueprint.get("/similarity")
def similarity() -> Response:
    visit = current_visit()
    book = load_gradebook(visit.database, finished=False)
    return visit.page("similarity", book=book, similarity=last_comparison(visit.desk.out))


@blueprint.get("/similarity/<name>.html")
def similarity_page(name: str) -> BaseResponse:
    folder = current_visit().desk.out / FOLDER
    if not (folder / "index.html").exists():
        return redirect(url_for(".similarity"))
    page = send_from_directory(folder, f"{name}.html")
    page.headers.update({"Content-Security-Policy": PAGE_POLICY, "Cache-Control": "no-store"})
    return page


@blueprint.post("/similarity")
def compare() -> Response:
    visit = current_visit()
    visit.require_instructor()
    earlier = last_comparison(visit.desk.out)
    run_command("similarity", str(visit.desk.out), *(earlier.options if earlier else []))
    return done("Compared")


def run_command(*words: str, statuses: tuple[int, ...] = (0,)) -> str:
    """Run `fairmark`, and give what it printed. Its refusal becomes the desk's."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", "fairmark", *words]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if finished.returncode not in statuses:
        complaint = finished.stderr.strip().rpartition("\n")[2].removeprefix("fairmark: ")
        raise UserError(complaint[:1].upper() + complaint[1:])
    return finished.stdout
