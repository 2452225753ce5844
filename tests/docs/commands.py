import typer.main

from fairmark.cli import app


def commands_under(command, words=()):
    """Every command and group, by the words that name it."""
    found = {words: command}
    for name, child in getattr(command, "commands", {}).items():
        found |= commands_under(child, (*words, name))
    return found


COMMANDS = commands_under(typer.main.get_command(app))


def parse(words):
    """Raises if `fairmark WORDS` has an unknown command or option, or lacks a required one."""
    named = max((name for name in COMMANDS if tuple(words[: len(name)]) == name), key=len)
    command, rest = COMMANDS[named], list(words[len(named) :])
    if "--help" not in rest:
        assert not hasattr(command, "commands"), f"no such command: fairmark {' '.join(words)}"
        command.make_context("fairmark", rest)
    return named
