"""Paused forks of the host, each of which keeps a notebook's objects as they were after some questions."""

import contextlib
import os
from collections.abc import Callable

from . import seeding


class Snapshots:
    """`start_worker(task)` forks a worker from whichever process calls it, and gives its pid."""

    def __init__(self, start_worker: Callable[[str], int], detach: Callable[[], None]) -> None:
        self.start_worker = start_worker
        self.detach = detach  # closes a fork's copy of the host's connection to the judge
        self.pipes: dict[str, tuple[int, int]] = {}  # by the task's id: the ends to read and to write

    def take(self, tasks: list[str]) -> int:
        """One fork serves all of `tasks`. Gives its pid."""
        (requests, asking), (replies, answering) = os.pipe(), os.pipe()
        self.pipes |= dict.fromkeys(tasks, (replies, asking))
        if (pid := seeding.fork()) == 0:
            try:
                self.detach()
                self.close()
                self.pipes = {"": (requests, answering)}
                self._serve(requests, answering)
            finally:
                os._exit(0)
        os.close(requests)
        os.close(answering)
        return pid

    def fork_worker(self, task: str) -> int:
        if task not in self.pipes:
            return self.start_worker(task)
        replies, asking = self.pipes[task]
        os.write(asking, b"." + task.encode())
        return int(os.read(replies, 32))

    def close(self) -> None:
        for descriptor in {end for ends in self.pipes.values() for end in ends}:
            os.close(descriptor)

    def _serve(self, requests: int, answering: int) -> None:
        while request := os.read(requests, 4096):
            with contextlib.suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:  # earlier workers, which the judge has killed
                    pass
            os.write(answering, b"%d" % self.start_worker(request[1:].decode()))
