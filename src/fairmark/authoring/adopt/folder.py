"""Reads a folder of code with pytest or unittest tests. Each test becomes a check that runs it unedited."""

import configparser
import contextlib
import math
import re
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ...course.layout import Assignment
from ...course.venvs import environment_for
from ...files import read_text
from ...runtime.call import call_in
from ...runtime.code import is_source, module_of
from ...runtime.discovery import FoundTest, discover
from ...runtime.errors import UserError
from ...runtime.judge.fixtures import ORIGINAL_TESTS
from ...runtime.worker.pytest_session import SETTINGS
from .adopted_checks import AdoptedCheck, checks_file, plan_checks, stated_weight
from .draft import Draft, modules_imported
from .project import Project, text_of
from .public_copies import public_copies
from .solution_regions import name_tasks

KEPT_SETTINGS = "python_classes python_functions filterwarnings xfail_strict usefixtures asyncio_mode"
PLUGINS = {
    r"\bmocker\b": ("pytest_mock", "pytest_mock"),
    r"mark\.asyncio|asyncio_mode": ("pytest_asyncio", "pytest_asyncio.plugin"),
}


def read_test_folder(
    path: Path, name: str, starter: Path | None, stage: Callable[[Draft], Assignment]
) -> Draft:
    """`stage` puts a draft in a course, which gives the environment that its tests are first run in."""
    settings = _pytest_settings(path)
    project = Project(path, starter, settings.get("python_files", "").split())
    code = [*project.marked, *project.provided, *project.solution_only]
    draft = Draft(
        {},
        {"title": name, "tasks": [{"id": "1", "title": "", "marks": 0}]},
        listed=_listed_libraries(path),
        notes=project.notes,
    )
    texts = [text_of(project.files[each]) for each in (*code, *project.tests) if is_source(each)]
    own = {
        step
        for each in (*code, *project.tests)
        for step in (*each.split("/"), module_of(each).split(".")[-1])
    }
    plugins = [each for pattern, each in PLUGINS.items() if re.search(pattern, "".join([*texts, *settings]))]
    draft.modules = modules_imported([*texts, *project.marked.values()], own) | {
        module for module, _ in plugins
    }
    draft.modules.add("pytest")  # so that it is preloaded, for the tests that run inside
    lines = [f"{key} = {value}" for key, value in settings.items() if key in KEPT_SETTINGS.split()]
    lines += [f"addopts = {' '.join(f'-p {plugin}' for _, plugin in plugins)}"] if plugins else []
    ini = "\n".join(["[pytest]", *(line.replace("\n", "\n    ") for line in lines), ""]).encode()

    found = _discover(project, ini, environment_for(stage(draft)).executable)
    checks = plan_checks(project, found, draft.notes)
    _add_reference(draft, name, project, checks)
    _add_checks(draft, name, project, checks, ini)
    draft.files[f"spec/{name}.md"] = _handout(draft, project)

    def take_marks_from(free: list[str]) -> None:
        for check in checks:
            check.weight *= check.id not in free
        _add_checks(draft, name, project, checks, ini)

    if all(stated_weight(test) is None for test in found):
        draft.take_marks_from = take_marks_from
        draft.notes.append("The tests state no marks, so each that the blank skeleton fails is worth 1.")
    if project.hidden_tests and not all(check.hidden for check in checks):
        draft.notes.append(
            f"Students get the text of the public tests. Read graders/{name}/public/{ORIGINAL_TESTS}."
        )
    elif not project.hidden_tests:
        draft.notes.append("No test is marked as hidden, so students get the text of them all.")
    if (slowest := max(test.seconds for test in found)) > 1:
        draft.rubric["limits"] = {"cpu_seconds": 10 * math.ceil(slowest)}
    if unused := project.unused():
        draft.notes.append(f"No test uses these, so they were left out: {', '.join(unused[:12])}.")
    if re.search(r"mark\.timeout|timeout_decorator", "".join(texts)) or "timeout" in settings:
        draft.notes.append("The tests set time limits. The rubric's `cpu_seconds` now limits each one.")
    return draft


def _pytest_settings(folder: Path) -> dict[str, str]:
    for file, section in (("pytest.ini", "pytest"), ("tox.ini", "pytest"), ("setup.cfg", "tool:pytest")):
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        with contextlib.suppress(OSError, configparser.Error, KeyError):
            parser.read_string((folder / file).read_text("utf-8-sig"))
            return dict(parser[section])
    with contextlib.suppress(OSError, tomllib.TOMLDecodeError, KeyError):
        table = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))["tool"]["pytest"]
        table = table.get("ini_options", table)
        return {key: "\n".join(each) if isinstance(each, list) else str(each) for key, each in table.items()}
    return {}


def _listed_libraries(folder: Path) -> list[str]:
    lines = [line for path in folder.glob("requirements*.txt") for line in read_text(path).splitlines()]
    with contextlib.suppress(OSError, tomllib.TOMLDecodeError, KeyError):
        lines += tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))["project"]["dependencies"]
    return [found[0] for line in lines if (found := re.match(r"\w[\w.-]*", line.strip()))]


def _discover(project: Project, ini: bytes, python: str) -> list[FoundTest]:
    """On a copy, so that nothing is written into the original."""
    code = [*project.marked, *project.provided, *project.solution_only]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        for name in (*code, *project.tests):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(project.files[name].read_bytes())
        (root / SETTINGS).write_bytes(ini)
        helpers = [name for name in project.tests if is_source(name) and name not in project.test_files]
        found = call_in(python, discover, str(root), project.test_files, helpers, code)
    if not any(test.outcome == "passed" for test in found):
        example = f" {found[0].id}: {found[0].outcome}" if found else ""
        raise UserError(f"no test passes on the code in {project.folder}. Is it the solution?{example}")
    return found


def _add_reference(draft: Draft, name: str, project: Project, checks: list[AdoptedCheck]) -> None:
    """Each region names every task whose tests run it, since all of those lose marks if it is blank."""
    tasks = list(dict.fromkeys(check.task for check in checks))
    runs = {task: {each for c in checks if c.task == task for each in c.test.runs} for task in tasks}
    with_regions: set[tuple[str, str | None]] = set()
    for file, text in project.marked.items():
        name_tasks(text, lambda around, _, file=file: with_regions.add((file, around)) or [])  # type: ignore[misc,func-returns-value]
    outside_functions = [task for task in tasks if not runs[task] & with_regions]
    untested = []

    def tasks_of(file: str, around: str | None, inside: list[str]) -> list[str]:
        users = [task for task in tasks if any((file, each) in runs[task] for each in (around, *inside))]
        unseen = [
            task for task in outside_functions if not runs[task]
        ]  # such as a test that starts a program
        if around is None:
            return [task for task in outside_functions if task in (*users, *unseen) or not inside]
        if not users and not unseen:
            untested.append(around)
        near = [task for task in tasks if any(each == file for each, _ in runs[task])]
        return [task for task in tasks if task in (*users, *unseen)] or (near or tasks)[:1]

    folder = f"assignments/{name}/"
    for file, text in project.marked.items():
        draft.files[folder + file] = name_tasks(
            text, lambda *where, file=file: tasks_of(file, *where)
        ).encode()
    draft.files |= {folder + file: project.given_copy(file).read_bytes() for file in project.provided}
    draft.files |= {folder + file: project.files[file].read_bytes() for file in project.solution_only}
    programs = [file for file in project.marked if _is_program(file, project)]
    draft.rubric["files"] = [file for file in project.marked if file not in programs]
    lists = {"programs": programs, "provided": project.provided, "solution_only": project.solution_only}
    draft.rubric |= {key: files for key, files in lists.items() if files}
    if untested:
        draft.notes.append(f"No test runs {', '.join(dict.fromkeys(untested))}.")


def _is_program(file: str, project: Project) -> bool:
    """A script that nothing imports."""
    word = re.escape(module_of(file).rpartition(".")[2])
    others = (name for name in (*project.marked, *project.provided, *project.tests) if is_source(name))
    uses = re.compile(rf"(?m)^\s*(?:from|import)\b.*\b{word}\b|['\"]{word}['\"]")
    return "/" not in file and not any(uses.search(text_of(project.files[name])) for name in others)


def _add_checks(draft: Draft, name: str, project: Project, checks: list[AdoptedCheck], ini: bytes) -> None:
    tests = {file: project.files[file] for file in sorted(project.tests)}
    whole = {file: path.read_bytes() for file, path in tests.items()}
    public, hidden = ([check for check in checks if check.hidden == each] for each in (False, True))
    shown = whole
    if project.hidden_tests:
        shown = public_copies(tests, {check.test.file for check in public}, project.hidden_tests)
    for folder, own, files in (("public", public, shown), ("hidden", hidden, whole)):
        if own:
            where = f"graders/{name}/{folder}"
            draft.files[f"{where}/test_{folder}.py"] = checks_file(own).encode()
            draft.files |= {
                f"{where}/{ORIGINAL_TESTS}/{f}": text for f, text in (files | {SETTINGS: ini}).items()
            }
    marks: dict[str, float] = defaultdict(int)
    for check in checks:
        marks[check.task] += check.weight
    titles = {check.task: check.task_title for check in checks}
    draft.rubric["tasks"] = [
        {"id": task, "title": title, "marks": round(marks[task], 6)} for task, title in titles.items()
    ]
    if inside := {check.id: {"inside": True} for check in checks if check.inside}:
        draft.rubric["checks"] = inside


def _handout(draft: Draft, project: Project) -> bytes:
    """The solution's own README may give answers away, so only a starter's is taken."""
    readme = next(
        (path for name, path in (project.starter or {}).items() if name.lower() == "readme.md"), None
    )
    rows = [
        f"| {task['id']} | {task['title']} | {{{{marks:{task['id']}}}}} |" for task in draft.rubric["tasks"]
    ]
    table = [
        "## Marks",
        "",
        "| Task | Title | Marks |",
        "|---|---|---|",
        *rows,
        "| Total | | {{total}} |",
        "",
    ]
    return "\n".join(
        [read_text(readme).rstrip() if readme else f"# {draft.rubric['title']}", "", *table]
    ).encode()
