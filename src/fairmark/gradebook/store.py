"""The output folder: where each thing is kept, and how its records are read and written."""

import contextlib
import hashlib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import msgspec

from ..files import write_atomically
from ..runtime.errors import UserError

FORMAT = 1
PRIVATE = "private"
MARKS = "marks.csv"
MANUAL = "manual.csv"
REPORT = "report.html"


class Versioned(msgspec.Struct, kw_only=True):
    format: int = FORMAT


def write_record(path: Path, record: Versioned) -> None:
    write_atomically(path, msgspec.json.encode(record))


def read_stored[Stored: Versioned](path: Path, kind: type[Stored]) -> Stored | None:
    """None if the file is absent or damaged."""
    try:
        content = path.read_bytes()
        if (version := msgspec.json.decode(content, type=Versioned).format) > FORMAT:
            raise UserError(f"{path} has format {version}, which needs a newer fairmark")
        return msgspec.json.decode(content, type=kind)
    except FileNotFoundError, NotADirectoryError, msgspec.DecodeError, UnicodeDecodeError:
        return None


@contextlib.contextmanager
def locked(out: Path) -> Iterator[None]:
    """Hold the folder against other commands. The system lets go if this process is killed."""
    from filelock import FileLock, Timeout

    (out / PRIVATE).mkdir(mode=0o700, parents=True, exist_ok=True)
    (out / PRIVATE).chmod(0o700)  # a copied folder may have lost it
    try:
        held = FileLock(out / PRIVATE / "lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"another fairmark is working on {out}; wait for it to finish") from None
    with held:
        yield


def digest(value: Any) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value, order="deterministic")).hexdigest()[:24]


def stems(students: Collection[str]) -> dict[str, str]:
    """A file name for each id: the id itself, unless some file system would refuse or confuse it."""

    def folded(student: str) -> str:
        return unicodedata.normalize("NFC", student).casefold()

    def stem(student: str) -> str:
        safe = "".join(
            c if unicodedata.category(c)[0] in "LMN" or c in " ._-@+,'()" else "_" for c in student
        )
        safe = safe.encode()[:150].decode(errors="ignore").strip(". ")
        return safe if safe == student and uses[folded(student)] == 1 else f"{safe}~{digest(student)[:8]}"

    uses = Counter(map(folded, students))
    return {student: stem(student) for student in students}


def save_code(out: Path, student: str, files: dict[str, bytes]) -> None:
    write_atomically(_code_path(out, student), msgspec.msgpack.encode(files))


def drop_code(out: Path, student: str) -> None:
    _code_path(out, student).unlink(missing_ok=True)


def code_of(out: Path, student: str) -> dict[str, bytes]:
    """The files that were marked, by name; none for a student who handed nothing in."""
    path = _code_path(out, student)
    return msgspec.msgpack.decode(path.read_bytes(), type=dict[str, bytes]) if path.exists() else {}


def _code_path(out: Path, student: str) -> Path:
    return out / PRIVATE / "code" / f"{digest(student)}.msgpack"
