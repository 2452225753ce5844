"""Running `mark` again: what is redone, and what is kept."""

import json
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

from fairmark.gradebook.late import after_penalty, days_late
from fairmark.runtime.rubric import Late
from tests.files import SAVINGS, rows_of, under, write

MARK = ("mark", "tally", "class", "--out", "out")


@pytest.fixture
def marks(command, here, work):
    """Marks a class of two, and gives a function that reads (status, total, max) by student."""
    write(here / "class", under("007/", work.right | {"a.pdf": "%PDF"}) | under("008/", work.wrong))
    assert "2 marked now" in command(*MARK)
    return lambda: {
        s: (r["status"], r["total"], r["max"]) for s, r in rows_of(here / "out/marks.csv").items()
    }


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_outputs(marks, here):
    assert (here / "out/marks.csv").read_text().splitlines() == [
        "student,status,total,max,1,2,3,4",
        "007,marked,10,10,3,2,3,2",
        "008,marked,7,10,3,2,0,2",
    ]
    result = json.loads((here / "out/results/008.json").read_bytes())
    assert (result["format"], result["student"], result["isolation"]) == (1, "008", "sandbox")
    outcomes = {
        check["id"]: (check["outcome"], check["marks"], check["max_marks"]) for check in result["checks"]
    }
    assert outcomes["normalise_example"] == ("failed", 0, 1) and outcomes["normalise_unseen"] == (
        "blocked",
        0,
        2,
    )
    assert (here / "out" / rows_of(here / "out/manual.csv")["007"]["pdf"]).read_text() == "%PDF"


def test_only_what_changed_is_redone_and_each_move_is_explained(marks, command, here, work):
    assert "0 marked now, 2 unchanged" in command(*MARK)
    write(here / "class/008", work.right)
    printed = command(*MARK)
    assert "1 marked now" in printed and "008: 7/10 -> 10/10 (a new submission moved task 3)" in printed
    edit(here / "graders/tally/public/test_examples.py", '"horse\\n"', '"cart\\n"')
    printed = command(*MARK)
    assert "2 marked now" in printed and "007: 10/10 -> 9/10 (changed checks moved task 4)" in printed
    edit(here / "graders/tally/rubric.toml", "[late]", "[checks.longest_example]\nweight = 0\n\n[late]")
    command(*MARK)
    assert marks()["007"] == ("marked", "10", "10")


def test_a_regrade_keeps_the_seed_of_the_first_run(marks, command, here, monkeypatch):
    before = (here / "out/private/settings.json").read_bytes()
    monkeypatch.setenv("FAIRMARK_SEED", "99")
    assert "0 marked now" in command(*MARK)
    assert (here / "out/private/settings.json").read_bytes() == before


def test_task_covers_those_tasks_alone_and_loses_no_whole_result(marks, command):
    command(*MARK, "--task", "3", "--task", "4")
    assert marks()["008"] == ("marked", "2", "5")
    assert "0 marked now" in command(*MARK)
    assert marks()["008"] == ("marked", "7", "10")


def test_manual_marks_count_however_the_sheet_is_saved_and_are_never_touched(marks, command, here):
    for save in SAVINGS.values():
        content = save("student,Q1 (out of 5),comment\n007,4.5,Clear\n8,0,\n").encode()
        write(here, {"out/manual.csv": content})
        printed = command(*MARK)
        assert marks() == {"007": ("marked", "14.5", "15"), "008": ("review", "7", "15")}
    assert "No report was handed in" in printed
    command(*MARK, "--again", "all")
    assert (here / "out/manual.csv").read_bytes() == content and marks()["007"][1] == "14.5"
    assert "Clear" in (here / "out/feedback/007.html").read_text()


def test_a_faulty_row_is_named_and_does_not_block_the_rest(marks, command, here):
    write(
        here, {"out/manual.csv": "student,Q1,override,reason\n007,5.5,,\n008,,9,\n009,1,,\n008,,8,Appeal\n"}
    )
    printed = command(*MARK)
    for fault in "Q1, 5.5, is not from 0 to 5", "an override needs a reason", "the class has no student":
        assert fault in printed
    assert marks() == {"007": ("review", "10", "10"), "008": ("review", "8", "10")}
    write(here, {"out/manual.csv": "student,Q1\n007,5\n"})
    assert "to mend" not in command(*MARK) and marks()["007"] == ("marked", "15", "15")


def test_an_override_of_zero_is_zero_and_its_reason_is_for_staff(marks, command, here):
    write(here, {"out/manual.csv": "student,Q1,override,reason\n007,,0,Referred to the board\n"})
    command(*MARK)
    assert marks()["007"] == ("marked", "0", "10")
    assert "board" not in (here / "out/feedback/007.html").read_text()


def test_a_penalty_follows_the_deadline(marks, command, here):
    write(here, {"times.csv": "id,submitted\n007,2027-03-26 12:00\n"})
    printed = command(*MARK, "--times", "times.csv", "--due", "2027-03-25 17:00 UTC")
    assert "1 of 2 submissions have no time" in printed
    assert marks() == {"007": ("marked", "9", "10"), "008": ("review", "7", "10")}
    assert "days late went from 1 to 0" in command(*MARK, "--due", "2027-03-26 12:00 UTC")
    assert marks()["007"][1] == "10"
    assert "time zone" in command(*MARK, "--due", "2027-03-26 12:00", status=1)


@pytest.mark.parametrize(
    ("late", "kept"),
    [
        (Late(), [18, 18, 18, 18, 18]),
        (Late("zero"), [18, 0, 0, 0, 0]),
        (Late("ceiling", per_day=5, max_days=3), [18, 18, 15, 10, 0]),
        (Late("percent", per_day=50), [18, 9, 0, 0, 0]),
    ],
)
def test_each_late_policy(late, kept):
    assert [after_penalty(Fraction(18), Fraction(25), days, late) for days in range(5)] == kept


def test_a_part_day_is_a_day():
    due = datetime(2027, 3, 25, 17, tzinfo=UTC)
    seconds = [-9e5, 0, 1, 86400, 86401]
    assert [days_late(due + timedelta(seconds=each), due) for each in seconds] == [0, 0, 1, 1, 2]


def test_skeletons_built_on_other_data_stop_the_run(command, here, work):
    stamp = b"# fairmark skeleton: tally, data real 0123abcd\n"
    write(here / "class/007", work.right | {"counts.py": stamp + work.right["counts.py"]})
    assert "the data set real" in command(*MARK, status=1)
    command(*MARK, "--accept-data")
    assert rows_of(here / "out/marks.csv")["007"]["total"] == "10"


def test_a_student_s_text_stays_text(command, here, work):
    name, loud = "=1+1 <script>\x1b[2J", b'raise ValueError("<script>\\x1b[2J")\n'
    write(here / "class" / name, work.right | {"scaling.py": loud})
    printed = command(*MARK) + command("export", "junit", "out") + command("similarity", "out")
    assert "\x1b" not in printed and "=1+1" in printed
    for sheet in "marks.csv", "manual.csv":
        assert list(rows_of(here / "out" / sheet)) == ["'=1+1 <script>\\x1b[2J"]
    for page in [*here.glob("out/**/*.html"), here / "out/exports/junit.xml"]:
        assert "\x1b" not in page.read_text() and "<script>\\" not in page.read_text()


@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [((10, 30, 17), (10, 31, 16, 30), 1), ((3, 27, 17), (3, 28, 17, 30), 2), ((3, 27, 17), (3, 28, 17), 1)],
)
def test_days_are_counted_by_the_local_clock(due, submitted, days):
    due, submitted = (datetime(2027, *each, tzinfo=ZoneInfo("Europe/London")) for each in (due, submitted))
    assert days_late(submitted.astimezone(UTC), due) == days


def test_weights_reach_the_worker_and_take_none_of_its_disk(command, here, work):
    edit(here / "graders/tally/rubric.toml", "preload =", 'extras = ["model.pt", "saved/*.npz"]\npreload =')
    loads = (
        b"\nimport os\nassert os.path.getsize('model.pt') == 20 << 20 and os.path.exists('saved/a-1.npz')\n"
    )
    weights = {"model.pt": bytes(20 << 20), "saved/a-1.npz": "1"}  # the rubric allows 16 MB of disk
    write(here / "class/007", work.right | weights | {"counts.py": work.right["counts.py"] + loads})
    command(*MARK)
    assert [rows_of(here / "out/marks.csv")["007"][key] for key in ("status", "total")] == ["marked", "10"]
