"""`fairmark data prepare`, on a course whose converters copy one file each."""

import json
import shutil

import pytest
from filelock import FileLock

from fairmark.data.prepare import prepare_data
from fairmark.data.sets import open_data
from fairmark.runtime.errors import UserError

CONVERTER = """
    def prepare(sources, out):
        name = f"{out.name}.txt"
        [path] = sources.look_for(name) or [sources.fetch(name)]
        sources.found.append(path.name)
        for part in ("public", "hidden"):
            (out / part).mkdir()
        shown, held_out = path.read_text().split()
        (out / "public" / "a.txt").write_text(shown)
        (out / "hidden" / "a.txt").write_text(held_out)
"""


@pytest.fixture
def course(make_course):
    return make_course(["one", "two"], one=CONVERTER, two=CONVERTER)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def prepare(course, downloads, out):
    """Saves the text of each source, prepares, and gives what was said."""

    def run(sources, **options):
        for name, text in sources.items():
            (downloads / f"{name}.txt").write_text(text)
        said = []
        prepare_data(course, out, downloads, say=said.append, **options)
        return said

    return run


def test_the_command_says_what_it_found_and_what_that_serves(fairmark, course, downloads, out):
    (downloads / "ONE (1).txt").write_text("shown held")
    run = fairmark(
        "data", "prepare", "--course", course.root, "--from", downloads, "--out", out, "--name", "b1"
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.splitlines() == [
        "Found ONE (1).txt",
        "one: ready",
        f"two: not prepared: {downloads} has no two.txt",
        f"{out} serves one. Use it with --data {out}",
    ]
    data = open_data(course.assignment("one"), out, 0)
    assert (data.name, data.real, (data.hidden / "a.txt").read_text()) == ("b1", True, "held")
    assert data.hidden.stat().st_mode & 0o077 == 0
    with pytest.raises(UserError, match="no data for two.*--assignment two"):
        open_data(course.assignment("two"), out, 0)


def test_it_fails_if_nothing_or_a_named_assignment_is_not_served(prepare):
    with pytest.raises(UserError, match="no assignment could be prepared"):
        prepare({})
    with pytest.raises(UserError, match="could not prepare two$"):
        prepare({"one": "a b"}, assignments=["one", "two"])


def test_a_bad_source_keeps_the_old_data_and_stops_no_other_assignment(prepare, course, out):
    prepare({"one": "a b"})
    before = open_data(course.assignment("one"), out, 0)
    with pytest.raises(UserError, match="could not prepare one$"):
        prepare({"one": "short", "two": "c d"})
    assert open_data(course.assignment("one"), out, 0) == before
    assert (before.public / "a.txt").read_text() == "a"
    assert (open_data(course.assignment("two"), out, 0).public / "a.txt").read_text() == "c"


def test_it_says_when_skeletons_no_longer_match(prepare):
    prepare({"one": "a b"})
    assert "one: ready" in prepare({"one": "a other"})
    assert "no longer match" in prepare({"one": "other b"})[1]


def test_digests_survive_a_copy_and_notice_an_edit(prepare, course, out, tmp_path):
    prepare({"one": "a b"})
    copy = shutil.copytree(out, tmp_path / "copy", copy_function=shutil.copyfile)
    (copy / "one" / "public" / ".DS_Store").touch()
    first, second = (open_data(course.assignment("one"), folder, 0) for folder in (out, copy))
    assert (first.digest, first.hidden_digest) == (second.digest, second.hidden_digest)
    (first.hidden / "a.txt").write_text("edited")
    edited = open_data(course.assignment("one"), out, 0)
    assert edited.digest == first.digest and edited.hidden_digest != first.hidden_digest


def test_a_folder_of_the_users_own_files_is_left_alone(prepare, out):
    (out / "one").mkdir(parents=True)
    (out / "one" / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match="holds other files"):
        prepare({"one": "a b"})
    assert [path.name for path in out.rglob("*")] == ["one", "notes.txt"]


def test_a_second_run_on_the_same_folder_is_refused(prepare, out):
    with FileLock(out / ".lock"), pytest.raises(UserError, match="another `data prepare`"):
        prepare({"one": "a b"})


@pytest.mark.parametrize("name", ["Sample", "two words", "", "x" * 41])
def test_a_name_is_one_word_and_not_the_samples(prepare, name):
    with pytest.raises(UserError, match="name is up to 40"):
        prepare({"one": "a b"}, name=name)


def test_format_1_opens_and_a_later_or_damaged_one_is_named(course, out):
    for part in ("public", "hidden"):
        (out / "one" / part).mkdir(parents=True)
    (out / "one" / "public" / "a.txt").write_text("a")
    share = {"digest": "", "hidden_digest": "", "stamp": ""}
    manifest = {"format": 1, "name": "old", "real": True, "assignments": {"one": share}}
    (out / "dataset.json").write_text(json.dumps(manifest))
    assert open_data(course.assignment("one"), out, 0).digest == "0ad5cf3c20406b57"  # skeletons name it
    for text, complaint in (('{"format": 99}', "newer fairmark"), ("{", "damaged")):
        (out / "dataset.json").write_text(text)
        with pytest.raises(UserError, match=complaint):
            open_data(course.assignment("one"), out, 0)
