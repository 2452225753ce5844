"""The thread that stops a job when it passes a cap."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from ..rubric import Limits
from ..verdicts import Stop
from .calibration import slowness
from .meter import Meter, Usage

INTERVAL = 0.05
THREADS_PER_PROCESS = 16
HELPERS = 4  # the check's worker, a program that it runs, and the two servers of `multiprocessing`


@dataclass
class Budget:
    cpu_seconds: float
    cpu_start: float
    cpu_seen: float
    seen_at: float = field(default_factory=time.monotonic)
    idle: float = 0
    requests_seen: int = 0
    scale: float | None = None


class Watchdog(threading.Thread):
    """Calls `stop` with the verdict. That must end the job's processes, which wakes whoever waits on them."""

    def __init__(self, meter: Meter, limits: Limits, stop: Callable[[Stop], None]) -> None:
        super().__init__(daemon=True)
        self.meter = meter
        self.limits = limits
        self.stop = stop
        self.waiting = False  # whether the judge is waiting for a reply
        self.requests = 0  # how many it has sent
        self.ended = threading.Event()
        self.budget = Budget(limits.import_seconds, 0, 0)

    def allow(self, cpu_seconds: float) -> Usage:
        """Start a new budget. Gives what the job has used until now."""
        usage = self.meter.usage()
        self.budget = Budget(cpu_seconds, usage.cpu, usage.cpu)
        return usage

    def run(self) -> None:
        while not self.ended.wait(INTERVAL):
            try:
                verdict = self._inspect(self.budget)
            except Exception as error:
                verdict = Stop("error", f"The watchdog failed: {error!r}")
            if verdict:
                self.stop(verdict)
                return

    def end(self) -> None:
        self.ended.set()
        self.join()

    def _inspect(self, budget: Budget) -> Stop | None:
        limits, usage, now = self.limits, self.meter.usage(), time.monotonic()
        if (
            usage.processes > limits.processes + HELPERS
            or usage.threads > limits.processes * THREADS_PER_PROCESS
        ):
            return Stop(
                "crashed", f"Your code started too many processes or threads (limit {limits.processes})."
            )
        if usage.cpu - budget.cpu_start > budget.cpu_seconds:
            budget.scale = budget.scale or slowness()
            if usage.cpu - budget.cpu_start > budget.cpu_seconds * budget.scale:
                return Stop(
                    "timeout", f"Your code was still running after {budget.cpu_seconds:g} s of CPU time."
                )
        elapsed = now - budget.seen_at
        # While replies keep coming, any delay is the judge's own, as it is on a busy machine.
        is_unanswered, budget.requests_seen = (
            self.waiting and self.requests == budget.requests_seen,
            self.requests,
        )
        if is_unanswered and usage.cpu - budget.cpu_seen < elapsed / 10 and not self.meter.is_runnable():
            budget.idle += min(elapsed, 4 * INTERVAL)  # a suspended machine is not the student's doing
        budget.cpu_seen, budget.seen_at = usage.cpu, now
        if budget.idle > limits.idle_seconds:
            return Stop("timeout", f"Your code slept or waited for {limits.idle_seconds:g} s.")
        if self.meter.memory_exceeds(limits.memory_mb * 2**20):
            return out_of_memory(limits)
        if self.meter.disk_exceeds(limits.disk_mb * 2**20):
            return Stop("crashed", f"Your code wrote too many files, or over {limits.disk_mb:g} MB.")
        return None


def out_of_memory(limits: Limits) -> Stop:
    return Stop("out_of_memory", f"Your code needed over {limits.memory_mb:g} MB of memory.")
