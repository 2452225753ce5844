"""The warm template: it imports an assignment's libraries once, and forks a confined process for each job.

It never sees a check, a solution or a submission. It also ends each job's processes and removes its
folder when the job's lifeline closes, which happens however the judge ends.
"""

import contextlib
import ctypes
import faulthandler
import gc
import importlib
import json
import os
import resource
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

from ..worker import host, parallel, seeding, standins
from .confinement import LIBC, Confinement, OtherUser, Sandbox, adopt_orphans, uid_for
from .members import Members, take_tag
from .readable import find_readable, forget_unreadable_imports
from .trial import try_from_inside

LONGEST_ROOT = 60  # `multiprocessing` keeps sockets under TMPDIR, and a socket's path has 107 bytes at most


def main(descriptor: str) -> None:
    """Writes one JSON object to standard output: empty, or with the problem that stopped the template."""
    control = socket.socket(fileno=int(descriptor))
    plan = json.loads(sys.stdin.read())
    status = os.fdopen(os.dup(1), "w")
    with open(os.devnull, "r+b") as nothing:
        for standard in (0, 1, 2):
            os.dup2(nothing.fileno(), standard)
    os.umask(0o022)
    stage = "isolation"
    with contextlib.ExitStack() as resources:
        resources.callback(os._exit, 0)  # unloading the libraries in good order takes most of a second
        try:
            supervisor = _fork_from_supervisor(control, status) if plan["isolation"] == "sandbox" else None
            root = _make_root(plan["scratch"], resources)
            stage = "preload"
            _warm_up(plan, root)
            stage = "isolation"
            forker = Forker(root, _confinement(plan, supervisor))
            problem = forker.try_sandbox(plan["readable"]) if supervisor else ""
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
        with status:
            json.dump({stage: problem} if problem else {}, status)
        if not problem:
            gc.freeze()  # or a worker's first collection would copy every page that it shares
            gc.enable()
            forker.serve(control)


def _fork_from_supervisor(*ours: Any) -> tuple[socket.socket, int]:
    """Returns in the child, with a socket for jobs to announce themselves on and a pipe for settings."""
    from .supervisor import supervise

    jobs, their_jobs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    their_settings, settings = os.pipe()
    if template := os.fork():
        for each in (*ours, jobs):
            each.close()
        os.close(settings)
        supervise(template, their_settings, their_jobs)
    their_jobs.close()
    os.close(their_settings)
    return jobs, settings


def _make_root(scratch: str, resources: contextlib.ExitStack) -> str:
    """The folder for the jobs' folders, by a path that is short enough."""
    root = tempfile.mkdtemp(prefix="fairmark-", dir=scratch)
    resources.callback(_remove, root)
    os.chmod(root, 0o711)
    if len(os.fsencode(root)) > LONGEST_ROOT:
        with contextlib.suppress(OSError):
            os.symlink(root, link := f"/tmp/{os.path.basename(root)}")
            resources.callback(os.unlink, link)
            return link
    return root


def _warm_up(plan: dict[str, Any], root: str) -> None:
    os.chdir(root)
    os.environ.update(HOME=root, TMPDIR=root)
    gc.disable()  # imports make little garbage, and collecting it would be a tenth of their cost
    seeding.install()
    parallel.install()
    for name in plan["preload"]:
        importlib.import_module(name)
    exec(plan["warm_up"], {})
    sys.dont_write_bytecode = True
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    standins.mark_preloaded()
    adopt_orphans()


def _confinement(plan: dict[str, Any], supervisor: tuple[socket.socket, int] | None) -> Confinement:
    if supervisor is None:
        return OtherUser() if plan["isolation"] == "user" else Confinement()
    jobs, settings = supervisor
    paths = find_readable(plan["readable"], plan["secrets"])
    with open(settings, "w") as stream:
        json.dump(paths.as_text(), stream)
    sandbox = Sandbox(paths, jobs)
    forget_unreadable_imports(paths)
    return sandbox


def _use_huge_pages() -> None:
    """A fork copies one entry for each page, so pages of 2 MB halve its cost. A kernel may decline."""
    assert LIBC is not None
    madv_collapse = 25
    for mapping in Path("/proc/self/maps").read_text().splitlines():
        span, permissions, _, _, _, *name = mapping.split()
        start, end = (int(address, 16) for address in span.split("-"))
        if permissions == "rw-p" and name in ([], ["[heap]"]) and end - start >= 2 << 20:
            LIBC.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), madv_collapse)


class Forker:
    """Starts and ends jobs. A job is known by its details: its id, tag, folder and caps."""

    def __init__(self, root: str, confinement: Confinement) -> None:
        self.short_root, self.root = root, os.path.realpath(root)
        self.confinement = confinement
        self.supervisor = os.getppid() if isinstance(confinement, Sandbox) else None
        self.jobs: dict[int, dict[str, Any]] = {}  # by their lifelines
        self.started = 0

    def try_sandbox(self, named: list[str]) -> str:
        """What is wrong with it on this machine, if anything."""
        (forbidden := Path(self.root, "forbidden")).touch()
        (answer, their_answer), (reports, their_reports) = os.pipe(), socket.socketpair()
        with open(answer) as stream, reports, their_reports:
            if not (job := self._fork({"memory_mb": 256, "disk_mb": 1}))["pid"]:
                try:
                    self._confine(job, their_reports.fileno())
                    problem = try_from_inside(job["folder"], str(forbidden), named)
                except Exception as error:
                    problem = str(error)
                os.write(their_answer, f"{problem}.".encode())
                os._exit(0)
            os.close(their_answer)
            said = stream.read()
        self._end(job)
        return said[:-1] if said else "a confined process was killed"

    def serve(self, control: socket.socket) -> None:
        poller = select.poll()
        poller.register(control, select.POLLIN)
        try:
            while True:
                for ready, _ in poller.poll():
                    if ready in self.jobs:
                        poller.unregister(ready)
                        self._end(self.jobs.pop(ready))
                        os.close(ready)
                        continue
                    limits, descriptors, _, _ = socket.recv_fds(control, 4096, 4)
                    if not descriptors:
                        return
                    if self._start(control, json.loads(limits), *descriptors):
                        poller.register(descriptors[0], select.POLLIN)
        finally:
            for job in self.jobs.values():
                self._end(job)

    def _fork(self, limits: dict[str, float]) -> dict[str, Any]:
        """The new job's details. In the job itself, `pid` is 0."""
        self.started += 1
        if self.started == 4:  # it takes a few submissions to pay for itself
            _use_huge_pages()
        os.mkdir(folder := f"{self.root}/{self.started}", 0o700)
        sizes = {f"{name}_bytes": int(limits[f"{name}_mb"] * 2**20) for name in ("memory", "disk")}
        return {"tag": os.getpid() << 32 | self.started, "folder": folder, **sizes, "pid": seeding.fork()}

    def _start(self, control: socket.socket, limits: dict[str, float], lifeline: int, *others: int) -> bool:
        try:
            job = self._fork(limits)
        except OSError as error:  # the machine may have room again for the next
            with contextlib.suppress(OSError):
                os.write(lifeline, json.dumps({"error": str(error)}).encode())
            os.close(lifeline)
        else:
            if not job["pid"]:
                for inherited in (control.detach(), *self.jobs):
                    os.close(inherited)
                self._become_job(job, lifeline, *others)
            self.jobs[lifeline] = job
        for descriptor in others:
            os.close(descriptor)
        return lifeline in self.jobs

    def _become_job(
        self, job: dict[str, Any], lifeline: int, connection: int, notes: int, reports: int
    ) -> NoReturn:
        try:
            for descriptor in (connection, notes):
                os.set_inheritable(descriptor, False)
            faulthandler.enable(notes)  # these two tell the judge where a crash or an endless loop is
            faulthandler.register(signal.SIGUSR1, notes)
            judge = socket.socket(fileno=connection)
            self._confine(job, reports)
            os.close(reports)
            os.write(lifeline, json.dumps(job | {"supervisor": self.supervisor}).encode())
            os.close(lifeline)
        except Exception as error:
            os.write(lifeline, json.dumps({"error": f"{type(error).__name__}: {error}"}).encode())
        else:
            host.serve_submission(judge, f"{self.short_root}/{self.started}", self.confinement.name != "none")
        finally:
            os._exit(0)

    def _confine(self, job: dict[str, Any], reports: int) -> None:
        job["pid"] = os.getpid()
        os.setsid()
        adopt_orphans()
        try:
            take_tag(job["tag"])
        except (OSError, ValueError):
            if self.supervisor:
                raise
        data = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        with contextlib.suppress(OSError):  # if the machine runs short, this process is the one to go
            Path("/proc/self/oom_score_adj").write_text("1000")
        for limit, value in (
            (resource.RLIMIT_DATA, data + job["memory_bytes"]),
            (resource.RLIMIT_FSIZE, job["disk_bytes"]),
            (resource.RLIMIT_NOFILE, 1024),
            (resource.RLIMIT_CORE, 0),
        ):
            hard = resource.getrlimit(limit)[1]
            resource.setrlimit(limit, (value if hard < 0 else min(value, hard),) * 2)
        self.confinement.enter(job, reports)

    def _end(self, job: dict[str, Any]) -> None:
        """Orphans become our children and stay visible until we reap them, so none can be missed."""
        leader, members = job["pid"], Members(job["pid"], job["tag"])
        os.kill(leader, signal.SIGKILL)  # it may not lead its group yet
        os.waitid(os.P_PID, leader, os.WEXITED | os.WNOWAIT)
        while others := set(members.kill()) - {leader}:
            for pid in others:
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(pid, 0)
        os.waitpid(leader, 0)
        if isinstance(self.confinement, OtherUser) and not self.confinement.filter:
            _end_processes_of(uid_for(leader))
        _remove(job["folder"])


def _end_processes_of(uid: int) -> None:
    """Without seccomp, a process can change its tag."""
    import psutil

    for process in psutil.process_iter(["uids"]):
        if process.info["uids"] and process.info["uids"].real == uid:
            with contextlib.suppress(psutil.Error):
                process.kill()
                process.wait(1)


def _remove(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # folders with no permissions, or thousands deep
        subprocess.run(["chmod", "-R", "u+rwx", folder], check=False)
        subprocess.run(["rm", "-rf", folder], check=False)
