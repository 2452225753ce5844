"""What goes to a cluster's worker or to Gradescope."""

import zipfile

from fairmark.course.layout import Course
from fairmark.data.bundle import add_bundle, open_bundle
from fairmark.data.sets import open_data


def test_the_sample_travels_with_its_digests_and_this_machines_nltk_data(tally, tmp_path):
    for name in ("tokenizers/punkt_tab/english/a.tab", "tokenizers/punkt_tab/dutch/a.tab", "corpora/brown/a"):
        (tmp_path / "nltk_data" / name).parent.mkdir(parents=True)
        (tmp_path / "nltk_data" / name).touch()
    assignment, data = Course.bundled().assignment("news_classifier"), open_data(tally, None, 1)
    with zipfile.ZipFile(tmp_path / "bundle.zip", "w") as archive:
        add_bundle(archive, assignment, data, [str(tmp_path / "nltk_data")])
        archive.extractall(tmp_path / "there")
    there, copy = open_bundle(tmp_path / "there", assignment.name)
    assert (there.rubric, copy.name, copy.hidden_digest) == (assignment.rubric, "sample", data.hidden_digest)
    assert [path for path in copy.nltk_data.rglob("*") if path.is_file()] == [
        copy.nltk_data / "tokenizers/punkt_tab/english/a.tab"
    ]
