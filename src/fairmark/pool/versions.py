"""The versions of Python, of fairmark and of the libraries that marks depend on."""

import hashlib

from ..course.environment import Environment
from ..course.layout import PACKAGE, Assignment
from ..course.requirements import RUNTIME_LIBRARIES, requirements_of

MARKING_CODE = ("course", "pool", "runtime")


def versions(assignment: Assignment, environment: Environment) -> dict[str, str]:
    """As each result records them."""
    names = sorted({*requirements_of(assignment).names, *RUNTIME_LIBRARIES} & environment.installed.keys())
    return {
        "python": environment.python,
        "fairmark": Environment.running().installed.get("fairmark", "absent"),
        **{name: environment.installed[name] for name in names},
    }


def fingerprint(assignment: Assignment, environment: Environment) -> dict[str, str]:
    """Two checkouts of fairmark can differ under one version number, so its code is compared too."""
    code = hashlib.sha256()
    for path in sorted(path for folder in MARKING_CODE for path in (PACKAGE / folder).rglob("*.py")):
        code.update(path.read_text(encoding="utf-8").encode())
    return versions(assignment, environment) | {"fairmark's code": code.hexdigest()[:8]}
