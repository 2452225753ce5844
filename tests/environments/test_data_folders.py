"""The data folders and models that a rubric lets students' code read."""

import hashlib
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from fairmark.data.folders import folders_for
from fairmark.data.models import files_worth_having
from fairmark.data.sets import open_data
from fairmark.pool.local import LocalPool
from fairmark.runtime.errors import UserError
from fairmark.runtime.job import Job

from ..data.conftest import zipped

STOPWORDS = zipped({"stopwords/english": "the\n", "../../outside": ""})
FOLDER = """
[[data_folders]]
name = "word_lists"
variable = "WORD_LISTS"
search_path = true
downloads = [{{ path = "corpora/lists", url = "{url}", sha256 = "{sha256}" }}]
"""
READS_THE_LIST = b"""
import os
assert open(os.environ["WORD_LISTS"] + "/corpora/lists/english").read() == "the\\n"
"""
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
USES_THE_MODEL = f"""
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
weights = load_file(hf_hub_download("{MODEL}", "model.safetensors"))
assert weights["embeddings.word_embeddings.weight"].shape == (30522, 384)
"""
EMBEDS_A_SENTENCE = f"""
from transformers import AutoModel, AutoTokenizer
tokens = AutoTokenizer.from_pretrained("{MODEL}")("A cat.", return_tensors="pt")
assert AutoModel.from_pretrained("{MODEL}")(**tokens).last_hidden_state.shape == (1, 5, 384)
"""


@pytest.fixture
def published(rubric, tmp_path, monkeypatch):
    """tally, with a data folder whose download is served on loopback."""
    monkeypatch.delenv("FAIRMARK_NO_DATA_DOWNLOADS")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "lists.zip").write_bytes(STOPWORDS)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/lists.zip"
        yield rubric(tables=FOLDER.format(url=url, sha256=hashlib.sha256(STOPWORDS).hexdigest()))
        server.shutdown()


def marked(assignment, solved, code):
    files = solved | {"counts.py": solved["counts.py"] + code}
    with LocalPool(assignment, open_data(assignment, None, 1), 1, jobs=1) as pool:
        [result] = pool.mark([Job(student="sample", files=files)])
    return result.status, result.total, result.reviews


def test_a_data_folder_is_fetched_once_and_workers_read_it(published, solved, tmp_path):
    assert marked(published, solved, READS_THE_LIST) == ("marked", 10, [])
    (tmp_path / "lists.zip").unlink()
    assert marked(published, solved, READS_THE_LIST) == ("marked", 10, [])
    assert not list(tmp_path.rglob("outside"))


def test_a_copy_on_this_machine_is_not_fetched(published, tmp_path, monkeypatch):
    (tmp_path / "own" / "corpora" / "lists").mkdir(parents=True)
    monkeypatch.setenv("WORD_LISTS", str(tmp_path / "own"))
    assert folders_for(published.rubric, open_data(published, None, 1)) == {"WORD_LISTS": [tmp_path / "own"]}
    assert not list(tmp_path.glob("cache/fairmark/downloads/*"))


def test_a_failed_download_is_said_once_and_stops_nothing(published, tmp_path, capsys):
    (tmp_path / "lists.zip").write_bytes(b"altered")
    for _ in range(2):
        assert folders_for(published.rubric, open_data(published, None, 1)) == {"WORD_LISTS": []}
    assert capsys.readouterr().err.count("needs word_lists/corpora/lists will get `review`") == 1


def test_one_format_of_a_models_weights_is_taken():
    wanted = ["config.json", "model.safetensors", "2_Dense/pytorch_model.bin"]
    others = ["pytorch_model.bin", "tf_model.h5", "onnx/model.onnx", "openvino/model.xml", "rust_model.ot"]
    assert files_worth_having(wanted + others) == wanted
    assert files_worth_having(["config.json", "onnx/model.onnx"]) == ["config.json", "onnx/model.onnx"]


@pytest.mark.timeout(1200)
@pytest.mark.parametrize(
    ("libraries", "code"),
    [
        ("safetensors", USES_THE_MODEL),
        pytest.param("torch\ntransformers", EMBEDS_A_SENTENCE, marks=pytest.mark.slow),
    ],
    ids=["safetensors", "transformers"],
)
def test_students_code_loads_a_real_model_by_its_name(rubric, solved, libraries, code):
    assignment = rubric(f'models = ["{MODEL}"]')
    limits = re.sub(r"import_seconds = .*\n", "", assignment.rubric_file.read_text())
    assignment.rubric_file.write_text(limits.replace("[limits]", "[limits]\nimport_seconds = 60"))
    assignment = assignment.course.assignment("tally")
    assignment.course.requirements.write_text(libraries)
    try:
        assert marked(assignment, solved, code.encode()) == ("marked", 10, [])
    except UserError as error:
        if "from Hugging Face" not in str(error):
            raise
        pytest.skip(str(error))
