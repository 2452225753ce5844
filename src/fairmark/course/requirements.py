"""The libraries and the Python that an assignment needs, from requirements.txt and its rubric."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from ..files import read_text
from ..runtime.errors import UserError
from ..runtime.rubric import line_of
from .layout import Assignment, Course

OLDEST_PYTHON = "3.13"  # on which fairmark's runtime works
RUNTIME_LIBRARIES = ("msgspec", "numpy", "psutil", "pytest", "pytest-timeout")
NOTEBOOK_LIBRARY = "ipython"  # it reads a cell's magics
_INDEX_OPTIONS = ("-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--no-index", "--pre")


@dataclass
class Requirements:
    libraries: list[Requirement] = field(default_factory=list)
    options: list[str] = field(default_factory=list)  # the lines that say where libraries come from
    python: SpecifierSet = field(default_factory=SpecifierSet)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(canonicalize_name(each.name) for each in self.libraries))

    def allows(self, python: str) -> bool:
        return (self.python & f">={OLDEST_PYTHON}").contains(python, prereleases=True)

    def on(self, python: str) -> list[Requirement]:
        """The libraries whose environment markers hold on this version of Python."""
        markers = {"python_full_version": python, "python_version": minor_version(python)}
        return [each for each in self.libraries if not each.marker or each.marker.evaluate(markers)]

    def adding(self, lines: list[str]) -> Requirements:
        """These requirements, and those of `lines` that name another library."""
        new = [each for each in map(Requirement, lines) if canonicalize_name(each.name) not in self.names]
        return Requirements([*self.libraries, *new], self.options, self.python)

    def as_text(self) -> str:
        """In the form of a requirements.txt."""
        heading = [f"# These need Python {self.python}."] if self.python else []
        return "".join(f"{line}\n" for line in (*heading, *self.options, *self.libraries))


def minor_version(python: str) -> str:
    return ".".join(python.split(".")[:2])


def requirements_of(assignment: Assignment) -> Requirements:
    """The course's libraries that the rubric `requires`, or all of them if it does not say.

    A course with no requirements.txt pins nothing, unless a rubric `requires` some of the bundled course's.
    """
    rubric, path = assignment.rubric, assignment.course.requirements
    if not path.is_file() and rubric.requires:
        path = Course.bundled().requirements
    listed = read_requirements(path) if path.is_file() else Requirements()
    if rubric.requires is not None:
        for name in rubric.requires:
            if canonicalize_name(name) not in (*listed.names, *RUNTIME_LIBRARIES):
                place = line_of(assignment.rubric_file, "requires")
                raise UserError(f"{place}: {assignment.course.requirements} does not list {name!r}")
        wanted = {*map(canonicalize_name, rubric.requires), *RUNTIME_LIBRARIES}
        wanted |= {NOTEBOOK_LIBRARY} if rubric.notebooks else set()
        listed.libraries = [each for each in listed.libraries if canonicalize_name(each.name) in wanted]
    if rubric.notebooks:
        listed = listed.adding([NOTEBOOK_LIBRARY])
    try:
        listed.python = _python_bound(rubric.python)
    except InvalidSpecifier:
        place = line_of(assignment.rubric_file, "python")
        raise UserError(f'{place}: `python` is a bound such as "<3.14", not {rubric.python!r}') from None
    return listed


def _python_bound(text: str) -> SpecifierSet:
    """A version without a patch number stands for all of its patches: `<=3.14` allows 3.14.8."""
    clauses = []
    for clause in text.replace(" ", "").split(","):
        if whole := re.fullmatch(r"(|==|!=|<=|>)3\.(\d+)", clause):
            later = f"3.{int(whole[2]) + 1}"
            clause = {"<=": f"<{later}", ">": f">={later}"}.get(whole[1], f"{whole[1] or '=='}3.{whole[2]}.*")
        clauses.append(clause)
    return SpecifierSet(",".join(clauses))


def read_requirements(path: Path) -> Requirements:
    found = Requirements()
    for place, line in _lines(path, ()):
        if re.split(r"[ =]", line)[0] in _INDEX_OPTIONS:
            found.options.append(line)
            continue
        try:
            found.libraries.append(Requirement(re.sub(r"\s+--hash[= ]\S+", "", line)))
        except InvalidRequirement:
            raise UserError(f"{place}: {line!r} is not a requirement such as numpy==2.6.0") from None
    return found


def _lines(path: Path, including: tuple[Path, ...]) -> Iterator[tuple[str, str]]:
    """Each line that says something, with its place. `-r FILE` gives way to the lines of that file."""
    text = read_text(path)  # `pip freeze >` in PowerShell writes UTF-16
    for found in re.finditer(r"(?m)^(?:.*\\\r?\n)*.*", text):
        line = re.sub(r"(^|\s)#.*", "", re.sub(r"\\\r?\n", " ", found[0])).strip()
        place = f"{path}:{text.count('\n', 0, found.start()) + 1}"
        if included := re.fullmatch(r"(?:-r|--requirement)[= ]*(.+)", line):
            other = (path.parent / included[1]).resolve()
            if not other.is_file() or other in including:
                raise UserError(f"{place}: {included[1]} cannot be included")
            yield from _lines(other, (*including, other))
        elif line:
            yield place, line
