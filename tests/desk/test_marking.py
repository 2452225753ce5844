"""Marks, rubric items, undo and holds, through the desk's forms."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from fairmark.desk import places
from fairmark.desk.publishing import publish
from fairmark.desk.questions import mark_with
from fairmark.gradebook.decisions import RubricItem
from fairmark.gradebook.merging import merge_sheets
from fairmark.gradebook.store import code_of
from fairmark.runtime.rubric import ManualItem

from ..files import rows_of, write
from .conftest import mark


@pytest.fixture(autouse=True)
def keep_priority(monkeypatch):
    monkeypatch.setattr("os.nice", lambda _: None)


@pytest.mark.parametrize(
    ("values", "extra", "marks"),
    [
        ("+1 +0.1 +0.2", 0, 1.3),
        ("-1 -0.5", 0, 3.5),
        ("-0", 0, 5),
        ("+0", 0, 0),
        ("+2 -0.5", 0, 1.5),
        ("+4 +4 -1", 0, 4),
        ("+1 -3", 0, 0),
        ("+4", 2, 5),
    ],
)
def test_items_add_up(values, extra, marks):
    items = [RubricItem(each, "", abs(float(each)), each[0] == "-") for each in values.split()]
    assert mark_with(ManualItem("Q1", "", 5), items, extra, "").marks == marks


def test_an_item_replaces_those_that_it_contradicts(chief):
    part, slip = chief.add_item("ann", "2"), chief.add_item("ann", "-1")
    seen = []
    for item in "full", "none", part, "full", slip, part:
        chief.answer("ann", "apply", on=item)
        seen.append(chief.q1("ann"))
    assert seen == [4, 0, 2, 5, 4, 1]


def test_a_changed_item_keeps_adjustments_and_markers_and_is_undone(chief):
    second = chief.colleague("Second")
    item = second.add_item("ann", "2")
    second.answer("ann", "mark", marks="2.5")
    chief.answer("bob", f"items/{item}", marks="3", text="Better")
    chief.answer("bob", "apply", on=item)
    assert (chief.q1("ann"), chief.q1("bob")) == (3.5, 3)
    assert f"Student {chief.number('ann')}3.5BetterSecond" in chief.text("/questions/Q1")
    assert "2 answers" in chief.answer("bob", f"items/{item}", 400, delete="")["message"]
    second.post("/undo")
    assert chief.q1("ann") == 3
    assert "has since changed" in second.post("/undo", 400)["message"]
    chief.post("/undo")
    chief.post("/undo")
    assert (chief.q1("ann"), chief.q1("bob")) == (2, None)
    assert "nothing to undo" in second.post("/undo", 400)["message"]


def test_a_new_item_that_others_use_is_not_undone(chief):
    item = chief.add_item("ann", "2")
    chief.colleague("Second").answer("bob", "apply", on=item)
    assert "Other answers now have" in chief.post("/undo", 400)["message"]
    assert (chief.q1("ann"), chief.q1("bob")) == (2, 2)


def test_undo_leaves_a_colleague_s_later_mark_alone(chief):
    chief.answer("ann", "mark", marks="1")
    chief.colleague("Second").answer("ann", "mark", marks="4")
    assert "Second has since changed" in chief.post("/undo", 400)["message"]
    assert chief.q1("ann") == 4


@pytest.mark.parametrize("typed", ["6", "-1", "nan", "1e9", "two", "9" * 400])
def test_a_mark_that_cannot_be_right_is_refused(chief, typed):
    chief.answer("ann", "mark", 400, marks=typed)
    assert chief.q1("ann") is None


def test_markers_who_ask_at_once_get_different_answers(chief):
    team = [chief.colleague(f"Marker {number}") for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        given = list(pool.map(lambda each: each.post("/questions/Q1/next")["go"].partition("/Q1")[2], team))
    assert sorted(given) == ["", *sorted(f"/{number}" for number in chief.desk.roll().work)]


def test_a_hold_runs_out(chief, monkeypatch):
    monkeypatch.setattr(places, "HELD_SECONDS", -1)
    given = [each.post("/questions/Q1/next")["go"] for each in (chief, chief.colleague("Second"))]
    assert given[0].partition("/Q1")[2] == given[1].partition("/Q1")[2] != ""


def test_a_sheet_that_disagrees_is_shown_until_someone_settles_it(chief, out):
    item = chief.add_item("ann", "2")
    write(out, {"manual-second.csv": "student,Q1\nann,4\n"})
    merge_sheets(chief.desk.database)
    chief.answer("bob", f"items/{item}", marks="3", text="An item")
    assert "Two markers disagree" in chief.text("/reviews")
    assert "as 4." in chief.text(f"/questions/Q1/{chief.number('ann')}")
    chief.answer("ann", "mark", marks="3")
    assert (chief.grade("ann").status, chief.q1("ann")) == ("marked", 3)


def repair_dan(chief, status=200):
    grade = chief.grade("dan")
    text = code_of(chief.desk.out, grade.code)["scaling.py"].decode().replace("ndarray\n", "ndarray:\n")
    fields = {"file": "scaling.py", "code": grade.code, "text-0": text.replace("\n", "\r\n")}
    return chief.about("dan", "/students/{}/repair", status, reason="A colon", deduction="0.5", **fields)


def test_totals_agree_everywhere(chief, out, tmp_path):
    for student, marks in zip(["ann", "bob", "cat", "dan", "eve"], ["5", "1.25", "0", "2", "3"], strict=True):
        chief.answer(student, "mark", marks=marks)
    repair_dan(chief)
    chief.about("bob", "/students/{}/adjust", target="1", marks="2.5", reason="Nearly")
    chief.about("eve", "/students/{}/adjust", target="", marks="6", reason="Agreed")
    totals = {"ann": "15", "bob": "10.75", "cat": "8", "dan": "11.5", "eve": "6"}
    publish(str(out))
    assert chief.get("/exports/marks.csv").data == (out / "marks.csv").read_bytes()
    sheet = "Student,ID,SIS User ID,Tally (1)\n Points Possible,,,15\n"
    write(tmp_path, {"canvas.csv": sheet + "".join(f"Sample,{n},{s},\n" for n, s in enumerate(totals, 1))})
    with (tmp_path / "canvas.csv").open("rb") as upload:
        address = chief.post("/exports/canvas", sheet=upload)["download"]
    write(tmp_path, {"filled.csv": chief.client.get(address).data})
    exported, rows = rows_of(tmp_path / "filled.csv", "SIS User ID"), rows_of(out / "marks.csv")
    for student, total in totals.items():
        assert rows[student]["total"] == exported[student]["Tally (1)"] == total
        assert f"<b>{total}</b> / 15" in (out / "feedback" / f"{student}.html").read_text()
        assert f"<b>{total}</b> / 15" in chief.get(f"/students/{chief.number(student)}").text
    assert rows["dan"]["repair_deduction"] == "0.5"


def test_mark_runs_beside_the_desk_and_a_new_attempt_asks_again(chief, out, marked, tmp_path):
    chief.answer("ann", "mark", marks="4")
    repair_dan(chief)
    old, folder = chief.grade("ann").record.attempt, tmp_path / "later"
    shutil.copytree(marked, folder, ignore=shutil.ignore_patterns("out", "bob", "cat", "eve"))
    write(folder, {"class/ann/report.pdf": "%PDF another"})
    assert mark(folder, out) == 0
    assert rows_of(out / "marks.csv")["dan"]["total"] == "9.5"
    assert "other work since" in chief.answer("ann", "mark", 400, marks="1", attempt=old)["message"]
    assert "for an earlier attempt" in chief.text(f"/questions/Q1/{chief.number('ann')}")
    assert "0 of 5 answers" in chief.text("/questions/Q1")

    write(folder, {"class/dan/helper.py": "LATER = True\n"})
    assert mark(folder, out) == 1
    grade = chief.grade("dan")
    assert (grade.total, grade.repair) == (7, None) and "does not count now" in " ".join(grade.reviews)


def test_a_repair_keeps_the_original_and_is_undone(chief, out):
    before = chief.grade("dan")
    assert "from 7 to 9.5" in repair_dan(chief)["message"]
    assert b"ndarray\n" in code_of(out, before.code)["scaling.py"]
    assert chief.grade("dan").repair.diff.count("\n+") == 2  # the file's name, and the one line
    chief.post("/undo")
    assert chief.grade("dan") == before


def test_a_repair_is_refused_once_the_checks_have_changed(chief, marked):
    checks = marked / "course/graders/tally/hidden/test_unseen.py"
    original = checks.read_text()
    try:
        checks.write_text(original + "\n# edited\n")
        assert "Run `fairmark mark` again" in repair_dan(chief, 400)["message"]
    finally:
        checks.write_text(original)


def test_staff_see_the_file_that_a_hidden_check_gave_a_program(chief):
    grade = chief.grade("ann")
    fields = {"file": "longest.py", "code": grade.code, "text-0": "print('short')", "try": ""}
    shown = chief.about("ann", "/students/{}/repair", **fields)["html"]
    assert "other.txt:\nunseen" in shown and chief.grade("ann") == grade


def test_those_who_share_a_failure_get_one_mark_for_the_task_and_one_undo(chief):
    entries = [f"{chief.number(each)}:{chief.grade(each).record.attempt}:" for each in ("bob", "cat")]
    chief.post("/failures/check", id="counts_unseen", entry=entries, part="task", marks="2.5", text="Nearly")
    assert [chief.grade(each).total for each in ("bob", "cat")] == [9.5, 9.5]
    chief.post("/undo")
    assert [chief.grade(each).total for each in ("bob", "cat")] == [8, 8]
