"""In a solved skeleton, each command of the handout works as written."""

import pytest
from markdown_it import MarkdownIt

from fairmark.course.layout import Course

from ..docs.pages import Terminal

# What each assignment's commands must leave or print.
OUTCOMES = {
    "news_classifier": ([], "Group 2"),
    "topic_classification": (["output.txt", "plot.png", "experiments/q5_my_model_summaries.png"], "macro"),
    "word_vectors": ([], "Test accuracy"),
    "document_analysis": (["tfidf_K10_run3.png", "w2v_K2_run1.png", "sample.zip"], "Argmax:"),
}
ADAPTED = {
    "python create_submission_zip.py": "touch sample.pdf; echo sample | python create_submission_zip.py",
    "python3 plot.py": "python3 plot.py && python3 experiments.py",
}


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", Course.bundled().names())
def test_its_commands(fairmark, tmp_path, name):
    folder = tmp_path / "solved"
    assert fairmark("skeleton", name, "--solved", "--out", folder).returncode == 0
    blocks = [
        token for token in MarkdownIt().parse((folder / "README.md").read_text()) if token.type == "fence"
    ]
    lines = [line for block in blocks if not block.info for line in block.content.splitlines()]
    commands = [line for line in lines if line.startswith(("python", "pytest", "head", "tail"))]
    terminal = Terminal(folder)
    printed = "".join(terminal.run(ADAPTED.get(command, command)) for command in commands)
    files, text = OUTCOMES[name]
    assert text in printed and all((folder / file).stat().st_size for file in files)
