"""Small operations on students' text, such as making it fit to show in a terminal, a page or XML."""

import re
from collections.abc import Iterable
from itertools import takewhile

# Controls but for tab and newline; line and paragraph separators; bidi overrides and isolates;
# surrogates; and the two non-characters that XML forbids.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out, as Python escapes, the characters that would act on a display or break an encoder."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """As `printable`, for a line of a terminal, where a newline in a name could pass for a line of ours."""
    return printable(text).replace("\n", "\\n")


def common_prefix(texts: Iterable[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return "".join(column[0] for column in columns)
