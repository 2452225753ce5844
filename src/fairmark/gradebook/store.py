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

FORMAT = 2
PRIVATE = "private"
MARKS = "marks.csv"
MANUAL = "manual.csv"
REPORT = "report.html"
SETTINGS = "settings.json"


class Versioned(msgspec.Struct, kw_only=True):
    format: int = FORMAT


class Settings(Versioned, kw_only=True):
    """Written before any marking, so that a run which is resumed has the same seed and options."""

    assignment: str
    seed: int
    options: dict[str, str] = {}  # by name, as on the command line
    accepted_data: str = ""  # the digest of a data set that may differ from the skeletons'


def recall(out: Path) -> Settings | None:
    path = out / PRIVATE / SETTINGS
    if (settings := read_stored(path, Settings)) is None and path.exists():
        raise UserError(f"{path} is damaged; restore it, or mark into a new folder")
    return settings


def remember(out: Path, settings: Settings) -> None:
    path, content = out / PRIVATE / SETTINGS, msgspec.json.encode(settings)
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content, durable=True)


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
    with contextlib.ExitStack() as held:
        with _turn(out):
            if not _hold(out, held):
                raise UserError(f"another fairmark is working on {out}; wait for it to finish")
        yield


@contextlib.contextmanager
def locked_briefly(out: Path) -> Iterator[bool]:
    """Hold the folder if it is free, and say whether it was. Commands wait for this, and are not refused."""
    with _turn(out), contextlib.ExitStack() as held:
        yield _hold(out, held)


def _turn(out: Path) -> contextlib.AbstractContextManager[object]:
    from filelock import FileLock

    (out / PRIVATE).mkdir(mode=0o700, parents=True, exist_ok=True)
    (out / PRIVATE).chmod(0o700)  # a copied folder may have lost it
    return FileLock(out / PRIVATE / "lock-turn")


def _hold(out: Path, stack: contextlib.ExitStack) -> bool:
    from filelock import FileLock, Timeout

    try:
        stack.enter_context(FileLock(out / PRIVATE / "lock").acquire(blocking=False))
    except Timeout:
        return False
    return True


def digest(value: Any) -> str:
    return _digest_of(_packed(value))


def _packed(value: Any) -> bytes:
    return msgspec.msgpack.encode(value, order="deterministic")


def _digest_of(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()[:24]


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


def keep_code(out: Path, files: dict[str, bytes]) -> str:
    """Store an attempt's files under their digest, and give that. Nothing stored so is ever deleted."""
    name = _digest_of(packed := _packed(files))
    _keep(_code_file(out, name), packed)
    return name


def keep_report(out: Path, content: bytes) -> str:
    _keep(report_file(out, name := digest(content)), content)
    return name


def _keep(path: Path, content: bytes) -> None:
    if not path.exists() or path.stat().st_size != len(content):  # a power cut can leave a file empty
        write_atomically(path, content)


def code_of(out: Path, name: str) -> dict[str, bytes]:
    """An attempt's files, by their paths. `name` is the `stored_as` of its record."""
    path = _code_file(out, name)
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=dict[str, bytes])
    except FileNotFoundError, msgspec.DecodeError:
        raise UserError(
            f"{path} is missing or damaged; mark the download that held that work again"
        ) from None


def _code_file(out: Path, name: str) -> Path:
    return out / PRIVATE / "code" / f"{name}.msgpack"


def report_file(out: Path, name: str) -> Path:
    """The report as it was handed in. `name` is the `report` of its record."""
    return out / PRIVATE / "reports" / name
