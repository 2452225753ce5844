"""A submission's code: which files it is made of, their modules, and their lines as the student sees them."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from .notebooks.cells import cell_name, is_notebook, parse_cell, read_cells
from .rubric import Rubric

NOT_CODE = {"site-packages", "__pycache__", "__MACOSX", "node_modules"}
# A folder called env is a virtual environment only by what is in it. It may be a student's own package.
_ENVIRONMENT_PART = re.compile(
    r"(?:^|/)v?env/(?:bin|lib|lib64|include|share|Lib|Scripts|DLLs|Tools|Library)/"
)
_IMPORT = rb"(?:from +([\w.]+) +import *(\([^)]*\)|.*)|import +(.*))"
SOURCE_SUFFIX = ".py"


def is_source(file: str) -> bool:
    return file.endswith(SOURCE_SUFFIX)


def module_of(file: str) -> str:
    """The name by which it is imported. A package is imported from src/, if it is kept there."""
    path = file.removeprefix("src/") if file != "src/__init__.py" else file
    return path.removesuffix(SOURCE_SUFFIX).removesuffix("/__init__").replace("/", ".")


def package_folders(reference: Path) -> list[str]:
    """What `sys.path` needs for a reference's packages to import each other by name, if it has any."""
    return [str(reference), str(reference / "src")] if any(reference.glob("*/**/*.py")) else []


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

    def imports(self, file: str, *, anywhere: bool = False, roots: Sequence[str] = ()) -> list[str]:
        """The files of this submission that `file` imports, with their packages. It need not compile.

        Only imports at its top level count, unless `anywhere`. `roots` are further folders to import from.
        """
        start = rb"(?m)^(?:\xef\xbb\xbf)?" + (rb"[ \t]*" if anywhere else b"")
        paths = []
        for statement in re.findall(start + _IMPORT, self[file]):
            source, members, modules = (
                re.sub(r"#.*", "", part.decode(errors="replace")) for part in statement
            )
            names = [f"{source.rstrip('.')}.{member}" for member in re.findall(r"\w+", members)]
            level = len(source) - len(source.lstrip("."))
            here = "".join(f"{folder}/" for folder in file.split("/")[:-level])
            for name in [source, *names] if source else re.findall(r"[\w.]+", modules):
                steps = [step for step in name.split(".") if step][:20]
                for root in [here] if level else ["", "src/", *roots]:
                    paths += [root + "/".join(steps[:count]) for count in range(1, len(steps) + 1)]
        files = (path + end for path in paths for end in ("/__init__.py", SOURCE_SUFFIX))
        return [each for each in dict.fromkeys(files) if each in self and each != file]

    def show(self, file: str, line: int, function: str) -> str:
        """A place in the code with its line of text, as a traceback shows it."""
        found = self.get(file, b"").splitlines()[max(0, line - 1) : max(0, line)]
        text = "".join(f"\n    {each.decode(errors='replace').strip()[:200]}" for each in found)
        return f"{file}, line {line}{function and ', in '}{function}{text}"


def is_skipped_path(folders: Sequence[str]) -> bool:
    """Whether the folder with this path in a submission holds none of the student's own code."""
    if any(folder in NOT_CODE or folder.startswith(".") for folder in folders):
        return True
    return bool(folders) and (
        folders[0] == "checks" or bool(_ENVIRONMENT_PART.search("/".join([*folders, ""])))
    )


def is_skipped(folder: Path) -> bool:
    """Whether it holds no work of the student's, as a virtual environment does not."""
    is_checks = folder.name == "checks" and not folder.with_name("__init__.py").exists()
    is_environment = any((folder / sign).exists() for sign in ("pyvenv.cfg", "conda-meta"))
    is_part = folder.parent.name in ("env", "venv") and is_skipped_path([folder.parent.name, folder.name])
    return is_checks or is_environment or is_part or is_skipped_path(["", folder.name])


def is_code(name: str, rubric: Rubric) -> bool:
    """Whether the file at this relative POSIX path goes to the judge: Python, a notebook or an extra."""
    *folders, file = PurePosixPath(name).parts
    if name in rubric.notebooks:
        return True
    if file.startswith(".") or is_skipped_path(folders):
        return False
    as_deep = (pattern for pattern in rubric.extras if pattern.count("/") == len(folders))
    return is_source(file) or any(fnmatch(name.lower(), pattern.lower()) for pattern in as_deep)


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
