"""The `student` fixture: everything that a check can do to a submission."""

import ast
import marshal
from collections.abc import Callable, Iterable
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from ..code import python_texts
from ..notebooks.cells import is_notebook
from ..sandbox.calibration import slowness
from ..verdicts import Stop, StudentError, fail
from ..wire.decoys import AGREES
from ..worker.guards import guard
from ..worker.serve import PROBES
from .handles import Handle
from .loader import SubmissionLoader
from .programs import Finished, run_program
from .tampering import suspicious_code
from .worker_client import WorkerClient


@cache
def _compiled(path: Path) -> bytes:
    return marshal.dumps(compile(path.read_bytes(), PROBES, "exec", dont_inherit=True))


class Student:
    def __init__(
        self, submission: SubmissionLoader, cpu_seconds: float, probe_folders: list[Path], inside: bool
    ) -> None:
        self.inside = inside  # whether an adopted test is to run in the worker
        self.submission = submission
        self.cpu_seconds = cpu_seconds
        self._probe_folders = probe_folders
        self._modules: dict[str, Handle] = {}
        self._probes: dict[str, Handle] = {}
        self.worker: WorkerClient | None = None  # until the check first needs a worker
        self.tried = ""
        self.is_timed = False
        self.written: dict[str, str] = {}  # the texts that the check wrote, by path
        self.consulted = False  # whether anything of the student's has reached the check

    @property
    def _worker(self) -> WorkerClient:
        self.consulted = True
        if not self.worker:
            self.worker = self.submission.worker_for_check(self.cpu_seconds)
            self.worker.shows_changes = not self.submission.suite.rubric.copy_arguments
        return self.worker

    @property
    def files(self) -> dict[str, bytes]:
        self.consulted = True
        return dict(self.submission.code)

    @property
    def folder(self) -> str:
        return self._worker.host.work

    def source(self, name: str) -> str:
        self.submission.require(name)
        if is_notebook(name):
            return "\n".join(text.decode() for text in python_texts(name, self.files[name]).values())
        return decode_source(self.files[name])

    def module(self, name: str) -> Any:
        if name not in self._modules:
            file = self.submission.require_module(name)
            self._modules[name] = self._worker.ask("import", name, file)
        return self._modules[name]

    def probes(self, name: str = "probes") -> Any:
        if name not in self._probes:
            paths = [path for folder in self._probe_folders if (path := folder / f"{name}.py").is_file()]
            if not paths:
                raise Stop("error", f"There is no {name}.py in {self._probe_folders[0]}.")
            self._probes[name] = self._worker.ask("probes", name, _compiled(paths[0]))
        return self._probes[name]

    def transparent(self) -> None:
        """From now on, new handles compare, print and test true as their objects do."""
        self._worker.ask("transparent")
        self._worker.is_transparent = True

    def run_inside(self, source: str, module: Handle, filename: str) -> None:
        """Run a test's text in the worker, among the names of `module`. A pass is then audited."""
        code = compile(guard(ast.parse(source, filename)), filename, "exec", dont_inherit=True)
        self._worker.ask("helper", "guards", "execute_in", marshal.dumps(code), module)

    def audit(self) -> BaseException | None:
        """After a test has passed inside: a reason to fail it, if any. Signs of tampering ask for review."""
        if not self.worker:
            return None
        submission, suite = self.submission, self.submission.suite
        if submission.suspicious is None:
            own = {name: text for name, text in submission.code.items() if name not in suite.provided}
            submission.suspicious = suspicious_code(own, suite.blanks)
        signs = submission.suspicious[:3]
        try:
            objections, replaced = self.worker.ask("helper", "guards", "audit", self.folder)
            signs += [f"{str(name)[:80]} was replaced" for name in replaced[:3]]
        except (Stop, StudentError, TypeError, ValueError):
            objections, signs = [], [*signs, "the guards no longer ran"]
        if signs:
            submission.review(f"The code may interfere with tests that run beside it: {'; '.join(signs)}.")
        return Stop("failed", AGREES) if objections else None

    def evaluate(self, source: str) -> None:
        """Run a statement among the notebook's names, for its effect."""
        self._worker.ask("evaluate", source)

    def given_files(self) -> dict[str, bytes | Path]:
        """The course's own copies of the files that every worker starts with."""
        return {**self.submission.suite.data_files, **self.submission.suite.provided}

    def trying(self, text: str) -> None:
        self.tried = text

    def patch(self, target: str, value: Any) -> None:
        if "." not in target:
            raise Stop("error", f'patch needs the module too, as in "module.{target}".')
        self._worker.ask("patch", target, value)

    def stub(self, *answers: Any) -> Any:
        return self._worker.ask("stub", *answers)

    def keep(self, value: Any) -> Any:
        return self._worker.ask("same", value, hold=True)

    def hold(self, function: Handle, /, *args: Any, **kwargs: Any) -> Any:
        return self._worker.call(function, args, kwargs, hold=True)

    def attribute(self, handle: Handle, name: str) -> Any:
        return self._worker.ask("getattr", handle, name, hold=True)

    def fetch(self, handle: Handle) -> Any:
        return self._worker.ask("same", handle)

    def is_instance(self, value: Any, kind: Handle) -> bool:
        return self._worker.ask("isinstance", value, kind) is True

    def type_name(self, value: Any) -> str:
        return str(self._worker.ask("type_name", value))

    def text(self, value: Any) -> str:
        return str(self._worker.ask("str", value))

    def printed(self) -> str:
        worker = self._worker
        text, worker.printed = worker.printed, ""
        return text

    def write(self, path: str, content: str | bytes) -> None:
        if isinstance(content, str):
            self.written[str(path)] = content
        self._worker.ask("write", str(path), content.encode() if isinstance(content, str) else content)

    def read(self, path: str) -> Any:
        return self._worker.ask("read", str(path))

    def remove(self, path: str) -> None:
        self._worker.ask("remove", str(path))

    def listdir(self, path: str = ".") -> Any:
        return self._worker.ask("listdir", str(path))

    def run(self, script: str, *args: Any, stdin: str = "", check: bool = True) -> Finished:
        self.submission.require(script)
        return run_program(self._worker, [script, *map(str, args)], stdin, check)

    def cpu_time(self, action: Callable[[], Any]) -> float:
        meter = self._worker.host.meter
        self.is_timed = True
        if self.submission.reuse.is_used:  # libraries' caches would make the code look quicker than it is
            self._worker.stop(Stop("failed", "Code is timed only in a fresh worker."))
        before = meter.usage().cpu
        action()
        return max(0.0, meter.usage().cpu - before)

    def expect_speed(
        self, what: str, limit_ms: float, trials: Iterable[Callable[[], Any]], calls: int = 1
    ) -> None:
        times = []
        for trial in trials:
            times.append(1000 * self.cpu_time(trial) / calls)
            if times[-1] <= limit_ms or times[-1] <= (scaled := limit_ms * slowness()):
                return
        if not times:
            raise Stop("error", "expect_speed was given no trials.")
        raised = f", raised to {scaled:.0f} ms on this machine" if round(scaled) > limit_ms else ""
        fail(f"{what} took {min(times):.4g} ms of CPU time at best; the limit is {limit_ms:g} ms{raised}.")
