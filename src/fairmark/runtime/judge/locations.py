"""Which of the student's functions a wrong answer is laid to, when no exception points at one."""

import re

from ..verdicts import Place

_STUB = re.compile(r'def (\w+)\(|raise NotImplementedError\("Task ([^"]*)"\)')


def place_of_task(
    task: str, called: list[Place], blanks: dict[str, bytes], files: dict[str, bytes]
) -> list[Place]:
    """The task's own function, and not a getter that the check called after it to see what it did."""
    own = {(file, name) for file, blank in blanks.items() for name in _stubs(blank, task)}
    if of_task := [place for place in called if (place[0], place[2]) in own]:
        return of_task[-1:]
    if len(own) == 1:  # a probe called it
        ((file, name),) = own
        start = re.compile(rb"\s*def +%s\b" % name.encode())
        lines = [n for n, line in enumerate(files.get(file, b"").splitlines(), 1) if start.match(line)]
        if len(lines) == 1:
            return [(file, lines[0], name)]
    return called[-1:]


def _stubs(blank: bytes, task: str) -> set[str]:
    names, function = set(), ""
    for name, tasks in _STUB.findall(blank.decode(errors="replace")):
        function = name or function
        if task in tasks.split(", "):
            names.add(function)
    return names
