"""The code to compare: a marked class, past classes, and the course's own solutions."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from .. import intake
from ..authoring.variants import load_variants
from ..course.layout import Assignment
from ..course.sources import flat_sources
from ..gradebook.book import load_gradebook, open_database
from ..gradebook.store import MARKS, PRIVATE, code_of
from ..gradebook.totals import Gradebook
from ..runtime.code import read_code
from .compare import Candidate, Files, Unreadable


def class_entries(out: Path, book: Gradebook) -> list[Candidate]:
    """A group's work is one entry, under the group's name."""
    entries: dict[str, Candidate] = {}
    for grade in book.grades:
        if grade.record and (submission := grade.record.submission):
            who = (grade.group, "") if grade.group else (grade.student, grade.name)
            read = partial(code_of, out, submission.stored_as)
            entries.setdefault(submission.submitter, Candidate(*who, "student", read))
    return list(entries.values())


def past_entries(path: Path, assignment: Assignment, stack: ExitStack) -> Iterator[Candidate]:
    """`path` is an output folder of `mark`, or anything that `mark` takes. It is open while `stack` is."""
    label = path.resolve().name
    if (path / PRIVATE).is_dir() and (path / MARKS).is_file():
        with open_database(path, migrate_in_memory=True) as database:
            book = load_gradebook(database)
        for entry in class_entries(path, book):
            yield Candidate(f"{label}/{entry.id}", entry.name, "past", entry.read)
    else:
        for each in stack.enter_context(intake.open_download(path, assignment.rubric)).entries():
            yield Candidate(f"{label}/{each.student}", each.name, "past", partial(_handed_in, each))


def _handed_in(entry: intake.Entry) -> Files:
    submission = entry.load()
    if submission.refused:
        raise Unreadable(submission.refused)
    return submission.files


def reference_entries(assignment: Assignment) -> Iterator[Candidate]:
    """The reference, and each whole solution among the variants: whoever has one has the others."""
    reference = flat_sources(assignment, solved=True)
    yield Candidate("reference", "", "reference", reference.copy)
    for folder in load_variants(assignment).folders:
        files = reference | read_code(folder, assignment.rubric)
        yield Candidate(f"variants/{folder.name}", "", "reference", files.copy)
