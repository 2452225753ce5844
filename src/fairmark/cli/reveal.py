"""`fairmark reveal`"""

from pathlib import Path
from typing import Annotated

import typer


def reveal(
    marks: Annotated[Path, typer.Argument(metavar="MARKS", help="The folder that `mark --out` wrote.")],
    early: Annotated[
        bool, typer.Option("--early", help="Reveal them although someone's deadline has not passed.")
    ] = False,
) -> None:
    """Show students the inputs and messages of hidden checks, and retire the seed for later classes.

    Example: fairmark reveal marks
    """
    from ..pipeline.reveal import reveal_hidden_checks

    print(*reveal_hidden_checks(marks, early=early), sep="\n")
