"""Saves forks by letting one worker serve several checks, where that cannot change an outcome.

A worker goes on to another check only if its state is as it was, and never from a hidden check to a public
one. Only a full pass counts from a worker that has been used: anything less is tried again in a fresh one.
"""

from ..sandbox.hosts import ForkedHost
from ..verdicts import Stop, StudentError
from .worker_client import WorkerClient

LIGHT_SECONDS = 10  # a check with a higher limit costs too much to run twice, and gains little
SHARE_OF_LIMIT = 1 / 3  # for a try in a used worker, so that an endless loop is not waited for twice
CHEAP_HOST_SECONDS = 0.1  # to start it and to import the submission
HOSTS_AS_WORKERS = 2  # after so many, it is cheaper to keep one host and fork it


class WorkerReuse:
    """One submission's last worker, and whether the running check may have it."""

    def __init__(self) -> None:
        self.is_enabled = False
        self.last: WorkerClient | None = None
        self.is_allowed = False
        self.is_used = False  # whether the running check's worker has served an earlier one
        self.is_hidden = self.was_hidden = False
        self.scope = self.last_scope = ""
        self.hosts_used = 0

    def begin(self, is_hidden: bool, cpu_seconds: float, scope: str, needs_fresh: bool) -> None:
        """Checks with different values of `scope` start from different states."""
        self.is_hidden, self.scope, self.is_used = is_hidden, scope, False
        self.is_allowed = self.is_enabled and not needs_fresh and cpu_seconds <= LIGHT_SECONDS

    def keep(self, worker: WorkerClient) -> bool:
        """Whether the worker is worth leaving alive at the end of its check."""
        is_sound = isinstance(worker.host, ForkedHost) and not (worker.stopped or worker.is_mid_call)
        if self.is_enabled and is_sound:
            self.last, self.was_hidden, self.last_scope = worker, self.is_hidden, self.scope
        return self.last is worker

    def note_failure(self, worker: WorkerClient) -> None:
        """Code that has run out of time once is not waited for twice again."""
        if worker.stopped and worker.stopped.outcome == "timeout":
            self.is_enabled = False

    def remember(self, process: WorkerClient) -> None:
        """Have a process note its state, for itself and for the workers that are forked from it."""
        if self.is_enabled:
            try:
                self.is_enabled = process.ask("remember") is True
            except (Stop, StudentError):
                self.is_enabled = False

    def take(self, cpu_seconds: float) -> WorkerClient | None:
        """The last worker, made ready for the running check. If that cannot be, it is left in `last`."""
        last = self.last
        would_leak = self.was_hidden and not self.is_hidden
        if not last or not self.is_allowed or self.scope != self.last_scope or would_leak:
            return None
        host = last.host
        assert isinstance(host, ForkedHost)
        usage = host.watchdog.allow(cpu_seconds * SHARE_OF_LIMIT)
        if host.verdict or not usage.processes == usage.threads == (host.worker != host.pid):
            return None
        last.must_restart_lines = False  # resetting does that
        try:
            if last.ask("reset") is not True:
                return None
        except (Stop, StudentError):
            return None
        host.incidents.end_check()
        self.last, self.is_used = None, True
        return WorkerClient(host, last.channel)

    def uses_host(self, host: ForkedHost) -> bool:
        """Whether the host should be the worker itself. That saves a fork, if it need not be replaced."""
        self.hosts_used += 1
        is_cheap = host.watchdog.budget.cpu_start < CHEAP_HOST_SECONDS
        return self.is_enabled and self.hosts_used <= HOSTS_AS_WORKERS and is_cheap
