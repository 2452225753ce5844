"""`pytest graders/`: marks a course's reference solutions, or the submission that `--submission` names."""

from collections.abc import Generator
from pathlib import Path

import pytest

from ..runtime.errors import UserError
from ..runtime.job import Job
from ..runtime.plugin import SkeletonPlugin
from ..runtime.suite import CheckSuite


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fairmark")
    group.addoption("--submission", metavar="PATH", help="mark this folder or archive, not the reference")
    group.addoption("--data", metavar="DIR", help="a folder made by `fairmark data prepare`")
    group.addoption("--no-isolation", action="store_true", help="run --submission with no sandbox")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """With a submission about, pytest loads no conftest.py at all: any of them could be the student's."""
    options = early_config.known_args_namespace
    options.noconftest |= options.submission is not None
    CoursePlugin.leave_conftests_to_the_judge(early_config)


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(CoursePlugin(config))


class CoursePlugin(SkeletonPlugin):
    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self.submission = self._path("submission")

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return (self.submission and collection_path.resolve().is_relative_to(self.submission)) or None

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(self) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        """With a submission about, pytest imports no test file either."""
        collectors = yield
        return [] if self.submission else collectors

    @staticmethod
    def is_grader(folder: Path) -> bool:
        return folder.parent.name == "graders" and (folder / "rubric.toml").is_file()

    def open(self, grader: Path) -> tuple[CheckSuite, Job] | None:
        from ..course.layout import Course
        from ..course.seed import course_seed
        from ..course.sources import flat_sources
        from ..course.venvs import environment_for
        from ..data.sets import open_data
        from ..intake import load_submission
        from ..pool.suite import build_suite
        from ..runtime.sandbox.isolation import isolation_problem

        if self.submission and grader.resolve().is_relative_to(self.submission):
            raise UserError(f"the checks in {grader} are part of the submission; give the course's graders/")
        course = Course(grader.parents[1])
        assignment = course.assignment(grader.name)
        isolation = "none" if self.config.getoption("no_isolation") else "sandbox"
        if problem := isolation_problem(isolation):
            if self.submission:
                raise UserError(problem)
            isolation = "none"  # only the author's own code runs
        if self.submission:
            submission = load_submission(self.submission, assignment.rubric)
            if submission.refused:
                raise UserError(submission.refused)
            if not submission.files.keys() & assignment.rubric.student_files and self._suits_another(grader):
                return None
            job = Job(student="", files=submission.files, reviews=submission.reviews)
        else:
            job = Job(student="", files=flat_sources(assignment, solved=True))
        seed = course_seed(course)
        data = open_data(assignment, self._path("data"), seed)
        return build_suite(assignment, environment_for(assignment), data, seed, isolation), job

    def _suits_another(self, grader: Path) -> bool:
        """One folder is one assignment's submission, even if the checks of several were named."""
        from ..course.layout import Course
        from ..intake import load_submission

        assert self.submission
        course = Course(grader.parents[1])
        others = [course.assignment(name) for name in course.names() if name != grader.name]
        named = [
            each.rubric
            for each in others
            if any(each.grader.is_relative_to(path) for path, _ in self.asked_for)
        ]
        return any(load_submission(self.submission, each).files.keys() & each.student_files for each in named)

    def _path(self, option: str) -> Path | None:
        if (value := self.config.getoption(option)) is None:
            return None
        if not (path := self.config.invocation_params.dir / value).exists():
            raise pytest.UsageError(f"--{option} {value}: there is no such folder")
        return path.resolve()
