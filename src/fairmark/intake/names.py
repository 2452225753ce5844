"""The names that a file may have had before an LMS, a browser or an editor changed it."""

import re
from collections.abc import Iterator

_COPY = r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d\d?| ?\(\d+\)|(?: -)? copy(?: \d+)?| \d\d?"
_COPY_MARK = re.compile(rf"(?<=.)(?:{_COPY})(?=\.\w+$)", re.I)
_SECOND_SUFFIX = re.compile(r"\.py(\.py|\.txt)?$", re.I)


def is_python(name: str) -> bool:
    return bool(_SECOND_SUFFIX.search(name))


def earlier_names(name: str) -> Iterator[str]:
    """The name itself, and then with one mark after another taken off: `a-1 (2).py.txt` ends as `a.py`.

    These are only guesses, since `fold-1.csv` may be just what its author called it.
    """
    yield name
    name = _SECOND_SUFFIX.sub(".py", name)
    for _ in range(4):
        yield name
        name = _COPY_MARK.sub("", name)
