"""One submission's code in its workers: imported once, then forked for each check."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from .hosts import ForkedHost, Host, SpawnedHost
from .line import Line
from .setting import Setting
from .showing import encodable
from .verdicts import Place, Stop, StudentError, missing_resource


class Submission:
    def __init__(self, setting: Setting, files: dict[str, bytes]) -> None:
        self.setting = setting
        self.files = files
        self.reviews: list[str] = []
        self.cpu_seconds = 0.0
        self.host: Host | None = None
        self.work = ""
        self.surveyed = False
        missing = [name for name in setting.rubric.student_files if name not in files]
        self.broken = {name: Stop("not_attempted", f"{name} was not handed in.") for name in missing}
        known = {*setting.rubric.student_files, *setting.rubric.solution_only, *setting.provided}
        strays = [name for name in files if name.endswith(".py") and name not in known]
        if missing and (strays or missing == setting.rubric.student_files):
            others = f", but {', '.join(strays[:5])} is there" if strays else ""
            self.review(f"{', '.join(missing)} is missing{others}.")

    def review(self, reason: str) -> None:
        if (reason := encodable(reason)) not in self.reviews:
            self.reviews.append(reason)

    def require(self, name: str) -> None:
        """End the check if it asks for a file that is missing or cannot be imported."""
        if name not in self.broken and not self.surveyed and self.setting.template:
            self._forked_host()
        if stop := self.broken.get(name):
            raise Stop(stop.outcome, stop.message, stop.places)

    def open_line(self, cpu_seconds: float) -> Line:
        if self.setting.template is None:
            spawned = SpawnedHost(self.setting.data, self.setting.rubric.limits)
            spawned.watchdog.allow(cpu_seconds + 3 * self.setting.rubric.limits.import_seconds)
            return self._install(spawned)
        host = self._forked_host()
        channel = host.offer_connection()
        try:
            host.watchdog.allow(cpu_seconds)
            worker = Line(host, host.channel).ask("fork")
        except (Stop, StudentError) as error:
            channel.close()
            self.close()
            if isinstance(error, Stop):
                raise
            self.review(f"A worker could not be started after the imports ({error.names[0]}).")
            raise Stop("crashed", "Importing your code left Python unable to run the checks.") from None
        host.worker = worker if type(worker) is int and host.meter.has(worker) else host.pid
        return Line(host, channel)

    def close_line(self, line: Line) -> None:
        reusable = isinstance(line.host, ForkedHost) and line.host.end_workers()
        if not reusable or (line.stopped and line.stopped.outcome in ("crashed", "error")):
            self.close()
        line.channel.close()

    def close(self) -> None:
        if self.host:
            self.cpu_seconds += max(self.host.meter.usage().cpu, self.host.watchdog.budget.cpu_seen)
            self.host.close()
            self.host = None

    def _install(self, host: Host) -> Line:
        self.host, self.work = host, host.work
        code = {name: text for name, text in self.files.items() if name.endswith(".py")}
        blanks = {name: text for name, text in self.setting.blanks.items() if name in self.broken}
        line = Line(host, host.channel)
        try:
            line.ask("install", {**code, **self.setting.data_files, **blanks, **self.setting.provided})
        except (Stop, StudentError) as error:  # none of the student's code has run yet
            self.close()
            raise Stop("error", f"The worker's folder could not be filled: {error}") from None
        return line

    def _forked_host(self) -> ForkedHost:
        """A file whose import fails is remembered, and the imports start again without it."""
        assert self.setting.template
        while self.host is None:
            host = ForkedHost(self.setting.template, self.setting.rubric.limits)
            line = self._install(host)
            if all(self._load(line, name) for name in self._import_order() if name not in self.broken):
                host.end_workers()
            else:
                self.close()
        self.surveyed = True
        assert isinstance(self.host, ForkedHost)
        return self.host

    def _load(self, line: Line, name: str) -> bool:
        limit, watchdog = self.setting.rubric.limits.import_seconds, line.host.watchdog
        watchdog.allow(limit)
        try:
            if name in self.setting.rubric.programs:
                line.ask("compile", name)
            else:
                line.ask("import", name.removesuffix(".py"))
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
        sources = {**self.files, **self.setting.provided}
        seen = set()

        def visit(name: str) -> Iterator[str]:
            if name in sources and name not in seen:
                seen.add(name)
                for modules in re.findall(
                    rb"(?m)^(?:\xef\xbb\xbf)?(?:from +(\w+)|import +([\w, ]+))", sources[name]
                ):
                    for module in re.findall(r"\w+", b" ".join(modules).decode()):
                        yield from visit(f"{module}.py") if len(seen) < 200 else ()
                yield name

        own = self.setting.rubric.student_files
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
        shown = []
        for name, number, function in map(self.relative, places):
            sources = {**self.files, **self.setting.provided}
            lines = sources.get(name, b"").splitlines()[max(0, number - 1) : max(0, number)]
            code = "".join(f"\n    {line.decode(errors='replace').strip()[:200]}" for line in lines)
            shown.append(f"{Path(name).as_posix()}, line {number}{function and ', in '}{function}{code}")
        return "\n".join(shown)
