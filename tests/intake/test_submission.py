import io
import random
import stat
import zipfile

import msgspec
import pytest

from fairmark.course.sources import flat_sources
from fairmark.intake import HandedOut, limits, load_submission
from tests.files import tarred, under, write, zipped

CODE = {"counts.py": b"a = 1\n", "longest.py": b"b = 2\n", "scaling.py": b"c = 3\n"}
REST = {name: text for name, text in CODE.items() if name != "counts.py"}


@pytest.fixture
def hand_in(tally, tmp_path):
    return lambda files: load_submission(write(tmp_path / "student", files), tally.rubric)


MESSES = {
    "outer folders": (under("work/final/", CODE), "work/final"),
    "macOS": ({"a.zip": zipped(under("hw/", CODE) | under("__MACOSX/hw/._", CODE))}, "hw"),
    "zip in a zip": ({"a.zip": zipped({"b.zip": zipped(CODE)})}, "b.zip"),
    "tarball": ({"a.zip": zipped({"b.tar.gz": tarred(under("./", CODE))})}, "b.tar.gz"),
    "backslashes": ({"a.zip": zipped(under("hw\\", CODE))}, "hw"),
    "paths that climb": ({"a.zip": zipped(under("../../hw/", CODE))}, "hw"),
    "re-upload": (REST | {"counts-1.py": CODE["counts.py"]}, "counts-1.py"),
    "browser's copy": (REST | {"counts (2).py": CODE["counts.py"]}, "counts (2).py"),
    "letter case": (REST | {"Counts.PY": CODE["counts.py"]}, "Counts.PY"),
    "second suffix": (REST | {"counts.py.txt": CODE["counts.py"]}, "counts.py.txt"),
}


@pytest.mark.parametrize(("files", "recorded"), MESSES.values(), ids=MESSES)
def test_a_mess_is_mended_and_the_repair_recorded(hand_in, files, recorded):
    submission = hand_in(files)
    assert (submission.files, submission.reviews, submission.refused) == (CODE, [], "")
    assert recorded in " ".join(submission.repairs)


def test_only_code_and_the_report_are_taken(hand_in):
    litter = {"data/big.csv": "1", ".git/x.py": "", "venv/lib/y.py": "", "__pycache__/counts.pyc": ""}
    submission = hand_in(CODE | litter | {"tools/helper.py": "h = 1", "Answers.PDF": "%PDF"})
    assert submission.files == CODE | {"tools/helper.py": b"h = 1"}
    assert submission.report == ("Answers.PDF", b"%PDF")


def test_two_versions_of_a_file_are_for_a_person(hand_in):
    submission = hand_in(CODE | {"old/counts.py": "a = 0\n", "old/scaling.py": b"c = 3\r\n"})
    assert submission.files["counts.py"] == CODE["counts.py"]
    assert len(submission.reviews) == 1 and "old/counts.py" in submission.reviews[0]


def test_a_notebook_in_place_of_a_file_is_for_a_person(hand_in):
    assert "counts.ipynb" in hand_in(REST | {"counts.ipynb": "{}"}).reviews[0]


def test_links_are_skipped(hand_in, tmp_path):
    write(tmp_path, {"secret.py": "secret", "student/x": ""})
    (tmp_path / "student" / "counts.py").symlink_to(tmp_path / "secret.py")
    content, link = io.BytesIO(), zipfile.ZipInfo("counts.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(link, str(tmp_path / "secret.py"))
    submission = hand_in(REST | {"more.zip": content.getvalue()})
    assert submission.files == REST
    assert "counts.py, more.zip/counts.py" in submission.reviews[0]


def nested(depth):
    return {"a.zip": zipped(nested(depth - 1))} if depth else CODE


REFUSED = {
    "too much code": (lambda: {"a.zip": zipped({"counts.py": bytes(limits.CODE_BYTES + 1)})}, "20 MB"),
    "too many files": (lambda: {"a.zip": zipped(CODE | {f"{n}.py": "" for n in range(2001)})}, "2,000"),
    "too many archives": (lambda: nested(limits.NESTING + 1), "5 archives"),
    "too deep": (lambda: {"a.zip": zipped(under("d/" * 60, CODE))}, "50 folders"),
    "cut short": (lambda: {"a.zip": zipped(CODE)[:-30]}, "damaged"),
    "RAR": (lambda: {"a.zip": b"Rar!" + bytes(300)}, "RAR"),
}


@pytest.mark.parametrize(("files", "reason"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_taken_is_refused_with_the_reason(hand_in, files, reason):
    submission = hand_in(files())
    assert submission.files == {} and reason in submission.refused


def test_the_deepest_nesting_that_is_allowed(hand_in):
    assert hand_in(nested(limits.NESTING)).files == CODE


def test_a_zip_that_lies_about_its_size_is_refused(hand_in):
    size = 3 * limits.CODE_BYTES
    content = zipped({"counts.py": bytes(size)}).replace(
        size.to_bytes(4, "little"), (9).to_bytes(4, "little")
    )
    assert hand_in({"a.zip": content}).refused


def test_a_tarball_s_bytes_are_counted_as_it_is_read(hand_in, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    padding = {f"data{n}": bytes(limits.MB // 2) for n in range(3)}
    assert "limit of 1 MB" in hand_in({"a.tgz": tarred(padding | CODE)}).refused


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_damaged_archive_never_raises_or_changes_the_code(hand_in, pack):
    rng = random.Random(0)
    for _ in range(200):
        content = bytearray(pack(CODE))
        content[rng.randrange(len(content))] = rng.randrange(256)
        assert set(hand_in({"a.zip": bytes(content)}).files.values()) <= set(CODE.values())


@pytest.fixture
def with_extras(tally, tmp_path):
    def load(files, *extras):
        rubric = msgspec.structs.replace(tally.rubric, extras=list(extras))
        return load_submission(write(tmp_path / "student", CODE | files), rubric)

    return load


def test_distinct_files_keep_their_names(with_extras):
    names = [
        "fold-1.csv",
        "fold-2.csv",
        "fold.csv",
        "trial 2.csv",
        "sales-2024.csv",
        "step-1.py",
        "step-2.py",
    ]
    files = {name: name.encode() for name in names}
    submission = with_extras(files, "*.csv")
    assert (submission.files, submission.reviews, submission.repairs) == (CODE | files, [], [])


def test_a_copy_s_name_is_mended_where_the_rubric_or_the_code_wants_the_first(with_extras):
    files = {
        "counts.py": b"import tools\nopen('a.csv')",
        "tools-1.py": b"t",
        "a (1).csv": b"a",
        "model-2.pt": b"m",
    }
    taken = with_extras(files, "*.csv", "model.pt").files
    assert {name: taken[name] for name in taken.keys() - CODE.keys()} == {
        "tools.py": b"t",
        "a.csv": b"a",
        "model.pt": b"m",
    }


def test_weights_are_taken_up_to_their_own_limit(with_extras, monkeypatch):
    monkeypatch.setattr(limits, "EXTRA_BYTES", 30 * limits.MB)
    submission = with_extras({"a.pt": bytes(25 * limits.MB), "b.pt": bytes(26 * limits.MB)}, "*.pt")
    assert submission.files.keys() - CODE.keys() == {"a.pt"}
    assert "b.pt was left out" in submission.reviews[0] and "30 MB" in submission.reviews[0]


@pytest.mark.parametrize(
    ("code", "file", "is_doubt"),
    [
        ("open('stop.txt')", "stop.txt", True),
        ("Path('lists') / name", "lists/a.txt", True),
        ("glob('*.npy')", "a.npy", True),
        ("from env import grid", "env/grid.py", False),
        ("pass", "notes.txt", False),
    ],
)
def test_a_file_that_the_code_needs_is_not_left_out_quietly(hand_in, code, file, is_doubt):
    assert bool(hand_in(CODE | {"counts.py": code, file: ""}).doubts) == is_doubt


@pytest.mark.parametrize(
    ("beside", "is_review"),
    [
        ({"counts_final.py": "a = 2"}, True),
        ({"work.ipynb": "{}"}, True),
        ({"work.rar": b"Rar!" + bytes(300)}, True),
        ({"counts.docx": ""}, True),
        ({"README.md": "", "answers.pdf": "", "words.py": ""}, False),
    ],
)
def test_an_untouched_skeleton_file_beside_other_work_is_for_a_person(tally, tmp_path, beside, is_review):
    blank = flat_sources(tally, solved=False)
    untouched = b"# fairmark skeleton: tally, data sample 01\r\n" + blank["counts.py"].replace(b"\n", b"\r\n")
    folder = write(tmp_path, CODE | {"counts.py": untouched} | beside)
    assert bool(load_submission(folder, tally.rubric, HandedOut(blank)).reviews) == is_review


def test_of_the_skeleton_s_file_and_a_copy_with_work_in_it_the_copy_is_marked(tally, tmp_path):
    blank = flat_sources(tally, solved=False)
    folder = write(tmp_path, REST | {"counts.py": blank["counts.py"], "counts (1).py": CODE["counts.py"]})
    assert load_submission(folder, tally.rubric, HandedOut(blank)).files == CODE
