"""The news classifier with a real Stanza pipeline, whose lemmatiser is trained here from a treebank."""

import json
import lzma
import os
import subprocess
from pathlib import Path

import pytest

from fairmark.authoring.variants import Edit, apply_edits
from fairmark.course.layout import Course
from fairmark.course.sources import flat_sources
from fairmark.course.venvs import environment_for
from fairmark.data.sets import open_data
from fairmark.pool.local import LocalPool
from fairmark.runtime.job import Job

from ..conftest import SEED

TREEBANK = Path(os.environ.get("FAIRMARK_REAL_DATA", "absent"))
# The text is already split into words, and "pretagged" lets the lemmatiser run without a tagger.
WITH_STANZA = """
import functools
import stanza

@functools.cache
def pipeline():
    options = {"tokenize_pretokenized": True, "lemma_pretagged": True, "download_method": None}
    return stanza.Pipeline("en", processors="tokenize,lemma", **options)
"""


def marked(*tasks):
    assignment = Course.bundled().assignment("news_classifier")
    files = dict(flat_sources(assignment, solved=True))
    # Imported at the top, as students do, so that every check does not pay for it.
    files = apply_edits(
        files,
        [
            Edit(file="articles_embedding.py", old="import simplemma\n", new=WITH_STANZA),
            Edit(
                file="articles_embedding.py",
                old='[simplemma.lemmatize(word, lang="en").lower() for word in words]',
                new='[word.lemma.lower() for word in pipeline()(" ".join(words)).iter_words()]',
            ),
        ],
    )
    with LocalPool(assignment, open_data(assignment, None, SEED), SEED, jobs=1) as pool:
        [result] = pool.mark([Job(student="sample", files=files, tasks=tasks, reveal=True)])
    return result


@pytest.mark.skipif(not list(TREEBANK.glob("en_ewt-ud-*")), reason="needs FAIRMARK_REAL_DATA")
def test_a_solution_with_stanza_earns_the_text_task(tmp_path, monkeypatch):
    texts = [lzma.decompress(path.read_bytes()) for path in sorted(TREEBANK.glob("en_ewt-ud-*"))]
    (tmp_path / "all.conllu").write_bytes(b"".join(texts))
    (tmp_path / "few.conllu").write_bytes(b"\n\n".join(texts[0].split(b"\n\n")[:5]) + b"\n\n")
    options = "--dict_only --train_file all.conllu --eval_file few.conllu --output_file out.conllu"
    options += " --shorthand en_ewt --save_dir models/en/lemma --save_name ewt.pt"
    python = environment_for(Course.bundled().assignment("news_classifier")).executable
    command = [python, "-m", "stanza.models.lemmatizer", *options.split()]
    subprocess.run(command, cwd=tmp_path, check=True)
    # Stanza saves a model in torch's old format, which torch no longer loads with weights_only=True.
    resave = "import sys, torch; torch.save(torch.load(sys.argv[1], weights_only=False), sys.argv[1])"
    subprocess.run([python, "-c", resave, "models/en/lemma/ewt.pt"], cwd=tmp_path, check=True)
    defaults = {"tokenize": "ewt", "lemma": "ewt"}
    english = {"lang_name": "English", "packages": {"default": defaults}}
    english |= {processor: {"ewt": {}} for processor in defaults}
    (tmp_path / "models" / "resources.json").write_text(json.dumps({"en": english}))
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path / "models"))
    result = marked("5.3")
    assert [(check.id, check.message) for check in result.checks if check.outcome != "passed"] == []
    assert (result.status, result.total) == ("marked", result.max)


def test_missing_models_are_for_a_person(tmp_path, monkeypatch):
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path))
    result = marked("5.3")
    assert result.status == "review" and "stanza" in result.reviews[0]
