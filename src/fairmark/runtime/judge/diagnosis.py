"""Notes how each check went, and at the end adds the causes, the code and the hints to a result."""

import ast
from dataclasses import dataclass, field

from ..code import same_text
from ..job import Check
from ..result import CheckResult, CodeExcerpt, FileProblem, is_short
from ..verdicts import Place, Stop, StudentError
from .causes import LINE_WIDTH, Trace, group_traces
from .formatting import encodable
from .loader import SubmissionLoader
from .locations import Outline

REPLACED = "Your {} differs from the provided file. The original was used, so your changes do not count."
# No check's general hint is about one of these.
SLIPS = {"NameError", "ImportError", "SyntaxError", "RecursionError"}


@dataclass
class Loss:
    """What is known of a check that lost marks, beyond its record."""

    report: str = ""  # the worker's, of the lines that ran
    places: list[Place] = field(default_factory=list)
    is_cut_short: bool = False  # the student's code did not get as far as an answer
    broken_file: str = ""
    why_broken: str = ""


class Diagnosis:
    """It changes no mark. Nothing is parsed for a submission that passes every check."""

    def __init__(self, submission: SubmissionLoader, hidden_bits: int) -> None:
        self.submission, self.hidden_bits = submission, hidden_bits
        self.passes: dict[str, list[str]] = {}  # the reports of its passing cases, by the check's id
        self.losses: dict[str, Loss] = {}

    def note_pass(self, check: Check, report: str) -> None:
        self.passes.setdefault(check.id, []).append(report)

    def note_loss(self, record: CheckResult, error: BaseException | None, report: str) -> None:
        places = list(map(self.submission.relative, getattr(error, "places", [])))
        loss = self.losses[record.id] = Loss(report, places, isinstance(error, Stop | StudentError))
        if isinstance(error, Stop):
            broken = self.submission.broken.items()
            loss.broken_file = next((name for name, stop in broken if stop.message == error.message), "")
            loss.why_broken = error.message * bool(loss.broken_file)
        is_slip = isinstance(error, StudentError) and not SLIPS.isdisjoint(error.names)
        if loss.broken_file or is_slip:
            _drop_general_hint(record)

    def finish(self, checks: list[Check], records: list[CheckResult]) -> list[FileProblem]:
        """Fills in `cause` and `code` in the records, and gives what is wrong with whole files."""
        problems = self._changed_files()
        lost = [record for record in records if record.id in self.losses and record.outcome != "error"]
        if not lost:
            return problems
        submission, notebooks = self.submission, self.submission.notebooks
        cell_tasks = {step.name: step.tasks for plan in notebooks.plans.values() for step in plan.steps}
        own = {
            name: text
            for name, text in submission.code.sources.items()
            if name not in submission.suite.provided
        }
        outline = Outline(own | notebooks.cells, submission.suite.blanks, cell_tasks)
        problems[:0] = self._unloaded_files(lost, outline)
        traces = [self._trace(record, outline) for record in lost if _has_run(record) and not record.cause]
        tasks = {trace.check.task for trace in traces}
        passes = [
            Trace(record, outline.statements_in(report))
            for record in records
            if record.task in tasks
            for report in self.passes.get(record.id, [])
        ]
        for group in group_traces(traces, passes, outline, self.hidden_bits):
            first, *others = (trace.check for trace in group.traces)
            first.code = group.excerpts(outline)
            for record in others:
                record.cause = first.id
        for trace in traces:
            self._settle_hint(trace.check, records)
        _join_blocked(lost, checks)
        return problems

    def _trace(self, record: CheckResult, outline: Outline) -> Trace:
        loss = self.losses[record.id]
        stack = [each for file, line, _ in loss.places if (each := outline.statement(file, line))]
        return Trace(record, outline.statements_in(loss.report), stack)

    def _settle_hint(self, record: CheckResult, records: list[CheckResult]) -> None:
        """Code that stops in every check of its task has not reached what any one of them looks for."""
        peers = (each for each in records if each.task == record.task and each.hidden <= record.hidden)
        if self.losses[record.id].is_cut_short and all(map(is_short, peers)):
            _drop_general_hint(record)

    def _changed_files(self) -> list[FileProblem]:
        code = self.submission.code
        return [
            FileProblem(name, "replaced", REPLACED.format(name))
            for name, provided in self.submission.suite.provided.items()
            if name in code and not same_text(code[name], provided)
        ]

    def _unloaded_files(self, lost: list[CheckResult], outline: Outline) -> list[FileProblem]:
        """One problem for each file that is missing, and for each line at which imports stopped."""
        problems: dict[object, FileProblem] = {}
        for record in sorted(lost, key=lambda record: record.hidden):
            loss = self.losses[record.id]
            name, place = loss.broken_file, loss.places[-1][:2] if loss.places else None
            if name:
                message = loss.why_broken
            elif self._stopped_on_import(loss, outline) and (place in problems or not record.hidden):
                name = loss.places[0][0]
                message = f"{name} could not be loaded. {record.message.removeprefix('Your code raised ')}"
            else:
                continue
            if (place or name) not in problems:
                code = _lines_around(*place, outline) if place else []
                problems[place or name] = FileProblem(
                    name,
                    "unloadable" if name in self.submission.code else "missing",
                    encodable(message),
                    code,
                )
            record.cause, record.hint = problems[place or name].file, ""
        return list(problems.values())

    def _stopped_on_import(self, loss: Loss, outline: Outline) -> bool:
        """The loader tries no imports for a program, nor any on a system where workers are not forked."""
        if not loss.places or loss.places[0][2] not in ("<module>", ""):
            return False
        file, line, _ = loss.places[0]
        if file in self.submission.suite.rubric.programs:
            statement = outline.statement(file, line)
            return statement is None or isinstance(statement.node, ast.Import | ast.ImportFrom)
        return file in self.submission.code.sources


def _has_run(record: CheckResult) -> bool:
    return record.outcome not in ("not_attempted", "blocked")


def _drop_general_hint(record: CheckResult) -> None:
    if record.is_hint_general:
        record.hint, record.is_hint_general = "", False


def _lines_around(file: str, line: int, outline: Outline) -> list[CodeExcerpt]:
    if not (source := outline.source(file)) or not 1 <= line <= len(source.lines):
        return []
    numbers = range(max(1, line - 2), min(line + 2, len(source.lines)) + 1)
    lines = {number: source.lines[number - 1].rstrip()[:LINE_WIDTH] for number in numbers}
    return [CodeExcerpt(file=file, lines=lines, stopped=line)]


def _join_blocked(lost: list[CheckResult], checks: list[Check]) -> None:
    """`lost` is in running order, so a prerequisite's own cause is known first."""
    requires = {check.id: check.requires for check in checks}
    causes: dict[str, str] = {}
    for record in lost:
        if record.outcome == "blocked" and not record.cause:
            record.cause = next((causes[name] for name in requires[record.id] if name in causes), "")
        if record.outcome != "passed":
            causes[record.id] = record.cause or record.id
