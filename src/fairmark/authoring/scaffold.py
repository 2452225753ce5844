"""Starts an assignment in a course: the small starter, or a copy of another."""

import keyword
import re
from pathlib import Path

from ..course.dependencies import dependencies, owner_of
from ..course.environment import Environment
from ..course.layout import Assignment, Course
from ..course.requirements import Requirements, read_requirements, requirements_of
from ..files import files_under, read_text, write_atomically
from ..runtime.errors import UserError

STARTER = Path(__file__).with_name("starter")
STARTER_FILES = {
    "handout.md": "spec/{}.md",
    "exercises.py.txt": "assignments/{}/exercises.py",
    "lab.ipynb.txt": "assignments/{}/lab.ipynb",
    "rubric.toml": "graders/{}/rubric.toml",
    "test_examples.py.txt": "graders/{}/public/test_examples.py",
    "test_unseen.py.txt": "graders/{}/hidden/test_unseen.py",
    "mistakes.toml": "graders/{}/variants/mistakes.toml",
}
PACKAGES = [
    "assignments",
    "assignments/{}",
    "graders",
    "graders/{}",
    "graders/{}/public",
    "graders/{}/hidden",
]
STARTER_LIBRARIES = ["hypothesis", "numpy"]


def start_assignment(
    course: Course, name: str, original: Assignment | None, notebook: bool = False
) -> list[str]:
    """Gives the paths of the assignment's own files. No file that exists is replaced."""
    check_name_is_free(course, name)
    own = _copy_of(original, name) if original else _starter(name, notebook)
    shared = _shared_files(original) if original else {}
    if f"resources/{name}.py" in shared:
        raise UserError(f"the copy needs resources/{name}.py for something else; choose another name")
    installed = Environment.running().installed
    starter = Requirements().adding([f"{each}=={installed[each]}" for each in STARTER_LIBRARIES])
    add_assignment(course, name, own, requirements_of(original) if original else starter, shared)
    return list(own)


def check_name_is_free(course: Course, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or keyword.iskeyword(name):
        raise UserError(f"{name!r} cannot name a Python package: use letters, digits and _, as in lab_1")
    new = Assignment(course, name)
    _refuse_existing([new.grader, new.reference, new.handout, course.root / "resources" / f"{name}.py"])


def _refuse_existing(paths: list[Path]) -> None:
    for path in paths:
        if path.exists():
            raise UserError(f"{path} already exists; choose another name")


def add_assignment(
    course: Course,
    name: str,
    own: dict[str, bytes],
    needs: Requirements,
    shared: dict[str, bytes] | None = None,
) -> None:
    """Write an assignment's files, and those of `shared` and the libraries that the course lacks."""
    _refuse_existing([course.root / path for path in own])
    packages = {f"{package.format(name)}/__init__.py": b"" for package in PACKAGES}
    is_new_course = not course.names()
    for relative, content in ((shared or {}) | packages | own).items():
        if not (path := course.root / relative).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    if is_new_course or course.requirements.exists():
        _require(course.requirements, needs)


def _starter(name: str, notebook: bool) -> dict[str, bytes]:
    folder = STARTER / "notebook" if notebook else STARTER
    found = {path: folder / source for source, path in STARTER_FILES.items() if (folder / source).exists()}
    return {path.format(name): source.read_bytes() for path, source in found.items()}


def _copy_of(original: Assignment, name: str) -> dict[str, bytes]:
    old = original.name
    resources = files_under(original.course.root / "resources")
    generators = [path for path in resources if owner_of(path, original.course.names()) == old]
    files = {
        f"spec/{name}.md": original.handout,
        **files_under(original.reference, f"assignments/{name}/"),
        **files_under(original.grader, f"graders/{name}/"),
        **{f"resources/{name}{path.removeprefix(old)}": resources[path] for path in generators},
    }
    helpers = {Path(path).stem for path in generators} - {old}
    return {
        path: _renamed(source.read_text("utf-8-sig"), old, name, helpers).encode()
        if source.suffix == ".py" and not path.startswith("assignments/")
        else source.read_bytes()
        for path, source in files.items()
    }


def _renamed(code: str, old: str, new: str, helpers: set[str]) -> str:
    """Rename the assignment only where it is imported: the word may also be a student's module, or a seed."""
    for helper in helpers:
        code = re.sub(rf"\b{helper}\b", new + helper.removeprefix(old), code)
    code = re.sub(rf"(\b(?:assignments|graders|resources)\.|\bfrom \.+){old}\b", rf"\g<1>{new}", code)
    imported = rf"(\bfrom (?:assignments|graders|resources|\.+) import (?:\w+, )*){old}\b( as\b)?"
    return re.sub(imported, lambda found: f"{found[1]}{new}{found[2] or f' as {old}'}", code)


def _shared_files(original: Assignment) -> dict[str, bytes]:
    """What the original depends on, apart from its own files."""
    names = original.course.names()
    return {
        name: path.read_bytes()
        for name, path in dependencies(original).items()
        if owner_of(name.partition("/")[2], names) != original.name
    }


def _require(path: Path, needs: Requirements) -> None:
    """Add each library that the course's requirements do not mention."""
    listed = read_requirements(path) if path.exists() else Requirements()
    added = listed.adding(list(map(str, needs.libraries))).libraries[len(listed.libraries) :]
    text = read_text(path).rstrip() if path.exists() else "# The libraries that students install."
    if added or not path.exists():
        write_atomically(path, "".join(f"{line}\n" for line in (text, *added)).encode())
