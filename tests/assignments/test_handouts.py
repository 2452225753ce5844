"""In a solved skeleton, each command of the handout works as written."""

import pytest

from benchmarks.handouts import handout_commands
from fairmark.course.layout import Course

from ..docs.pages import Terminal

# What each assignment's commands must leave or print.
OUTCOMES = {
    "news_classifier": ([], "Group 2"),
    "topic_classification": (["output.txt", "plot.png", "experiments/q5_my_model_summaries.png"], "macro"),
    "word_vectors": ([], "Test accuracy"),
    "document_analysis": (["tfidf_K10_run3.png", "w2v_K2_run1.png", "sample.zip"], "Argmax:"),
}


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", Course.bundled().names())
def test_its_commands(fairmark, tmp_path, name):
    folder = tmp_path / "solved"
    assert fairmark("skeleton", name, "--solved", "--out", folder).returncode == 0
    terminal = Terminal(folder)
    printed = "".join(map(terminal.run, handout_commands(folder)))
    files, text = OUTCOMES[name]
    assert text in printed and all((folder / file).stat().st_size for file in files)
