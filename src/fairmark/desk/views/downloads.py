"""Exports. The desk runs `fairmark export`, so its files and its refusals are those of the command."""

import re
import tempfile
from pathlib import Path

from flask import Blueprint, Response, abort, request, send_from_directory, url_for

from ...gradebook.book import load_gradebook
from ...gradebook.store import MARKS
from ...pipeline.publish import marks_sheet
from ...runtime.errors import UserError
from ..visit import current_visit, done, text_field
from .home import run_command

SOME_LEFT_OUT = 3

blueprint = Blueprint("downloads", __name__, url_prefix="/exports")
blueprint.before_request(lambda: current_visit().require_instructor())


@blueprint.get("")
def exports() -> Response:
    visit = current_visit()
    return visit.page("exports", commands=visit.desk.exports)


@blueprint.get(f"/{MARKS}")
def marks() -> Response:
    sheet = marks_sheet(load_gradebook(current_visit().database))
    return Response(sheet, 200, {"Content-Disposition": f"attachment; filename={MARKS}"}, "text/csv")


@blueprint.post("/<name>")
def export(name: str) -> Response:
    visit = current_visit()
    command = next((each for each in visit.desk.exports if each.name == name), None) or abort(404)
    words = ["export", name, str(visit.desk.out)]
    for flag, _, is_switch in command.options:
        if value := text_field(flag).replace("\0", ""):
            words.append(flag if is_switch else f"{flag}={value}")
    with tempfile.TemporaryDirectory() as folder:
        if command.takes_sheet:
            if not (upload := request.files.get("sheet")):
                raise UserError("Choose the sheet that you downloaded from the LMS.")
            suffix = re.search(r"(\.\w{1,8})?$", upload.filename or "", re.ASCII)
            upload.save(sheet := Path(folder, f"sheet{suffix[0] if suffix else ''}"))
            words.append(str(sheet))
        try:
            printed = run_command(*words, statuses=(0, SOME_LEFT_OUT))
        except UserError as error:
            raise UserError(re.sub(rf"{re.escape(folder)}.sheet\S*", "The sheet", str(error))) from None
    written = re.search(r"exports[/\\]([\w.-]+): ", printed)
    assert written, printed
    lines = printed[written.end() :].splitlines()
    html = visit.fragment("export_outcome", command=command, lines=lines)
    return done("Exported", html=html, download=url_for(".file", name=written[1]))


@blueprint.get("/files/<name>")
def file(name: str) -> Response:
    return send_from_directory(current_visit().desk.out / "exports", name, as_attachment=True)
