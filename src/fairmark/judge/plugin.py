"""The pytest plugin's entry point. It stays idle in a project that has no rubric."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fairmark")
    group.addoption("--submission", metavar="DIR", help="mark this folder, not the reference")
    group.addoption("--data", metavar="DIR", help="a folder made by `fairmark data prepare`")
    group.addoption("--no-isolation", action="store_true", help="run --submission with no sandbox")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fairmark: a check, as made by fairmark.check")


def grader_of(path: Path) -> Path | None:
    """The folder, around `path`, of an assignment's checks: in a course, or in a skeleton."""
    for folder in (path, *path.parents):
        if (folder.parent.name == "graders" or folder.name == "checks") and (
            folder / "rubric.toml"
        ).is_file():
            return folder
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> None:
    plugins = parent.config.pluginmanager
    if not plugins.has_plugin("fairmark-session") and grader_of(file_path.parent):
        from . import running, session

        plugins.register(running, "fairmark-running")
        plugins.register(session.MarkingSession(parent.config), "fairmark-session")


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: pytest.Session) -> None:
    """Collect whole assignments, since a check's marks and prerequisites depend on the others."""
    config = session.config
    arguments = []
    for argument in config.args:
        name, separator, rest = argument.partition("::")
        path = (config.invocation_params.dir / name).resolve()
        grader = grader_of(path) if path.exists() else None
        arguments.append(str(grader or argument))
        config.stash.setdefault(ASKED_FOR, []).append((path, rest.rpartition("::")[2] if separator else ""))
    config.args[:] = dict.fromkeys(arguments)


ASKED_FOR = pytest.StashKey[list[tuple[Path, str]]]()
