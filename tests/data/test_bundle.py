"""What goes to a cluster's worker or to Gradescope."""

import zipfile

from fairmark.course.layout import Course
from fairmark.data.bundle import add_bundle, open_bundle
from fairmark.data.sets import open_data


def test_the_sample_travels_with_its_digests_and_the_data_that_the_rubric_names(tally, tmp_path, monkeypatch):
    for name in ("tokenizers/punkt_tab/english/a.tab", "corpora/stopwords/english", "corpora/brown/a"):
        (tmp_path / "nltk_data" / name).parent.mkdir(parents=True)
        (tmp_path / "nltk_data" / name).touch()
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk_data"))
    assignment, data = Course.bundled().assignment("topic_classification"), open_data(tally, None, 1)
    with zipfile.ZipFile(tmp_path / "bundle.zip", "w") as archive:
        add_bundle(archive, assignment, data)
        archive.extractall(tmp_path / "there")
    there, copy = open_bundle(tmp_path / "there", assignment.name)
    assert (there.rubric, copy.name, copy.hidden_digest) == (assignment.rubric, "sample", data.hidden_digest)
    assert sorted(path.name for path in (copy.root / "nltk_data").glob("*/*")) == ["punkt_tab", "stopwords"]
    assert "torch" not in there.course.requirements.read_text()
