"""Known-wrong and known-right solutions, written as small edits to the reference."""

import ast
import re
import textwrap
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..course.layout import Assignment
from ..course.notebooks import with_source
from ..runtime.errors import UserError
from ..runtime.notebooks.cells import cell_name, is_notebook, parse_cell, read_cells
from ..runtime.rubric import Table, line_of, locate


class Edit(Table):
    file: str
    old: str | None = None
    new: str | None = None
    function: str | None = None
    code: str | None = None


class Right(Table):
    name: str
    edits: list[Edit]
    about: str = ""


class Wrong(Right, kw_only=True):
    fails: list[str] = []  # every check that it fails, by id
    depends_on_data: list[str] = []  # those in `fails` that it may pass on real data
    loses: list[str] = []  # tasks that it costs marks, beside those of the checks in `fails`
    deserves_zero: bool = False  # it is no attempt at the task, so it may score what a blank does


class Equivalent(Table):
    """Mutants that no behaviour in the handout could tell from the reference."""

    file: str
    old: str
    reason: str
    new: str | list[str] = []  # each mutant of the line that the reason holds for
    sample_only: bool = False  # real data must kill it

    @property
    def changes(self) -> list[str]:
        listed = [self.new] if isinstance(self.new, str) else self.new
        return [line.strip() for line in listed if line.strip()]


class _VariantsFile(Table):
    wrong: list[Wrong] = []
    right: list[Right] = []
    equivalent: list[Equivalent] = []


@dataclass
class Variants:
    edited: list[tuple[Right, str]] = field(default_factory=list)  # each with its file and line
    folders: list[Path] = field(default_factory=list)  # whole right solutions
    equivalents: list[Equivalent] = field(default_factory=list)

    @property
    def name_checks(self) -> bool:
        return any(isinstance(variant, Wrong) and variant.fails for variant, _ in self.edited)


def load_variants(assignment: Assignment) -> Variants:
    folder = assignment.grader / "variants"
    variants = Variants(
        folders=[
            each
            for each in sorted(folder.glob("*/"))
            if any(path.suffix in (".py", ".ipynb") for path in each.rglob("*"))
        ]
    )
    names = {path.name for path in variants.folders}
    task_ids = {task.id for task in assignment.rubric.tasks}
    for path in sorted(folder.glob("*.toml")):
        try:
            listed = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), _VariantsFile)
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise UserError(f"{path}: {error}") from None
        except msgspec.ValidationError as error:
            raise UserError(f"{locate(path, str(error))}: {error}") from None
        for variant in [*listed.wrong, *listed.right]:
            place = line_of(path, f'"{variant.name}"')
            if variant.name in names:
                raise UserError(f"{place}: another variant is called {variant.name!r}")
            if isinstance(variant, Wrong) and not (variant.fails or variant.loses):
                raise UserError(f"{place}: a wrong variant needs `fails`, the checks that it fails")
            if isinstance(variant, Wrong) and not task_ids.issuperset(variant.loses):
                raise UserError(f"{place}: `loses` must name tasks of the rubric, not {variant.loses}")
            names.add(variant.name)
            variants.edited.append((variant, place))
        for equivalent in listed.equivalent:
            if not equivalent.reason.strip():
                raise UserError(f"{path}: the equivalent of {equivalent.old!r} needs a reason")
            variants.equivalents.append(equivalent)
    return variants


def apply_edits(sources: dict[str, bytes], edits: list[Edit]) -> dict[str, bytes]:
    edited = dict(sources)
    for edit in edits:
        match edit:
            case Edit(old=None, new=None, function=None, code=str(code)):
                text = code
            case _ if edit.file not in edited:
                raise UserError(f"no file {edit.file}; there are {', '.join(edited)}")
            case _ if is_notebook(edit.file):
                text = _edit_one_cell(edited[edit.file], edit)
            case Edit(old=str(old), new=str(new), function=None, code=None):
                text = edited[edit.file].decode()
                if text.count(old) != 1:
                    raise UserError(f"{edit.file} has {old!r} {text.count(old)} times, not once")
                text = text.replace(old, new)
            case Edit(old=None, new=None, function=str(function), code=str(code)):
                text = _replace_function(edited[edit.file].decode(), function, code)
            case _:
                raise UserError("an edit has `old` and `new`, or `function` and `code`, or `code` alone")
        edited[edit.file] = text.encode()
    if edited == sources:
        raise UserError("its edits change nothing")
    return edited


def _edit_one_cell(notebook: bytes, edit: Edit) -> str:
    """The edit is made in the one code cell that has its `old` text, or that defines its function."""
    outermost = re.escape((edit.function or "").partition(".")[0])
    wanted = rf"(?m)^(?:def|class) {outermost}\b" if edit.old is None else re.escape(edit.old)
    cells = [cell for cell in read_cells(notebook) if cell.kind == "code" and re.search(wanted, cell.source)]
    if len(cells) != 1:
        raise UserError(f"{edit.file} has {edit.old or edit.function!r} in {len(cells)} cells, not one")
    name = cell_name(edit.file, cells[0].number)
    new = apply_edits({name: cells[0].source.encode()}, [msgspec.structs.replace(edit, file=name)])[name]
    return with_source(notebook, cells[0].id, new.decode()).decode()


def _replace_function(source: str, dotted_name: str, code: str) -> str:
    """The old decorators stay, unless `code` starts with anything but the definition."""
    try:
        body = ast.parse((parse_cell(source) or [source])[0]).body
    except SyntaxError as error:
        raise UserError(f"an earlier edit broke line {error.lineno}: {error.msg}") from None
    for name in dotted_name.split("."):
        found = [
            node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name
        ]
        if len(found) != 1:
            raise UserError(f"{dotted_name} is defined {len(found)} times, not once")
        node, body = found[0], found[0].body
    code = textwrap.dedent(code).strip("\n") + "\n"
    first = node if re.match(r"def |class ", code) else next(iter(node.decorator_list), node)
    lines = source.split("\n")
    new = textwrap.indent(code, " " * node.col_offset)
    return "\n".join([*lines[: first.lineno - 1], new, *lines[node.end_lineno :]])
