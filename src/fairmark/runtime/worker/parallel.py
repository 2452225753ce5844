"""Letting honest code use `multiprocessing` without /dev/shm, which all jobs would share."""

import os
import select
import threading
import time

CORES = 4  # what code is told on any machine, so that a pool of that size fits the cap on processes


def install() -> None:
    import _multiprocessing
    from multiprocessing import heap

    _multiprocessing.SemLock = Semaphore
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    os.cpu_count = lambda: CORES


class Semaphore:
    """The interface of `_multiprocessing.SemLock`, on an eventfd, which forked children inherit."""

    SEM_VALUE_MAX = 2**31 - 1

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self.handle = os.eventfd(value, os.EFD_SEMAPHORE | os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self.kind, self.maxvalue, self.name = kind, maxvalue, None
        self.is_recursive = kind == 0
        self.held, self.owner = 0, 0

    def __del__(self) -> None:
        if hasattr(self, "handle"):
            os.close(self.handle)

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        deadline = None if timeout is None else time.monotonic() + timeout
        while not (self.is_recursive and self._is_mine()):
            try:
                os.eventfd_read(self.handle)
                break
            except BlockingIOError:
                left = None if deadline is None else max(0, deadline - time.monotonic())
                if not block or not select.select([self.handle], [], [], left)[0]:
                    return False
        self.held, self.owner = self.held + 1, threading.get_ident()
        return True

    def release(self) -> None:
        self.held -= 1
        if not (self.is_recursive and self.held):
            os.eventfd_write(self.handle, 1)

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return self.held

    def _is_mine(self) -> bool:
        return self.held > 0 and self.owner == threading.get_ident()

    def _is_zero(self) -> bool:
        return not select.select([self.handle], [], [], 0)[0]

    def _get_value(self) -> int:
        raise OSError("a semaphore's value, as in Queue.qsize(), cannot be read here")

    def _after_fork(self) -> None:
        self.held = 0
