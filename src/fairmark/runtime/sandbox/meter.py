"""What a job's processes are using, read from outside them."""

import contextlib
import os
import threading
import time
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from .descriptors import closing_descriptor
from .members import Members

MAX_FILES = 20_000
LONGEST_GAP = 0.05  # between two readings, in seconds
CLOSED_READINGS = 5  # for which a folder may stay closed to its owner before it is opened to be measured


@dataclass
class Usage:
    cpu: float = 0
    processes: int = 0  # that are alive, beside the host's own
    threads: int = 0  # beside one for each of the host's own; a process that awaits reaping has one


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


def state_of(pid: int) -> bytes:
    try:
        return stat_fields(str(pid))[0]
    except (OSError, IndexError):
        return b"X"


def _bytes_in(path: str, *names: bytes) -> int:
    return 1024 * sum(int(line.split()[1]) for line in _read(path).splitlines() if line.startswith(names))


class _Reading(NamedTuple):
    cpu: float  # with that of the children that it has reaped
    parent: int
    reaped_faults: int  # page faults, which grow with every child reaped
    is_running: bool


class JobMeter:
    """The processes of a job on Linux, and its folder. Those in `kept` are the host's own."""

    def __init__(self, members: Members, folder: str, kept: set[int], supervisor: int | None) -> None:
        self.members, self.folder, self.kept, self.supervisor = members, folder, kept, supervisor
        self.found = [members.leader]
        self.tick = os.sysconf("SC_CLK_TCK")
        self.baseline = self._resident(members.leader)
        self.lock = threading.Lock()
        self.readings: dict[int, _Reading] = {}
        self.read_at = time.monotonic()
        self.unreaped_cpu = 0.0
        self.safe_resident = self.safe_until = 0.0
        self.closed_readings = 0

    def usage(self) -> Usage:
        total, readings = Usage(), {}
        with self.lock:
            self.found = self.members.find()
            for pid in self.found:  # parents first, so a child that is being reaped never counts twice
                with contextlib.suppress(OSError, IndexError):
                    fields = stat_fields(str(pid))
                    reaped = (int(fields[13]) + int(fields[14])) / self.tick
                    cpu = reaped + time.clock_gettime(~pid << 3 | 2)  # that process's CPU clock
                    readings[pid] = _Reading(cpu, int(fields[1]), int(fields[8]), fields[0] == b"R")
                    threads, is_ours = int(fields[17]), pid in self.kept
                    total.processes += not is_ours and (fields[0] != b"Z" or threads > 1)
                    total.threads += threads - is_ours
            self._count_unreaped(readings)
            total.cpu = self.unreaped_cpu + sum(reading.cpu for reading in readings.values())
        return total

    def _count_unreaped(self, readings: dict[int, _Reading]) -> None:
        """The children of a process that ignores SIGCHLD take their CPU time with them when they end."""
        now = time.monotonic()
        for pid in self.readings.keys() - readings.keys():
            last = self.readings[pid]
            parent = self.readings.get(last.parent)
            with contextlib.suppress(OSError, IndexError):
                if parent and last.parent < pid:
                    fields = stat_fields(str(last.parent))
                    if fields[0] != b"Z" and int(fields[8]) == parent.reaped_faults:
                        self.unreaped_cpu += last.cpu + last.is_running * min(now - self.read_at, LONGEST_GAP)
        self.readings, self.read_at = readings, now

    def is_runnable(self) -> bool:
        """On a busy machine, waiting for the supervisor to get a core is not sleeping."""
        for pid in filter(None, (*self.found, self.supervisor)):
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
        allowed, resident = self.baseline + limit, sum(map(self._resident, self.found))
        if resident <= allowed:
            return False
        # A notebook's paused forks make the slow one very slow, so it waits until it could have news.
        if len(self.kept) > 1 and resident < self.safe_resident and time.monotonic() < self.safe_until:
            return False
        spare = allowed - sum(map(self._share, self.found))
        self.safe_resident, self.safe_until = resident + spare, time.monotonic() + 1
        return spare < 0

    def disk_exceeds(self, limit: float) -> bool:
        sizes = {}
        pending = [self.folder]
        seen, met_closed = 0, False
        while pending:
            try:
                with os.scandir(folder := pending.pop()) as entries:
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
            except PermissionError:
                met_closed = True
                if self.closed_readings >= CLOSED_READINGS:
                    self._open_up(folder)
                    pending.append(folder)
                if (seen := seen + 1) > MAX_FILES:
                    return True
            except OSError:  # a folder made so that it cannot be measured
                return True
        self.closed_readings = self.closed_readings + 1 if met_closed else 0
        for pid in self.found:
            with contextlib.suppress(OSError):
                for name in os.listdir(f"/proc/{pid}/fd"):
                    if (status := os.stat(f"/proc/{pid}/fd/{name}")).st_nlink == 0:  # deleted, but open
                        sizes[status.st_ino] = status.st_blocks
        return 512 * sum(sizes.values()) > limit

    def _open_up(self, folder: str) -> None:
        """The job could have put a link in the way since the folder was listed."""
        for path in (os.path.dirname(folder), folder):
            with contextlib.suppress(OSError), closing_descriptor(os.open(path, os.O_PATH)) as held:
                if os.readlink(link := f"/proc/self/fd/{held}").startswith(self.folder + "/"):
                    os.chmod(link, os.fstat(held).st_mode | 0o500)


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
                total.processes += process != self.root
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
