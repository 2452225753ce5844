"""A student's command that zips their work, and then runs the public checks on that zip."""

import argparse
import io
import os
import sys
import zipfile
from fnmatch import fnmatch
from pathlib import Path

from .code import is_code, is_skipped, read_code
from .errors import UserError
from .feedback import feedback_text, marks_table
from .job import Job
from .own_judge import OwnJudge
from .suite import CheckSuite, SkeletonPlan, file_digest
from .text import one_line, printable

NAMES_SHOWN = 12


def main(checks: Path) -> int:
    """The exit status is 1 if a file is missing or does not load. The zip is written all the same."""
    plan = SkeletonPlan.read(checks)
    parser = argparse.ArgumentParser(prog="python checks/hand_in.py", description=__doc__)
    default = checks.parent / f"{plan.assignment}.zip"
    parser.add_argument("zip", nargs="?", type=Path, default=default, help=f"default: {default.name}")
    target: Path = parser.parse_args().zip
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe has no room for most characters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if target.suffix.lower() != ".zip":
            raise UserError(f"the name of the zip must end in .zip, and {target.name} does not")
        return _hand_in(CheckSuite.of_skeleton(checks), plan, target)
    except (UserError, OSError) as error:
        print(f"hand_in: {printable(str(error))}", file=sys.stderr)
        return 2


def _hand_in(suite: CheckSuite, plan: SkeletonPlan, target: Path) -> int:
    folder, rubric = suite.root, suite.rubric
    present = [name for name in _files_in(folder, suite) if (folder / name).resolve() != target.resolve()]
    given = plan.digests.keys() - {*rubric.student_files, *rubric.provided}
    files = {name: content for name, content in read_code(folder, rubric).items() if name not in given}
    reports = [
        n for n in present if n not in given and "/" not in n and fnmatch(n.lower(), rubric.report.lower())
    ]
    _write_zip(target, files | {name: (folder / name).read_bytes() for name in reports})

    missing = [name for name in rubric.student_files if name not in files]
    missing += [f"your report ({rubric.report})"] if rubric.report and not reports else []
    left_out = [name for name in present if name not in {*files, *reports, *given}]
    altered = [name for name in sorted(given) if _differs(folder / name, plan.digests[name])]
    findings = [
        _listed("Missing", missing),
        _listed("Left out, so neither marked nor seen", left_out),
        _listed("More than one file could be your report; keep one", reports if reports[1:] else []),
        _listed("Changed or removed here, so marks may differ when the originals are used", altered),
    ]
    print(_listed(f"Wrote {target}, with", sorted([*files, *reports]), None) or f"Wrote {target}, empty.")
    print("Running the public checks on it...", flush=True)

    with zipfile.ZipFile(target) as archive:
        zipped = {name: archive.read(name) for name in archive.namelist() if is_code(name, rubric)}
    with OwnJudge(suite) as judge:
        listing = judge.client.listing
        judge.start(Job(student="", files=zipped))
        result = judge.client.connection.receive()
    parts = [feedback_text(result), marks_table(suite, listing, result), "\n".join(filter(None, findings))]
    print(*(f"\n{part}" for part in parts if part), sep="\n")
    if missing or any(problem.kind == "unloadable" for problem in result.file_problems):
        print(f"\n{target.name} is not ready: something in it is missing or does not load.")
        return 1
    print(f"\nHand in {target.name}. This command has not sent it anywhere.")
    return 0


def _files_in(folder: Path, suite: CheckSuite) -> list[str]:
    """All but what tools leave behind. A linked folder is not followed, and counts as one file."""
    data, found = {each.name for each in suite.rubric.data_folders}, []
    for parent, folders, names in os.walk(folder):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        folders[:] = [name for name in folders if name not in data and not is_skipped(Path(parent, name))]
        found += [Path(parent, name) for name in (*names, *links) if not name.startswith(".")]
    return sorted(path.relative_to(folder).as_posix() for path in found)


def _differs(path: Path, digest: str) -> bool:
    """The handout and the like have no digest, as no mark depends on them."""
    return bool(digest) and not (path.is_file() and file_digest(path) == digest)


def _write_zip(target: Path, files: dict[str, bytes]) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(files):
            archive.writestr(name, files[name])
    target.write_bytes(content.getvalue())


def _listed(label: str, names: list[str], most: int | None = NAMES_SHOWN) -> str:
    more = f" and {len(names) - most:,} more" if most and len(names) > most else ""
    return one_line(f"{label}: {', '.join(names[:most])}{more}.") if names else ""
