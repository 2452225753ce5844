"""fairmark data"""

from pathlib import Path
from typing import Annotated

import typer

from .options import CourseOption

app = typer.Typer(
    help="Work with real data.\n\nExample: fairmark data prepare --from ~/Downloads --out data",
    rich_markup_mode=None,
)


@app.command()
def prepare(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The data folder to make, or add to.")] = Path(
        "data"
    ),
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="DIR", help="A folder of downloads or your own files. Default: download."
        ),
    ] = None,
    download: Annotated[bool, typer.Option("--download", help="Download what --from lacks.")] = False,
    assignment: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Prepare only this one. May be repeated.")
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="What every output calls this data. Default: real."),
    ] = None,
    course: CourseOption = None,
) -> None:
    """Convert real data into a folder that --data takes.

    Example: fairmark data prepare --from ~/Downloads --download --out data
    """
    from ..course.layout import Course
    from ..data.prepare import prepare_data
    from ..runtime.text import printable

    prepare_data(
        Course.find(course),
        out,
        source,
        assignments=assignment or (),
        name=name,
        download=download,
        say=lambda line: typer.echo(printable(line)),
    )
