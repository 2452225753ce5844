"""What a run is asked to do, joined with what earlier runs on its folder were told."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ..course.layout import Assignment, Course
from ..course.seed import is_retired, seed_for_class
from ..gradebook.store import MARKS, PRIVATE, REPORT, SETTINGS, Settings, recall
from ..runtime.errors import UserError
from ..runtime.rubric import Task

SHEETS = ("roster", "groups", "ids", "extensions", "times")
KEPT = ("due", *SHEETS, "course", "data")


@dataclass(kw_only=True)
class Request:
    assignment: str
    submissions: Path
    out: Path
    options: dict[str, str | Path | None] = field(default_factory=dict)  # those in KEPT
    forget: list[str] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)
    again: list[str] = field(default_factory=list)
    accept_data: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    isolation: str = "sandbox"
    environment: Path | None = None  # the environment.txt of an earlier marking
    cpu_shares: dict[str, float] = field(default_factory=dict)  # the demo scales a student's CPU limits


def check_folders(request: Request) -> None:
    """Before anything is written."""
    out = request.out
    if not request.submissions.exists():
        raise UserError(f"{request.submissions} does not exist")
    if out.resolve().is_relative_to(request.submissions.resolve()):
        raise UserError(f"--out {out} lies in the submissions; choose a folder outside them")
    if out.exists() and not out.is_dir():
        raise UserError(f"--out {out} is a file; choose a folder")
    if not any((out / PRIVATE / name).exists() for name in ("lock", SETTINGS)):
        for name in (MARKS, REPORT, PRIVATE, "results", "feedback", "pdf"):
            if (out / name).exists() and (name != PRIVATE or any((out / name).iterdir())):
                raise UserError(f"{out} has a {name} but no record of marking; choose a new folder for --out")


def chosen_tasks(tasks: list[Task], wanted: list[str]) -> list[str]:
    """The ids that `--task` gave, in the rubric's order."""
    ids = [task.id for task in tasks]
    if unknown := set(wanted) - set(ids):
        raise UserError(f"there is no task {min(unknown)!r}; the tasks are {', '.join(ids)}")
    return [each for each in ids if each in wanted]


def settle(request: Request) -> tuple[Assignment, Settings, list[str]]:
    """The settings for this run, and a note of what it takes over from earlier ones."""
    out, earlier = request.out, recall(request.out)
    if unknown := set(request.forget) - {*KEPT, "environment"}:
        raise UserError(f"--forget takes {', '.join(KEPT)} or environment, and not {min(unknown)!r}")
    if earlier and earlier.assignment != request.assignment:
        raise UserError(f"{out} holds the marks of {earlier.assignment}; choose another folder for --out")
    given = {
        name: str(value.resolve()) if isinstance(value, Path) else value
        for name, value in request.options.items()
        if value is not None
    }
    stored = earlier.options if earlier else {}
    kept = {name: value for name, value in stored.items() if name not in [*given, *request.forget]}
    if "data" in kept:
        raise UserError(
            f"{out} was marked with --data {kept['data']}; give that again, or --forget data for the sample"
        )
    for name, value in kept.items():
        if name != "due" and not os.path.exists(value):
            raise UserError(
                f"{out} was marked with --{name} {value}, which is gone; give it anew, or --forget {name}"
            )
    options = dict(sorted((kept | given).items()))
    course = Course.find(Path(options["course"]) if "course" in options else None)
    assignment = course.assignment(request.assignment)
    if course != Course.bundled():  # so that a regrade from another folder finds the same checks
        options["course"] = str(course.root)
    seed = earlier.seed if earlier else seed_for_class(assignment)
    notes = [f"As before: --{name} {value}" for name, value in kept.items()]
    if os.environ.get("FAIRMARK_SEED") not in (None, "", str(seed)):
        notes.append(f"FAIRMARK_SEED is not used: {out} keeps the seed of its first run.")
    if is_retired(seed, assignment.name):
        notes.append(f"The hidden inputs of {out} have been revealed. Mark a new class into a new folder.")
    accepted = earlier.accepted_data if earlier else ""
    return (
        assignment,
        Settings(assignment=assignment.name, seed=seed, options=options, accepted_data=accepted),
        notes,
    )
