"""One submission's code in its workers: imported once, then forked for each check."""

import os
import socket
from collections.abc import Iterator

from ..code import SubmissionCode, module_of
from ..sandbox.hosts import ForkedHost, Host, SpawnedHost
from ..suite import CheckSuite
from ..verdicts import Place, Stop, StudentError, missing_resource
from .formatting import encodable
from .worker_client import WorkerClient


class SubmissionLoader:
    def __init__(self, suite: CheckSuite, files: dict[str, bytes], template: socket.socket | None) -> None:
        self.template = template  # None where workers are spawned
        self.suite = suite
        self.code = SubmissionCode(files)
        self.installed = SubmissionCode(self.code.sources | suite.provided)
        self.reviews: list[str] = []
        self.cpu_seconds = 0.0
        self.host: Host | None = None
        self.work = ""
        self.surveyed = False
        missing = [name for name in suite.rubric.student_files if name not in files]
        self.broken = {name: Stop("not_attempted", f"{name} was not handed in.") for name in missing}
        known = {*suite.rubric.student_files, *suite.rubric.solution_only, *suite.provided}
        strays = [name for name in self.code.sources if name not in known]
        if missing and (strays or missing == suite.rubric.student_files):
            others = f", but {', '.join(strays[:5])} is there" if strays else ""
            self.review(f"{', '.join(missing)} is missing{others}.")

    def review(self, reason: str) -> None:
        if (reason := encodable(reason)) not in self.reviews:
            self.reviews.append(reason)

    def require(self, name: str) -> None:
        """End the check if it asks for a file that is missing or cannot be imported."""
        if name not in self.broken and not self.surveyed and self.template:
            self._forked_host()
        if stop := self.broken.get(name):
            raise Stop(stop.outcome, stop.message, stop.places)

    def open_worker(self, cpu_seconds: float) -> WorkerClient:
        if self.template is None:
            spawned = SpawnedHost(self.suite.workers, self.suite.rubric.limits)
            spawned.watchdog.allow(cpu_seconds + 3 * self.suite.rubric.limits.import_seconds)
            return self._install(spawned)
        host = self._forked_host()
        channel = host.offer_connection()
        try:
            host.watchdog.allow(cpu_seconds)
            worker = WorkerClient(host, host.channel).ask("fork")
        except (Stop, StudentError) as error:
            channel.close()
            self.close()
            if isinstance(error, Stop):
                raise
            self.review(f"A worker could not be started after the imports ({error.names[0]}).")
            raise Stop("crashed", "Importing your code left Python unable to run the checks.") from None
        host.worker = worker if type(worker) is int and host.meter.has(worker) else host.pid
        return WorkerClient(host, channel)

    def close_worker(self, line: WorkerClient) -> None:
        reusable = isinstance(line.host, ForkedHost) and line.host.end_workers()
        if not reusable or (line.stopped and line.stopped.outcome in ("crashed", "error")):
            self.close()
        line.channel.close()

    def close(self) -> None:
        if self.host:
            self.cpu_seconds += max(self.host.meter.usage().cpu, self.host.watchdog.budget.cpu_seen)
            self.host.close()
            self.host = None

    def _install(self, host: Host) -> WorkerClient:
        self.host, self.work = host, host.work
        blanks = {name: text for name, text in self.suite.blanks.items() if name in self.broken}
        line = WorkerClient(host, host.channel)
        try:
            line.ask(
                "install", {**self.code.sources, **self.suite.data_files, **blanks, **self.suite.provided}
            )
        except (Stop, StudentError) as error:  # none of the student's code has run yet
            self.close()
            raise Stop("error", f"The worker's folder could not be filled: {error}") from None
        return line

    def _forked_host(self) -> ForkedHost:
        """A file whose import fails is remembered, and the imports start again without it."""
        assert self.template
        while self.host is None:
            host = ForkedHost(self.template, self.suite.rubric.limits)
            line = self._install(host)
            if all(self._load(line, name) for name in self._import_order() if name not in self.broken):
                host.end_workers()
            else:
                self.close()
        self.surveyed = True
        assert isinstance(self.host, ForkedHost)
        return self.host

    def _load(self, line: WorkerClient, name: str) -> bool:
        limit, watchdog = self.suite.rubric.limits.import_seconds, line.host.watchdog
        watchdog.allow(limit)
        try:
            if name in self.suite.rubric.programs:
                line.ask("compile", name)
            else:
                line.ask("import", module_of(name), name)
        except StudentError as error:
            self.note_missing(error)
            stop = Stop("failed", f"{error.names[0]}: {error}", error.places)
        except Stop as ended:
            if ended.outcome == "error":
                self.close()
                raise
            stop = ended
        else:
            if watchdog.budget.cpu_seen - watchdog.budget.cpu_start + watchdog.budget.idle > limit / 2:
                self.review(f"{name} does slow work when it is imported.")
            return True
        advice = "" if stop.outcome == "failed" else ' Put top-level work under `if __name__ == "__main__":`.'
        places = [self.relative(place) for place in stop.places]
        self.broken[name] = Stop(stop.outcome, f"{name} could not be loaded. {stop.message}{advice}", places)
        at = f" ({places[-1][0]}, line {places[-1][1]})" if places else ""
        self.review(f"{name} could not be loaded{at}. {stop.message[:200]}")
        return False

    def _import_order(self) -> list[str]:
        """Each file after those that it imports, so that a fault is laid at the right file's door."""
        seen = set()

        def visit(name: str) -> Iterator[str]:
            if name in self.installed and name not in seen:
                seen.add(name)
                for imported in self.installed.imports(name):
                    yield from visit(imported) if len(seen) < 200 else ()
                yield name

        own = self.suite.rubric.student_files
        return [name for start in own for name in visit(start) if name in own] + [
            n for n in own if n not in seen
        ]

    def note_missing(self, error: StudentError) -> None:
        if resource := missing_resource(f"{error.names[0]} {error}"):
            self.review(f"The code needs {resource}, which is neither handed in nor installed here.")

    def relative(self, place: Place) -> Place:
        return place[0].removeprefix(self.work + os.sep).replace(os.sep, "/")[:200], place[1], place[2][:200]

    def describe(self, places: list[Place]) -> str:
        """Each place with its line of code, as a traceback shows them."""
        return "\n".join(self.installed.show(*self.relative(place)) for place in places)
