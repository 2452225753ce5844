"""The `fairmark` command. Each subcommand is a module here, and imports its machinery only when it runs."""

import importlib
import sys

import typer

from ..runtime.errors import UserError
from ..runtime.text import printable

COMMANDS = """demo skeleton mark desk publish remove history export reveal similarity gradescope verify new
    adopt data doctor"""

app = typer.Typer(
    help="Mark machine-learning coursework.\n\nExample: fairmark demo",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name in COMMANDS.split():
    _module = importlib.import_module(f"{__name__}.{_name}")
    if hasattr(_module, "app"):
        app.add_typer(_module.app, name=_name)
    else:
        app.command(_name)(getattr(_module, _name))


def main() -> None:
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="fairmark", standalone_mode=False))
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "fairmark"
        _refuse(f"{error.format_message().rstrip('.')}. See `{command} --help`.", 2)
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except UserError as error:
        _refuse(str(error), 1)


def _refuse(message: str, status: int) -> None:
    print(f"fairmark: {printable(message)}", file=sys.stderr)
    sys.exit(status)
