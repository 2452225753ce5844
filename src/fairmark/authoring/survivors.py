"""Marks the mutants, and reports those that lose nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from ..runtime.job import HIDDEN_BITS, Job
from ..runtime.result import Result
from .fairness import generous_limit
from .locating import LocatingFigures
from .mutants import Mutant
from .trials import Finding, losses, note
from .variants import Equivalent

Mark = Callable[[Iterable[Job], int], Iterator[Result]]
OVERHEAD = 0.02  # seconds that any check takes, however quick
QUICK = 1.0  # seconds that all the checks of a mutant's tasks may take, if it is to meet them all


class MutantRun:
    """A mutant with slow checks stops at its first lost mark, so it meets the likeliest checks first.

    The others meet all the checks of their tasks, and get the feedback that a student would.
    """

    def __init__(
        self, figures: LocatingFigures, reference: Result, limits: dict[str, float], *, all_whole: bool
    ) -> None:
        self.solved, self.figures, self.all_whole = figures.solved, figures, all_whole
        self.checks = [check for check in reference.checks if check.max_marks]
        self.seconds = {name: reference.check_seconds.get(name, 0) for name in limits}
        # A mutant of a `while` loop may never end.
        self.loop_caps = {name: min(limits[name], generous_limit(self.seconds[name])) for name in limits}
        self.cell_seconds = generous_limit(reference.cpu_seconds)
        self.kills: list[tuple[Mutant, str]] = []  # with the check that caught each

    def findings(
        self, mutants: list[Mutant], records: list[Equivalent], mark: Mark, *, unread_fails: bool
    ) -> Iterator[Finding]:
        unrecorded = [m for m in mutants if not any(m.new in r.changes for r in _of_line(records, m))]
        fates = Counter(equivalent=len(mutants) - len(unrecorded))
        jobs = (self._job(number, mutant) for number, mutant in enumerate(unrecorded))
        for result in mark(jobs, len(unrecorded)):
            mutant = unrecorded[int(result.student)]
            diff = [f"- {mutant.old}", f"+ {mutant.new}"]
            summary = f"survives task {', '.join(mutant.tasks)}"
            if result.status == "error":
                fates["unmarked"] += 1
                yield Finding("mutants", mutant.place, "could not be marked", False, diff + result.reviews)
            elif any(check.max_marks for check in losses(result)):
                fates["killed"] += 1
                name, is_whole = f"{mutant.place} {mutant.new}", self._is_whole(mutant)
                self.figures.add(name, self._files(mutant), result, is_whole=is_whole)
                ran = (check for check in losses(result) if check.outcome not in ("not_attempted", "blocked"))
                self.kills += [(mutant, check.id) for check in ran]
            elif any(not record.changes for record in _of_line(records, mutant)):
                fates["unread"] += 1
                summary += ", and its line's [[equivalent]] does not list it in `new`"
                if unread_fails:
                    yield Finding("mutants", mutant.place, summary, False, diff)
                else:
                    yield note("mutants", mutant.place, summary, diff)
            else:
                fates["survived"] += 1
                yield Finding("mutants", mutant.place, summary, False, diff)
        kinds = ("equivalent", "unread", "survived", "unmarked")
        others = "".join(f", {fates[fate]} {fate}" for fate in kinds if fates[fate])
        share = f" ({fates['killed'] / len(mutants):.1%})" if mutants else ""
        yield Finding("mutants", "mutants", f"{fates['killed']} of {len(mutants)} killed{share}{others}")

    def _files(self, mutant: Mutant) -> dict[str, bytes]:
        return self.solved | {mutant.file: mutant.source.encode()}

    def _is_whole(self, mutant: Mutant) -> bool:
        seconds = sum(
            self.seconds[check.id] + OVERHEAD for check in self.checks if check.task in mutant.tasks
        )
        return self.all_whole or (seconds <= QUICK and not mutant.may_loop)

    def _job(self, number: int, mutant: Mutant) -> Job:
        return Job(
            student=str(number),
            files=self._files(mutant),
            tasks=mutant.tasks,
            stop_at_loss=not self._is_whole(mutant),
            hidden_bits=HIDDEN_BITS,
            first=self._likeliest_checks(mutant),
            cpu_caps=self.loop_caps if mutant.may_loop else {},
            cell_seconds=self.cell_seconds if mutant.may_loop else 0,
        )

    def _likeliest_checks(self, mutant: Mutant) -> tuple[str, ...]:
        """In order of their kills for each second that they take. A kill counts more the nearer it was."""
        kills = dict.fromkeys((check.id for check in self.checks if check.task in mutant.tasks), 0.1)
        for killed, name in self.kills:
            if killed.file == mutant.file and name in kills:
                kills[name] += 1 / (1 + abs(killed.line - mutant.line))
        return tuple(sorted(kills, key=lambda name: (self.seconds[name] + OVERHEAD) / kills[name]))


def stale_records(mutants: list[Mutant], records: list[Equivalent]) -> Iterator[Finding]:
    """Equivalents that describe no mutant of today's reference."""
    for record in records:
        existing = {mutant.new for mutant in mutants if _of_line([record], mutant)}
        stale = [f"+ {new}" for new in record.changes if new not in existing]
        if stale or not existing:
            diff = [f"- {record.old}", *stale]
            yield Finding("mutants", record.file, "no mutant matches this recorded equivalent", False, diff)


def _of_line(records: list[Equivalent], mutant: Mutant) -> list[Equivalent]:
    return [record for record in records if (record.file, record.old.strip()) == (mutant.file, mutant.old)]
