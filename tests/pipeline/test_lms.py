"""From each LMS's messy download to the file that is uploaded, with one total in every output."""

import json
import re
import xml.etree.ElementTree as ET
import zipfile

import pytest

from tests.files import rows_of, tarred, under, write, zipped

PDF = {"answers.pdf": "%PDF"}
DUE = ("--due", "2027-03-25 17:00 Europe/London")
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Tally (41),Essay (42)
    Points Possible,,,,,15,20
"One, Sample",11,007,s1,A,,18
"Two, Sample",12,008,s2,A,,EX
"Three, Sample",13,009,s3,A,,3.50
"""


def mess(files):
    return zipped(under("hw/", files | PDF) | under("__MACOSX/hw/._", files))


def finish(command, here, marks, *options):
    """Mark, enter the manual marks, and mark again."""
    command("mark", "tally", "download.zip", "--out", "out", *options)
    sheet = "student,Q1\n" + "".join(f"{student},{mark}\n" for student, mark in marks.items())
    write(here, {"out/manual.csv": sheet})
    assert "0 marked now" in command("mark", "tally", "download.zip", "--out", "out")


def expect_everywhere(command, here, totals):
    command("export", "junit", "out")
    suites = ET.parse(here / "out/exports/junit.xml")
    report = (here / "out/report.html").read_text()
    for student, total in totals.items():
        result = json.loads((here / f"out/results/{student}.json").read_bytes())
        assert (result["total"], result["max"], result["status"]) == (float(total), 15, "marked")
        assert rows_of(here / "out/marks.csv")[student]["total"] == total
        assert f"<b>{total}</b> / 15" in (here / f"out/feedback/{student}.html").read_text()
        assert suites.find(f"*[@name='{student}']/properties/*[@name='total']").get("value") == total
        assert re.search(rf"feedback/{student}\.html(?:(?!</tr>).)*>{total}<", report, re.S)


def test_canvas(command, here, work):
    files = {
        f"onesample_11_9{n}_{name.replace('.', '-1.')}": work.right[name] for n, name in enumerate(work.right)
    }
    files |= {"onesample_11_99_a.pdf": "%PDF", "twosample_LATE_12_100_hw.zip": mess(work.wrong)}
    times = "ID,Submitted\n11,2027-03-25 17:00\n12,2027-03-26 17:01\n"
    write(here, {"download.zip": zipped(files), "grades.csv": CANVAS, "times.csv": times})
    finish(command, here, {"11": 4.5, "12": 3}, *DUE, "--times", "times.csv", "--roster", "grades.csv")
    assert "Handed nothing in (1): 13" in command("export", "canvas", "out", "grades.csv")
    filled = CANVAS.replace("A,,18", "A,14.5,18").replace("A,,EX", "A,8,EX")
    assert (here / "out/exports/canvas.csv").read_text() == filled
    assert rows_of(here / "out/marks.csv")["13"]["status"] == "missing"
    expect_everywhere(command, here, {"11": "14.5", "12": "8"})


def test_moodle(command, here, work):
    sheet = (
        "\ufeffIdentifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        'Participant 21,Sample One,,15.00,"Thursday, 25 March 2027, 4:59 PM",-\n'
        'Participant 22,样本,,15.00,"Thursday, 25 March 2027, 5:01 PM",-\n'
    )
    folders = ["Sample One_21_assignsubmission_file", "样本_22_assignsubmission_file"]
    files = {f"{folders[0]}/hw.zip": mess(work.right), f"{folders[1]}/hw.tar.gz": tarred(work.wrong | PDF)}
    write(here, {"download.zip": zipped(files), "sheet.csv": sheet})
    finish(command, here, {"21": 0, "22": 5}, *DUE, "--times", "sheet.csv")
    command("export", "moodle", "out", "sheet.csv")
    filled = sheet.replace("One,,", "One,10,").replace("本,,", "本,10.8,")
    assert (here / "out/exports/moodle.csv").read_text() == filled
    command("export", "moodle-feedback", "out")
    with zipfile.ZipFile(here / "out/exports/moodle-feedback.zip") as archive:
        assert archive.namelist() == [f"{folder}/feedback.html" for folder in folders]
        assert archive.read(archive.namelist()[1]) == (here / "out/feedback/22.html").read_bytes()
    expect_everywhere(command, here, {"21": "10", "22": "10.8"})


def test_blackboard(command, here, work):
    files = {
        "Tally_s1_attempt_2027-03-24-09-00-00_hw.zip": mess(work.wrong),
        "Tally_s1_attempt_2027-03-25-09-00-00_hw.zip": mess(work.right),
        "Tally_s1_attempt_2027-03-25-09-00-00.txt": "Name: Sample One (s1)\n",
        "Tally_s2_attempt_2027-04-25-09-00-00_hw.zip": mess(work.right),
    }
    write(here, {"download.zip": zipped(files)})
    finish(command, here, {"s1": 1.25, "s2": 5}, *DUE)
    expect_everywhere(command, here, {"s1": "11.25", "s2": "0"})


def test_gradescope(command, here, work):
    entry = "submission_{0}:\n  :submitters:\n  - :sid: '00{0}'\n  :created_at: 2027-03-{1} 09:00:00 Z\n"
    files = {"submission_7/hw.zip": mess(work.right)} | under("submission_8/src/", work.wrong | PDF)
    files["submission_metadata.yml"] = entry.format(7, 27) + entry.format(8, 20)
    write(here, {"download.zip": zipped(under("assignment_1_export/", files)), "grades.csv": CANVAS})
    write(here, {"longer.csv": "student,days\n7,1\n"})
    finish(command, here, {"7": 5, "8": 2}, *DUE, "--extensions", "longer.csv")
    command("export", "canvas", "out", "grades.csv")
    assert [row["Tally (41)"] for row in rows_of(here / "out/exports/canvas.csv", "ID").values()][1:] == [
        "13.5",
        "9",
        "",
    ]
    expect_everywhere(command, here, {"007": "13.5", "008": "9"})


@pytest.fixture
def marked(command, here, work):
    write(
        here, under("class/007/", work.right | PDF) | under("class/008/", work.wrong) | {"grades.csv": CANVAS}
    )
    command("mark", "tally", "class", "--out", "out")


def test_no_export_passes_off_a_total_that_lacks_its_manual_marks(marked, command, here):
    assert "lack their manual marks (Q1)" in command("export", "canvas", "out", "grades.csv", status=1)
    assert "out of 15" in command("export", "canvas", "out", "grades.csv", "--checks-only", status=1)
    assert not (here / "out/exports").exists()
    write(here, {"out/manual.csv": "student,Q1\n007,0\n008,\n"})
    assert "Left out 008: manual.csv lacks" in command("export", "canvas", "out", "grades.csv", status=3)
    assert (here / "out/exports/canvas.csv").read_text() == CANVAS.replace("A,,18", "A,10,18")


def test_a_student_who_has_no_row_is_named(marked, command, here):
    write(here, {"grades.csv": CANVAS.replace("008", "108")})
    printed = command("export", "canvas", "out", "grades.csv", "--checks-only", "--scale", status=3)
    assert "Left out 008: the sheet has no row" in printed
    assert rows_of(here / "out/exports/canvas.csv", "ID")["11"]["Tally (41)"] == "15"


def test_an_error_is_never_exported_as_a_mark(marked, command, here):
    checks = here / "graders/tally/hidden/test_unseen.py"
    checks.write_text(checks.read_text().replace("rows = rng", "open('absent.txt'); rows = rng"))
    command("mark", "tally", "class", "--out", "out")
    assert [rows_of(here / "out/marks.csv")["007"][key] for key in ("status", "total")] == ["error", ""]
    printed = command("export", "canvas", "out", "grades.csv", "--checks-only", "--scale", status=3)
    assert "Left out 007: marking went wrong" in printed
    assert rows_of(here / "out/exports/canvas.csv", "ID")["11"]["Tally (41)"] == ""
