"""`fairmark similarity`"""

from pathlib import Path
from typing import Annotated

import typer

from .options import CourseOption

PAST_HELP = "An earlier class: an output folder, a download or a folder of submissions. May be repeated."
PAIRS_PRINTED = 10


def similarity(
    marked: Annotated[Path, typer.Argument(metavar="MARKED", help="The output folder of `mark`.")],
    past: Annotated[list[Path] | None, typer.Option(metavar="PATH", help=PAST_HELP)] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Pairs to show side by side.")] = 50,
    course: CourseOption = None,
) -> None:
    """Rank the submissions that are most alike, and show them side by side.

    It is a lead for a person, and changes no mark. The pages go to MARKED/similarity.

    Example: fairmark similarity marked --past marked-2025
    """
    from contextlib import ExitStack

    from ..course.layout import Course
    from ..course.sources import flat_sources
    from ..gradebook.book import load_gradebook, open_database
    from ..gradebook.store import recall
    from ..reports.pages import count
    from ..runtime.text import one_line
    from ..similarity.compare import Comparison
    from ..similarity.entries import class_entries, past_entries, reference_entries
    from ..similarity.write import write_similarity

    given = [("past", path) for path in past or []] + [("course", course)] * bool(course)
    options = [f"--top={top}", *(f"--{name}={path.resolve()}" for name, path in given if path)]
    with ExitStack() as stack:
        book = load_gradebook(stack.enter_context(open_database(marked, migrate_in_memory=True)))
        if course is None and (settings := recall(marked)) and "course" in settings.options:
            course = Path(settings.options["course"])
        assignment = Course.find(course).assignment(book.assignment)
        entries = class_entries(marked, book)
        entries += [entry for path in past or [] for entry in past_entries(path, assignment, stack)]
        entries += reference_entries(assignment)
        comparison = Comparison(entries, flat_sources(assignment, solved=False))
        write_similarity(marked, book, comparison, top, options)
    ranking = comparison.ranking
    compared = count(comparison.students, "submission")
    print(f"Compared {compared}; half of them have no match above {ranking.typical:.0%}.")
    for pair in ranking.pairs[: min(top, PAIRS_PRINTED)]:
        print(one_line(f"{pair.score:5.0%}  {entries[pair.first].id} and {entries[pair.second].id}"))
    if unread := len({entry for entry, _ in comparison.unread}):
        print(f"Some code of {count(unread, 'submission')} could not be compared; the page says which.")
    print(f"Open {marked / 'similarity' / 'index.html'}")
