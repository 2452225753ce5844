"""The process that imports a submission once, and forks a worker for each check."""

import contextlib
import os
import socket
from pathlib import Path

from ..wire.channel import Channel
from . import programs, seeding
from .folder import Folder
from .serve import Server


def serve_submission(connection: socket.socket, root: str, link_data: bool) -> None:
    """Import a submission once, then fork a fresh worker for each check."""
    server = Server(Folder(root, link_data), programs.fork)

    def fork_worker(ended: list[int]) -> int:
        """`ended` are the processes of the last check, which the judge has killed."""
        _, (descriptor,), _, _ = socket.recv_fds(passing, 1, 1)
        for pid in ended * 2:  # an orphan is ours to reap only once its parent has gone
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)
        server.folder.restore()
        if (pid := seeding.fork()) == 0:
            try:
                os.close(connection.detach())
                passing.close()
                server.serve(Channel.over(socket.socket(fileno=descriptor)))
            finally:
                os._exit(0)
        os.close(descriptor)
        return pid

    _, (descriptor,), _, _ = socket.recv_fds(connection, 1, 1)
    passing = socket.socket(fileno=descriptor)  # carries each check's connection
    server.operations["fork"] = fork_worker
    server.serve(Channel.over(connection))


def serve_one_check(root: str) -> None:
    """The worker on systems without a safe fork: a new interpreter, asked through its standard streams."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    with Path(os.devnull).open("r+b") as nothing:
        for descriptor in (0, 1, 2):
            os.dup2(nothing.fileno(), descriptor)
    seeding.install()
    Server(Folder(root, link_data=False), programs.spawn).serve(channel)
