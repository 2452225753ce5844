"""Comparing a marked class, from its gradebook to the pages."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..course.layout import Course
from ..course.sources import flat_sources
from ..files import files_under
from ..gradebook.book import load_gradebook, open_database
from ..gradebook.store import recall
from .compare import Comparison
from .entries import class_entries, past_entries, reference_entries
from .write import write_similarity


def compare_class(
    marked: Path, past: Sequence[Path] = (), top: int = 50, course: Path | None = None
) -> Comparison:
    options = [f"--top={top}", *(f"--past={path.resolve()}" for path in past)]
    options += [f"--course={course.resolve()}"] if course else []
    with ExitStack() as stack:
        book = load_gradebook(stack.enter_context(open_database(marked, migrate_in_memory=True)))
        if course is None and (settings := recall(marked)) and "course" in settings.options:
            course = Path(settings.options["course"])
        assignment = Course.find(course).assignment(book.assignment)
        entries = class_entries(marked, book)
        entries += [entry for path in past for entry in past_entries(path, assignment, stack)]
        entries += reference_entries(assignment)
        public = files_under(assignment.grader / "public", "checks/").items()  # students may hand copies back
        given = {name: path.read_bytes() for name, path in public if "/original_tests/" in name}
        comparison = Comparison(entries, given | flat_sources(assignment, solved=False))
        write_similarity(marked, book, comparison, top, options)
    return comparison
