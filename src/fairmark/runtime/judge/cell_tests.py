"""Runs a test that was written as a notebook's cell, for otter or nbgrader, without editing it."""

import ast
import builtins
import contextlib
import doctest
import io
import random
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..notebooks.cells import parse_cell
from ..verdicts import CheckFailed, Raised, StudentError, fail, stand_in
from ..worker.magics import to_python
from .formatting import clip
from .handles import Handle, is_handle
from .student import Student

TEST_FILE = "<test>"
RESULT = "_fairmark_result"
TYPE_OF = "_fairmark_type"
_PLAIN_FILE = re.compile(r"\w[\w -]*\.(?:csv|tsv|txt|json)")  # no reader runs code that is in one
_NUMPY_SCALAR = re.compile(
    r"\bnp\.(?:(True|False)_|(?:u?int|float|complex)\d+\(([^()]*)\)|str_\(('[^']*')\))"
)


def run_cell_test(
    student: Student,
    notebook: str,
    source: str,
    *,
    output: str | None = None,
    setup: str = "",
    before: Sequence[str] = (),
    takes: Sequence[str] = (),
    sets: Sequence[str] = (),
    files: Path | None = None,
) -> float | None:
    """Run `source` on the names of the student's notebook. Gives its last expression, if that is a number.

    With `output`, it is a doctest: it must show that at its end, and nothing earlier. `setup` has the
    imports and helpers that it uses, and `before` the earlier tests whose effects it needs. `takes` are the
    names that come from the notebook, and `sets` those that the notebook's functions must see it change.
    It finds the course's files, and any in the folder `files`, in its working folder.
    """
    if (parse_cell(source) or [source])[0] != source:
        source = to_python(source)
    module = student.module(notebook)
    place = _Inside(student, module) if student.inside else _Outside(student, module, takes, sets, files)
    with place.prepared(setup, source):
        for earlier in before:
            with contextlib.suppress(Exception):
                place.run(earlier)
        student.printed()
        statements, result = ast.parse(source).body, None
        for statement in statements:
            student.trying(ast.get_source_segment(source, statement) or "")
            is_last = statement is statements[-1]
            if output is not None:
                shown = _run(place, ast.unparse(_Displayed().visit(statement)))
                _expect_output(shown, output if is_last else "")
            elif is_last and isinstance(statement, ast.Expr) and not source.rstrip().endswith(";"):
                _run(place, f"{RESULT} = ({ast.unparse(statement.value)})")
                result = place.get(RESULT)
            else:
                _run(place, ast.unparse(statement))
    return result if type(result) in (int, float) else None


def _run(place: "_Inside | _Outside", source: str) -> str:
    try:
        return place.run(source)
    except (CheckFailed, ImportError):
        raise
    except AssertionError as error:
        fail(clip(str(error).strip(), 1500) or "The test's assertion does not hold.")
    except StudentError:
        raise
    except NameError as error:
        raise stand_in(Raised(["NameError", "Exception"], str(error), [])) from None
    except Exception as error:
        fail(f"The test raised {type(error).__name__}: {clip(str(error), 1500)}")


def _expect_output(shown: str, expected: str) -> None:
    """As doctest compares, except that numpy's `np.True_` and `np.float64(1.5)` are `True` and `1.5`."""
    want, got = (
        _NUMPY_SCALAR.sub(lambda found: found[found.lastindex or 0], text and text.removesuffix("\n") + "\n")
        for text in (expected, shown)
    )
    if not doctest.OutputChecker().check_output(want, got, 0):
        texts = (f":\n{clip(text.rstrip(), 1000)}\n" if text else " nothing.\n" for text in (want, got))
        fail("This should show{}It showed{}".format(*texts).rstrip())


class _Displayed(ast.NodeTransformer):
    """Makes each expression statement show its value, as Python's prompt does."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        hook = ast.parse("__import__('sys').displayhook", mode="eval").body
        return ast.Expr(ast.Call(hook, [node.value], []))

    def visit_FunctionDef(self, node: ast.stmt) -> ast.stmt:
        return node

    visit_AsyncFunctionDef = visit_ClassDef = visit_FunctionDef


class _OwnTypes(ast.NodeTransformer):
    """`type(x)` must give the class of the object that a handle stands for."""

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id == "type" and len(node.args) == 1:
            node.func.id = TYPE_OF
        return node


def _type_of(value: Any) -> Any:
    if not is_handle(value):
        return type(value)
    base = value._fairmark.base
    is_librarys = base and base.__name__ == type(value).__name__
    return base if is_librarys else value._fairmark.worker.ask("getattr", value, "__class__")


class _Inside:
    """The test runs in the worker, among the notebook's own names."""

    def __init__(self, student: Student, module: Any) -> None:
        self.student, self.module = student, module

    @contextlib.contextmanager
    def prepared(self, setup: str, source: str) -> Iterator[None]:
        self.run(setup)
        yield

    def run(self, source: str) -> str:
        self.student.run_inside(source, self.module, TEST_FILE)
        return self.student.printed()

    def get(self, name: str) -> Any:
        return getattr(self.module, name)


class _Outside:
    """The test runs in the judge, and only the names that it takes from the notebook reach the worker."""

    def __init__(
        self, student: Student, module: Any, takes: Sequence[str], sets: Sequence[str], files: Path | None
    ) -> None:
        student.transparent()
        self.student, self.files = student, files
        self.names = _NotebookNames(module, takes)
        self.sets = sets

    @contextlib.contextmanager
    def prepared(self, setup: str, source: str) -> Iterator[None]:
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.chdir(folder),
            warnings.catch_warnings(action="ignore"),
        ):
            self._fill(Path(folder), f"{setup}\n{source}")
            sys.path.insert(0, folder)
            try:
                _seed_generators()
                self.run(setup)
                for name in self.names.takes:  # `import *` may have brought the same names
                    self.names.pop(name, None)
                self.names.sets = self.sets
                yield
            finally:
                sys.path.remove(folder)
                sys.path_importer_cache.pop(folder, None)
                if pyplot := sys.modules.get("matplotlib.pyplot"):
                    pyplot.close("all")

    def _fill(self, folder: Path, source: str) -> None:
        """The course's files that the test may use, and plain text that it names and the notebook wrote."""
        contents = self.student.given_files()
        if self.files:
            found = (path for path in self.files.rglob("*") if path.is_file())
            contents |= {path.relative_to(self.files).as_posix(): path for path in found}
        imported = (
            each for name, each in contents.items() if name.endswith(".py") and isinstance(each, bytes)
        )
        text = "\n".join([source, *(each.decode(errors="replace") for each in imported)])
        contents = {n: c for n, c in contents.items() if n.endswith(".py") or _may_name(text, n)}
        named = {node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)}
        for name in named - contents.keys():
            if isinstance(name, str) and _PLAIN_FILE.fullmatch(name):
                with contextlib.suppress(OSError):
                    contents[name] = bytes(self.student.read(name))
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.read_bytes())

    def run(self, source: str) -> str:
        printed = _InterleavedOutput(self.student)
        with contextlib.redirect_stdout(printed):
            exec(
                compile(_OwnTypes().visit(ast.parse(source)), TEST_FILE, "exec", dont_inherit=True),
                self.names,
            )
        for seeding in re.findall(r"(?m)^(?:[\w.]+\.)?(?:manual_)?seed\(\d+\)$", source):
            with contextlib.suppress(
                StudentError
            ):  # the student's functions draw from the worker's generators
                self.student.evaluate(seeding)
        printed.write("")
        return printed.getvalue()

    def get(self, name: str) -> Any:
        return self.names[name]


def _may_name(text: str, file: str) -> bool:
    """By its folder, or by its kind, since a name may be built from parts."""
    return file.partition("/")[0] in text or Path(file).suffix in text


def _seed_generators() -> None:
    """A test that draws without a seed gives every student the same numbers."""
    import numpy as np

    random.seed(0)
    np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


class _InterleavedOutput(io.StringIO):
    """What the test prints, with what the student's code printed in its place."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def write(self, text: str) -> int:
        super().write(self.student.printed())
        return super().write(text)


class _NotebookNames(dict[str, Any]):
    """The test's globals. A name that it has not set itself is fetched from the notebook."""

    def __init__(self, module: Any, takes: Sequence[str]) -> None:
        super().__init__(__name__="__main__", display=lambda *args, **options: None)
        self.update({TYPE_OF: _type_of, "dir": self._dir})
        self.module, self.takes = module, takes
        self.sets: Sequence[str] = ()

    def _dir(self, *objects: Any) -> list[str]:
        return (
            sorted({*self, *Handle.__getattr__(self.module, "__dir__")()}) if not objects else dir(*objects)
        )

    def __missing__(self, name: str) -> Any:
        if name not in self.takes and hasattr(builtins, name):
            raise KeyError(name)
        try:
            value = getattr(self.module, name)
        except AttributeError:
            raise KeyError(name) from None
        return self.setdefault(name, value)

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or hasattr(self.module, str(name))

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        if name in self.sets:
            setattr(self.module, name, value)

    def __delitem__(self, name: str) -> None:
        self[name]
        super().__delitem__(name)
        if name in self.sets:
            delattr(self.module, name)
