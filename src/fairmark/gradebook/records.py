"""What the output folder remembers between runs. All of it lies in its private folder."""

from pathlib import Path

import msgspec

from ..runtime.errors import UserError
from ..runtime.result import Result
from ..runtime.rubric import Late, ManualItem, Task
from .store import PRIVATE, Versioned, digest, read_stored, write_atomically


class Settings(Versioned, kw_only=True):
    """Written before any marking, so that a run which is resumed has the same seed and options."""

    assignment: str
    seed: int
    options: dict[str, str] = {}  # by name, as on the command line
    accepted_data: str = ""  # the digest of a data set that may differ from the skeletons'


class Inputs(msgspec.Struct, frozen=True, kw_only=True):
    """Digests of all that a result depends on. While they stay the same, it is not marked again."""

    submission: str = ""
    checks: str = ""
    data: str = ""
    versions: str = ""
    isolation: str = ""


class Marked(Versioned, kw_only=True):
    inputs: Inputs
    machine: str = ""  # a digest of what is installed; a `review` may be for want of something
    result: Result


class StudentRecord(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One student, as the download, the roster and the deadline have them."""

    student: str
    stem: str
    inputs: Inputs | None = None  # None if nothing was handed in
    name: str = ""
    lms_name: str = ""
    attempt: str = ""
    report: str = ""
    report_digest: str = ""
    late_days: int = 0
    repairs: tuple[str, ...] = ()
    reviews: tuple[str, ...] = ()


class ClassList(Versioned, kw_only=True):
    """The class as last marked, with as much of the rubric as its totals need."""

    assignment: str
    title: str
    data: str
    source: str
    tasks: list[Task]
    partial: bool = False
    manual: list[ManualItem] = []
    late: Late = msgspec.field(default_factory=Late)
    wants_report: bool = False
    strays: list[str] = []
    seats: list[StudentRecord] = []
    former: list[str] = []  # students of earlier downloads, whose rows may remain in the manual sheet

    @property
    def scope(self) -> str:
        """Results for some of the tasks are kept apart, so that `--task` loses no whole result."""
        return f"tasks-{digest([task.id for task in self.tasks])[:8]}" if self.partial else "all"


def marked_path(out: Path, register: ClassList, student: str) -> Path:
    return out / PRIVATE / "marked" / register.scope / f"{digest(student)}.json"


def recall[Stored: Versioned](out: Path, kind: type[Stored]) -> Stored | None:
    """The folder's one record of this kind, if it has been written."""
    path = _path(out, kind)
    if (record := read_stored(path, kind)) is None and path.exists():
        raise UserError(f"{path} is damaged; restore it, or mark into a new folder")
    return record


def remember(out: Path, record: Versioned) -> None:
    path, content = _path(out, type(record)), msgspec.json.encode(record)
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content, durable=True)


def _path(out: Path, kind: type) -> Path:
    return out / PRIVATE / f"{'register' if kind is ClassList else kind.__name__.lower()}.json"
