"""`pytest graders/`, and `pytest` in a skeleton: one submission, then a table of its marks."""

import contextlib
from collections import Counter
from collections.abc import Generator
from fractions import Fraction
from pathlib import Path
from typing import Any

import pytest

from ..course.layout import Course
from ..errors import UserError
from ..results.record import rounded
from ..text import printable
from .code import read_code
from .launcher import Template, can_fork
from .plan import with_prerequisites
from .plugin import ASKED_FOR, grader_of
from .running import CASE, Paper
from .setting import Setting
from .sitting import Sitting


class MarkingSession:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.papers: list[Paper] = []
        self.running: Paper | None = None
        self.resources = contextlib.ExitStack()
        self.secrets: dict[str, list[Path]] = {}

    def _path(self, option: str) -> Path | None:
        if (value := self.config.getoption(option)) is None:
            return None
        if not (path := self.config.invocation_params.dir / value).is_dir():
            raise UserError(f"--{option} {value}: there is no such folder")
        return path.resolve()

    def _open(self, grader: Path) -> tuple[Setting, dict[str, bytes]]:
        submission = self._path("submission")
        if (grader / "plan.json").is_file():
            setting = Setting.of_skeleton(grader)
            return setting, read_code(submission or grader.parent, setting.rubric)

        from ..course.seed import course_seed
        from ..course.sources import flat_sources
        from ..data.sets import open_data
        from .isolation import secrets_of, shortfall

        assignment = Course(grader.parents[1]).assignment(grader.name)
        seed = course_seed(assignment.course)
        data = open_data(assignment, self._path("data"), seed)
        lacking = None if self.config.getoption("no_isolation") else shortfall("sandbox")
        if lacking and submission:
            raise UserError(lacking)
        isolation = "none" if lacking or self.config.getoption("no_isolation") else "sandbox"
        setting = Setting.of_course(assignment, data, seed, isolation)
        self.secrets[setting.name] = secrets_of(assignment, data)
        files = read_code(submission, setting.rubric) if submission else flat_sources(assignment, solved=True)
        return setting, files

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[Any]
    ) -> Generator[None, None, None]:
        collected = list(items)
        yield  # -k and -m choose here
        by_grader: dict[Path | None, list[Any]] = {}
        for item in collected:
            by_grader.setdefault(grader_of(item.path.parent), []).append(item)
        others = set(by_grader.pop(None, []))
        chosen = {item for item in items if self._was_asked_for(item)}
        items[:] = [item for item in items if item in others]
        if session.testsfailed:  # a file of checks did not import, and pytest is about to say why
            return
        try:
            for grader, own in by_grader.items():
                if grader and chosen.intersection(own):
                    setting, files = self._open(grader)
                    self.papers.append(Paper.of(setting, own))
                    self.papers[-1].sitting = Sitting(setting, files)
        except UserError as error:
            raise pytest.UsageError(str(error)) from None
        # One folder is one assignment's submission, even if the checks of several were named.
        self.papers = [paper for paper in self.papers if _is_attempted(paper)] or self.papers
        for paper in self.papers:
            wanted = [check for check in paper.checks if chosen.intersection(check.items)]
            checks = with_prerequisites(wanted, {check.id: check for check in paper.checks})
            items += [item for check in checks for item in check.items]

    def _was_asked_for(self, item: pytest.Function) -> bool:
        return any(
            item.path.is_relative_to(path) and name in ("", item.name, getattr(item, "originalname", ""))
            for path, name in self.config.stash[ASKED_FOR]
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> None:
        if CASE in item.stash and (paper := item.stash[CASE][0]) is not self.running:
            self.resources.close()
            self.running, setting = paper, paper.setting
            if can_fork():
                template = Template(
                    setting.grader,
                    setting.rubric,
                    setting.data,
                    setting.isolation,
                    self.secrets.get(setting.name, []),
                )
                self.resources.callback(template.close)
                try:
                    template.wait_until_ready()
                except UserError as error:
                    pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
                setting.template = template.control
            self.resources.callback(paper.sitting.submission.close)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.resources.close()
        if session.exitstatus == 0 and any(0 < s < 1 for p in self.papers for s in p.sitting.shares.values()):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        yield
        for paper in self.papers:
            if paper.sitting.records:
                terminalreporter.section(
                    f"marks: {paper.setting.name}, on the data set {paper.setting.data.name}"
                )
                terminalreporter.write_line(printable("\n".join(_table(paper))))


def _is_attempted(paper: Paper) -> bool:
    return any(name in paper.sitting.submission.files for name in paper.setting.rubric.student_files)


def _table(paper: Paper) -> list[str]:
    sitting, rubric = paper.sitting, paper.setting.rubric
    ran = [check for check in paper.checks if check.id in sitting.records]
    result = sitting.result("", ran, reveal=True)
    rows = []
    for task in result.tasks:
        most = rounded(sum((check.max_marks for check in ran if check.task == task.id), Fraction(0)))
        outcomes = Counter(check.outcome for check in result.checks if check.task == task.id)
        note = ", ".join(f"{count} {outcome.replace('_', ' ')}" for outcome, count in outcomes.items())
        rows.append((task.id, task.title, task.marks, most, note))
    covered = rounded(sum((check.max_marks for check in ran), Fraction(0)))
    rows.append(("Total", "", result.total, covered, ""))
    ids, titles = (max(len(str(row[column])) for row in rows) for column in (0, 1))
    lines = [
        f"{task:<{ids}}  {title:<{titles}}  {'-' if marks is None else f'{marks:g}':>6} / {most:<6g} {note}"
        for task, title, marks, most, note in rows
    ]
    lines += [f"{c.title}: {c.message}" for c in result.checks if c.outcome == "passed" and c.message]
    if unrun := round(sum(task.marks for task in rubric.tasks) - covered, 2):
        which = "hidden or unselected" if len(ran) < len(paper.checks) else "hidden"
        which = which if paper.setting.is_skeleton else "unselected"
        lines.append(f"Not run: {which} checks, worth {unrun:g} more marks.")
    if manual := sum(item.marks for item in rubric.manual):
        lines.append(f"Marked by a person: {manual:g} more marks.")
    label = "Note" if paper.setting.is_skeleton else "Review"
    return lines + [f"{label}: {reason}" for reason in result.reviews]
