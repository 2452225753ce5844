"""One submission's worth of work. It carries its files, so it needs no shared disk."""

import platform
import re
from functools import cache

import msgspec

from ..course.layout import Course
from ..judge.code import is_code, read_code

__all__ = ["Job", "is_code", "pins", "read_code", "versions"]


class Job(msgspec.Struct, kw_only=True):
    student: str
    files: dict[str, bytes]
    tasks: tuple[str, ...] = ()  # all, if empty
    stop_at_loss: bool = False  # leave the checks after the first lost mark `not_attempted`
    reveal: bool = False  # keep the details of hidden checks
    cpu_share: float = 1.0  # scales each check's CPU cap


def pins(course: Course | None = None) -> dict[str, str]:
    """The libraries that marks depend on, each with its pinned version or ""."""
    text = (course or Course.bundled()).requirements.read_text("utf-8-sig").partition("# Instructors only")[0]
    return dict(re.findall(r"(?m)^(\w[\w.-]*)(?:\[.*?\])?(?: *== *([\w.]+))?", text))


@cache
def versions(course: Course | None = None) -> dict[str, str]:
    """Of Python, fairmark and the pinned libraries, as installed. `2.1+cpu` counts as `2.1`."""
    from importlib import metadata

    found = {"python": platform.python_version()}
    for name in ["fairmark", *pins(course)]:
        try:
            found[name] = metadata.version(name).partition("+")[0]
        except metadata.PackageNotFoundError:
            found[name] = "absent"
    return found
