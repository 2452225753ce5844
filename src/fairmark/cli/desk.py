"""`fairmark desk`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import export

if TYPE_CHECKING:
    from ..desk.state import ExportCommand

PORT = "The port on this machine; 0 picks a free one."
URL = "The https address of a proxy that passes requests on to the desk."
NEW_LINK = "Withdraw the instructor's link, and make another."


def desk(
    marks: Annotated[Path, typer.Argument(metavar="MARKS", help="The output folder of `mark`.")],
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help=PORT)] = 8417,
    url: Annotated[str, typer.Option(metavar="ADDRESS", help=URL)] = "",
    new_link: Annotated[bool, typer.Option("--new-link", help=NEW_LINK)] = False,
) -> None:
    """Give manual marks, settle reviews and answer appeals, in a browser.

    It prints the instructor's link, and runs until you press Ctrl+C. Every change is saved at once.

    Example: fairmark desk marks
    """
    from ..desk.access import public_origin
    from ..desk.app import serve
    from ..desk.state import Desk

    def announce(link: str) -> None:
        print(link, flush=True)
        print("Open this link, and keep it to yourself. Ctrl+C stops the desk.", file=sys.stderr)

    running = Desk(marks, export_commands(), url and public_origin(url))
    serve(running, port, announce, new_link=new_link)
    if running.publisher.problem:
        print(f"Every change is saved, but: {running.publisher.problem}", file=sys.stderr)


def export_commands() -> list[ExportCommand]:
    """The desk offers whatever `fairmark export` does, with the same options."""
    from ..desk.state import ExportCommand, ExportOption

    group: Any = typer.main.get_command(export.app)
    return [
        ExportCommand(
            name,
            command.help.partition("\n")[0],
            takes_sheet=any(each.name == "sheet" for each in command.params),
            options=[
                ExportOption(each.opts[0], each.help, each.is_flag)
                for each in command.params
                if each.param_type_name == "option" and each.name != "out"
            ],
        )
        for name, command in group.commands.items()
    ]
