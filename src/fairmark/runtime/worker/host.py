"""The process that imports a submission once, and forks a worker for each check."""

import contextlib
import os
import socket
from pathlib import Path

from ..wire.channel import Channel
from . import lines, programs, seeding
from .folder import Folder
from .notebook import NotebookRunner
from .serve import Server
from .snapshots import Snapshots


def serve_submission(connection: socket.socket, root: str, link_data: bool) -> None:
    """Import a submission once, then fork a fresh worker for each check."""
    server = Server(Folder(root, link_data), programs.fork)
    _record_lines(server)

    def detach() -> None:
        if connection.fileno() >= 0:
            os.close(connection.detach())

    def start_worker(task: str) -> int:
        _, (descriptor,), _, _ = socket.recv_fds(passing, 1, 1)
        if (pid := seeding.fork()) == 0:
            try:
                detach()
                passing.close()
                snapshots.close()
                if notebook.questions:
                    notebook.enter_question(task)
                lines.restart()
                server.serve(Channel.over(socket.socket(fileno=descriptor)))
            finally:
                os._exit(0)
        os.close(descriptor)
        return pid

    def fork_worker(ended: list[int], task: str) -> int:
        """`ended` are the processes of the last check, which the judge has killed."""
        for pid in ended * 2:  # an orphan is ours to reap only once its parent has gone
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)
        server.folder.restore()
        return snapshots.fork_worker(task)

    _, (descriptor,), _, _ = socket.recv_fds(connection, 1, 1)
    passing = socket.socket(fileno=descriptor)  # carries each check's connection
    notebook = _add_notebooks(server)
    snapshots = notebook.snapshots = Snapshots(start_worker, detach)
    server.operations["fork"] = fork_worker
    server.serve(Channel.over(connection))


def serve_one_check(root: str) -> None:
    """The worker on systems without a safe fork: a new interpreter, asked through its standard streams."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    with Path(os.devnull).open("r+b") as nothing:
        for descriptor in (0, 1, 2):
            os.dup2(nothing.fileno(), descriptor)
    seeding.install()
    server = Server(Folder(root, link_data=False), programs.spawn)
    _record_lines(server)
    _add_notebooks(server)
    server.serve(channel)


def _record_lines(server: Server) -> None:
    lines.install(server.folder.work)
    server.operations["restart lines"] = lines.restart


def _add_notebooks(server: Server) -> NotebookRunner:
    notebook = NotebookRunner(server.folder.work, server.describe)
    server.operations |= notebook.operations
    return notebook
