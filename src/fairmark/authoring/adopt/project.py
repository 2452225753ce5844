"""Sorts the files of a folder into the solution, what students are given, and the tests."""

import ast
import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatch
from functools import cache
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from ...files import files_under
from ...runtime.code import SubmissionCode, is_skipped_path, is_source, module_of
from ...runtime.errors import UserError
from . import solution_regions

TEST_FILES = ("test*.py", "*_test.py", "*_tests.py")
SOLUTION_NAME = re.compile(
    r"(?i)(^|[/_])(solutions?|soln?s?|reference|ref|answers?|staff|instructor)($|[/_.])"
)
HIDDEN_NAME = re.compile(r"(?i)(^|[/_:]|(?<=Test))(hidden|private|secret)")
_STARTER_FOLDERS = ("starter", "starter_code", "skeleton", "template", "handout")
_TESTING = re.compile(rb"(?m)^(?:from|import) +(?:pytest|unittest|hypothesis|gradescope_utils)\b")


def read_folder(folder: Path) -> dict[str, Path]:
    """Its files, less links, virtual environments and what a build leaves."""
    files = files_under(folder)
    environments = tuple(name.removesuffix("pyvenv.cfg") for name in files if name.endswith("/pyvenv.cfg"))
    return {
        name: path
        for name, path in files.items()
        if not (
            name.startswith((*environments, "build/", "dist/")) or ".egg-info/" in name or path.is_symlink()
        )
        and not is_skipped_path(name.removeprefix("checks/").split("/")[:-1])
    }


@cache
def text_of(path: Path) -> str:
    try:
        return decode_source(path.read_bytes())
    except SyntaxError, UnicodeDecodeError:
        raise UserError(f"{path}: save it as UTF-8") from None


@cache
def tree_of(path: Path) -> ast.Module:
    try:
        return ast.parse(text_of(path))
    except SyntaxError as error:
        raise UserError(f"{path}:{error.lineno}: {error.msg}") from None


def quoted_words(trees: Iterable[ast.AST]) -> set[str]:
    """Each string in the code, cut at slashes and spaces, as a file's name would be found in a path."""
    strings = (n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant))
    short = (each for each in strings if isinstance(each, str) and len(each) < 200 and "\n" not in each)
    return {word for each in short for word in (each, *re.split(r"[/\\ ]", each))}


def is_named(file: str, words: set[str]) -> bool:
    return bool({PurePosixPath(file).name, PurePosixPath(file).stem} & words)


def is_in_named_folder(file: str, words: set[str]) -> bool:
    return not words.isdisjoint(file.split("/")[:-1]) or f"*{PurePosixPath(file).suffix}" in words


def reachable(start: Iterable[str], files: dict[str, Path]) -> set[str]:
    """`start`, and the files that these import or run by name, and so on."""
    code = SubmissionCode({name: path.read_bytes() for name, path in files.items() if is_source(name)})
    found, waiting = set(), list(start)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            words = quoted_words([tree_of(files[name])])
            beside = name.rpartition("/")[0]
            waiting += code.imports(name, anywhere=True, roots=[f"{beside}/"] if beside else [])
            waiting += [each for each in code if PurePosixPath(each).name in words - {"__init__.py"}]
            if re.search(r"import_module|__import__|run_module|['\"]-m['\"]", text_of(files[name])):
                waiting += [each for each in code if module_of(each) in words]
    return found


class Project:
    """After it is made, `marked`, `provided`, `solution_only` and `tests` hold each file that is kept."""

    def __init__(self, folder: Path, starter: Path | None, patterns: Collection[str] = ()) -> None:
        self.folder, self.everything = folder, read_folder(folder)
        self.notes: list[str] = []
        self.hidden_tests: set[tuple[str, ...]] = set()  # each as its file, any class, and its function
        self.starter = read_folder(starter) if starter else None
        self.files = dict(self.everything)
        self._use_solution_folder()
        self.test_files = [name for name, path in self.files.items() if _holds_tests(name, path, patterns)]
        if not self.test_files:
            raise UserError(f"{folder} has no tests: no file such as test_*.py defines any")
        self.test_folders = tuple({_test_folder(name) for name in self.test_files} - {""})
        above = {f"{each}/".removeprefix("./") for n in self.test_files for each in PurePosixPath(n).parents}
        conftests = [name for each in above if (name := f"{each}conftest.py") in self.files]
        used = reachable([*self.test_files, *conftests], self.files)
        own = {n for n in self.files if n.startswith(self.test_folders) and (n in used or is_source(n))}
        self.tests = {*self.test_files, *conftests, *own}
        self._sort_code(self._with_packages(used - self.tests) - self.tests)
        self._sort_data()

    def _use_solution_folder(self) -> None:
        """Tests often import by a bare name what is kept in a folder such as solution/."""
        tops = {name.partition("/")[0] for name in self.files if "/" in name}
        if self.starter is None and (given := next((n for n in _STARTER_FOLDERS if n in tops), None)):
            self.starter = read_folder(self.folder / given)
        self.files = {
            n: path for n, path in self.files.items() if n.partition("/")[0] not in _STARTER_FOLDERS
        }
        tests = [path for name, path in self.files.items() if _holds_tests(name, path, ())]
        imports = (re.findall(r"(?m)^\s*(?:from|import) +(\w+)", text_of(path)) for path in tests)
        wanted = {module for each in imports for module in each}

        def supplies(prefix: str) -> set[str]:
            inside = (name.removeprefix(prefix) for name in self.files if name.startswith(prefix))
            code = (name for name in inside if is_source(name) and not name.startswith(("test", "conftest")))
            return {module_of(name).partition(".")[0] for name in code} & wanted

        others = sorted(
            top for top in tops - wanted - {"src"} if not top.startswith("test") and supplies(f"{top}/")
        )
        named = [top for top in others if SOLUTION_NAME.search(top)]
        if not named and (supplies("") or not others):
            return
        if len(choices := named or others) > 1:
            raise UserError(f"the solution could be in any of {', '.join(choices)}; call its folder solution")
        prefix = f"{choices[0]}/"
        moved = {n.removeprefix(prefix): path for n, path in self.files.items() if n.startswith(prefix)}
        if self.starter is None and any(is_source(name) and name in self.files for name in moved):
            self.starter = {name: path for name, path in self.files.items() if not name.startswith(prefix)}
        self.files = {n: path for n, path in self.files.items() if n.partition("/")[0] not in others} | moved

    def _with_packages(self, code: set[str]) -> set[str]:
        """A package is kept whole."""
        packages = tuple(name.removesuffix("__init__.py") for name in code if name.endswith("/__init__.py"))
        return reachable(
            code | {n for n in self.files if is_source(n) and n.startswith(packages)}, self.files
        )

    def _sort_code(self, code: set[str]) -> None:
        if not code:
            raise UserError(f"the tests in {self.folder} import or run none of its other files")
        if self.starter is not None and not any(name in self.starter for name in code):
            self.notes.append(
                "The starter has none of the solution's files, so students write them from nothing."
            )
        imported = {each for name in code for each in reachable([name], self.files) - {name}}
        marked = {name: text for name in sorted(code) if (text := self._with_regions(name))}
        rest = sorted(
            code - marked.keys() - {n for n in code if "/" not in n and self._is_helper(n, imported, marked)}
        )
        self.tests |= code - marked.keys() - set(rest)
        absent = [name for name in rest if self.starter is not None and name not in self.starter]
        if self.starter is not None:
            fresh = [
                name
                for name in absent
                if tree_of(self.files[name]).body and not (marked and name in imported)
            ]
            marked |= {name: solution_regions.whole_file(text_of(self.files[name])) for name in fresh}
        elif not marked:
            texts = {name: solution_regions.every_function(text_of(self.files[name])) for name in rest}
            marked = {name: text for name, text in texts.items() if solution_regions.BEGIN in text}
            self.notes.append(
                "There are no solution markers and no --starter, so each function's body became a region. "
                "The rest of these files goes to students as it is."
            )
        if not marked:
            raise UserError(
                "there is nothing for students to write: no markers, and nothing that a starter lacks"
            )
        self.marked = dict(sorted(marked.items()))
        self.solution_only = [n for n in absent if n not in marked and tree_of(self.files[n]).body]
        self.provided = [name for name in rest if name not in marked and name not in self.solution_only]

    def _is_helper(self, name: str, imported: set[str], marked: dict[str, str]) -> bool:
        """A module beside the code that only the tests use."""
        if name in imported or (self.starter is not None and name in self.starter):
            return False
        is_withheld = bool(marked) and (self.starter is not None or bool(SOLUTION_NAME.search(name)))
        has_twin = bool(SOLUTION_NAME.search(name)) and len(self.files) > 1 and self._has_other_code(name)
        return is_withheld or has_twin or bool(_TESTING.search(self.files[name].read_bytes()))

    def _has_other_code(self, name: str) -> bool:
        return bool(reachable(self.test_files, self.files) - self.tests - reachable([name], self.files))

    def _with_regions(self, name: str) -> str | None:
        path = self.files[name]
        tree_of(path)
        try:
            if solution_regions.has_markers(text_of(path)):
                text = solution_regions.from_markers(text_of(path))
                if solution_regions.BEGIN in text:
                    return text
        except ValueError as error:
            raise UserError(f"{path}:{error}: this solution marker has no partner") from None
        if self.starter is None or name not in self.starter:
            return None
        try:
            text = solution_regions.from_starter(text_of(path), text_of(self.starter[name]))
        except SyntaxError as error:
            raise UserError(f"{self.starter[name]}:{error.lineno}: {error.msg}") from None
        return text if solution_regions.BEGIN in text else None

    def _sort_data(self) -> None:
        """A file goes to students if their code names it, and with the tests if those do."""
        code = [*self.marked, *self.provided, *self.solution_only]
        by_code = quoted_words(tree_of(self.files[name]) for name in code)
        by_tests = quoted_words(tree_of(self.files[name]) for name in self.tests)
        packages = tuple(name.removesuffix("__init__.py") for name in code if name.endswith("/__init__.py"))
        for name in (
            name for name in self.files if not is_source(name) and not name.endswith((".pyc", ".ipynb"))
        ):
            is_for_code = (
                is_named(name, by_code) or is_in_named_folder(name, by_code) or name.startswith(packages)
            )
            is_for_tests = is_named(name, by_tests) or is_in_named_folder(name, by_tests)
            is_given = name in self.starter if self.starter is not None else not HIDDEN_NAME.search(name)
            if name.startswith(self.test_folders) or name.lower() in (
                "readme.md",
                "requirements.txt",
                "pytest.ini",
            ):
                self.tests |= {name} if "/" in name else set()
            elif is_given and (is_for_code or (is_for_tests and self.starter is not None)):
                self.provided.append(name)
            elif is_for_code or is_for_tests:
                self.tests.add(name)

    def given_copy(self, name: str) -> Path:
        """Of a provided file. The starter's has the same code, and none of the solution's comments."""
        given = (self.starter or {}).get(name)
        if given and is_source(name):
            try:
                return given if _code_of(given) == _code_of(self.files[name]) else self.files[name]
            except UserError:
                return self.files[name]
        return self.files[name]

    def unused(self) -> list[str]:
        """The top-level folders and Python files of which nothing is kept."""
        kept = {self.files[name] for name in (*self.marked, *self.provided, *self.solution_only, *self.tests)}
        tops = {name: name.partition("/")[0] + "/" * ("/" in name) for name in self.everything}
        used = {tops[name] for name, path in self.everything.items() if path in kept}
        used |= {f"{each}/" for each in _STARTER_FOLDERS}
        return sorted({top for top in tops.values() if top not in used and top.endswith(("/", ".py"))})


def _code_of(path: Path) -> str:
    """Without its docstrings."""
    return re.sub(r'(?ms)^ *""".*?"""$\n?', "", ast.unparse(tree_of(path)))


def _holds_tests(name: str, path: Path, patterns: Collection[str]) -> bool:
    file = name.rpartition("/")[2]
    if not is_source(name) or not any(fnmatch(file, each) for each in (*TEST_FILES, *patterns)):
        return False
    is_usual = any(fnmatch(file, each) for each in ("test_*.py", "*_test.py", *patterns))
    text = text_of(path)
    defines = re.search(r"(?m)^\s*(?:async +)?def test|^class Test|^class .*TestCase", text)
    return bool(defines) and (is_usual or bool(re.search(r"\b(assert|unittest|pytest)", text)))


def _test_folder(name: str) -> str:
    """The outermost folder around a test file that is named as one for tests, if any."""
    found = re.match(r"(?i)(?:[^/]+/)*?(?:[^/]*_)?(?:tests?|testing|autograder|grading)(?:_[^/]*)?/", name)
    return found[0] if found else ""
