"""Proves an assignment's checks, by marking submissions whose marks are known."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ..course.layout import Assignment
from ..course.seed import course_seed
from ..course.sources import flat_sources
from ..course.venvs import environment_for
from ..data.sets import open_data
from ..pool.local import LocalPool
from ..runtime.errors import UserError
from ..runtime.feedback import feedback_text
from ..runtime.job import HIDDEN_BITS, Job, Listing
from ..runtime.result import Result
from .fairness import attempts_scored_as_blank, checks_that_fall_together, limits_that_do_not_fit
from .handout import render_handout
from .imports import unlisted_imports
from .leaks import find_leaks
from .locating import LocatingFigures
from .names import lost_names
from .reach import Reach
from .skeleton import build_skeleton
from .survivors import MutantRun, stale_records
from .trials import (
    MOST_CHECKS_SHOWN,
    Finding,
    Trial,
    blank_trials,
    describe,
    losses,
    release_trials,
    variant_trials,
)
from .variants import load_variants

GROUPS = ["handout", "leaks", "reference", "skeleton", "student", "blank", "wrong", "right", "mutants"]


@dataclass
class Options:
    data: Path | None = None
    only: list[str] = field(default_factory=list)  # groups, trials, or places of mutants; all, if empty
    tasks: list[str] = field(default_factory=list)
    mutants: bool = True
    repeat: int = 1
    jobs: int | None = None
    isolation: str = "sandbox"
    feedback: bool = False
    track: Callable[[Iterator[Result], int], Iterable[Result]] = lambda results, total: results


class Verification:
    def __init__(self, assignment: Assignment, options: Options) -> None:
        self.assignment, self.options = assignment, options
        self.places: dict[str, str] = {}  # where each check is written
        self.variants = load_variants(assignment)
        self._check_options()
        self.trials: list[Trial] = []  # known once the checks have been collected
        self.results: dict[int, Result] = {}  # of the first run, by the trial's number
        self.figures = LocatingFigures(flat_sources(assignment, solved=True))
        self.seed = course_seed(assignment.course)
        self.data = open_data(assignment, options.data, self.seed)

    def _check_options(self) -> None:
        rubric = self.assignment.rubric
        known = [task.id for task in rubric.tasks]
        for task in self.options.tasks:
            if task not in known:
                raise UserError(f"{self.assignment.name} has no task {task!r}; it has {', '.join(known)}")
        names = GROUPS + [trial.name for trial in blank_trials(self.assignment)]
        names += [folder.name for folder in self.variants.folders]
        names += [variant.name for variant, _ in self.variants.edited]
        for name in self.options.only:
            if name not in names and not self._is_place(name):
                raise UserError(
                    f"--only {name}: name a variant, blank-TASK, FILE.py:LINE, or one of {', '.join(GROUPS)}"
                )

    def _is_place(self, name: str) -> bool:
        rubric = self.assignment.rubric
        return name.partition(":")[0] in rubric.student_files + rubric.solution_only

    def _wants(self, *names: str) -> bool:
        return not self.options.only or any(name in self.options.only for name in names)

    def _touches(self, tasks: Iterable[str]) -> bool:
        return not (tasks and self.options.tasks) or any(task in self.options.tasks for task in tasks)

    def _pool(self, seed: int) -> LocalPool:
        data = self.data if seed == self.seed else open_data(self.assignment, self.options.data, seed)
        return LocalPool(self.assignment, data, seed, self.options.jobs, self.options.isolation)

    def _mark(self, pool: LocalPool, jobs: Iterable[Job], count: int) -> Iterator[Result]:
        yield from self.options.track(pool.mark(jobs), count)

    def findings(self) -> Iterator[Finding]:
        """Each as soon as it is known."""
        with self._pool(self.seed) as pool:
            listing = pool.listing
            self.places = {check.id: check.location for check in listing.checks}
            yield from self._inspect_skeleton(listing)
            trials = [
                *release_trials(self.assignment),
                *blank_trials(self.assignment),
                *variant_trials(self.assignment, self.variants, listing, on_real_data=self.data.real),
            ]
            self.trials = [t for t in trials if self._wants(t.group, t.name) and self._touches(t.tasks)]
            jobs = []
            for number, trial in enumerate(self.trials):
                try:
                    jobs.append(self._job(number, trial))
                except UserError as error:
                    yield Finding(trial.group, trial.name, str(error), ok=False)
            variants = [job for job in jobs if self._trial_of(job).group in ("wrong", "right")]
            others = [job for job in jobs if job not in variants]
            yield from map(self._judge, self._mark(pool, others, len(others)))
            self._narrow(variants, others, listing)
            yield from map(self._judge, self._mark(pool, variants, len(variants)))
            yield from self._compare_results(listing)
            if self._wants("student") and (self.options.only or not self.options.tasks):
                yield self._run_as_student(listing)
            if self.options.mutants and (
                self._wants("mutants") or any(map(self._is_place, self.options.only))
            ):
                yield from self._mutate(pool)
        yield from self.figures.findings(with_names=self.options.feedback)
        for seed in range(1, self.options.repeat):
            yield from self._repeat(jobs, seed)

    def _job(self, number: int, trial: Trial) -> Job:
        tasks, timed = tuple(self.options.tasks), trial.group in ("reference", "right")
        return Job(
            student=str(number),
            files=trial.files(),
            tasks=tasks,
            reveal=True,
            hidden_bits=HIDDEN_BITS,
            timed=timed,
        )

    def _trial_of(self, job: Job) -> Trial:
        return self.trials[int(job.student)]

    def _narrow(self, variants: list[Job], marked: list[Job], listing: Listing) -> None:
        """Leave out of each variant's job the tasks that the blanks have shown its edits cannot affect."""
        if self.options.tasks:
            return
        blanks = [
            (j.files, self.results[int(j.student)]) for j in marked if self._trial_of(j).group == "blank"
        ]
        reach = Reach(flat_sources(self.assignment, solved=True), blanks, listing.checks)
        for job in variants:
            job.tasks = tuple(reach.of(job.files).union(self._trial_of(job).tasks))

    def _compare_results(self, listing: Listing) -> Iterator[Finding]:
        marked = [(self.trials[number], result) for number, result in sorted(self.results.items())]
        marked = [(trial, result) for trial, result in marked if result.status != "error"]
        yield from attempts_scored_as_blank(marked)
        if self._wants("wrong"):
            yield from checks_that_fall_together(marked)
        if self._wants("right"):
            yield from limits_that_do_not_fit(marked, listing.checks)

    def _inspect_skeleton(self, listing: Listing) -> Iterator[Finding]:
        if self._wants("handout"):
            rubric = self.assignment.rubric
            manual = sum(item.marks for item in rubric.manual)
            try:
                render_handout(self.assignment)
                summary = f"{listing.blank.max:g} marks in {len(listing.checks)} checks"
                yield Finding("handout", "handout", summary + (f", and {manual:g} manual" if manual else ""))
            except UserError as error:
                yield Finding("handout", "handout", str(error), ok=False)
        if self._wants("skeleton") and (lost := list(lost_names(self.assignment))):
            yield Finding("skeleton", "names", "its given code cannot run", False, lost)
        if self._wants("skeleton") and (
            unlisted := list(unlisted_imports(self.assignment, environment_for(self.assignment)))
        ):
            yield Finding("skeleton", "libraries", "students would lack a library", False, unlisted)
        if self._wants("leaks"):
            try:
                skeleton = build_skeleton(self.assignment, self.data, listing, solved=False)
            except UserError as error:
                yield Finding("leaks", "leaks", "no skeleton can be built", False, [str(error)])
                return
            leaks = find_leaks(self.assignment, self.data, skeleton, listing)
            summary = f"{len(leaks) or 'none'} in {len(skeleton.written) + len(skeleton.data)} files"
            yield Finding("leaks", "leaks", summary, not leaks, leaks)

    def _judge(self, result: Result) -> Finding:
        self.results[int(result.student)] = result
        trial = self.trials[int(result.student)]
        finding = trial.finding(result)
        if finding.group == "reference" and result.status != "error":
            failed = [c.id for c in losses(result) if c.outcome != "blocked" and c.id in self.places]
            finding.details += [f"{name} is at {self.places[name]}" for name in failed[:MOST_CHECKS_SHOWN]]
        if finding.group == "wrong" and result.status != "error" and losses(result):
            self.figures.add(trial.name, trial.files(), result)
            if self.options.feedback:
                checks = [check.without_details() if check.hidden else check for check in result.checks]
                finding.details.append(feedback_text(replace(result, checks=checks)))
        return finding

    def _run_as_student(self, listing: Listing) -> Finding:
        """The public checks must also pass in a solved skeleton, away from the course."""
        try:
            skeleton = build_skeleton(self.assignment, self.data, listing, solved=True)
        except UserError as error:
            return Finding("student", "student", "no skeleton can be built", False, [str(error)])
        if all(check.hidden for check in listing.checks):
            return Finding("student", "student", "there are no public checks")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "pytest_timeout"}
        with tempfile.TemporaryDirectory() as folder:
            skeleton.write(Path(folder))
            command = [
                environment_for(self.assignment).executable,
                "-P",
                "-m",
                "pytest",
                "--maxfail=3",
                "--color=no",
            ]
            run = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        if not run.returncode:
            return Finding("student", "student", "`pytest` passes in the solved skeleton")
        output = (run.stdout + run.stderr).decode(errors="replace").strip()
        return Finding("student", "student", "`pytest` fails in the solved skeleton", False, [output[:4000]])

    def _mutate(self, pool: LocalPool) -> Iterator[Finding]:
        from .mutants import mutants_of

        solved = flat_sources(self.assignment, solved=True)
        everything = mutants_of(self.assignment)
        mutants = [
            m for m in everything if self._wants("mutants", m.file, m.place) and self._touches(m.tasks)
        ]
        for name in filter(self._is_place, self.options.only):
            if not any(name in (mutant.file, mutant.place) for mutant in mutants):
                raise UserError(f"--only {name}: there is no mutant there")
        reference = self._reference(pool, solved, {task for mutant in mutants for task in mutant.tasks})
        if any(check.task in mutant.tasks for check in losses(reference) for mutant in mutants):
            yield Finding("mutants", "mutants", "not run, as the reference itself loses marks", ok=False)
            return
        yield from stale_records(everything, self.variants.equivalents)
        records = [e for e in self.variants.equivalents if not (e.sample_only and self.data.real)]
        limits = {check.id: check.cpu_seconds for check in pool.listing.checks}
        run = MutantRun(self.figures, reference, limits, all_whole=self.options.feedback)
        mark = partial(self._mark, pool)
        yield from run.findings(mutants, records, mark, unread_fails=self.variants.name_checks)

    def _reference(self, pool: LocalPool, solved: dict[str, bytes], tasks: set[str]) -> Result:
        """The reference's result on at least `tasks`. It is marked again only if it has not been yet."""
        for number, result in self.results.items():
            if self.trials[number].group == "reference" and tasks <= {task.id for task in result.tasks}:
                return result
        (result,) = pool.mark([Job(student="", files=solved, tasks=tuple(tasks), timed=True)])
        return result

    def _repeat(self, jobs: list[Job], seed: int) -> Iterator[Finding]:
        same = 0
        with self._pool(seed) as pool:
            for result in self._mark(pool, jobs, len(jobs)):
                pairs = zip(self.results[int(result.student)].checks, result.checks, strict=True)
                changes = [
                    f"{first.outcome} ({first.marks}), then {again.outcome} ({again.marks}): "
                    + describe(first if again.outcome == "passed" else again)
                    for first, again in pairs
                    if (first.outcome, first.marks) != (again.outcome, again.marks)
                ]
                same += not changes
                if changes:
                    name = self.trials[int(result.student)].name
                    yield Finding("repeat", name, f"differs with FAIRMARK_SEED={seed}", False, changes)
        yield Finding("repeat", f"seed {seed}", f"{same} of {len(jobs)} submissions got the same outcomes")
