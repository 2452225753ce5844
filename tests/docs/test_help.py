"""Every command explains itself, starts quickly, and refuses a mistake in one line."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from fairmark.cli import main

from .commands import COMMANDS, parse

# What each command needs to succeed, in the folder that `refusal` makes.
RIGHT = {
    "demo": "",
    "skeleton": "tally --out new",
    "mark": "tally class --out new --due 2027-03-25T17:00Z",
    "export canvas": "marked canvas.csv",
    "export moodle": "marked moodle.csv",
    "export moodle-feedback": "marked",
    "export canvas-feedback": "marked",
    "export blackboard": "marked blackboard.csv",
    "export brightspace": "marked brightspace.csv",
    "export manual": "marked",
    "publish": "marked",
    "remove": "marked sample",
    "history": "marked sample",
    "export junit": "marked",
    "export scores": "marked",
    "desk": "marked",
    "similarity": "marked",
    "gradescope": "tally --out new.zip",
    "verify": "tally",
    "new": "lab",
    "data prepare": "--from class --out new",
    "doctor": "",
    "reveal": "marked",
    "adopt": "class lab",
}
LEAVES = {" ".join(words): each for words, each in COMMANDS.items() if not hasattr(each, "commands")}
NAMES = {"assignment", "original", "task", "only", "forget", "again", "student", "due", "show_hidden"}

SHOW_EVERY_HELP = """
import contextlib, io, json, sys
from fairmark.cli import main

helps = []
for words in json.loads(sys.argv[1]):
    sys.argv[1:] = [*words, "--help"]
    with contextlib.redirect_stdout(io.StringIO()) as text:
        try:
            main()
        except SystemExit as end:
            assert not end.code
    helps.append(text.getvalue())
print(json.dumps([helps, list(sys.modules)]))
"""


@pytest.fixture(scope="module")
def shown():
    run = subprocess.run(
        [sys.executable, "-c", SHOW_EVERY_HELP, json.dumps(list(COMMANDS))], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    helps, modules = json.loads(run.stdout)
    return dict(zip(COMMANDS, helps, strict=True)), modules


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_help_has_an_example_of_that_command(shown, words):
    example = shown[0][words].partition("Example:")[2].partition("\n\n")[0]
    program, *arguments = shlex.split(example) or [None]
    assert program == "fairmark"
    assert parse(arguments)[: len(words)] == words


def test_help_imports_nothing_heavy(shown):
    assert not {"torch", "sklearn", "numpy", "pytest", "libcst", "flask"} & set(shown[1])


@pytest.fixture(scope="module")
def marked(tmp_path_factory, tally, fairmark):
    folder = tmp_path_factory.mktemp("marked")
    (folder / "class" / "sample").mkdir(parents=True)
    (folder / "class" / "sample" / "counts.py").write_text("def count_words(text):\n    return {}\n")
    run = fairmark("mark", "tally", "class", "--out", "marked", "--course", tally.course.root, cwd=folder)
    assert run.returncode == 0, run.stderr
    return folder


@pytest.fixture
def refusal(own_tally, marked, monkeypatch, capfd):
    """Runs a command that must be refused, in a course with a marked class, and gives its one line."""
    shutil.copytree(marked, own_tally.course.root, dirs_exist_ok=True)
    monkeypatch.chdir(own_tally.course.root)
    (own_tally.course.root / "a_file").write_text("Not a folder, a sheet or an archive.\n")

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["fairmark", *words])
        with pytest.raises(SystemExit) as end:
            main()
        assert end.value.code
        (line,) = capfd.readouterr().err.splitlines()
        assert line.startswith("fairmark: ") and "Errno" not in line
        return line

    return run


def mistakes():
    """For each command, each path and each name in turn is wrong."""
    for name, command in LEAVES.items():
        right = RIGHT[name].split()
        positions = [each.name for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            if each.name in ("out", "ids") and name.startswith("export") and name != "export junit":
                continue  # they share junit's way of writing, and would need an LMS's files to reach it
            if each.name == "out" or (name in ("new", "adopt") and each.name == "course"):
                values = ["a_file/wrong"]
            elif "Path" in str(each.type_descriptor.annotation):
                values = ["wrong", "a_file"]
            else:
                values = ["amiss"] if each.name in NAMES else []
            for value in values:
                if each.name in positions:
                    at = positions.index(each.name)
                    words = [*right[:at], value, *right[at + 1 :]]
                else:
                    words = [*right, each.opts[0], value]
                words = name.split() + words
                yield pytest.param(words, value.partition("/")[0], id=" ".join(words))


@pytest.mark.parametrize(("words", "culprit"), list(mistakes()))
def test_a_wrong_path_or_name_is_named(refusal, words, culprit):
    assert culprit in refusal(*words)


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_a_wrong_option_or_command_is_named(refusal, words):
    right = [*words, *RIGHT.get(" ".join(words), "").split()]
    assert "--wrong" in refusal(*right, "--wrong")
    assert "wrong" in refusal(*right, "wrong")
