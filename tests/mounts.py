"""Lets an ordinary user run a Python that lives in root's home, inside a private mount namespace."""

import shlex
import sys
from pathlib import Path

from fairmark.course.layout import PACKAGE


def open_way_to(*folders):
    """Shell lines that let any user reach this Python, fairmark and `folders`, and nothing beside them."""
    named = [Path(path) for path in (sys.base_prefix, sys.prefix, PACKAGE.parents[1], *folders)]
    paths = sorted({*named, *(path.resolve() for path in named)})  # pyenv's folder may be a link
    closed = {folder for path in paths for folder in path.parents if not folder.stat().st_mode & 0o001}
    outermost = sorted(folder for folder in closed if not closed & set(folder.parents))
    quoted = dict(enumerate((shlex.quote(str(path)) for path in paths), 3))
    return [
        *(f"exec {number}<{path}" for number, path in quoted.items()),
        *(f"mount -t tmpfs -o mode=755 none {shlex.quote(str(folder))}" for folder in outermost),
        *(
            f"[ -e {path} ] || (mkdir -p {path} && mount -c --bind /proc/self/fd/{number} {path})"
            for number, path in quoted.items()
        ),
        *(f"exec {number}<&-" for number in quoted),
    ]
