"""Shows an assignment's checks as the tests of a user's own `pytest`.

No check is imported here. Each test asks the judge to run one, so the marks are those of `fairmark mark`.
"""

import contextlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from .code import read_code
from .errors import UserError
from .feedback import explain, feedback_text, marks_table
from .job import HIDDEN_BITS, Check, Job, with_prerequisites
from .own_judge import OwnJudge
from .result import CheckResult, Result
from .suite import SKELETON_PLAN, CheckSuite
from .text import printable


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(SkeletonPlugin(config))


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    SkeletonPlugin.leave_conftests_to_the_judge(early_config)


class SkeletonPlugin:
    """Marks the folder around `checks/`. A subclass does the same for a course's `graders/`."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.asked_for: list[tuple[Path, str]] = []  # a path, and the name of a test in it or ""
        self.graders: dict[Path, Grader] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        """Collect whole assignments, since a check's marks and prerequisites depend on the others."""
        arguments = []
        for argument in self.config.args:
            name, _, test = argument.partition("::")
            path = (self.config.invocation_params.dir / name).resolve()
            around = (folder for folder in (path, *path.parents) if path.exists() and self.is_grader(folder))
            arguments.append(str(next(around, argument)))
            self.asked_for.append((path, test.partition("[")[0].rpartition("::")[2]))
        self.config.args[:] = dict.fromkeys(arguments)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if not self.is_grader(path):
            return None
        if path not in self.graders:
            self.graders[path] = Grader.from_parent(parent, path=path, plugin=self)
        return self.graders[path]

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        for grader in self.graders.values():
            if grader.problem:
                raise pytest.UsageError(printable(grader.problem))
        yield  # -k and -m choose here
        chosen = {item for item in items if isinstance(item, CheckItem) and self._was_asked_for(item)}
        items[:] = [item for item in items if not isinstance(item, CheckItem)]
        for grader in self.graders.values():
            wanted = [item.check for item in grader.items.values() if item in chosen]
            checks = with_prerequisites(wanted, [item.check for item in grader.items.values()])
            items += [grader.items[check.id] for check in checks]

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        for grader in self.graders.values():
            grader.finish()
            if session.exitstatus == 0 and grader.gave_part_marks:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        """Failures are shown by cause once every check has run, in place of pytest's list of them."""
        options, failed = self.config.option, terminalreporter.stats.get("failed", [])
        explained = {
            item.nodeid for each in self.graders.values() if each.result for item in each.items.values()
        }
        wants_failures = options.tbstyle != "no"
        if all(report.nodeid in explained for report in failed):
            options.tbstyle = "no"
        yield
        for grader in self.graders.values():
            if grader.result:
                if wants_failures and (text := feedback_text(grader.result)):
                    terminalreporter.section("what to look at", red=True, bold=True)
                    terminalreporter.write_line(text)
                terminalreporter.section(
                    f"marks: {grader.suite.name}, on the data set {grader.suite.data.name}"
                )
                terminalreporter.write_line(marks_table(grader.suite, grader.judge.listing, grader.result))

    @staticmethod
    def is_grader(folder: Path) -> bool:
        return folder.name == "checks" and (folder / SKELETON_PLAN).is_file()

    @classmethod
    def leave_conftests_to_the_judge(cls, config: pytest.Config) -> None:
        """A conftest.py among the checks may import libraries that only their own environment has."""
        manager: Any = config.pluginmanager
        load = manager._loadconftestmodules  # pytest has no hook for this

        def load_outside_graders(path: Path, *args: Any, **options: Any) -> None:
            if not any(
                cls.is_grader(each) or each.name == "graders" and any(each.glob("*/rubric.toml"))
                for each in (path, *path.parents)
            ):
                load(path, *args, **options)

        manager._loadconftestmodules = load_outside_graders

    def open(self, grader: Path) -> tuple[CheckSuite, Job] | None:
        """The checks in this folder and the code to run them on; None to leave the folder out."""
        suite = CheckSuite.of_skeleton(grader)
        return suite, Job(student="", files=read_code(grader.parent, suite.rubric))

    def _was_asked_for(self, item: "CheckItem") -> bool:
        return any(
            item.path.is_relative_to(path) and name in ("", item.name, item.check.function)
            for path, name in self.asked_for
        )


class Grader(pytest.Directory):
    """One assignment's folder of checks, with the judge that has collected them."""

    def __init__(self, *, plugin: SkeletonPlugin, **options: Any) -> None:
        super().__init__(**options)
        self.plugin = plugin
        self.items: dict[str, CheckItem] = {}
        self.problem = ""
        self.result: Result | None = None
        self.gave_part_marks = self.is_running = False
        self.processes = contextlib.ExitStack()

    def collect(self) -> Iterator[pytest.File]:
        try:
            checks = self._start()
        except UserError as error:
            self.problem, checks = str(error), []
        for path in dict.fromkeys(check.path for check in checks):
            file = CheckFile.from_parent(self, path=Path(path))
            file.items = [
                CheckItem.from_parent(file, check=each, grader=self) for each in checks if each.path == path
            ]
            self.items |= {item.check.id: item for item in file.items}
            yield file
        self.items = {check.id: self.items[check.id] for check in checks}

    def _start(self) -> list[Check]:
        capture: Any = self.config.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else contextlib.nullcontext():  # for progress
            opened = self.plugin.open(self.path)
        if opened is None:
            return []
        self.suite, self.job = opened
        self.job.stepwise = self.job.reveal = True
        self.job.hidden_bits = HIDDEN_BITS
        self.own = self.processes.enter_context(OwnJudge(self.suite))
        self.judge = self.own.client
        return self.judge.listing.checks

    def run(self, check: Check) -> CheckResult:
        if not self.is_running:
            try:
                self.own.start(self.job)
            except UserError as error:
                pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        self.is_running = False  # if we are interrupted, the judge is in no state to be asked for a total
        self.judge.connection.send(check.id)
        record: CheckResult = self.judge.connection.receive()
        self.is_running = True
        self.gave_part_marks |= (record.marks or 0) < record.max_marks
        return record

    def finish(self) -> None:
        if self.is_running:
            self.judge.connection.send(None)
            self.result = self.judge.connection.receive()
        elif hasattr(self, "judge"):
            self.judge.process.terminate()
        self.processes.close()


class CheckFile(pytest.File):
    items: list["CheckItem"]

    def collect(self) -> list["CheckItem"]:
        return self.items


class CheckItem(pytest.Item):
    def __init__(self, *, check: Check, grader: Grader, **options: Any) -> None:
        super().__init__(name=f"test_{check.id}", **options)
        self.check, self.grader = check, grader
        self.add_marker(pytest.mark.timeout(0))  # the judge has limits of its own

    def runtest(self) -> None:
        record = self.grader.run(self.check)
        if record.outcome != "passed":
            heading = printable(f"{record.title} (task {record.task}): {record.outcome.replace('_', ' ')}")
            pytest.fail(f"{heading}\n{explain(record)}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.check.line - 1, self.name
