"""The `fairmark` command. Each subcommand is a module here, and imports its machinery only when it runs."""

import importlib
import importlib.util
import sys

import typer

from ..errors import UserError

COMMANDS = "demo skeleton mark export similarity gradescope verify new data doctor"

app = typer.Typer(
    help="Mark machine-learning coursework.\n\nExample: fairmark demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name in COMMANDS.split():
    if not importlib.util.find_spec(f"{__name__}.{_name}"):
        continue
    _module = importlib.import_module(f"{__name__}.{_name}")
    if hasattr(_module, "app"):
        app.add_typer(_module.app, name=_name)
    else:
        app.command(_name)(getattr(_module, _name))


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        print(f"fairmark: {error}", file=sys.stderr)
        sys.exit(1)
