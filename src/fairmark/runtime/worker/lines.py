"""Records which lines of a submission run. The judge uses them for feedback, and never for a mark.

Only the submission's own code is watched, and each line reports once and is then switched off, so loops and
libraries run at full speed.
"""

import contextlib
import inspect
import os
import sys
from importlib import machinery
from types import CodeType

TOOL = 4  # an id that Python reserves for no debugger, profiler or coverage tool
MAX_REPORT = 1 << 16  # characters in one report

_hits: list[tuple[CodeType, int]] = []  # since the last report
_spent: dict[int, CodeType] = {}  # code in which some lines have been switched off, by `id`
_from_programs: list[str] = []
_folder = ""


def install(folder: str) -> None:
    """Watch the functions of every module that is imported from `folder`."""
    global _folder
    _folder = os.path.join(folder, "")
    with contextlib.suppress(ValueError):  # the id is taken, and the feedback does without lines
        sys.monitoring.use_tool_id(TOOL, "fairmark")
        sys.monitoring.register_callback(TOOL, sys.monitoring.events.LINE, _note)
        sys.path_hooks.insert(0, _finder)
        sys.path_importer_cache.pop(os.path.abspath(folder), None)  # `python -c` may have looked there


def watch(code: CodeType, top_level: bool = False) -> None:
    """Watch the functions that `code` defines and, with `top_level`, its own lines too."""
    if top_level or code.co_flags & inspect.CO_NEWLOCALS:
        _switch(code, sys.monitoring.events.LINE)
    for constant in code.co_consts:
        if type(constant) is CodeType:
            watch(constant)


def restart() -> None:
    """Have every line report again. Call it before each check that a process serves."""
    report()
    while _spent:  # `restart_events` would make every library's code be prepared anew too
        _switch(code := _spent.popitem()[1], 0)
        _switch(code, sys.monitoring.events.LINE)


def report() -> str:
    """The lines that have run for the first time since the last report, as `NUMBER FILE` on a line each."""
    if not (_hits or _from_programs):
        return ""
    hits, parts = _hits[:], _from_programs[:]
    del _hits[: len(hits)], _from_programs[:]  # another thread may be adding to them
    _spent.update((id(code), code) for code, _ in hits)
    parts += [f"{line} {code.co_filename.removeprefix(_folder)}\n" for code, line in hits]
    return "".join(parts)[:MAX_REPORT]


def add_report(text: bytes) -> None:
    """Pass on the report of a program that this process has run."""
    _from_programs.append(text.decode(errors="replace"))


def _note(code: CodeType, line: int) -> object:
    _hits.append((code, line))
    return sys.monitoring.DISABLE


def _switch(code: CodeType, events: int) -> None:
    if _folder and sys.monitoring.get_tool(TOOL) == "fairmark":
        sys.monitoring.set_local_events(TOOL, code, events)


class _WatchingLoader(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType | None:
        if code := super().get_code(fullname):
            watch(code)
        return code


def _finder(path: str) -> machinery.FileFinder:
    if not (os.path.join(os.path.abspath(path), "").startswith(_folder) and os.path.isdir(path)):
        raise ImportError(f"{path} is not one of the submission's folders")
    return machinery.FileFinder(
        path,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_WatchingLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
