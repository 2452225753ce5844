"""The copy of a project's tests that students get: without the hidden tests, and what only those use."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ...runtime.code import is_source
from .project import HIDDEN_NAME, is_in_named_folder, is_named, quoted_words, reachable, text_of, tree_of


@dataclass
class _Definition:
    file: str
    owner: _Definition | None  # its class
    names: set[str]
    lines: range  # with the comments above it


def _definitions(
    file: str, lines: list[str], block: list[ast.stmt], owner: _Definition | None = None
) -> Iterator[_Definition]:
    for node in block:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names = {node.name}
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = {each.asname or each.name.partition(".")[0] for each in node.names}
        else:
            names = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        start = next(iter(getattr(node, "decorator_list", ())), node).lineno - 1
        while start and lines[start - 1].lstrip().startswith("#"):
            start -= 1
        yield (own := _Definition(file, owner, names, range(start, node.end_lineno or 0)))
        if isinstance(node, ast.ClassDef):
            yield from _definitions(file, lines, node.body, own)


def public_copies(files: dict[str, Path], public: set[str], hidden: set[tuple[str, ...]]) -> dict[str, bytes]:
    """`public` are the files with a public test. Each of `hidden` is a file, any class, and a function."""
    sources = {name: path for name, path in files.items() if is_source(name)}
    folders = {parent for name in public for parent in PurePosixPath(name).parents}
    around = (name for name in sources if name.endswith(("conftest.py", "__init__.py")))
    start = {*public, *(name for name in around if PurePosixPath(name).parent in folders)}
    lines = {name: text_of(path).split("\n") for name, path in sources.items()}
    gone = {
        name: set() if name in reachable(start, sources) else set(range(len(lines[name]))) for name in sources
    }
    found = [
        each for name in sources for each in _definitions(name, lines[name], tree_of(sources[name]).body)
    ]
    for each in found:
        steps = (*each.owner.names, *each.names) if each.owner else tuple(each.names)
        if (each.file, *steps) in hidden:
            gone[each.file].update(each.lines)
    for each in (each for each in found if not each.owner):  # a class that had only hidden tests
        tests = [m for m in found if m.owner is each and any(name.startswith("test") for name in m.names)]
        if tests and all(member.lines[0] in gone[each.file] for member in tests):
            is_base = any(
                re.search(rf"class .*\(.*\b{name}\b", text_of(sources[each.file])) for name in each.names
            )
            gone[each.file].update(() if is_base else each.lines)
    while _remove_what_only_hidden_tests_use(found, lines, gone):
        pass
    texts = {
        name: _without(lines[name], gone[name]) for name in sources if len(gone[name]) < len(lines[name])
    }
    needed = _still_needed(start, texts)
    shown = quoted_words(ast.parse(texts[name]) for name in needed)
    withheld = quoted_words(map(tree_of, sources.values())) - shown
    data = [
        name
        for name in files.keys() - sources.keys()
        if is_named(name, shown)
        or (is_in_named_folder(name, shown) and not is_named(name, withheld) and not HIDDEN_NAME.search(name))
    ]
    return {name: texts[name].encode() for name in sorted(needed)} | {
        n: files[n].read_bytes() for n in sorted(data)
    }


def _remove_what_only_hidden_tests_use(
    found: list[_Definition], lines: dict[str, list[str]], gone: dict[str, set[int]]
) -> bool:
    """Says whether there was anything. A name counts as used wherever the word appears."""

    def words(file: str, numbers: Iterator[int] | range | set[int]) -> Counter[str]:
        return Counter(word for number in numbers for word in re.findall(r"\w+", lines[file][number]))

    removed = {word for file in lines for word in words(file, gone[file])}
    kept = {file: words(file, set(range(len(lines[file]))) - gone[file]) for file in lines}
    for each in found:
        is_hook = any(re.match(r"(?i)test|set_?up|tear_?down|pytest|__", name) for name in each.names)
        text = "\n".join(lines[each.file][number] for number in each.lines)
        if is_hook or each.lines[0] in gone[each.file] or not each.names & removed or "autouse" in text:
            continue
        own = words(each.file, set(each.lines) - gone[each.file])
        is_import = re.search(r"(?m)^(from|import) ", text)
        where = [kept[each.file]] if is_import else kept.values()
        if all(sum(counts[name] for counts in where) == own[name] for name in each.names):
            gone[each.file].update(each.lines)
            return True
    return False


def _without(lines: list[str], gone: set[int]) -> str:
    """A class that is left with no body gets `pass`."""
    kept = [line for number, line in enumerate(lines) if number not in gone]
    text = re.sub(r"(?m)^(class .*:)\n+(?=\S|\Z)", r"\1\n    pass\n\n\n", "\n".join([*kept, ""]))
    return re.sub(r"\n{4,}", "\n\n\n", text).rstrip("\n") + "\n" if gone else "\n".join(lines)


def _still_needed(start: set[str], texts: dict[str, str]) -> set[str]:
    """A helper whose last mention went with the hidden tests goes too."""
    needed = start & texts.keys()
    while True:
        words = set(re.findall(r"\w+", "\n".join(texts[name] for name in needed)))
        named = {name for name in texts if PurePosixPath(name.removesuffix("/__init__.py")).stem in words}
        if named <= needed:
            return needed
        needed |= named
