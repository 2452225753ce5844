"""Listing a folder's files, and writing a file so that a kill cannot leave it half done."""

import contextlib
import errno
import os
import secrets
from pathlib import Path

from .runtime.errors import UserError

LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # what looking at a folder leaves in it


def files_in(folder: Path) -> dict[str, Path]:
    """Every file under `folder`, by its relative POSIX path, in order."""
    found = {
        Path(parent, name).relative_to(folder).as_posix(): Path(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if name not in LITTER
    }
    return dict(sorted(found.items()))


def files_under(folder: Path, prefix: str = "") -> dict[str, Path]:
    """As `files_in`, without caches, dot-files and editors' backups, and with `prefix` before each name."""
    return {
        prefix + name: path
        for name, path in files_in(folder).items()
        if not any(part.startswith((".", "__pycache__")) or part.endswith("~") for part in name.split("/"))
    }


def read_text(path: Path) -> str:
    """A text file that a person saved, in whichever encoding."""
    from charset_normalizer import from_path

    return str(from_path(path).best() or "").removeprefix("\ufeff")


def write_atomically(path: Path, content: bytes, *, durable: bool = False) -> None:
    """Readers see the old file or the new one. `durable` is for what a power cut must not take."""
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        advice = "the disk is full. Make room and run this again" if is_full else error.strerror
        raise UserError(f"cannot write {path}: {advice}; what was finished is kept") from None
