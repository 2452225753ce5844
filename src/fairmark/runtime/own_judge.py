"""A judge for one submission at a time, on the machine of whoever asks: a student or an author."""

import contextlib

from .job import Job
from .judge.client import JudgeClient
from .sandbox.launcher import Template, can_fork
from .suite import CheckSuite


class OwnJudge(contextlib.ExitStack):
    """Its processes end when it is closed."""

    def __init__(self, suite: CheckSuite) -> None:
        super().__init__()
        self.template = Template(suite.grader, suite.rubric, suite.workers) if can_fork() else None
        if self.template:
            self.callback(self.template.close)
        self.client = JudgeClient(suite, template=self.template.control if self.template else None)
        self.callback(self.client.close)

    def start(self, job: Job) -> None:
        """The answers come on `client.connection`. Raises UserError if the libraries cannot be loaded."""
        if self.template:
            self.template.wait_until_ready()
        self.client.connection.send(job)
