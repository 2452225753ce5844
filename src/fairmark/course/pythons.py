"""Finds the Pythons on this machine. uv's own search stops at a pyenv shim that is not active."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from packaging.version import Version

from .requirements import Requirements, minor_version

PROBE = """import platform, sysconfig
if platform.python_implementation() == "CPython" and not sysconfig.get_config_var("Py_GIL_DISABLED"):
    print(platform.python_version())"""


def pythons_for(needs: Requirements, preferred: str = "") -> Iterator[tuple[str, str]]:
    """A (version, executable) for each allowed minor version: the running one, and then the newest first.

    Within a minor version, the `preferred` full version wins. Others are looked for only when asked for.
    """
    running, tried = platform.python_version(), set()
    if needs.allows(running) and preferred in ("", running):
        tried.add(minor_version(running))
        yield running, sys.executable
    found = {version: path for path in _candidates() if (version := _version_of(path))}
    found[running] = sys.executable
    for version in sorted(found, key=lambda each: (each == preferred, Version(each)), reverse=True):
        if needs.allows(version) and minor_version(version) not in tried:
            tried.add(minor_version(version))
            yield version, found[version]


def _candidates() -> list[str]:
    home = Path.home()
    managed = [
        Path(os.environ.get("PYENV_ROOT") or home / ".pyenv", "versions"),
        Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or home / ".local/share/uv/python"),
    ]
    folders = [Path(each) for each in os.get_exec_path()]
    folders += [each for root in managed for each in root.glob("*/bin")]
    named = (path for folder in folders for path in folder.glob("python3.*"))
    recent = (path for path in named if re.fullmatch(r"python3\.(1[3-9]|[2-9]\d)(\.exe)?", path.name))
    return list(dict.fromkeys(os.path.realpath(path) for path in recent))


def _version_of(executable: str) -> str:
    """ "" if it does not run."""
    try:
        run = subprocess.run([executable, "-I", "-c", PROBE], capture_output=True, text=True, timeout=30)
    except OSError, subprocess.TimeoutExpired:
        return ""
    return run.stdout.strip().rstrip("+") if run.returncode == 0 else ""
