"""Marks the mutants, and reports those that lose nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from ..runtime.job import Job
from ..runtime.result import Result
from .fairness import generous_limit
from .mutants import Mutant
from .trials import Finding, losses, note
from .variants import Equivalent

Mark = Callable[[Iterable[Job], int], Iterator[Result]]


class MutantRun:
    """Each mutant stops at its first lost mark, so it meets the checks most likely to catch it first."""

    def __init__(self, solved: dict[str, bytes], reference: Result, limits: dict[str, float]) -> None:
        self.solved = solved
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

    def _job(self, number: int, mutant: Mutant) -> Job:
        return Job(
            student=str(number),
            files=self.solved | {mutant.file: mutant.source.encode()},
            tasks=mutant.tasks,
            stop_at_loss=True,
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
        overhead = 0.02  # of any check, however quick
        return tuple(sorted(kills, key=lambda name: (self.seconds[name] + overhead) / kills[name]))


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
