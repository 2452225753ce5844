"""The benchmark's assignment as a notebook: the same code and checks, laid out as a course would."""

import re
import shutil
from pathlib import Path

from fairmark.course.layout import Assignment, Course
from fairmark.course.notebooks import notebook_of

# The given cell below each answer, which tries it out. It makes fairmark keep each question's state apart.
EXAMPLES = [
    'ids = seqs_to_ids(["ab"], {"a": 1, "b": 2}, 3)\nids',
    "network = Network(5, 4)\nnetwork",
    'print("The classifier is", train_classifier.__name__)',
]


def as_notebook(assignment: Assignment, folder: Path) -> Assignment:
    """A copy of the course in `folder`, in which solution.py has become solution.ipynb."""
    shutil.copytree(assignment.course.root, folder)
    copy = Course(folder.resolve()).assignment(assignment.name)
    script = copy.reference / "solution.py"
    imports, *answers = re.split(r"\n\n\n", script.read_text().strip())
    sources = [("markdown", "# Ten checks"), ("code", f"%config InlineBackend.rc = {{}}\n{imports}")]
    for number, (answer, example) in enumerate(zip(answers, EXAMPLES, strict=True), 1):
        sources += [("markdown", f"## Question {number}"), ("code", answer), ("code", example)]
    cells = [
        {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source}
        | ({"outputs": [], "execution_count": None} if kind == "code" else {})
        for number, (kind, source) in enumerate(sources)
    ]
    script.with_suffix(".ipynb").write_bytes(notebook_of(cells))
    script.unlink()
    for path in copy.grader.rglob("*.toml"):
        path.write_text(path.read_text().replace("solution.py", "solution.ipynb"))
    return copy
