"""Who can reach the desk, and what the process that draws PDFs can do."""

import re
import subprocess
import sys

import pytest

from fairmark.desk import markers
from fairmark.desk.access import public_origin
from fairmark.desk.app import create_app
from fairmark.desk.viewers import pdf
from fairmark.errors import UserError
from fairmark.gradebook.records import Inputs, Scheme

from .conftest import report


def addresses(app):
    for rule in app.url_map.iter_rules():
        path = re.sub(r"<.*?>", "Q1", re.sub(r"<int:.*?>", "1", rule.rule))
        yield "POST" if "POST" in rule.methods else "GET", path


@pytest.mark.parametrize("secret", ["", "/" + "0" * 32, "/é", "/{}x"])
def test_nothing_is_shown_without_a_secret(chief, secret):
    chief.post(f"/markers/{chief.colleague('Gone').marker.id}", withdraw="")
    for method, path in addresses(chief.app):
        response = chief.client.open(secret.format(chief.marker.secret) + path, method=method)
        assert (response.status_code, response.text[:23]) == (403, "This link is incomplete")


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:9000", "http://localhost:9000", 200),
        ("marks.example.edu", "https://marks.example.edu", 200),
        ("127.0.0.1:8417", "https://marks.example.edu", 200),
        ("other.example", None, 403),
        ("localhost.other.example", None, 403),
        ("", None, 403),
        ("127.0.0.1:8417", "http://127.0.0.1:8888", 403),
        ("127.0.0.1:8417", "null", 403),
        ("marks.example.edu", "http://marks.example.edu", 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(chief, host, origin, status):
    """The test client opens no connection: these are only headers."""
    chief.desk.origin = public_origin("https://Marks.example.edu:443/")
    headers = {"Host": host} | ({"Origin": origin} if origin else {})
    client = create_app(chief.desk).test_client()
    assert client.post(chief.root + "/names", data={"shown": ""}, headers=headers).status_code == status


@pytest.mark.parametrize("url", ["http://marks.example.edu", "https://example.edu/marks", "example.edu"])
def test_a_proxy_needs_tls_and_a_host_of_its_own(url):
    with pytest.raises(UserError, match="--url"):
        public_origin(url)


def test_only_the_instructor_exports_or_manages_markers(chief):
    second = chief.colleague("Second")
    reserved = [each for each in addresses(chief.app) if each[1].startswith(("/exports", "/markers"))]
    assert len(reserved) == 7
    for method, path in reserved:
        assert second.client.open(second.root + path, method=method).status_code == 403
    assert chief.marker.secret not in second.get("/").text


def test_only_the_instructor_runs_code_where_there_is_no_sandbox(chief):
    scheme = chief.desk.database.get(Scheme)
    scheme.inputs = Inputs(isolation="none")
    chief.desk.database.put(scheme)
    chief.colleague("Second").about("dan", "/students/{}/again", 403)


def test_the_instructor_s_link_lasts_until_a_new_one_is_asked_for(chief):
    assert markers.instructor(chief.desk.database).secret == chief.marker.secret
    markers.instructor(chief.desk.database, new_link=True)
    chief.get("/", 403)


def test_no_page_names_a_student_by_default(chief):
    number = chief.number("dan")
    pages = f"/ /reviews /students /report.html /scores /failures /questions/Q1 /questions/Q1/{number}"
    for path in f"{pages} /students/{number} /students/{number}/feedback.html".split():
        assert not re.search(r"\b[Dd]an\b", chief.get(path).text), path


def test_a_student_s_file_is_only_ever_a_download(chief):
    response = chief.get(f"/students/{chief.number('cat')}/download?view=plot.svg")
    assert response.mimetype == "application/octet-stream"
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert response.headers["Content-Security-Policy"].startswith("sandbox")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs seccomp")
def test_the_process_that_draws_a_pdf_has_no_rights(tmp_path):
    (tmp_path / "own").write_text("a file of this test's")
    program = f"""
import os, socket
from fairmark.desk.viewers.pdf_process import confine
confine()
own = {str(tmp_path / "own")!r}
for attempt in lambda: open(own), socket.socket, os.fork, lambda: os.kill(os.getpid(), 0):
    try:
        attempt()
    except PermissionError:
        print("refused")
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).stdout == b"refused\n" * 4


def test_a_pdf_that_takes_too_long_costs_only_its_own_process(tmp_path, monkeypatch):
    (path := tmp_path / "report.pdf").write_bytes(report())
    renderer = pdf.PdfRenderer()
    try:
        with monkeypatch.context() as patch, pytest.raises(UserError, match="too long"):
            patch.setattr(pdf, "SECONDS", 0)
            renderer.outline(path, "")
        assert renderer.picture(path, "", 1).startswith(b"\x89PNG")
        with pytest.raises(UserError, match="no page 99"):
            renderer.picture(path, "", 99)
    finally:
        renderer.close()
