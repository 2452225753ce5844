"""Print each assignment's figures on real data.

python -m benchmarks.quality --data DIR --from DIR [ASSIGNMENT]...
"""

import importlib
import pkgutil
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from fairmark.runtime.errors import UserError

FOLDER = Path(__file__).parent


def main(
    data: Annotated[Path, typer.Option(exists=True, help="A folder made by `fairmark data prepare`.")],
    sources: Annotated[Path, typer.Option("--from", exists=True, help="The folder that it was made from.")],
    assignments: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None,
) -> None:
    """Measure the reference solutions on real data, beside their targets."""
    known = [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if module.name[0] != "_"]
    if unknown := set(assignments or ()) - set(known):
        raise typer.BadParameter(
            f"no benchmark for {', '.join(sorted(unknown))}; choose from {', '.join(known)}"
        )
    console = Console(markup=False, highlight=False)
    complete = True
    for name in assignments or known:
        try:
            rows = importlib.import_module(f"{__package__}.{name}").measure(data.resolve(), sources.resolve())
        except UserError as error:
            console.print(f"{name}: not measured: {error}")
            complete = False
            continue
        table = Table("What", "Measured", "Target", title=name, title_justify="left")
        for row in rows:
            table.add_row(*row)
        console.print(table)
    raise typer.Exit(not complete)


if __name__ == "__main__":
    typer.run(main)
