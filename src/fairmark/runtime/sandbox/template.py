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
from . import confinement as sandbox


def main(descriptor: str) -> None:
    control = socket.socket(fileno=int(descriptor))
    plan = json.loads(sys.stdin.read())
    status = os.fdopen(os.dup(1), "w")
    with open(os.devnull, "r+b") as nothing:
        for standard in (0, 1, 2):
            os.dup2(nothing.fileno(), standard)
    root = tempfile.mkdtemp(prefix="fairmark-", dir=plan["scratch"])
    try:
        with status:
            try:
                confinement = _warm_up(plan, root)
            except Exception as error:
                status.write(f"{type(error).__name__}: {error}")
                return
            status.write("ready")
        _fork_on_request(control, root, confinement, plan["limits"])
    finally:
        _remove(root)
        os._exit(0)  # unloading the libraries in good order takes most of a second


def _warm_up(plan: dict[str, Any], root: str) -> sandbox.Sandbox:
    os.chmod(root, 0o711)
    os.chdir(root)
    os.environ.update(HOME=root, TMPDIR=root)
    gc.disable()  # imports make little garbage, and collecting it would be a tenth of their cost
    parallel.install()
    seeding.install()
    for name in plan["preload"]:
        importlib.import_module(name)
    exec(plan["warm_up"], {})
    sys.dont_write_bytecode = True
    standins.mark_preloaded()
    confinement = sandbox.Sandbox(plan["isolation"], plan["readable"], plan["secrets"])
    sandbox.adopt_orphans()
    gc.freeze()  # or a worker's first collection would copy every page that it shares
    gc.enable()
    return confinement


def _use_huge_pages() -> None:
    """A fork copies one entry for each page, so pages of 2 MB halve its cost. A kernel may decline."""
    assert sandbox.LIBC is not None
    madv_collapse = 25
    for mapping in Path("/proc/self/maps").read_text().splitlines():
        span, permissions, _, _, _, *name = mapping.split()
        start, end = (int(address, 16) for address in span.split("-"))
        if permissions == "rw-p" and name in ([], ["[heap]"]) and end - start >= 2 << 20:
            sandbox.LIBC.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), madv_collapse)


def _fork_on_request(
    control: socket.socket, root: str, confinement: sandbox.Sandbox, limits: dict[str, float]
) -> None:
    jobs: dict[int, tuple[int, str]] = {}
    started = 0
    poller = select.poll()
    poller.register(control, select.POLLIN)
    try:
        while True:
            for ready, _ in poller.poll():
                if ready in jobs:
                    poller.unregister(ready)
                    _end(*jobs.pop(ready), confinement)
                    os.close(ready)
                    continue
                _, descriptors, _, _ = socket.recv_fds(control, 1, 4)
                if not descriptors:
                    return
                lifeline, connection, notes, reports = descriptors
                os.close(reports)
                if (started := started + 1) == 3:  # it takes a few submissions to pay for itself
                    _use_huge_pages()
                folder = tempfile.mkdtemp(dir=root)
                if (pid := seeding.fork()) == 0:
                    for inherited in (control.detach(), *jobs):
                        os.close(inherited)
                    _become_job(folder, lifeline, connection, notes, confinement, limits)
                os.close(connection)
                os.close(notes)
                jobs[lifeline] = pid, folder
                poller.register(lifeline, select.POLLIN)
    finally:
        for job in jobs.values():
            _end(*job, confinement)


def _become_job(
    folder: str, lifeline: int, connection: int, notes: int, box: sandbox.Sandbox, limits: dict[str, float]
) -> NoReturn:
    try:
        os.setsid()
        sandbox.adopt_orphans()
        faulthandler.enable(notes)  # these two tell the judge where a crash or an endless loop is
        faulthandler.register(signal.SIGUSR1, notes)
        data = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        with contextlib.suppress(OSError):  # if the machine runs short, this process is the one to go
            Path("/proc/self/oom_score_adj").write_text("1000")
        for limit, value in (
            (resource.RLIMIT_DATA, data + int(limits["memory_mb"] * 2**20)),
            (resource.RLIMIT_FSIZE, int(limits["disk_mb"] * 2**20)),
            (resource.RLIMIT_NOFILE, 256),
            (resource.RLIMIT_CORE, 0),
        ):
            hard = resource.getrlimit(limit)[1]
            resource.setrlimit(limit, (value if hard < 0 else min(value, hard),) * 2)
        box.enter(folder)
        os.write(
            lifeline,
            json.dumps({"pid": os.getpid(), "folder": folder, "tag": 0, "supervised": False}).encode(),
        )
        os.close(lifeline)
    except Exception as error:
        os.write(lifeline, json.dumps({"error": f"{type(error).__name__}: {error}"}).encode())
    else:
        host.serve_submission(socket.socket(fileno=connection), folder, box.isolation != "none")
    finally:
        os._exit(0)


def _end(pid: int, folder: str, confinement: sandbox.Sandbox) -> None:
    os.kill(pid, signal.SIGKILL)  # it may not lead its group yet
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    if confinement.isolation == "user" and not confinement.syscalls:
        _end_processes_of(sandbox.uid_for(pid))
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)
    _remove(folder)


def _end_processes_of(uid: int) -> None:
    """Without seccomp, a process can leave its group."""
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
