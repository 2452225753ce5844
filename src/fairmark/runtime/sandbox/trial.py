"""Tries the real sandbox before any submission is given to it."""

import os
import socket
import sysconfig
from collections.abc import Callable
from pathlib import Path


def try_from_inside(folder: str, forbidden: str, named: list[str]) -> str:
    """What is wrong with the sandbox that this process has entered, or "" if nothing is."""
    own = Path(folder, "file")
    libraries = [sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), *named]
    needed: dict[str, Callable[[], object]] = {
        f"write in {os.path.dirname(os.path.dirname(folder))}": own.touch,
        "be served by its supervisor, which must be allowed to read its memory": lambda: own.chmod(0o600),
        "read /proc/self": Path("/proc/self/stat").read_bytes,
        **{f"read {path}": _lister(path) for path in libraries if os.path.isdir(path)},
    }
    refused: dict[str, Callable[[], object]] = {
        "read a file outside its folder": Path(forbidden).read_bytes,
        "change a file outside its folder": lambda: os.chmod(forbidden, 0o600),
        "signal another process": lambda: os.kill(os.getppid(), 0),
        "open a datagram socket": lambda: socket.socket(type=socket.SOCK_DGRAM),
    }
    for action, attempt in (needed | refused).items():
        try:
            attempt()
        except OSError as error:
            if action in needed:
                return f"confined code cannot {action} ({error.strerror})"
        else:
            if action in refused:
                return f"confined code can {action}"
    return ""


def _lister(path: str) -> Callable[[], object]:
    return lambda: os.scandir(path).close()
