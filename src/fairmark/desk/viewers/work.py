"""The files of one submission, and the view of whichever a marker has chosen."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from markupsafe import Markup

from ...gradebook.answers import AnswerPart, notebook_answers, notebook_parts
from ...gradebook.records import StudentRecord
from ...gradebook.store import report_file
from ...runtime.code import is_source
from ...runtime.notebooks.cells import DamagedNotebook, cell_name, is_notebook
from .code import CodeListing, listing, source_text
from .prose import PICTURES, picture_address, safe_html, safe_markdown

ANSWER, REPORT = "/answer", "/report"  # no file's name begins with a slash
LONGEST_OUTPUT = 5_000
LARGEST_SHOWN = 30 * 2**20
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class HandedInReport(NamedTuple):
    title: str
    suffix: str
    path: Path
    digest: str


class ShownPart(NamedTuple):
    """One of these is set."""

    code: CodeListing | None = None
    prose: Markup | None = None
    output: str = ""
    picture: str = ""


@dataclass
class WorkView:
    tabs: dict[str, str]  # the title of each view, by its key
    key: str = ""
    parts: list[ShownPart] = field(default_factory=list)
    is_pdf: bool = False
    notice: str = ""


def reports_of(out: Path, record: StudentRecord) -> dict[str, HandedInReport]:
    """The report, and any other file that might have been it, by the key of its view."""
    if not ((submission := record.submission) and submission.report):
        return {}
    original = report_file(out, submission.report)
    path = original if original.exists() else out / record.report_path  # a migrated folder has only the copy
    reports = {REPORT: HandedInReport("Report", submission.report_suffix, path, submission.report)}
    for number, other in enumerate((each for each in submission.other_versions if not each.name), 1):
        stored = _suffix(other.path), report_file(out, other.digest), other.digest
        reports[f"{REPORT}/{number}"] = HandedInReport(f"Other report {number}", *stored)
    return reports


def work_view(
    reports: dict[str, HandedInReport],
    files: dict[str, bytes],
    skeleton: dict[str, bytes],
    wanted: str,
    question: str = "",
) -> WorkView:
    """The view `wanted`, or else the first of a notebook's answer to `question`, the report and the code."""
    answer = notebook_answers(files, skeleton).get(question) if question else None
    tabs = {ANSWER: "Answer"} if answer is not None else {}
    tabs |= {key: report.title for key, report in reports.items()}
    order = list(skeleton)
    tabs |= {n: n for n in sorted(files, key=lambda n: order.index(n) if n in skeleton else len(order))}
    view = WorkView(tabs, wanted if wanted in tabs else next(iter(tabs), ""))
    if view.key == ANSWER:
        view.parts = _notebook_parts(answer or [], skeleton)
        view.notice = "" if answer else "Nothing was written in this answer's cell."
    elif report := reports.get(view.key):
        view.is_pdf = report.suffix == ".pdf"
        if not view.is_pdf:
            _show(view, f"report{report.suffix}", report.path.read_bytes(), {})
    elif view.key:
        _show(view, view.key, files[view.key], skeleton)
    else:
        view.notice = "No file could be taken from this submission."
    return view


def line_of(files: dict[str, bytes], name: str, number: int) -> str | None:
    """The text of a line of the file or cell `name`, if there is one."""
    file, _, cell = name.rpartition(", cell ")
    text = None
    if name in files:
        text = source_text(files[name])
    elif file in files:
        parts = notebook_parts(file, files[file])
        text = next((each.text for each in parts if each.kind == "code" and str(each.cell) == cell), None)
    lines = [] if text is None else text.split("\n")
    return lines[number - 1] if 1 <= number <= len(lines) else None


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _show(view: WorkView, name: str, content: bytes, skeleton: dict[str, bytes]) -> None:
    suffix = _suffix(name)
    if is_notebook(name):
        try:
            view.parts = _notebook_parts(notebook_parts(name, content), skeleton)
        except DamagedNotebook as why:
            view.notice = f"This notebook cannot be shown: {why}."
    elif len(content) > LARGEST_SHOWN:
        view.notice = "This file is too large to show here. Download it to look at it."
    elif suffix in PICTURES:
        view.parts = [ShownPart(picture=picture_address(PICTURES[suffix], content))]
    elif suffix in (".md", ".html", ".htm"):
        cleaned = safe_markdown if suffix == ".md" else safe_html
        view.parts = [ShownPart(prose=cleaned(source_text(content)))]
    elif b"\0" in content[:4096] and not is_source(name):
        view.notice = "This kind of file cannot be shown here. Download it to look at it."
    else:
        given = source_text(skeleton.get(name, b""))
        view.parts = [ShownPart(code=listing(name, source_text(content), given, is_python=is_source(name)))]


def _notebook_parts(parts: list[AnswerPart], skeleton: dict[str, bytes]) -> list[ShownPart]:
    given = {
        file: [each.text for each in notebook_parts(file, skeleton[file]) if each.kind == "code"]
        for file in {each.file for each in parts} & skeleton.keys()
    }
    return [_notebook_part(each, given.get(each.file, [])) for each in parts]


def _notebook_part(part: AnswerPart, given: list[str]) -> ShownPart:
    match part.kind:
        case "markdown":
            return ShownPart(prose=safe_markdown(part.text))
        case "image":
            return ShownPart(picture=picture_address(part.media_type, part.image))
        case "output":
            text, half = _COLOUR.sub("", part.text), LONGEST_OUTPUT // 2
            # A progress bar draws over its line.
            text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
            return ShownPart(output=text if len(text) <= 2 * half else f"{text[:half]}\n…\n{text[-half:]}")
    lines = set(part.text.split("\n")) - {""}
    closest = max(given, key=lambda cell: len(lines.intersection(cell.split("\n"))), default="")
    return ShownPart(code=listing(cell_name(part.file, part.cell), part.text, closest))
