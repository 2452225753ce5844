"""A small marked class of `tally`, and a desk on a copy of it."""

import json
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from fairmark.cli.desk import export_commands
from fairmark.course.layout import Course
from fairmark.course.sources import flat_sources
from fairmark.desk.app import create_app
from fairmark.desk.state import Desk
from fairmark.pipeline.demo_reports import SampleReport
from fairmark.pipeline.mark import mark_class
from fairmark.pipeline.settings import Request

from ..conftest import COURSE
from ..files import under, write
from .driving import Browsing, Driver

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
SCRIPT = "<script>document.title='ran'</script>"
SVG = f"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9' onload=\"top.name='ran'\">{SCRIPT}</svg>"
ACTIVE_HTML = f"""{SCRIPT}<img src="../../undo" onerror="document.title='ran'">
<a href="../../markers">a link</a><form action="../../undo"><button data-shortcut="1">press</button></form>
<style>body {{ display: none }}</style><iframe src="../../markers"></iframe>
<p id="score" style="position:fixed">Plain words</p>"""
RECORDS_A_SCORE = '''

@check("1", weight=0)
def test_distinct(student, marking):
    """The words are counted"""
    marking.score("Distinct words", len(student.module("counts").count_words("a A b")))
'''


def report():
    pdf = SampleReport("A sample report")
    for page in range(9):
        pdf.add(f"Part {page}", {"Rows": 0.5}, "The rows add up to 1.")
    return pdf.content()


def notebook():
    role = {"fairmark": {"id": "why", "answers": ["Q1"]}}
    plots = [
        {"output_type": "display_data", "data": d} for d in ({"image/png": PIXEL}, {"image/svg+xml": SVG})
    ]
    text = (
        f"Each **row** has $\\sum_j p_j = 1$. $\\text{{{SCRIPT}}}$ [x](javascript:alert(1))\n\n{ACTIVE_HTML}"
    )
    cells = [
        {"cell_type": "markdown", "id": "top", "metadata": {}, "source": "Not the answer"},
        {"cell_type": "markdown", "id": "why", "metadata": role, "source": text},
        {"cell_type": "code", "id": "own", "metadata": {}, "source": "plot(rows)", "outputs": plots},
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def mark(folder, out):
    options = {"course": folder / "course", "roster": folder / "roster.csv"}
    request = Request(assignment="tally", submissions=folder / "class", out=out, options=options, jobs=1)
    with ExitStack() as resources:
        return mark_class(request, resources).marked


@pytest.fixture(scope="session")
def marked(tmp_path_factory) -> Path:
    """`ann` is right, `bob` and `cat` fail a hidden check, `dan` lacks a colon, `eve` has two versions."""
    folder = tmp_path_factory.mktemp("desk")
    shutil.copytree(COURSE, folder / "course", ignore=shutil.ignore_patterns("__pycache__"))
    tally = Course(folder / "course").assignment("tally")
    tally.rubric_file.write_text('extras = ["*.ipynb", "*.svg", "*.html"]\n' + tally.rubric_file.read_text())
    checks = tally.grader / "public" / "test_examples.py"
    checks.write_text(checks.read_text() + RECORDS_A_SCORE)
    right = dict(flat_sources(tally, solved=True)) | {"report.pdf": report()}

    def edited(name, old, new):
        assert old in right[name]
        return right | {name: right[name].replace(old, new)}

    cased = edited("counts.py", b"text.lower()", b"text if text.isupper() else text.lower()")
    work = {
        "ann": right,
        "bob": cased,
        "cat": cased | {"notes.ipynb": notebook(), "plot.svg": SVG, "page.html": ACTIVE_HTML},
        "dan": edited("scaling.py", b"-> np.ndarray:", b"-> np.ndarray") | {"report.pdf": b"%PDF-1.7 cut"},
        "eve": edited("counts.py", b"text.lower()", b"text") | {"final/counts.py": right["counts.py"]},
    }
    for student, files in work.items():
        write(folder / "class", under(f"{student}/", files))
    write(folder, {"roster.csv": "id,name\n" + "".join(f"{s},Sample {s.title()}\n" for s in [*work, "fay"])})
    mark(folder, folder / "out")
    return folder


@pytest.fixture
def out(marked, tmp_path):
    return shutil.copytree(marked / "out", tmp_path / "out")


@pytest.fixture
def desk(out):
    running = Desk(out, export_commands())
    yield running
    running.close()


@pytest.fixture
def chief(desk):
    """The instructor, with no browser."""
    return Driver(desk, create_app(desk))


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_as(browser, chief):
    """Opens a marker's link. No page may raise an error, break its policy or ask anything of another site."""
    server = make_server("127.0.0.1", 0, chief.app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    site = f"http://127.0.0.1:{server.port}"
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda said: "status of 4" in said.text or faults.append(said.text))
    context.on("request", lambda sent: sent.url.startswith((site, "data:")) or faults.append(sent.url))
    yield lambda driver=chief: Browsing(context.new_page(), site + driver.root, driver)
    context.close()
    server.shutdown()
    server.server_close()
    assert faults == []
