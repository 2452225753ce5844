"""Build the autograder zip, and try it out to learn what it needs."""

import contextlib
import os
import platform
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import msgspec
import psutil

from ...course.environment import Environment
from ...course.layout import PACKAGE, Assignment
from ...course.requirements import Requirements, requirements_of
from ...course.venvs import environment_for
from ...data.bundle import add_bundle
from ...files import files_under
from ...runtime.dataset import DataSet
from ...runtime.errors import UserError
from ...runtime.result import Result
from .advice import Needs
from .runner import RECORD, SETTINGS, TRIAL, AutograderSettings


def build_autograder(assignment: Assignment, data: DataSet, seed: int, hidden: str, out: Path) -> Needs:
    """Write the zip, unless the reference fails to get full marks from it."""
    if out.is_dir():
        raise UserError(f"{out} is a folder; --out takes the name of the zip to write")
    if out.exists() and not _is_autograder(out):
        raise UserError(f"{out} exists and is not an autograder of fairmark's; choose another name")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".autograder-") as scratch:
        draft = Path(scratch, "draft.zip")
        draft.touch(0o600)  # it holds the solutions and the seed
        write_zip(assignment, data, AutograderSettings(assignment.name, seed, hidden), draft)
        needs = _try_out(draft)
        draft.replace(out)
    return needs


def write_zip(assignment: Assignment, data: DataSet, settings: AutograderSettings, path: Path) -> None:
    needs = requirements_of(assignment)
    with zipfile.ZipFile(
        path, "w", zipfile.ZIP_DEFLATED, compresslevel=3, strict_timestamps=False
    ) as archive:
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # a Unix file that anyone may run
            archive.writestr(script, Path(__file__).with_name(name).read_text())
        archive.writestr(SETTINGS, msgspec.json.encode(settings))
        archive.writestr("python-version", ".".join(platform.python_version_tuple()[:2]))
        archive.writestr("requirements.txt", needs.as_text())
        archive.writestr(RECORD, environment_for(assignment).record(needs).as_text())
        archive.writestr("fairmark-requirements.txt", _own_requirements())
        for name, file in files_under(PACKAGE, "fairmark/").items():
            if not name.startswith("fairmark/bundled/"):
                archive.write(file, name)
        archive.writestr(
            "fairmark/bundled/requirements.txt", ""
        )  # so that its bundled course is an empty one
        add_bundle(archive, assignment, data)


def _own_requirements() -> str:
    """The libraries of fairmark itself, at the versions that are installed here."""
    running = Environment.running()
    lines = [line for line in running.distribution("fairmark").requires or [] if "extra ==" not in line]
    own = Requirements().adding(lines)
    return running.record(own).applied_to(own).as_text()


def _is_autograder(path: Path) -> bool:
    with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return SETTINGS in archive.namelist()
    return False


def _try_out(path: Path) -> Needs:
    """Mark the reference from the zip's own checks and data, watching every process that this starts."""
    peak = 0.0
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryFile() as log:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(Path(root, "source"))
        command = [sys.executable, "-P", "-m", f"{__package__}.runner", root, "--measure"]
        before = os.times()
        with psutil.Popen(command, stdout=log, stderr=log) as trial:
            while trial.poll() is None:
                with contextlib.suppress(psutil.Error):
                    peak = max(peak, _memory_mb([trial, *trial.children(recursive=True)]))
                time.sleep(0.05)
        cpu_seconds = sum(os.times()[2:4]) - sum(before[2:4])
        if trial.returncode:
            log.seek(0)
            said = "; ".join(log.read().decode(errors="replace").strip().splitlines()[-4:])
            raise UserError(f"the reference does not get full marks, so no zip was written: {said}")
        return Needs(peak, cpu_seconds, msgspec.json.decode(Path(root, TRIAL).read_bytes(), type=Result))


def _memory_mb(processes: list[psutil.Process]) -> float:
    """As a container is charged: a page that forks share counts once, and so do the libraries' files."""
    private, files = 0, 0
    for process in processes:
        with contextlib.suppress(psutil.Error, OSError):
            if sys.platform != "linux":
                private += process.memory_info().rss
                continue
            rows = (row.split() for row in Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines())
            sizes = {row[0]: 1024 * int(row[1]) for row in rows if row[-1] == "kB"}
            private += sizes.get("Pss_Anon:", sizes.get("Pss:", 0)) + sizes.get("Pss_Shmem:", 0)
            files = max(files, sizes.get("Rss:", 0) - sizes.get("Anonymous:", 0))
    return (private + files) / 2**20
