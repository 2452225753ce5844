"""What a job's processes are using, read from outside them."""

import contextlib
import os
import time
from dataclasses import dataclass
from typing import Protocol

MAX_FILES = 20_000


@dataclass
class Usage:
    cpu: float = 0
    processes: int = 0
    threads: int = 0


class Meter(Protocol):
    def usage(self) -> Usage:
        """It also finds the processes that the other three look at."""

    def is_runnable(self) -> bool: ...
    def memory_exceeds(self, limit: float) -> bool: ...
    def disk_exceeds(self, limit: float) -> bool: ...


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 8192)
    finally:
        os.close(descriptor)


def stat_fields(path: str) -> list[bytes]:
    """The fields of /proc/PID/stat from the third (the state) on."""
    return _read(f"/proc/{path}/stat").rpartition(b")")[2].split()


def _bytes_in(path: str, *names: bytes) -> int:
    return 1024 * sum(int(line.split()[1]) for line in _read(path).splitlines() if line.startswith(names))


class GroupMeter:
    """A Linux process group, which confined code cannot leave."""

    def __init__(self, leader: int, folder: str) -> None:
        self.leader = leader
        self.folder = folder
        self.strangers: set[str] = set()
        self.found = [leader]
        self.tick = os.sysconf("SC_CLK_TCK")
        self.baseline = self._resident(leader)

    def has(self, pid: int) -> bool:
        try:
            return pid > 0 and os.getpgid(pid) == self.leader
        except (OSError, OverflowError):
            return False

    def members(self) -> list[int]:
        everyone = set(os.listdir("/proc"))
        members = {name for name in everyone - self.strangers if name.isdecimal() and self.has(int(name))}
        self.strangers = everyone - members
        return sorted(map(int, members))  # parents first, so a child that is being reaped never counts twice

    def usage(self) -> Usage:
        total = Usage()
        self.found = self.members()
        for pid in self.found:
            with contextlib.suppress(OSError, IndexError):
                fields = stat_fields(str(pid))
                reaped = (int(fields[13]) + int(fields[14])) / self.tick
                total.cpu += reaped + time.clock_gettime(~pid << 3 | 2)  # that process's CPU clock
                total.processes += 1
                total.threads += int(fields[17])
        return total

    def is_runnable(self) -> bool:
        for pid in self.found:
            with contextlib.suppress(OSError, IndexError):
                threads = os.listdir(f"/proc/{pid}/task")
                if any(stat_fields(f"{pid}/task/{thread}")[0] == b"R" for thread in threads):
                    return True
        return False

    def _resident(self, pid: int) -> int:
        try:
            return _bytes_in(f"/proc/{pid}/status", b"RssAnon", b"RssShmem")
        except OSError:
            return 0

    def _share(self, pid: int) -> int:
        try:
            return _bytes_in(f"/proc/{pid}/smaps_rollup", b"Pss_Anon", b"Pss_Shmem")
        except OSError:
            return self._resident(pid)

    def memory_exceeds(self, limit: float) -> bool:
        # The quick measure counts a shared page in every process; the slow one divides it among them.
        members = self.found
        return all(sum(map(size, members)) > self.baseline + limit for size in (self._resident, self._share))

    def disk_exceeds(self, limit: float) -> bool:
        sizes = {}
        pending = [self.folder]
        seen = 0
        while pending:
            try:
                with os.scandir(pending.pop()) as entries:
                    for entry in entries:
                        if (seen := seen + 1) > MAX_FILES:
                            return True
                        with contextlib.suppress(FileNotFoundError):
                            status = entry.stat(follow_symlinks=False)
                            sizes[status.st_ino] = status.st_blocks
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # a folder made so that it cannot be measured
                return True
        for pid in self.found:
            with contextlib.suppress(OSError):
                for name in os.listdir(f"/proc/{pid}/fd"):
                    if (status := os.stat(f"/proc/{pid}/fd/{name}")).st_nlink == 0:  # deleted, but open
                        sizes[status.st_ino] = status.st_blocks
        return 512 * sum(sizes.values()) > limit


class TreeMeter:
    """A process and its descendants on any system, for a student's own run."""

    def __init__(self, pid: int) -> None:
        import psutil

        self.root = psutil.Process(pid)
        self.gone = psutil.Error

    def members(self) -> list:
        try:
            return [self.root, *self.root.children(recursive=True)]
        except self.gone:
            return []

    def usage(self) -> Usage:
        total = Usage()
        for process in self.members():
            with contextlib.suppress(self.gone):
                total.cpu += sum(process.cpu_times()[:4])
                total.processes += 1
        return total

    def is_runnable(self) -> bool:
        return False

    def memory_exceeds(self, limit: float) -> bool:
        libraries = 1 << 30  # nothing is preloaded here, so they count too
        with contextlib.suppress(self.gone):
            return any(process.memory_info().rss > limit + libraries for process in self.members())
        return False

    def disk_exceeds(self, limit: float) -> bool:
        return False

    def kill(self) -> None:
        for process in reversed(self.members()):
            with contextlib.suppress(self.gone):
                process.kill()
