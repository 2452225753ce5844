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
