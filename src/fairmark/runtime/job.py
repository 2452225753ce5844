"""What the judge is asked to do, and what it says about the checks that it has collected."""

from fractions import Fraction

import msgspec

from .errors import UserError
from .result import Result

HIDDEN_BITS = 256  # for a job whose feedback the student gets once, and not on every resubmission


class Job(msgspec.Struct, kw_only=True):
    """One submission to mark. It carries its files, so it can be sent to another machine."""

    student: str
    files: dict[str, bytes]
    reviews: list[str] = []  # what intake has already found for a person to look at
    tasks: tuple[str, ...] = ()  # all, if empty
    stop_at_loss: bool = False  # leave the checks after the first lost mark `not_attempted`
    first: tuple[str, ...] = ()  # run these checks before the rest, even hidden ones: for the author's code
    timed: bool = False  # fill in the result's `check_seconds`
    all_inside: bool = False  # run every adopted test in the worker, whatever the rubric says
    reveal: bool = False  # keep the details of hidden checks
    hidden_bits: int = 0  # the most that feedback may show of the lines that hidden checks ran
    cpu_share: float = 1.0  # scales each check's CPU cap
    cell_seconds: float = 0  # in place of the rubric's, unless 0
    in_kernel: bool = False  # whoever sent the job runs the checks' requests on a live notebook
    cpu_caps: dict[str, float] = {}  # in place of the rubric's, by the check's id
    history: bytes | None = None  # an earlier result's, to be taken up; if not None, the result gets its own
    fresh_workers: bool = False  # start a process for every check, even where one could be used again
    stepwise: bool = False  # wait to be told each check's id, and answer with its result, until told None


class Check(msgspec.Struct, kw_only=True):
    """One test function, with all of its parametrised cases."""

    id: str
    task: str
    title: str
    hidden: bool
    hint: str
    weight: Fraction
    requires: list[str]
    after: list[str] = []
    cpu_seconds: float
    path: str
    line: int
    function: str
    cases: int = 0
    is_timed: bool = False  # whether it has been seen to time a submission
    digest: str = ""  # of all that its outcome depends on, beside the submission, the data and the seed
    max_marks: Fraction = Fraction(0)

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}"


class Listing(msgspec.Struct):
    """An assignment's checks, as pytest collected them."""

    checks: list[Check]  # in running order
    dropped: list[Check]  # those to which the rubric gives a weight of 0
    blank: Result  # every check with its worth, none of them run


def with_prerequisites(wanted: list[Check], checks: list[Check]) -> list[Check]:
    """`wanted`, each after those in its `requires` and `after`, and all public checks before the hidden."""
    by_id = {check.id: check for check in checks}
    ordered: dict[str, Check] = {}

    def visit(each: Check, path: tuple[str, ...]) -> None:
        if each.id in path:
            raise UserError(f"{each.location}: checks require each other: {' > '.join((*path, each.id))}")
        if each.id not in ordered:
            for name in each.requires + each.after:
                visit(by_id[name], (*path, each.id))
            ordered[each.id] = each

    for each in wanted:
        visit(each, ())
    return sorted(ordered.values(), key=lambda each: each.hidden)
