"""From a project's tests to checks: each one's task, worth and id, and whether it is hidden or inside."""

import ast
import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from ...runtime.code import is_source
from ...runtime.discovery import FoundTest
from ...runtime.errors import UserError
from .hazards import must_be_confined, words_of
from .project import HIDDEN_NAME, SOLUTION_NAME, Project, reachable, text_of, tree_of

_TASK_MARK = re.compile(r"(?i)(task|part|q|question|problem|ex|exercise|step|section)_?(\d\w*)")
_WEIGHT_MARKS = ("weight", "points", "score", "marks")
# A test that uses one of these acts on its own process, or measures it. Outside the student's process it
# could pass without testing anything.
_ACTS_ON_PROCESS = """patch monkeypatch mocker tracemalloc settrace setprofile setrecursionlimit signal
    timeout_decorator catch_warnings simplefilter filterwarnings recwarn errstate seterr environ chdir stdin
    capfd caplog assertNoLogs tmp_path tmpdir tmp_path_factory tempfile getsource threading importlib
    multiprocessing pexpect shelve perf_counter process_time timeit"""


@dataclass
class AdoptedCheck:
    test: FoundTest
    id: str
    title: str
    task: str
    task_title: str
    weight: float
    hidden: bool
    hint: str
    inside: bool


def plan_checks(project: Project, found: list[FoundTest], notes: list[str]) -> list[AdoptedCheck]:
    """Also fills in `project.hidden_tests`, and adds to `notes` the tests that are left out."""
    project.hidden_tests = {(test.file, *test.steps) for test in found if _is_hidden(test, project)}
    ranked = [test for test in found if "leaderboard_column" in test.gradescope]
    if ranked:
        notes.append(f"Leaderboard entries are not carried over: {', '.join(test.id for test in ranked)}.")
    for test in found:
        if test.outcome not in ("passed", "xfailed") and test not in ranked:
            worth = f" ({stated_weight(test):g} marks)" if stated_weight(test) else ""
            notes.append(f"{test.id}{worth} was left out, as the solution does not pass it. {test.outcome}")
    tests = [test for test in found if test.outcome in ("passed", "xfailed") and test not in ranked]
    if not tests:
        raise UserError("none of the tests can carry marks")
    usual = 0 if any(stated_weight(test) is not None for test in found) else 1
    tasks, ids, counts, checks = _tasks(tests), _ids(tests), Counter[str](), []
    for test in sorted(tests, key=lambda test: list(tasks.values()).index(tasks[test.id])):
        (task, task_title), hidden = tasks[test.id], (test.file, *test.steps) in project.hidden_tests
        counts[task] += hidden
        case = test.id.partition("[")[2]
        title = (test.title or test.steps[-1]) + (f" [{case}" if case else "")
        weight = usual if stated_weight(test) is None else stated_weight(test)
        checks.append(
            AdoptedCheck(
                test=test,
                id=ids[test.id],
                title=f"Hidden test {counts[task]}"
                if hidden
                else title,  # a test's title often gives its input
                task=task,
                task_title=task_title,
                weight=0 if test.outcome == "xfailed" else weight or 0,
                hidden=hidden,
                hint=str(test.gradescope.get("hide_errors", "")),
                inside=_needs_inside(test, project),
            )
        )
    return checks


def stated_weight(test: FoundTest) -> float | None:
    stated: list[Any] = [test.gradescope.get("weight"), *map(test.marks.get, _WEIGHT_MARKS)]
    return next((max(0, each) for each in stated if type(each) in (int, float)), None)


def _is_hidden(test: FoundTest, project: Project) -> bool:
    runners = (text_of(path) for name, path in project.files.items() if is_source(name) and "/" not in name)
    usual = re.search(r"JSONTestRunner\([^)]*\bvisibility *= *['\"](\w+)", "".join(runners))
    visibility = test.gradescope.get("visibility") or test.marks.get("visibility") or (usual and usual[1])
    given = [name for name in project.test_files if name in (project.starter or {})]
    is_withheld = bool(given) and (
        test.file not in given or f"def {test.steps[-1]}(" not in text_of((project.starter or {})[test.file])
    )
    helpers = reachable([test.file], project.files) & project.tests - {test.file}
    return bool(
        visibility not in (None, "visible")
        or "hide_errors" in test.gradescope
        or any(map(HIDDEN_NAME.search, (test.file, *test.steps[:-1], *test.marks)))
        or re.search(r"(?i)^test_(hidden|secret)(_?\d*$|_(test|case))|_hidden_?\d*$", test.steps[-1])
        or (is_withheld and f"def {test.steps[-1]}(" in text_of(project.files[test.file]))
        or any(SOLUTION_NAME.search(name) for name in helpers)  # students cannot be given the solution
    )


def _tasks(tests: list[FoundTest]) -> dict[str, tuple[str, str]]:
    """Each test's task and its title, by the test's id, in the order of the tasks.

    A task is what a mark or a number names; or else a file, a class or a function, whichever first tells the
    tests apart.
    """
    tasks = {}
    for test in tests:
        named = next(filter(None, map(_TASK_MARK.fullmatch, test.marks)), None)
        number = re.match(r"\w+", str(test.gradescope.get("number") or test.marks.get("task") or ""))
        if named or number:
            task = named[2].replace("_", ".") if named else number[0]  # type: ignore[index]
            tasks[test.id] = task, f"Task {task}"
    tasks = dict(sorted(tasks.items(), key=lambda each: re.sub(r"\d+", lambda n: n[0].zfill(6), each[1][0])))
    levels = [
        lambda t: _plain(PurePosixPath(t.file).stem),
        lambda t: _plain(t.steps[0]),
        lambda t: _plain(t.steps[-1]),
    ]
    level = next((each for each in levels if tasks or len(set(map(each, tests))) > 1), levels[-1])
    for test in tests:
        name = level(test) or "other"
        tasks.setdefault(test.id, (name, name.replace("_", " ").capitalize()))
    return tasks


def _plain(name: str) -> str:
    """`TestWordCounts`, `test_word_counts` and `test_word_counts_hidden` all give `word_counts`."""
    words = re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower())
    return "_".join(each for each in words if each not in ("test", "tests", "public", "hidden", "private"))


def _ids(tests: list[FoundTest]) -> dict[str, str]:
    """The function's name, with its class or file if another has the same, and a number for each case."""
    places = list(dict.fromkeys((test.file, *test.steps) for test in tests))
    short = Counter(place[-1] for place in places)
    cases = Counter[tuple[str, ...]]()
    ids: dict[str, str] = {}
    for test in tests:
        place = (test.file, *test.steps)
        name = re.sub(r"\W", "_", place[-1]).removeprefix("test").lstrip("_") or "test"
        if short[place[-1]] > 1:
            name = "_".join(filter(None, [_plain(PurePosixPath(place[-2]).stem) or "other", name]))
        cases[place] += 1
        name += f"_{cases[place]}" if test.id.endswith("]") else ""
        while name in ids.values():
            name += "_again"
        ids[test.id] = name
    return ids


def _needs_inside(test: FoundTest, project: Project) -> bool:
    """Whether the test, or any code of the tests' that it could reach by name, must not run in the judge."""
    folders = set(PurePosixPath(test.file).parents)
    conftests = [n for n in project.tests if n.endswith("conftest.py") and PurePosixPath(n).parent in folders]
    by_name: dict[str, list[ast.AST]] = {}
    waiting: list[ast.AST] = []
    for file in reachable([test.file, *conftests], project.files) & project.tests:
        for node in tree_of(project.files[file]).body:
            members = node.body if isinstance(node, ast.ClassDef) else [node]
            for each in members:
                if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef):
                    by_name.setdefault(each.name, []).append(each)
                    is_own = (
                        each is node
                        or getattr(node, "name", "") in test.steps
                        or "Test" not in getattr(node, "name", "")
                    )
                    waiting += [each] if is_own and re.match(r"(?i)set_?up|tear_?down|__", each.name) else []
                elif isinstance(each, ast.Import | ast.ImportFrom):
                    for alias in each.names:
                        one = ast.ImportFrom(getattr(each, "module", None), [alias], 0)
                        by_name.setdefault(alias.asname or alias.name.partition(".")[0], []).append(one)
                elif not (isinstance(each, ast.If) and "__main__" in ast.unparse(each.test)):
                    waiting.append(each)
            waiting += (
                node.decorator_list if isinstance(node, ast.ClassDef) and node.name in test.steps else []
            )
    seen: set[str] = set()
    waiting += map(ast.Name, [test.steps[-1], *test.fixtures])
    for part in waiting:  # it grows as we go
        for word in {word for node in ast.walk(part) for word in words_of(node)} - seen:
            seen.add(word)
            waiting += by_name.get(word, [])
    return not seen.isdisjoint(_ACTS_ON_PROCESS.split()) or must_be_confined([ast.Module(waiting)], {})  # type: ignore[arg-type]


def checks_file(checks: list[AdoptedCheck]) -> str:
    parts = ['"""Each check runs one of the tests in original_tests/."""\n\nfrom fairmark import check\n']
    for check in checks:
        options = f", weight={check.weight!r}" * (check.weight != 1)
        options += f", hint={_quoted(check.hint)}" * bool(check.hint)
        parts.append(
            f"\n@check({_quoted(check.task)}{options})\n"
            f"def test_{check.id}(adopted):\n"
            f'    ""{_quoted(check.title[:200])}""\n'
            f"    adopted({_quoted(check.test.id)})\n"
        )
    return "\n".join(parts)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
