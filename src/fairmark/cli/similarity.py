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
    from ..reports.pages import count
    from ..runtime.text import one_line
    from ..similarity.comparing import compare_class

    comparison = compare_class(marked, past or [], top, course)
    ranking, entries = comparison.ranking, comparison.entries
    compared = count(comparison.students, "submission")
    print(f"Compared {compared}; half of them have no match above {ranking.typical:.0%}.")
    for pair in ranking.pairs[: min(top, PAIRS_PRINTED)]:
        print(one_line(f"{pair.score:5.0%}  {entries[pair.first].id} and {entries[pair.second].id}"))
    if unread := len({entry for entry, _ in comparison.unread}):
        print(f"Some code of {count(unread, 'submission')} could not be compared; the page says which.")
    print(f"Open {marked / 'similarity' / 'index.html'}")
