"""Marks the mutants, and reports those that lose nothing."""

from collections import Counter
from collections.abc import Callable, Iterator

from ..runtime.job import Job
from ..runtime.result import Result
from ..runtime.rubric import Rubric
from .mutants import Mutant
from .trials import Finding, losses
from .variants import Equivalent

# A mutant of a `while` loop may never end. Each of its checks gets this many times the CPU that the
# reference needs for all of them together, and never more than the rubric allows.
LOOP_ALLOWANCE = 20
LEAST_SECONDS = 2

Mark = Callable[[list[Job]], Iterator[Result]]


def hunt(
    mutants: list[Mutant], equivalents: list[Equivalent], solved: dict[str, bytes], rubric: Rubric, mark: Mark
) -> Iterator[Finding]:
    shares = _loop_shares({mutant.tasks for mutant in mutants if mutant.may_loop}, solved, rubric, mark)
    jobs = [
        Job(
            student=str(number),
            files=solved | {mutant.file: mutant.source.encode()},
            tasks=mutant.tasks,
            stop_at_loss=True,
            cpu_share=shares[mutant.tasks] if mutant.may_loop else 1,
        )
        for number, mutant in enumerate(mutants)
    ]
    fates: dict[Mutant, str] = {}
    for result in mark(jobs):
        mutant = mutants[int(result.student)]
        diff = [f"- {mutant.old}", f"+ {mutant.new}"]
        if result.status == "error":
            fates[mutant] = "unmarked"
            yield Finding("mutants", mutant.place, "could not be marked", False, diff + result.reviews)
        elif losses(result):
            fates[mutant] = "killed"
        elif any(_covers(record, mutant) for record in equivalents):
            fates[mutant] = "equivalent"
        else:
            fates[mutant] = "survived"
            yield Finding("mutants", mutant.place, f"survives task {', '.join(mutant.tasks)}", False, diff)
    counts = Counter(fates.values())
    others = "".join(
        f", {counts[fate]} {fate}" for fate in ("equivalent", "survived", "unmarked") if counts[fate]
    )
    share = f" ({counts['killed'] / len(mutants):.1%})" if mutants else ""
    yield Finding("mutants", "mutants", f"{counts['killed']} of {len(mutants)} killed{share}{others}")


def stale_records(mutants: list[Mutant], equivalents: list[Equivalent]) -> Iterator[Finding]:
    """Equivalents that describe no mutant of today's reference."""
    for record in equivalents:
        if not any(_covers(record, mutant) for mutant in mutants):
            diff = [f"- {record.old}", f"+ {record.new}"]
            yield Finding("mutants", record.file, "no mutant matches this recorded equivalent", False, diff)


def _covers(record: Equivalent, mutant: Mutant) -> bool:
    is_its_line = (record.file, record.old.strip()) == (mutant.file, mutant.old.strip())
    return is_its_line and record.new.strip() in ("", mutant.new.strip())


def _loop_shares(
    groups: set[tuple[str, ...]], solved: dict[str, bytes], rubric: Rubric, mark: Mark
) -> dict[tuple[str, ...], float]:
    caps = [
        rubric.limits.cpu_seconds,
        *(rule.cpu_seconds for rule in rubric.checks.values() if rule.cpu_seconds),
    ]
    named = {" ".join(tasks): tasks for tasks in groups}
    results = mark([Job(student=name, files=solved, tasks=tasks) for name, tasks in named.items()])
    return {
        named[result.student]: min(1, max(LEAST_SECONDS, LOOP_ALLOWANCE * result.cpu_seconds) / min(caps))
        for result in results
    }
