"""Makes an assignment from an otter master notebook, or from nbgrader's source notebooks."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...course.notebooks import cut_notebook, notebook_of
from ...files import files_under, read_text
from ...runtime.errors import UserError
from ...runtime.notebooks.cells import is_notebook, parse_cell
from ..imports import required_imports
from .cell_checks import CheckWriter, check_name
from .draft import Draft
from .nbgrader import is_nbgrader, read_nbgrader
from .notebook import AdoptedNotebook, python_cells
from .otter import is_otter, read_otter

SKELETONS_OWN = ("README.md", "requirements.txt", "pytest.ini")
HANDOUT = """# {title} ({{{{total}}}} marks)

Complete {files}, and hand it in. The questions are in the notebook.

| Question | Marks |
|---|---|
{rows}
"""


def source_notebooks(path: Path) -> list[Path]:
    """The notebook at `path`, or those in that folder that otter or nbgrader would mark."""
    if path.is_file():
        return [path] if is_notebook(path.name) else []
    cells = {each: python_cells(each) for each in sorted(path.glob("*.ipynb"))}
    return [each for each in cells if is_nbgrader(cells[each]) or is_otter(cells[each])]


def read_notebooks(paths: list[Path], name: str) -> Draft:
    notebooks = [_convert(path, f"{n}." if paths[1:] else "") for n, path in enumerate(paths, 1)]
    rubric: dict[str, Any] = {"title": _title(notebooks) or name, "files": [path.name for path in paths]}
    draft = Draft({}, rubric, notes=[note for each in notebooks for note in each.notes])
    tasks, manual = ([row for each in notebooks for row in getattr(each, key)] for key in ("tasks", "manual"))
    _refuse_twins(paths[0], notebooks, [row["id"] for row in tasks + manual])
    given = _support_files(notebooks, draft.notes)
    if replaced := [file for file in SKELETONS_OWN if given.pop(file, None)]:
        draft.notes.append(f"A skeleton has its own {' and '.join(replaced)}, so yours was left out.")
    helpers = {file.removesuffix(".py").replace("/", "."): text for file, text in _modules(given).items()}
    inside: list[str] = []
    for number, notebook in enumerate(notebooks, 1):
        content = notebook_of(notebook.cells)
        cut_notebook(content, notebook.path, *(tuple(row["id"] for row in rows) for rows in (tasks, manual)))
        draft.files[f"assignments/{name}/{notebook.path.name}"] = content
        writer = CheckWriter(notebook, {module.rpartition(".")[2]: text for module, text in helpers.items()})
        for folder in ("public", "hidden"):
            if text := writer.file(hidden=folder == "hidden"):
                draft.files[f"graders/{name}/{folder}/test_notebook_{number}.py"] = text.encode()
        for file, path in _files_at(notebook.hidden_files, notebook.path.parent, draft.notes).items():
            draft.files[f"graders/{name}/hidden/files/{file}"] = path.read_bytes()
        inside += writer.inside
    draft.files |= {f"assignments/{name}/{file}": path.read_bytes() for file, path in given.items()}
    draft.files[f"spec/{name}.md"] = _handout(rubric, tasks + manual).encode()
    _add_libraries(draft, notebooks, helpers)
    optional = {
        "provided": list(given),
        "before_each_cell": notebooks[0].before_each_cell,
        "checks": {check: {"inside": True} for check in inside},
    }
    rubric |= {key: value for key, value in optional.items() if value} | {"tasks": tasks, "manual": manual}
    if unset := [item["id"] for item in manual if not item["marks"]]:
        draft.notes.append(
            f"These manual items have no marks yet; set them in the rubric: {', '.join(unset)}."
        )
    return draft


def _convert(path: Path, prefix: str) -> AdoptedNotebook:
    cells = python_cells(path)
    if is_nbgrader(cells):
        return read_nbgrader(path, prefix)
    if not is_otter(cells):
        older = any(re.search(r"(?m)^BEGIN QUESTION", cell["source"]) for cell in cells)
        advice = " It is in otter's format v0, which otter 4 can convert." if older else ""
        raise UserError(f"{path} has neither otter's `# BEGIN QUESTION` cells nor nbgrader's grades.{advice}")
    if prefix:
        raise UserError(f"{path.parent} holds several notebooks; adopt one otter master at a time")
    return read_otter(path)


def _refuse_twins(path: Path, notebooks: list[AdoptedNotebook], ids: list[str]) -> None:
    checks = [check_name(test.id) for notebook in notebooks for test in notebook.tests]
    if not checks:
        raise UserError(f"{path} has no tests")
    for names in (ids, checks):
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UserError(f"{path}: two questions or tests would both be called {twice}; rename one")


def _title(notebooks: list[AdoptedNotebook]) -> str:
    prose = "\n".join(cell["source"] for cell in notebooks[0].cells if cell["cell_type"] == "markdown")
    heading = re.search(r"(?m)^#+ +(.+)", prose)
    return heading[1].strip(" *_#") if heading and not notebooks[1:] else ""


def _handout(rubric: dict[str, Any], items: list[dict[str, Any]]) -> str:
    rows = "\n".join(f"| {item['id']} | {{{{marks:{item['id']}}}}} |" for item in items)
    return HANDOUT.format(
        title=rubric["title"], files=", ".join(f"`{f}`" for f in rubric["files"]), rows=rows
    )


def _texts(notebook: AdoptedNotebook) -> list[str]:
    code = [cell["source"] for cell in notebook.cells if cell["cell_type"] == "code"]
    return code + [test.source for test in notebook.tests]


def _support_files(notebooks: list[AdoptedNotebook], notes: list[str]) -> dict[str, Path]:
    """Otter lists them. nbgrader hands out the whole folder, and we take what the notebooks name of it."""
    folder = notebooks[0].path.parent
    if not notebooks[0].takes_named_files:
        return _files_at(notebooks[0].files, folder, notes)
    text = "\n".join(cell["source"] for each in notebooks for cell in each.cells)
    text += "".join(f"\n{test.source}" for each in notebooks for test in each.tests)
    waiting = {path for path in folder.iterdir() if path.name[0] != "." and not is_notebook(path.name)}
    taken: list[Path] = []
    while named := sorted(path for path in waiting if _is_named(path, text)):
        waiting -= set(named)
        taken += named
        text += "".join(_modules(_files_at(named, folder, notes)).values())
    if left := sorted(path.name for path in waiting if path.name != "__pycache__"):
        notes.append(f"No notebook names these files, so they were left out: {', '.join(left)}.")
    return _files_at(taken, folder, notes)


def _is_named(path: Path, text: str) -> bool:
    word = re.escape(path.name.removesuffix(".py"))
    imported = (path.is_dir() or path.suffix == ".py") and re.search(
        rf"(?m)^\s*(?:from|import) +{word}\b", text
    )
    ending = r"""[/"']""" if path.is_dir() else r"(?![\w.]\w)"
    return bool(imported or re.search(rf"(?<![\w-]){re.escape(path.name)}{ending}", text))


def _files_at(paths: list[Path], folder: Path, notes: list[str]) -> dict[str, Path]:
    """By their path from the notebook's folder. Otter puts one from outside it at the top."""
    found: dict[str, Path] = {}
    for path in paths:
        inside = path.resolve().is_relative_to(folder.resolve())
        name = path.resolve().relative_to(folder.resolve()).as_posix() if inside else path.name
        if path.is_dir():
            found |= files_under(path, f"{name}/")
        elif path.is_file():
            found[name] = path
        else:
            notes.append(f"{path} is listed in the notebook's settings, but is not there.")
    return found


def _modules(files: dict[str, Path]) -> dict[str, str]:
    texts = {name: read_text(path) for name, path in files.items() if name.endswith(".py")}
    return {name: parsed[0] for name, text in texts.items() if (parsed := parse_cell(text))}


def _imported(statements: list[ast.stmt]) -> Iterator[str]:
    for each in statements:
        if isinstance(each, ast.Import):
            yield from (alias.name for alias in each.names)
        elif isinstance(each, ast.ImportFrom) and each.module:
            yield each.module


def _add_libraries(draft: Draft, notebooks: list[AdoptedNotebook], helpers: dict[str, str]) -> None:
    texts = [*helpers.values(), *(text for each in notebooks for text in _texts(each))]
    trees = [parsed[1] for text in texts if (parsed := parse_cell(text))]
    own = {part for module in helpers for part in module.split(".")}
    draft.modules = {module for tree in trees for _, module in required_imports(tree)} - own
    dotted = {name for tree in trees for name in _imported(tree.body)}  # these too are worth preloading
    draft.modules |= {name for name in dotted if name.partition(".")[0] in draft.modules}
    draft.listed = notebooks[0].requirements
