"""One submission's code in its workers: imported once, then forked for each check."""

import os
import socket
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from ..code import SubmissionCode, file_of, module_of
from ..sandbox.hosts import ForkedHost, Host, SpawnedHost
from ..suite import CheckSuite
from ..verdicts import Place, Raised, Stop, StudentError, missing_resource
from .formatting import encodable
from .notebooks import NotebookRun, module_name
from .reuse import WorkerReuse
from .worker_client import WorkerClient


class SubmissionLoader:
    def __init__(self, suite: CheckSuite, files: dict[str, bytes], template: socket.socket | None) -> None:
        self.template = template  # None where workers are spawned
        self.suite = suite
        self.code = SubmissionCode(files)
        self.installed = SubmissionCode(self.code.sources | suite.provided)
        # What the rubric's `extras` took, such as trained weights, is on top of the student's room on disk.
        own = {*self.code.sources, *suite.rubric.notebooks}
        self.extras = {name: content for name, content in files.items() if name not in own}
        disk_mb = suite.rubric.limits.disk_mb + sum(map(len, self.extras.values())) / 2**20
        self.limits = msgspec.structs.replace(suite.rubric.limits, disk_mb=disk_mb)
        self.reviews: list[str] = []
        self.cpu_seconds = 0.0
        self.host: Host | None = None
        self.work = ""
        self.surveyed = False
        self.postponed: list[str] = []  # files to import after the others
        self.machine_failed = False
        self.reuse = WorkerReuse()
        self.kept: Any = None  # adopted tests share a worker from check to check, as they do under pytest
        self.suspicious: list[str] | None = (
            None  # the code that could interfere with a test, once it is known
        )
        missing = [name for name in suite.rubric.student_files if name not in files]
        self.broken = {name: Stop("not_attempted", f"{name} was not handed in.") for name in missing}
        known = {*suite.rubric.student_files, *suite.rubric.solution_only, *suite.provided}
        strays = [name for name in self.code.sources if name not in known]
        if missing and (strays or missing == suite.rubric.student_files):
            others = f", but {', '.join(strays[:5])} is there" if strays else ""
            self.review(f"{', '.join(missing)} is missing{others}.")
        self.task = ""  # that of the running check
        self.host_task: str | None = None  # the one task that the host can serve, if it is not to be forked
        self.kernel: Callable[[], Host] | None = None  # where a student checks from a cell
        self.notebook_files = {file_of(module_name(name)): name for name in suite.rubric.notebooks}
        self.notebooks = NotebookRun(suite.rubric, suite.blanks, files, self.review)
        self.notebooks.can_fork = template is not None
        self.broken |= self.notebooks.unreadable

    def use_kernel(self, open_host: Callable[[], Host]) -> None:
        """The notebook is the one that is running there, so no cell is run here."""
        self.kernel, self.notebooks.plans = open_host, {}

    def review(self, reason: str) -> None:
        if (reason := encodable(reason)) not in self.reviews:
            self.reviews.append(reason)

    def require(self, name: str) -> None:
        """End the check if it asks for a file that is missing or cannot be imported."""
        name = self.notebook_files.get(name, name)
        if name not in self.broken and not self.surveyed and self.template:
            self._forked_host()
        if stop := self.broken.get(name):
            raise Stop(stop.outcome, stop.message, stop.places)

    def require_module(self, name: str) -> str:
        """As `require`, for a module. Gives its file."""
        own = (*self.suite.rubric.student_files, *self.suite.provided)
        names = (name, name.removeprefix("src."))
        file = next((each for each in own if "/" in each and module_of(each) in names), file_of(name))
        self.require(file)
        return file

    def release_kept(self) -> None:
        kept, self.kept = self.kept, None
        if kept:
            kept.close()

    def worker_for_check(self, cpu_seconds: float) -> WorkerClient:
        """The last check's worker if that is as good as new, and otherwise a fresh one."""
        return self.reuse.take(cpu_seconds) or self.open_worker(cpu_seconds)

    def open_worker(self, cpu_seconds: float) -> WorkerClient:
        self.release_kept()
        if self.reuse.last:
            self.close_worker(self.reuse.last)
        if self.kernel:
            return self._install(self.kernel())
        if self.template is None:
            return self._spawned_worker(cpu_seconds)
        if self.host_task not in (None, self.task):
            self.close()
        host = self._forked_host()
        host.watchdog.allow(cpu_seconds)
        if not self.notebooks.plans and self.reuse.uses_host(host):
            host.is_forkable = False
        if not host.is_forkable:  # the next fresh worker then imports the submission anew
            return WorkerClient(host, host.channel)
        channel = host.offer_connection()
        try:
            worker = WorkerClient(host, host.channel).ask("fork", host.ended, self.task)
        except (Stop, StudentError) as error:
            channel.close()
            fault = self.machine_fault([error.raised] if isinstance(error, StudentError) else [])
            self.close()
            if fault or isinstance(error, Stop):
                raise fault or error from None
            self.review(f"A worker could not be started after the imports ({error.names[0]}).")
            raise Stop("crashed", "Importing your code left Python unable to run the checks.") from None
        host.worker = worker if type(worker) is int and worker in host.members else host.pid
        if self.notebooks.plans:  # each question starts from a state of its own
            self.reuse.remember(WorkerClient(host, channel))
        return WorkerClient(host, channel)

    def _spawned_worker(self, cpu_seconds: float) -> WorkerClient:
        limits = self.limits
        while not self._run_notebooks(line := self._install(SpawnedHost(self.suite.workers, limits))):
            self.close()
        line.host.watchdog.allow(cpu_seconds + 3 * limits.import_seconds)
        return WorkerClient(line.host, line.channel)

    def _run_notebooks(self, line: WorkerClient) -> bool:
        """False asks for a new host."""
        try:
            return self.notebooks.run(line, self.task)
        except Stop:
            self.close()
            raise

    def close_worker(self, line: WorkerClient) -> None:
        self.reuse.last = None
        reusable = isinstance(line.host, ForkedHost) and line.host.end_workers()
        if not reusable or (line.stopped and line.stopped.outcome in ("crashed", "error")):
            self.close()
        line.channel.close()

    def close(self) -> None:
        if self.reuse.last:
            self.reuse.last.channel.close()
            self.reuse.last = None
        if self.host:
            self.cpu_seconds += max(self.host.meter.usage().cpu, self.host.watchdog.budget.cpu_seen)
            self.machine_failed |= self.host.was_killed
            self.host.close()
            self.host = None

    def _install(self, host: Host) -> WorkerClient:
        self.host, self.work = host, host.work
        blanks = {name: text for name, text in self.suite.blanks.items() if name in self.broken}
        line = WorkerClient(host, host.channel)
        try:
            line.ask(
                "install",
                {
                    **self.code.sources,
                    **self.extras,
                    **self.suite.data_files,
                    **blanks,
                    **self.suite.provided,
                },
            )
        except (Stop, StudentError) as error:  # none of the student's code has run yet
            self.close()
            self.machine_failed = True
            raise Stop("error", f"The worker's folder could not be filled: {error}") from None
        return line

    def _forked_host(self) -> ForkedHost:
        """A file whose import fails is remembered, and the imports start again without it."""
        assert self.template
        while self.host is None:
            host = ForkedHost(self.template, self.limits)
            line = self._install(host)
            loaded = all(self._load(line, name) for name in self._import_order() if name not in self.broken)
            if loaded and self._run_notebooks(line) and self._settle(host):
                break
            self.close()
        self.surveyed = True
        assert isinstance(self.host, ForkedHost)
        return self.host

    def _settle(self, host: ForkedHost) -> bool:
        """Whether the host can stay. One that cannot be forked must stop at the running check's question."""
        host.end_imports()
        if host.is_forkable and not self.notebooks.plans:
            self.reuse.remember(WorkerClient(host, host.channel))
        if self.notebooks.plans and not (host.is_forkable and self.notebooks.can_fork):
            ran_whole, self.notebooks.can_fork = self.notebooks.can_fork, False
            host.is_forkable, self.host_task = False, self.task
            return not ran_whole
        return True

    def _load(self, line: WorkerClient, name: str) -> bool:
        limit, watchdog = self.suite.rubric.limits.import_seconds, line.host.watchdog
        watchdog.allow(limit)
        try:
            if name in self.suite.rubric.programs:
                line.ask("compile", name)
            else:
                is_in_src = name.startswith("src/") and "src/__init__.py" in self.installed  # as a package
                line.ask("import", "src." * is_in_src + module_of(name), name)
        except StudentError as error:
            stop, raised = Stop("failed", f"{error.names[0]}: {error}", error.places), [error.raised]
        except Stop as ended:
            stop, raised = ended, []
        else:
            if watchdog.budget.cpu_seen - watchdog.budget.cpu_start + watchdog.budget.idle > limit / 2:
                self.review(f"{name} does slow work when it is imported.")
            return True
        if fault := stop if stop.outcome == "error" else self.machine_fault(raised):
            self.close()
            raise fault
        name = self._culprit(name, stop)
        if raised and "SyntaxError" not in raised[0].names and self._postpone(name):
            return False
        self.review_loss(f"Importing {name}", raised)
        advice = "" if stop.outcome == "failed" else ' Put top-level work under `if __name__ == "__main__":`.'
        places = [self.relative(place) for place in stop.places]
        self.broken[name] = Stop(stop.outcome, f"{name} could not be loaded. {stop.message}{advice}", places)
        at = f" ({places[-1][0]}, line {places[-1][1]})" if places else ""
        self.review(f"{name} could not be loaded{at}. {stop.message[:200]}")
        return False

    def _culprit(self, name: str, stop: Stop) -> str:
        """Importing a module runs its package's __init__.py, which may import the file that is at fault."""
        running = [
            file for file, _, function in map(self.relative, stop.places) if function in ("<module>", "")
        ]
        own = [file for file in running if file in self.suite.rubric.files and file not in self.broken]
        return own[-1] if own and "/" in name else name

    def _postpone(self, name: str) -> bool:
        """Whether the file gets a second try, after a file that imports it and may prepare the way for it."""
        order = [each for each in self._import_order() if each not in self.broken]
        later = [each for each in order[order.index(name) + 1 :] if each not in self.suite.rubric.programs]
        if name in self.postponed or name not in self._with_imports(later):
            return False
        self.postponed.append(name)
        return True

    def _import_order(self) -> list[str]:
        """Each file after those that it imports, so that a fault is laid at the right file's door."""
        own = [name for name in self.suite.rubric.student_files if name not in self.suite.rubric.notebooks]
        order = dict.fromkeys([name for name in self._with_imports(own) if name in own] + own)
        return [name for name in order if name not in self.postponed] + self.postponed

    def _with_imports(self, files: Iterable[str]) -> list[str]:
        seen = set()

        def visit(name: str) -> Iterator[str]:
            if name in self.installed and name not in seen:
                seen.add(name)
                for imported in self.installed.imports(name):
                    yield from visit(imported) if len(seen) < 200 else ()
                yield name

        return [name for start in files for name in visit(start)]

    def machine_fault(self, raised: list[Raised]) -> Stop | None:
        """After a failure: the error to give in its place, if the machine is at fault."""
        if fault := self.host and self.host.machine_fault(raised):
            self.machine_failed = True
            return Stop("error", fault)
        return None

    def review_loss(self, what: str, raised: list[Raised]) -> None:
        """After a failure: ask for review if something other than the student's code may have caused it."""
        for each in raised:
            if resource := missing_resource(each, self.suite.rubric):
                self.review(f"The code needs {resource}, which is neither handed in nor installed here.")
        for doubt in self.host.doubts(raised) if self.host else []:
            self.review(f"{what} went wrong {doubt}.")

    def relative(self, place: Place) -> Place:
        return place[0].removeprefix(self.work + os.sep).replace(os.sep, "/")[:200], place[1], place[2][:200]

    def describe(self, places: list[Place]) -> str:
        """Each place with its line of code, as a traceback shows them."""
        code = SubmissionCode(self.installed | self.notebooks.cells) if places else self.installed
        return "\n".join(code.show(*self.relative(place)) for place in places)
