"""One submission's pass through an assignment's checks, and the marks that come of it."""

import contextlib
import copy
import socket
import traceback
from collections.abc import Iterator
from fractions import Fraction

import msgspec
import pytest

from ..job import Check, Job
from ..result import CheckResult, Outcome, Result, TaskResult, rounded
from ..rubric import exact
from ..suite import CheckSuite
from ..verdicts import Stop, StudentError
from .diagnosis import Diagnosis
from .formatting import clip, encodable
from .history import CheckRun
from .loader import SubmissionLoader
from .marking import Marking
from .student import Student

# A student's value cannot cause these in a check.
OUR_FAULTS = (OSError, ImportError, NameError, SyntaxError)
NO_LOSS = ("not_attempted", "blocked", "error")  # outcomes that no failure of the student's code has caused


class SubmissionRun:
    def __init__(self, suite: CheckSuite, job: Job, template: socket.socket | None = None) -> None:
        self.suite = suite
        self.submission = SubmissionLoader(suite, job.files, template)
        self.submission.reviews[:0] = job.reviews
        self.submission.notebooks.cell_seconds = job.cell_seconds or suite.rubric.limits.cell_seconds
        self.submission.reuse.is_enabled = not (job.fresh_workers or job.stepwise or job.timed)
        self.job = job
        self.runs: dict[str, CheckRun] = {}
        self.must_repeat = False  # whether the last case is to be run again, in a fresh worker
        self.diagnosis = Diagnosis(self.submission, job.hidden_bits)
        self.seconds: dict[str, float] = {}
        self.scores: dict[str, float] = {}
        self.records: dict[str, CheckResult] = {}
        self.shares: dict[str, Fraction] = {}
        self.cases_passed: dict[str, int] = {}
        self.student: Student | None = None
        self.marking = Marking(suite.rubric)

    def begin(self, check: Check, item: pytest.Function) -> None:
        folders = [item.path.parent, self.suite.grader / "public", self.suite.grader]
        cap = self.job.cpu_caps.get(check.id, check.cpu_seconds) * self.job.cpu_share
        self.submission.task = check.task
        scope = check.task if self.suite.rubric.notebooks else ""
        self.submission.reuse.begin(
            check.hidden, check.cpu_seconds, scope, self.must_repeat or check.is_timed
        )
        self.must_repeat = False
        rule = self.suite.rubric.checks.get(check.id)
        self.student = Student(
            self.submission, cap, folders, self.job.all_inside or bool(rule and rule.inside)
        )
        self.marking = Marking(self.suite.rubric)
        for name in check.requires + check.after:
            record = self.records.get(name)
            if record is None or record.outcome == "error":
                raise Stop("error", f"The prerequisite {name} has no outcome.")
            if record.outcome != "passed":
                if name in check.requires:
                    raise Stop("blocked", f"This runs once “{record.title}” (task {record.task}) passes.")
                self.marking.failed_earlier.append(name)

    def end(self) -> None:
        if self.submission.kept:
            self.submission.kept.end_check()
        elif self.student and self.student.worker:
            self.student.worker.undo_changes()
            if self.must_repeat or not self.submission.reuse.keep(self.student.worker):
                self.submission.close_worker(self.student.worker)
        self.student = None

    def close(self) -> None:
        self.submission.release_kept()
        self.submission.close()

    def prerequisite_outcomes(self, check: Check) -> list[str]:
        return [self.records[name].outcome for name in check.requires + check.after]

    def take_up(self, check: Check, earlier: CheckRun) -> None:
        """Count an earlier run of the check as if it had just happened."""
        self.runs[check.id], share = earlier, Fraction(earlier.share)
        marks = {"marks": float(share * check.max_marks), "max_marks": float(check.max_marks)}
        self.records[check.id] = msgspec.structs.replace(earlier.record, **marks)
        self.shares[check.id], self.cases_passed[check.id] = share, check.cases
        self.diagnosis.passes[check.id] = earlier.passes
        self.diagnosis.losses |= {check.id: earlier.loss} if earlier.loss else {}
        self.scores |= earlier.scores
        for reason in earlier.reviews:
            self.submission.review(reason)

    @contextlib.contextmanager
    def remembering(self, check: Check) -> Iterator[None]:
        """Note for a regrade how the check that runs inside went."""
        reviews, scores = len(self.submission.reviews), set(self.scores.items())
        yield
        if self.job.history is not None and self.records[check.id].outcome != "error":
            self.runs[check.id] = CheckRun(
                digest=check.digest,
                record=copy.copy(self.records[check.id]),
                share=str(self.shares[check.id]),
                passes=self.diagnosis.passes.get(check.id, []),
                loss=self.diagnosis.losses.get(check.id),
                reviews=self.submission.reviews[reviews:],
                scores=dict(self.scores.items() - scores),
                shares_worker=bool(self.submission.kept),
                prerequisites=self.prerequisite_outcomes(check),
            )

    def record(self, check: Check, error: BaseException | None) -> None:
        """Note how one case of a check went. The check's record is that of its worst case."""
        worker = self.student and self.student.worker
        error = (worker and worker.stopped) or error
        check.is_timed |= bool(self.student and self.student.is_timed)
        if worker and self.submission.reuse.is_used:
            self.must_repeat = error is not None or self.marking.share < 1 or bool(self.marking.reviews)
            if self.must_repeat:
                self.submission.reuse.note_failure(worker)
                return
        if self.job.timed and worker and not worker.stopped:
            used = worker.host.meter.usage().cpu - worker.host.watchdog.budget.cpu_start
            self.seconds[check.id] = max(used, self.seconds.get(check.id, 0))
        if error is None and self.student and self.student.inside:
            error = self.student.audit()
        self.scores |= {f"Task {check.task}: {name}": score for name, score in self.marking.scores.items()}
        for reason in self.marking.reviews:
            self.submission.review(f"Task {check.task}: {reason}")
        is_loss = self.marking.share < 1 if error is None else getattr(error, "outcome", "") not in NO_LOSS
        note, raised = "", [each.raised for each in worker.errors] if worker else []
        if worker and error is not None and getattr(error, "outcome", "") not in ("blocked", "error"):
            error, note, in_cells = self.submission.notebooks.explain(check.task, error)
            raised += in_cells
            is_loss = getattr(error, "outcome", "") not in NO_LOSS or not all(r.by_student for r in in_cells)
        if worker and is_loss:
            if fault := self.submission.machine_fault(raised):
                error = fault
            else:
                self.submission.review_loss(f"Task {check.task}", raised)
        record = _unmarked(check, "passed")
        record.inside = bool(self.student and self.student.inside)
        if error is not None:
            error = self._root_of(error)
            self._explain(record, error, check)
            if note and (check.hidden or "cell stopped" not in record.message):
                hint = f"{note}\n{'' if record.is_hint_general else record.hint}".strip()
                record.hint, record.is_hint_general = (
                    encodable(hint.replace(f"{self.submission.work}/", "")),
                    False,
                )
        else:
            self.cases_passed[check.id] = self.cases_passed.get(check.id, 0) + 1
            if self.marking.share < 1:
                record.message = encodable(self.marking.reason)
                _give_hint(record, self.marking.hint, check)
        share = Fraction(0) if error is not None else self.marking.share
        lines = worker.take_lines() if worker else ""
        if share == 1:
            self.diagnosis.note_pass(check, lines)
        if check.id not in self.records or share < self.shares[check.id]:
            record.marks = None if record.outcome == "error" else float(share * check.max_marks)
            self.records[check.id], self.shares[check.id] = record, share
            if share < 1:
                self.diagnosis.note_loss(record, error, lines)

    def _root_of(self, error: BaseException) -> BaseException:
        """The blank copy that stood in for a broken file is not the student's doing."""
        if isinstance(error, Stop) and error.outcome == "not_attempted" and error.places:
            return self.submission.broken.get(self.submission.relative(error.places[-1])[0], error)
        return error

    def _explain(self, record: CheckResult, error: BaseException, check: Check) -> None:
        student, submission = self.student, self.submission
        worker = student and student.worker
        record.outcome, message = _judge(error, bool(student and student.consulted))
        record.message = clip(
            message.replace(f"{submission.work}/", "") if submission.work else message, 3000
        )
        if record.outcome not in NO_LOSS:
            _give_hint(record, getattr(error, "hint", ""), check)
        record.where = submission.describe(getattr(error, "places", []))
        if student and worker:
            record.tried = clip(student.tried or worker.tried(), 3000)
            if check.hidden:  # staff cannot read its input off the check, which may have made it at random
                named = [path for path in student.written if path in record.tried][:3]
                record.tried += "".join(f"\n\n{path}:\n{clip(student.written[path], 1500)}" for path in named)
            record.output = worker.output.replace(f"{submission.work}/", "")
        for name in ("message", "hint", "where", "tried", "output"):
            setattr(record, name, encodable(getattr(record, name)))

    def result(self, student: str, checks: list[Check], reveal: bool) -> Result:
        """The marks of `checks`. One that did not run to its end earns none."""
        records = []
        earned: dict[str, Fraction | None] = {}
        for check in checks:
            record = self.records.get(check.id) or _unmarked(check, "not_attempted")
            share = self.shares.get(check.id, Fraction(0))
            if record.outcome == "passed" and self.cases_passed[check.id] < check.cases:
                record, share = _unmarked(check, "not_attempted"), Fraction(0)
            so_far = earned.get(check.task, Fraction(0))
            is_error = record.outcome == "error"
            earned[check.task] = None if is_error or so_far is None else so_far + share * check.max_marks
            if is_error:
                self.submission.review(
                    f"The check {check.id} ({check.location}) went wrong: {record.message}"
                )
            records.append(record)
        file_problems = self.diagnosis.finish(checks, records)
        records = [each.without_details() if each.hidden and not reveal else each for each in records]
        tasks = [task for task in self.suite.rubric.tasks if task.id in earned]
        marks = [mark for mark in earned.values() if mark is not None]
        is_whole = len(marks) == len(earned)
        order = [task.id for task in tasks]
        return Result(
            student=student,
            status="error" if not is_whole else "review" if self.submission.reviews else "marked",
            total=rounded(sum(marks, Fraction(0))) if is_whole else None,
            max=rounded(sum((exact(task.marks) for task in tasks), Fraction(0))),
            checks=sorted(records, key=lambda record: order.index(record.task)),
            tasks=[_task_result(task.id, task.title, earned[task.id], task.marks) for task in tasks],
            reviews=self.submission.reviews,
            file_problems=file_problems,
            scores=self.scores,
            assignment=self.suite.name,
            data=self.suite.data.name,
            data_digest=self.suite.data.digest,
            isolation=self.suite.workers.isolation,
            cpu_seconds=round(self.submission.cpu_seconds, 3),
            history=msgspec.UNSET if self.job.history is None else msgspec.msgpack.encode(self.runs),
            check_seconds=self.seconds,
        )


def _unmarked(check: Check, outcome: Outcome) -> CheckResult:
    return CheckResult(
        id=check.id,
        task=check.task,
        title=check.title,
        outcome=outcome,
        marks=0.0,
        max_marks=float(check.max_marks),
        hidden=check.hidden,
    )


def _give_hint(record: CheckResult, specific: str, check: Check) -> None:
    record.hint, record.is_hint_general = encodable(specific or check.hint), bool(check.hint and not specific)


def _task_result(task: str, title: str, earned: Fraction | None, most: float) -> TaskResult:
    marks, text = (None, None) if earned is None else (rounded(earned), str(earned))
    return TaskResult(id=task, title=title, marks=marks, max_marks=most, exact=text)


def _judge(error: BaseException, consulted: bool) -> tuple[Outcome, str]:
    """Whose fault an exception in a check is, and what to say. `consulted`: the student has had a say."""
    if isinstance(error, BaseExceptionGroup):  # Hypothesis met an answer that changed when it asked again
        return _judge(error.exceptions[0], consulted)
    if isinstance(error, Stop):
        return error.outcome, error.message
    text = str(error)
    if isinstance(error, StudentError):
        return "failed", f"Your code raised {error.names[0]}{text and ': '}{text}"
    if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception):
        return "error", "The check was skipped, and only a pass earns marks."
    if isinstance(error, pytest.fail.Exception) and "pytest-timeout" in text:
        return "error", f"The check itself ran too long. {text}"
    if isinstance(error, pytest.FixtureLookupError):
        return "error", f"There is no fixture {error.argname!r}."
    is_verdict = isinstance(error, AssertionError | pytest.fail.Exception)
    is_ours = isinstance(error, OUR_FAULTS) or type(error).__name__ in _HYPOTHESIS_MISUSE
    if consulted and is_verdict:
        reason = text.partition("\nassert ")[0]  # the author's words, without pytest's working
        return "failed", reason or "The check's condition does not hold."
    if consulted and isinstance(error, Exception) and not is_ours:
        return "failed", f"The check could not use what your code gave it ({type(error).__name__}: {text})."
    frame = ["", *(f" at {f.filename}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__))]
    own = [place for place in frame if "site-packages" not in place and "/fairmark/runtime/" not in place]
    return "error", f"{type(error).__name__}{own[-1]}: {text}"


_HYPOTHESIS_MISUSE = ("InvalidArgument", "Unsatisfiable", "FailedHealthCheck")
