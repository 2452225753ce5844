"""The `student` fixture: everything that a check can do to a submission."""

import builtins
import marshal
import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from ..worker.serve import PROBES
from .calibration import slowness
from .line import Handle, Line
from .showing import clip
from .submission import Submission
from .verdicts import Stop, fail


@dataclass
class Finished:
    stdout: str
    stderr: str
    status: int


def _excerpt(done: Finished) -> str:
    """The start of what a program printed, and the end of its complaints."""
    parts = [clip(done.stdout, 1900).rstrip("\n"), done.stderr and f"Standard error:\n{done.stderr[-2000:]}"]
    return "\n".join(filter(None, parts))


@cache
def _compiled(path: Path) -> bytes:
    return marshal.dumps(compile(path.read_bytes(), PROBES, "exec", dont_inherit=True))


class Student:
    def __init__(self, submission: Submission, cpu_seconds: float, probe_folders: list[Path]) -> None:
        self._submission = submission
        self._cpu_seconds = cpu_seconds
        self._probe_folders = probe_folders
        self._modules: dict[str, Handle] = {}
        self._probes: dict[str, Handle] = {}
        self.line: Line | None = None  # until the check first needs a worker
        self.tried = ""
        self.consulted = False  # whether anything of the student's has reached the check

    @property
    def _line(self) -> Line:
        self.consulted = True
        self.line = self.line or self._submission.open_line(self._cpu_seconds)
        return self.line

    @property
    def files(self) -> dict[str, bytes]:
        self.consulted = True
        return dict(self._submission.files)

    @property
    def folder(self) -> str:
        return self._line.host.work

    def source(self, name: str) -> str:
        self._submission.require(name)
        return decode_source(self.files[name])

    def module(self, name: str) -> Any:
        if name not in self._modules:
            self._submission.require(f"{name}.py")
            self._modules[name] = self._line.ask("import", name)
        return self._modules[name]

    def probes(self, name: str = "probes") -> Any:
        if name not in self._probes:
            paths = [path for folder in self._probe_folders if (path := folder / f"{name}.py").is_file()]
            if not paths:
                raise Stop("error", f"There is no {name}.py in {self._probe_folders[0]}.")
            self._probes[name] = self._line.ask("probes", name, _compiled(paths[0]))
        return self._probes[name]

    def trying(self, text: str) -> None:
        self.tried = text

    def patch(self, target: str, value: Any) -> None:
        if "." not in target:
            raise Stop("error", f'patch needs the module too, as in "module.{target}".')
        self._line.ask("patch", target, value)

    def stub(self, *answers: Any) -> Any:
        return self._line.ask("stub", *answers)

    def keep(self, value: Any) -> Any:
        return self._line.ask("same", value, hold=True)

    def hold(self, function: Handle, /, *args: Any, **kwargs: Any) -> Any:
        return self._line.call(function, args, kwargs, hold=True)

    def attribute(self, handle: Handle, name: str) -> Any:
        return self._line.ask("getattr", handle, name, hold=True)

    def fetch(self, handle: Handle) -> Any:
        return self._line.ask("same", handle)

    def is_instance(self, value: Any, kind: Handle) -> bool:
        return self._line.ask("isinstance", value, kind) is True

    def type_name(self, value: Any) -> str:
        return str(self._line.ask("type_name", value))

    def text(self, value: Any) -> str:
        return str(self._line.ask("str", value))

    def printed(self) -> str:
        line = self._line
        text, line.printed = line.printed, ""
        return text

    def write(self, path: str, content: str | bytes) -> None:
        self._line.ask("write", str(path), content.encode() if isinstance(content, str) else content)

    def read(self, path: str) -> Any:
        return self._line.ask("read", str(path))

    def remove(self, path: str) -> None:
        self._line.ask("remove", str(path))

    def listdir(self, path: str = ".") -> Any:
        return self._line.ask("listdir", str(path))

    def run(self, script: str, *args: Any, stdin: str = "", check: bool = True) -> Finished:
        self._submission.require(script)
        line, argv = self._line, [script, *map(str, args)]
        line.calls.append((f"python {shlex.join(argv)}", (), {}))
        status, out, err = line.ask("run", argv, stdin.encode())
        done = Finished(out.decode(errors="replace"), err.decode(errors="replace"), int(status))
        line.record_output(_excerpt(done))
        if done.status < 0:
            line.stop(Stop("crashed", f"{script} was ended by signal {-done.status}."))
        if done.status:
            self._explain_exit(done, script, check)
        return done

    def _explain_exit(self, done: Finished, script: str, check: bool) -> None:
        trace = done.stderr[-20_000:].rpartition("Traceback (most recent call last):")
        last = re.search(r"^(?:[\w.]+\.)?(\w+)(?:: ?(.*))?$", trace[2], re.MULTILINE | re.DOTALL)
        if trace[1] and last:
            name = "MemoryError" if last[1].endswith("MemoryError") else last[1]
            if check or name in ("NotImplementedError", "MemoryError"):
                frames = re.findall(r'File "([^"\n]*)", line (\d{1,9}), in (\S+)', trace[2])
                places = [(file, int(n), owner) for file, n, owner in frames if file.startswith(self.folder)]
                bases = [kind.__name__ for kind in getattr(getattr(builtins, name, None), "__mro__", ())]
                self._line.throw([name, *bases, "Exception"], (last[2] or "").strip()[:4000], places[-4:])
        if check:
            fail(f"{script} ended with exit status {done.status}, where 0 means success.")

    def cpu_time(self, action: Callable[[], Any]) -> float:
        meter = self._line.host.meter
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
