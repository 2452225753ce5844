"""Later downloads, several markers, and what a decision was about."""

import json
import sqlite3
import subprocess
import sys

import pytest

from fairmark.gradebook.book import open_database
from fairmark.gradebook.database import ResultKey
from fairmark.gradebook.decisions import SetMark
from tests.files import rows_of, under, workbook, write

from .test_groups import scoring, totals

DUE = ("--due", "2027-03-25 17:00 Europe/London")


def handed_in(student, tenths, report="%PDF"):
    return under(f"{student}/", scoring(tenths) | {"a.pdf": report})


@pytest.fixture
def mark(scored, command, here):
    """Marks a class of two. Gives a function that saves some files and marks again."""

    def run(files=(), *options, download="class", status=0):
        write(here, dict(files))
        return command("mark", "tally", download, "--out", "out", *options, status=status)

    run(under("class/", handed_in("a", 10) | handed_in("b", 5)))
    return run


def test_a_later_download_adds_and_an_earlier_one_takes_nothing_back(mark, command, here):
    write(here, {"out/pdf/a.pdf": "%PDF with notes", "out/pdf/b.pdf": "%PDF with more notes"})
    mark(under("late/", handed_in("b", 8, "%PDF 2") | handed_in("c", 1)), download="late")
    assert "For b, this download has an older attempt" in mark()
    assert totals(here) == {"a": ("marked", "10"), "b": ("marked", "8"), "c": ("marked", "1")}
    reports = {path.parent.name + path.name[0]: path.read_text() for path in here.glob("out/pdf/**/*.pdf")}
    assert reports == {
        "pdfa": "%PDF with notes",
        "pdfb": "%PDF 2",
        "pdfc": "%PDF",
        "earlierb": "%PDF with more notes",
    }
    assert "Attempt 2: b" in command("history", "out", "b", "--out", "attempts")
    assert [(here / f"attempts/{n}/counts.py").read_text() for n in (1, 2)] == ["SCORE = 5", "SCORE = 8"]
    mark((), "--again", "b")
    assert totals(here)["b"] == ("marked", "5")


def test_a_removed_student_stays_out_until_they_hand_in_again(mark, command, here):
    mark({"out/manual.csv": "student,Q1\nb,2\n"})
    command("remove", "out", "b", "--reason", "Left")
    mark()
    assert list(totals(here)) == ["a"] and not (here / "out/feedback/b.html").exists()
    command("remove", "out", "b", "--undo")
    assert totals(here)["b"] == ("marked", "7")
    command("remove", "out", "b")
    assert "was given for an earlier attempt" in mark(under("class/", handed_in("b", 6)))


def test_an_override_does_not_outlive_what_it_was_about(mark, here):
    mark(
        {"roster.csv": "id\na\nb\nc\n", "out/manual.csv": "student,override,reason\nc,0,Absent\n"},
        "--roster",
        "roster.csv",
    )
    assert totals(here)["c"] == ("marked", "0")
    assert "when nothing had been handed in" in mark(under("class/", handed_in("c", 9)))
    assert totals(here)["c"] == ("review", "9")
    mark({"out/manual.csv": "student,override,reason\nc,none,\n"})
    assert totals(here)["c"] == ("marked", "9")


def test_manual_marks_after_an_override_are_for_a_person(mark, here):
    mark({"out/manual.csv": "student,Q1,override,reason\na,1,,\nb,,9,Appeal\n"})
    assert "hides the later mark for Q1" in mark(
        {"out/manual.csv": "student,Q1,override,reason\na,1,,\nb,3,9,Appeal\n"}
    )


def test_marks_to_come_are_progress_and_a_comment_needs_no_mark(mark, here):
    mark({"out/manual.csv": "student,Q1,Q1 comment\nb,,See me\n"})
    assert "See me" in (here / "out/feedback/b.html").read_text()
    assert "still to come for 1 of 2" in mark({"out/manual.csv": "student,Q1\na,4\n"})
    assert totals(here) == {"a": ("marked", "14"), "b": ("marked", "5")}


def test_a_task_or_a_check_is_adjusted_before_the_late_penalty(mark, here):
    sheet = "student,override 3,override check_4,reason\nb,3,0.5,Agreed\n"
    times = "id,submitted\na,2027-03-25 10:00\nb,2027-03-26 10:00\n"
    mark({"out/manual.csv": sheet, "times.csv": times}, *DUE, "--times", "times.csv")
    row = rows_of(here / "out/marks.csv")["b"]
    assert [row[key] for key in ("status", "3", "4", "total")] == ["marked", "3", "0.5", "5.4"]


def test_an_unknown_heading_is_refused_and_nothing_is_taken(mark, here):
    assert "'overide'" in mark({"out/manual.csv": "student,Q1,overide,reason\na,1,9,x\n"}, status=1)
    mark({"out/manual.csv": "student,Q1,notes\na,,anything\n"})
    assert totals(here)["a"] == ("marked", "10")


@pytest.mark.parametrize(
    "settle",
    [
        {"out/manual-bob.csv": "student,Q1,marker\na,3,bob\n"},
        {"out/manual.csv": "student,Q1,reviewed\na,3,Agreed\n"},
    ],
    ids=["one gives way", "a third decides"],
)
def test_a_conflict_is_shown_with_both_values_until_it_is_settled(mark, here, settle):
    mark({"out/manual-ann.csv": "student,Q1,marker\na,2,ann\n"})
    mark({"out/manual-bob.csv": "student,Q1,marker\na,4,bob\n"})
    printed = mark({"out/manual-ann.csv": "student,Q1,marker\na,3,ann\n"})
    assert (
        "two values for the mark for Q1: 3 (ann, in manual-ann.csv, row 2)" in printed
        and "and 4 (bob" in printed
    )
    mark(settle)
    assert totals(here)["a"] == ("marked", "13")


def test_a_joined_sheet_s_conflict_ends_when_a_row_is_deleted(mark, here):
    assert "two values" in mark({"out/manual.csv": "student,Q1\na,2\nstudent,Q1\na,4\n"})
    mark({"out/manual.csv": "student,Q1\na,4\n"})
    assert totals(here)["a"] == ("marked", "14")


def test_a_stale_sheet_erases_nothing(mark, here):
    first = "student,Q1,comment\na,2,\n"
    mark({"out/manual.csv": first})
    mark({"out/manual.csv": "student,Q1,comment\na,3,Good\nb,1,\n"})
    assert "Nothing is erased" in mark({"out/manual.csv": first})
    assert totals(here) == {"a": ("review", "13"), "b": ("marked", "6")}
    assert "Good" in (here / "out/feedback/a.html").read_text()


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_workbook_is_a_marker_s_sheet_and_publish_needs_no_download(mark, command, here, suffix):
    workbook(here / f"out/manual{suffix}", [["student", "Q1 (out of 5)"], ["a", 4.5]])
    assert "a: 10/10 -> 14.5/15" in command("publish", "out")
    assert rows_of(here / "out/manual.csv")["a"]["Q1 (out of 5)"] == "4.5"


def test_a_review_is_cleared_for_that_attempt_alone(mark, command, here):
    (here / "class/b/longest.py").unlink()
    assert "longest.py was not handed in" in mark()
    mark({"out/manual.csv": "student,reviewed,marker\nb,Asked them,ann\n"})
    assert totals(here)["b"] == ("marked", "5")
    assert "ann, in manual.csv, row 2, on attempt 2. review" in command("history", "out", "b")
    mark({"class/b/counts.py": "SCORE = 6"})
    assert totals(here)["b"] == ("review", "6")


def test_a_resubmission_is_not_timed_by_the_earlier_attempt(mark, here):
    times = "id,submitted\na,2027-03-25 10:00\nb,2027-03-2{} 10:00\n"
    mark({"times.csv": times.format(5)}, *DUE, "--times", "times.csv")
    assert "is an earlier attempt's" in mark(under("class/", handed_in("b", 10)))
    mark({"times.csv": times.format(7)})
    assert totals(here)["b"] == ("marked", "8")


@pytest.mark.parametrize(
    ("sheet", "outcome"),
    [
        ("student,Due date,Revised due date\na,2027-03-25 17:00,2027-04-01 17:00", "10"),
        ("student,Due,Days granted\na,2027-03-25 17:00,2", "7"),
        ("student,Requested until,Extended deadline\na,2027-04-09,2027-03-29", "9"),
        ("student,due\na,1. April 2027 17:00", "10"),
        ("student,due\na,2026-04-01 17:00", "row 2: the extension, to 2026-04-01"),
        ("student,due\na,2027-03-25 17:00", "has no effect"),
        ("student,due\na,27-04-01 17:00", "could begin or end with its year"),
        ("student,due,days\na,2027-03-28 17:00,7", "row 2: the extension could be"),
        ("student,due,Frist\na,2027-03-26 17:00,2027-04-01 17:00", "row 2: the extension could be"),
        ("student,days\na,1\na,2", "row 3: 'a' already has a different extension"),
        ("student,days\nz,1", "the class has no student or group 'z'"),
    ],
)
def test_an_extension_is_honoured_or_refused_by_row(mark, here, sheet, outcome):
    files = {
        "times.csv": "id,submitted\na,2027-03-30 12:00\n",
        "longer.csv": sheet,
        "roster.csv": "id\na\nb\n",
    }
    options = *DUE, "--times", "times.csv", "--extensions", "longer.csv", "--roster", "roster.csv"
    printed = mark(files, *options, status=0 if outcome.isdecimal() else 1)
    assert totals(here)["a"] == ("marked", outcome) if outcome.isdecimal() else outcome in printed


def test_an_extension_outlasts_its_row_until_it_is_taken_back(mark, here):
    files = {"times.csv": "id,submitted\na,2027-03-27 12:00\n", "longer.csv": "student,days\na,2\n"}
    mark(files, *DUE, "--times", "times.csv", "--extensions", "longer.csv")
    assert "no longer in longer.csv" in mark({"longer.csv": "student,days\nb,1\n"})
    assert totals(here)["a"] == ("review", "10")
    mark({"longer.csv": "student,days\na,none\n"})
    assert totals(here)["a"] == ("marked", "8")
    mark({"longer.csv": "student,days\na,2\n"})
    mark((), "--forget", "extensions")
    assert totals(here)["a"] == ("marked", "8")


WRITER = """
import sys, pathlib
from fairmark.gradebook.book import open_database
from fairmark.gradebook.decisions import Decision, SetMark
with open_database(pathlib.Path("out")) as database:
    record = database.student("a")
    for n in range(50):
        database.decide(Decision(subject=record.shared, action=SetMark("Q1", n % 5), attempt=record.attempt))
"""


def test_several_writers_lose_nothing_while_mark_runs_and_nothing_can_be_overwritten(mark, here):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER], cwd=here) for _ in range(3)]
    while any(each.poll() is None for each in writers):
        mark((), "--again", "all")
    assert [each.wait() for each in writers] == [0, 0, 0]
    with open_database(here / "out") as database:
        assert len(database.decisions(database.student("a").subjects).on(SetMark("Q1", 0).topic)) == 150
        for statement in "DELETE FROM decisions", "UPDATE decisions SET author = ''":
            with pytest.raises(sqlite3.IntegrityError, match="only ever added"):
                database.sql(statement)


def test_only_staff_get_the_details_of_a_hidden_failure(command, here, work):
    loud = b"\nreal = count_words\ndef count_words(text):\n    print(text)\n"
    loud += b"    return real(text) if 'hat' in text else {}\n"
    write(here / "class/a", work.right | {"counts.py": work.right["counts.py"] + loud})
    command("mark", "tally", "class", "--out", "out")
    command("export", "junit", "out")
    with open_database(here / "out") as database:
        result = database.result(ResultKey("a", "all", database.student("a").submission.code), reveal=True)
    hidden = next(check for check in result.checks if check.hidden and check.outcome == "failed")
    secret = hidden.output.strip()[:20]
    assert hidden.message and hidden.tried and secret
    assert json.loads((here / "out/results/a.json").read_bytes())["total"] == result.total
    shown = [path for path in (here / "out").rglob("*.*") if "private" not in path.parts[-3:]]
    assert not [path for path in shown if secret in path.read_text()]
