"""Takes a submission's notebooks through a host, cell by cell."""

from collections.abc import Callable
from pathlib import PurePosixPath

import msgspec

from ..notebooks.cells import DamagedNotebook
from ..notebooks.plan import CellStep, NotebookPlan, plan_notebook, skeleton_cells
from ..rubric import Rubric
from ..sandbox.hosts import ForkedHost
from ..verdicts import Place, Raised, Stop, StudentError
from .cell_failures import CellFailure, QuestionFailures, missing_name
from .exceptions import interpret
from .worker_client import WorkerClient

CELLS_PER_NOTEBOOK = 10  # all of a submission's cells together get this many times `cell_seconds`
NOTHING, DEFINITIONS = -1, 0  # how much of a cell runs, in place of the number of the line that stopped it


class _CellReply(msgspec.Struct):
    raised: Raised | None = None
    lost: list[str] = []
    snapshot: int = 0  # the pid of a fork made before the cell, which has not run yet; -1 if none can be


def module_name(notebook: str) -> str:
    return PurePosixPath(notebook).stem


class NotebookRun:
    """A cell that ends the host is remembered, so that the next host runs only its harmless part."""

    def __init__(
        self, rubric: Rubric, blanks: dict[str, bytes], files: dict[str, bytes], review: Callable[[str], None]
    ) -> None:
        self.rubric, self.review = rubric, review
        self.cell_seconds = rubric.limits.cell_seconds
        self.sources = {name: (blanks[name], files[name]) for name in rubric.notebooks if name in files}
        placed = {t for name in rubric.notebooks for c in skeleton_cells(blanks[name]) for t in c.checks}
        self.whole = any(task.id not in placed for task in rubric.tasks)
        self.plans: dict[str, NotebookPlan] = {}
        self.unreadable: dict[str, Stop] = {}
        for name, (blank, content) in self.sources.items():
            try:
                self.plans[name] = plan_notebook(name, blank, content, whole=self.whole)
            except DamagedNotebook as why:
                self.unreadable[name] = Stop("failed", f"{name} cannot be read: {why}.")
                review(self.unreadable[name].message)
        self.can_fork = True  # if not, the notebook runs again for each check
        self.fatal: dict[str, tuple[Stop, int]] = {}  # by the cell's name, with the line to stop above
        self.failures: list[CellFailure] = []  # of the latest run, in order
        self.seconds = 0.0
        self._first_order: dict[str, tuple[NotebookPlan, int] | None] = {}

    @property
    def cells(self) -> dict[str, bytes]:
        """The text of each cell that runs, by its name."""
        return {step.name: step.source.encode() for plan in self.plans.values() for step in plan.steps}

    def run(self, worker: WorkerClient, task: str) -> bool:
        """Run every cell, or, without forks, those that `task` needs. False asks for a new host."""
        own = None if self.can_fork else self._plan_of(task)
        self.failures = []
        for plan in [own] if own else list(self.plans.values()):
            before = len(self.failures)
            self._ask(worker, "notebook", module_name(plan.file), self.rubric.before_each_cell, self.can_fork)
            for step in plan.steps:
                if not self._run_cell(worker, step):
                    return False
                if own and task in step.checks_after:
                    break
            if self._changes_order(plan, sum(bool(each.missing) for each in self.failures[before:])):
                return False
        if self.plans and not self.can_fork:
            self._ask(worker, "question", task)
        self.seconds = 0
        return True

    @staticmethod
    def _ask(worker: WorkerClient, *request: object) -> None:
        try:
            worker.ask(*request)  # type: ignore[arg-type]
        except StudentError as error:
            raise Stop("crashed", f"Your code left Python unable to run the notebook: {error}") from None

    def _run_cell(self, worker: WorkerClient, step: CellStep) -> bool:
        host, watchdog = worker.host, worker.host.watchdog
        stop, above = self.fatal.get(step.name, (None, None))
        if not stop and self.seconds > (most := CELLS_PER_NOTEBOOK * self.cell_seconds):
            stop = Stop("timeout", f"The cells above this one had used up the notebook's {most:g} s.")
            above = DEFINITIONS if self.seconds < 2 * most else NOTHING
        watchdog.allow(self.cell_seconds)
        try:
            reply = self._send(worker, step, above)
            if reply.snapshot:
                if not isinstance(host, ForkedHost) or reply.snapshot not in host.members:
                    self.can_fork = False
                    return False
                host.kept.add(reply.snapshot)
                reply = self._send(worker, step, above)
        except Stop as error:
            if error.outcome == "error" or above == NOTHING:
                raise
            self.seconds += 1  # for the new host, so that quick crashes run out of time too
            if error.outcome == "out_of_memory" and len(getattr(host, "kept", ())) > 1:
                self.can_fork = False  # the snapshots' memory is not the student's
            else:
                self.fatal[step.name] = stop or error, _retreat(step, above, error.places)
            return False
        finally:
            self.seconds += watchdog.budget.cpu_seen - watchdog.budget.cpu_start + watchdog.budget.idle
        if stop:
            self.failures.append(CellFailure(step, stop, reply.lost))
        elif raised := reply.raised:
            verdict = interpret(raised, self.rubric.limits)
            message = f"{raised.names[0]}{raised.message and ': '}{raised.message}"
            stop = verdict if isinstance(verdict, Stop) else Stop("failed", message, raised.frames)
            self.failures.append(CellFailure(step, stop, reply.lost, missing_name(verdict), [raised]))
        return True

    @staticmethod
    def _send(worker: WorkerClient, step: CellStep, above: int | None) -> _CellReply:
        try:
            answer = worker.ask("cell", step.name, step.source, above, step.checks_after)
            return _CellReply() if answer is None else msgspec.convert(answer, _CellReply)
        except (StudentError, msgspec.ValidationError):
            raise Stop("crashed", "Your code left Python unable to run the notebook.") from None

    def _changes_order(self, plan: NotebookPlan, missing_names: int) -> bool:
        """Moved cells run in the student's order, unless the skeleton's leaves fewer names undefined."""
        if plan.file not in self._first_order:
            if plan.moved and missing_names:
                self._first_order[plan.file] = plan, missing_names
                blank, content = self.sources[plan.file]
                self.plans[plan.file] = plan_notebook(
                    plan.file, blank, content, whole=self.whole, skeleton_order=True
                )
        elif first := self._first_order[plan.file]:
            self._first_order[plan.file] = None
            if first[1] <= missing_names:
                self.plans[plan.file] = first[0]
        return self.plans[plan.file] is not plan

    def _plan_of(self, task: str | None) -> NotebookPlan | None:
        plans = self.plans.values()
        return next((plan for plan in plans if any(task in s.checks_after for s in plan.steps)), None)

    def explain(self, task: str, error: BaseException) -> tuple[BaseException, str, list[Raised]]:
        """For a check that failed: what to report, a note on the question's own cells, and their exceptions.

        The note does not depend on what the check did, so a hidden check may show it.
        """
        plan = self._plan_of(task)
        if plan and task in plan.untouched and not any(task in tasks for _, tasks in plan.doubts):
            return Stop("not_attempted", "This question has not been answered yet."), "", []
        question, name = QuestionFailures(task, plan, self.failures), missing_name(error)
        root, own = question.root_cause(name), question.own
        # A cell that was cut short may have left anything undone.
        suspects = [
            f for f in question.failures if f is root or not f.step.tasks or f.stop.outcome != "failed"
        ]
        doubts = [text for text, tasks in plan.doubts if task in tasks] if plan else []
        for text in filter(None, doubts + [each.doubt for each in suspects]):
            self.review(text)
        if root and (name or root.stop.outcome == "not_attempted"):
            error = question.verdict(name, root)
        note = f"A cell of this question stopped. {own.summary}" if own else ""
        return error, note, [raised for each in suspects for raised in each.raised]


def _retreat(step: CellStep, above: int | None, places: list[Place]) -> int:
    """How much of a cell to run next time: what came before the fatal line, its definitions, or nothing."""
    if above is not None:
        return DEFINITIONS if above > 0 else NOTHING
    lines = (line for file, line, owner in places if owner == "<module>" and file.endswith(step.name))
    return next(lines, DEFINITIONS)
