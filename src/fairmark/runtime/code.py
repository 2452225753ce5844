"""A submission's code: which files it is made of, their modules, and their lines as the student sees them."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from .notebooks.cells import cell_name, is_notebook, parse_cell, read_cells
from .rubric import Rubric

NOT_CODE = {"checks", "venv", "env", "site-packages", "__pycache__", "__MACOSX", "node_modules"}
SOURCE_SUFFIX = ".py"


def is_source(file: str) -> bool:
    return file.endswith(SOURCE_SUFFIX)


def module_of(file: str) -> str:
    return file.removesuffix(SOURCE_SUFFIX).replace("/", ".")


def file_of(module: str) -> str:
    return module.replace(".", "/") + SOURCE_SUFFIX


def same_text(first: bytes, second: bytes) -> bool:
    """Whether they differ in no more than their line endings and the space at their end."""
    return (
        first == second or first.replace(b"\r\n", b"\n").rstrip() == second.replace(b"\r\n", b"\n").rstrip()
    )


def python_texts(file: str, content: bytes) -> dict[str, bytes]:
    """A file's Python, for tools that only read it: the file itself, or each code cell of a notebook."""
    if not is_notebook(file):
        return {file: content} if is_source(file) else {}
    cells = [cell for cell in read_cells(content) if cell.kind == "code"]
    return {
        cell_name(file, cell.number): (parse_cell(cell.source) or [cell.source])[0].encode() for cell in cells
    }


class SubmissionCode(dict[str, bytes]):
    """The contents of a submission's files, by their relative POSIX paths."""

    @property
    def sources(self) -> dict[str, bytes]:
        return {file: content for file, content in self.items() if is_source(file)}

    def imports(self, file: str) -> list[str]:
        """The files of this submission that `file` imports at its top level. It need not compile."""
        statements = re.findall(rb"(?m)^(?:\xef\xbb\xbf)?(?:from +(\w+)|import +([\w, ]+))", self[file])
        modules = re.findall(r"\w+", b" ".join(map(b" ".join, statements)).decode())
        return [each for each in map(file_of, modules) if each in self]

    def show(self, file: str, line: int, function: str) -> str:
        """A place in the code with its line of text, as a traceback shows it."""
        found = self.get(file, b"").splitlines()[max(0, line - 1) : max(0, line)]
        text = "".join(f"\n    {each.decode(errors='replace').strip()[:200]}" for each in found)
        return f"{file}, line {line}{function and ', in '}{function}{text}"


def _is_skipped_name(folder: str) -> bool:
    return folder in NOT_CODE or folder.startswith(".")


def is_skipped(folder: Path) -> bool:
    """Whether it holds no work of the student's, as a virtual environment does not."""
    return _is_skipped_name(folder.name) or (folder / "pyvenv.cfg").exists()


def is_code(name: str, rubric: Rubric) -> bool:
    """Whether the file at this relative POSIX path goes to the judge: Python, a notebook or an extra."""
    *folders, file = PurePosixPath(name).parts
    if file.startswith(".") or any(map(_is_skipped_name, folders)):
        return False
    if name in rubric.notebooks:
        return True
    return is_source(file) or (not folders and any(fnmatch(file.lower(), p.lower()) for p in rubric.extras))


def read_code(folder: Path, rubric: Rubric) -> dict[str, bytes]:
    """Links are skipped: they could point at anything that the marker can read."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_skipped(Path(parent, name)))
        for path in (Path(parent, name) for name in sorted(names)):
            name = path.relative_to(folder).as_posix()
            if is_code(name, rubric) and path.is_file() and not path.is_symlink():
                files[name] = path.read_bytes()
    return files
