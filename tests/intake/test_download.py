from datetime import UTC, datetime

import pytest

from fairmark.intake import open_download
from fairmark.runtime.errors import UserError
from tests.files import under, write, zipped

OLD, NEW = {"counts.py": b"old", "scaling.py": b"old too"}, {"counts.py": b"new"}


@pytest.fixture(params=["unpacked", "zipped", "zipped in a folder"])
def read(request, tally, tmp_path):
    """Gives the source, the entries by id, what each handed in, and the strays."""

    def run(files):
        if request.param == "unpacked":
            path = write(tmp_path / "download", files)
        else:
            inside = under("download/", files) if "folder" in request.param else files
            path = write(tmp_path, {"download.zip": zipped(inside)}) / "download.zip"
        with open_download(path, tally.rubric) as found:
            entries = {entry.student: entry for entry in found.entries()}
            return found.source, entries, {s: entry.load() for s, entry in entries.items()}, found.strays

    return run


def test_a_folder_of_folders_and_archives(read):
    source, _, submission, strays = read(under("007/", OLD) | {"样本.zip": zipped(NEW), "notes.txt": ""})
    assert (source, strays) == ("folder", ["notes.txt"])
    assert {student: each.files for student, each in submission.items()} == {"007": OLD, "样本": NEW}


def test_canvas(read):
    files = {"sampleone_11_900_counts-1.py": "new", "образец_LATE_12_901_hw.zip": zipped(OLD), "what.txt": ""}
    source, entries, submission, strays = read(files | {"LATE_anon_aB3x_902_counts.py": "new"})
    assert (source, strays) == ("canvas", ["what.txt"])
    assert {s: (submission[s].files, entry.flagged_late) for s, entry in entries.items()} == {
        "11": (NEW, False),
        "12": (OLD, True),
        "aB3x": (NEW, True),
    }


@pytest.mark.parametrize("ending", ["/", "_/", "_"])
def test_moodle(read, ending):
    files = under(f"Sample One_21_assignsubmission_file{ending}", OLD)
    files |= under(f"Participant_22_assignsubmission_file{ending}", NEW)
    source, entries, submission, _ = read(files)
    assert (source, entries["21"].name) == ("moodle", "Sample One")
    assert (submission["21"].files, submission["22"].files) == (OLD, NEW)


def test_blackboard_gives_the_latest_attempt_whole(read):
    files = under("Home_work_s_1_attempt_2027-03-01-09-00-00_", OLD)
    files |= under("Home_work_s_1_attempt_2027-03-02-09-00-00_", NEW)
    files |= under("Home_work_s_2_attempt_2027-03-01-10-00-00_", OLD)
    files["Home_work_s_1_attempt_2027-03-02-09-00-00.txt"] = (
        "Name: Sample One (s_1)\nAssignment: Home_work\n"
        "Date Submitted: Tuesday, 2 March 2027 09:00:00 o'clock GMT\n"
    )
    source, entries, submission, _ = read(files)
    assert (source, list(entries)) == ("blackboard", ["s_1", "s_2"])
    assert entries["s_1"].submitted == datetime(2027, 3, 2, 9, tzinfo=UTC)
    assert submission["s_1"].files == NEW and "2027-03-02-09-00-00" in entries["s_1"].attempt
    assert "lacks scaling.py" in submission["s_1"].reviews[0]


def test_gradescope_with_a_group(read):
    metadata = """
submission_1:
  :submitters:
  - {":name": Sample One, ":sid": 007, ":email": one@example.org}
  - {":name": Sample Two, ":sid": '', ":email": two@example.org}
  :created_at: 2027-03-01 09:00:00.000000000 Z
"""
    files = under("submission_1/", OLD) | under("submission_2/", NEW) | {"submission_metadata.yml": metadata}
    source, entries, submission, strays = read(under("assignment_5_export/", files))
    assert (source, list(entries), strays) == ("gradescope", ["007", "two@example.org"], ["submission_2"])
    assert entries["007"].submitted == datetime(2027, 3, 1, 9, tzinfo=UTC)
    assert submission["two@example.org"].files == OLD


def test_one_student_s_folder_is_not_a_class(tally, tmp_path):
    with (
        pytest.raises(UserError, match="one student's work"),
        open_download(write(tmp_path, OLD), tally.rubric),
    ):
        pass


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["team_1_4501_900001_counts.py", "team_2_4502_900002_counts.py"], ["4501", "4502"]),
        (["team_10_2_4501_900001_2027_counts.py", "sample_4503_900003_counts.py"], ["4501", "4503"]),
        (["one_4501_900001_20270001_hw.py", "two_4502_900002_20270002_hw.py"], ["4501", "4502"]),
        (["one_11_500_2027_notes.py", "one_11_501_counts.py"], ["11"]),
        (["team_1_4501_text.html", "sample_4503_900003_counts.py"], ["4501", "4503"]),
        (["anon_Zq81x_text.html", "anon_aB3dE_900001_counts.py"], ["Zq81x", "aB3dE"]),
        (["one_4501_text.html", "two_4502_link.html"], ["4501", "4502"]),
    ],
)
def test_canvas_names_with_more_numbers_than_two(read, names, students):
    source, entries, _, strays = read(dict.fromkeys(names, ""))
    assert (source, list(entries), strays) == ("canvas", students, [])


def test_a_download_s_kind_is_that_of_most_of_its_names(read):
    files = {f"hw_1_2027_{name}/counts.py": "" for name in ("ann", "bob", "cyd")}
    source, entries, _, _ = read(files | {"Sample_21_assignsubmission_file/counts.py": ""})
    assert (source, len(entries)) == ("folder", 4)


@pytest.mark.parametrize(
    "when", ["Mar 24, 2027 1104 PM", "24 mars 2027 2304", "24. März 2027 2304", "24 de marzo de 2027 23_04"]
)
def test_brightspace_joins_an_attempt_that_has_only_what_changed(read, when):
    files = under("41001-7300 - Sample - One - Mar 9, 2027 915 AM/", OLD) | {"index.html": ""}
    source, entries, submission, strays = read(files | under(f"41001-7300 - Sample - One - {when}/", NEW))
    assert (source, strays, entries["41001"].name) == ("brightspace", [], "Sample - One")
    assert entries["41001"].submitted == datetime(2027, 3, 24, 23, 4)
    assert submission["41001"].files == OLD | NEW and "lacks scaling.py" in submission["41001"].reviews[0]
