"""Make a data folder from real data, with the converters in a course's resources/."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from ..course.layout import Assignment, Course
from ..course.venvs import environment_for
from ..files import LITTER
from ..runtime.call import call_in
from ..runtime.errors import UserError
from . import MissingSource
from .manifest import MANIFEST, Manifest, check_name, read_manifest, seal, write_manifest
from .resources import Outcome, convert, supply_folder
from .shelf import Shelf

LOCK = ".lock"
DRAFT = ".draft"


def prepare_data(
    course: Course,
    out: Path,
    folder: Path | None,
    *,
    assignments: Sequence[str] = (),
    name: str | None = None,
    download: bool = False,
    say: Callable[[str], None] = print,
) -> None:
    """Prepare each assignment that the sources serve. One that fails keeps the data that it had in `out`.

    Raises UserError, when the rest is done, if a source was bad, if a named assignment was not served, or if
    none was.
    """
    wanted = [course.assignment(each).name for each in dict.fromkeys(assignments)] or course.names()
    if name is not None:
        check_name(name)
    sources = Shelf(folder, download)
    _claim(out)
    try:
        with FileLock(out / LOCK, timeout=0):
            problems = _Preparation(course, out, sources, name, say).run(wanted)
    except Timeout:
        raise UserError(f"another `data prepare` is writing to {out}") from None
    if not problems.keys() >= set(wanted):
        say(f"{out} serves {', '.join(read_manifest(out).assignments)}. Use it with --data {out}")
    elif not assignments:
        raise UserError("no assignment could be prepared")
    failed = [
        each
        for each, error in problems.items()
        if each in assignments or not isinstance(error, MissingSource)
    ]
    if failed:
        raise UserError(f"could not prepare {', '.join(failed)}")


def _claim(out: Path) -> None:
    """Preparing replaces folders in `out`, so it must not be a folder of the user's own files."""
    out.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in out.iterdir()} - LITTER - {LOCK, DRAFT}
    if names and MANIFEST not in names:
        raise UserError(f"{out} holds other files; give --out a new folder, or one that `data prepare` made")


class _Preparation:
    def __init__(
        self, course: Course, out: Path, sources: Shelf, name: str | None, say: Callable[[str], None]
    ) -> None:
        self.course, self.out, self.sources, self.say = course, out, sources, say
        self.manifest = read_manifest(out) if (out / MANIFEST).exists() else Manifest(name="real", real=True)
        self.manifest.name = name or self.manifest.name
        self.problems: dict[str, Exception] = {}

    def run(self, names: list[str]) -> dict[str, Exception]:
        """Gives the error of each part that could not be made."""
        for name in names:
            self._attempt(name, self.course.assignment(name), self._convert)
        ready = [self.course.assignment(name) for name in names if name not in self.problems]
        folders = {
            folder.name: assignment for assignment in ready for folder in assignment.rubric.data_folders
        }
        for name, assignment in folders.items():
            self._attempt(name, assignment, self._supply_folder)
        return self.problems

    def _attempt(self, part: str, assignment: Assignment, make: Callable[[Assignment, Path], str]) -> None:
        drafts = self.out / DRAFT
        shutil.rmtree(drafts, ignore_errors=True)
        (drafts / part).mkdir(parents=True)
        try:
            outcome = make(assignment, drafts / part)
        except (UserError, OSError) as error:
            self.problems[part] = error
            verdict = "kept as it was" if (self.out / part).exists() else "not prepared"
            outcome = f"{verdict}: {error}"
        finally:
            shutil.rmtree(drafts, ignore_errors=True)
        if outcome:
            self.say(f"{part}: {outcome}")

    def _run(self, assignment: Assignment, function: Callable[..., Outcome], draft: Path) -> None:
        """Call the course's own code, in the assignment's environment."""
        arguments = self.course.root, draft.name, draft.absolute(), self.sources.folder, self.sources.download
        found, error = call_in(environment_for(assignment).executable, function, *arguments)
        for line in found:
            if line not in self.sources.found:
                self.sources.found.append(line)
                self.say(f"Found {line}")
        if error:
            raise error

    def _convert(self, assignment: Assignment, draft: Path) -> str:
        if (self.course.root / "resources" / f"{assignment.name}.py").is_file():
            self._run(assignment, convert, draft)
        share = seal(draft)
        before = self.manifest.assignments.get(assignment.name, share)
        # The manifest goes first: if we are stopped here, its stamp will not match, and digests are retaken.
        self.manifest.assignments = dict(
            sorted({**self.manifest.assignments, assignment.name: share}.items())
        )
        write_manifest(self.out, self.manifest)
        self._move_in(draft)
        if before.digest != share.digest:
            return "ready; its public data has changed, so skeletons made from the old data no longer match"
        return "ready"

    def _supply_folder(self, assignment: Assignment, draft: Path) -> str:
        self._run(assignment, supply_folder, draft)
        if not any(draft.iterdir()):
            return ""
        self._move_in(draft)
        return "ready"

    def _move_in(self, draft: Path) -> None:
        target = self.out / draft.name
        if target.exists():
            target.rename(draft.with_name(".old"))
        draft.rename(target)
