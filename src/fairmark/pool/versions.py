"""The versions of Python and of the libraries that marks depend on."""

import platform
import re
from functools import cache

from ..course.layout import Course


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
