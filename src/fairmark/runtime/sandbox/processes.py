"""Answers the calls that name a process, and those that ask for shared memory."""

import contextlib
import errno
import os
import signal
from collections.abc import Callable
from functools import partial

from .calls import PROCEED, Answer, Call, Handler, Refusal, system_error
from .incidents import KILLED
from .members import RLIMIT_LOCKS, Members
from .syscalls import ON_A_PROCESS


class Processes:
    def __init__(self, members: Members, memory_bytes: float, report: Callable[[str], None]) -> None:
        self.members, self.memory_bytes, self.report = members, memory_bytes, report
        self.shared_sizes: list[int] = []  # of the anonymous shared mappings that may still exist

    def handlers(self) -> dict[str, Handler]:
        return dict.fromkeys([*ON_A_PROCESS.split(), "pidfd_open"], self._inspect) | {
            "kill": partial(self._signal, 1),
            "tkill": partial(self._signal, 1),
            "tgkill": partial(self._signal, 2),
            "rt_sigqueueinfo": partial(self._signal, 1),
            "rt_tgsigqueueinfo": partial(self._signal, 2),
            "pidfd_send_signal": self._signal_by_descriptor,
            "prlimit64": self._limit,
            "getpriority": self._priority,
            "setpriority": self._priority,
            # Once the job is over these go unanswered, so its groups hold still while they are killed.
            "setsid": lambda call: PROCEED,
            "setpgid": lambda call: PROCEED,
            "mmap": self._share_memory,
        }

    def _require_own(self, pid: int, action: str) -> None:
        if pid and pid not in self.members:
            os.getpgid(pid)  # it may not exist
            raise Refusal(f"{action} a process outside the job")

    def _inspect(self, call: Call) -> Answer:
        self._require_own(call.integer(0), "inspect or change")
        return PROCEED

    def _signal(self, index: int, call: Call) -> Answer:
        if (target := call.integer(0)) >= 0:
            self._require_own(target, "signal")
        elif target == -1:
            raise Refusal("signal every process")
        elif -target not in self._groups():  # a group lies in one session, and so in one job
            raise Refusal("signal a group that is not the job's", errno.ESRCH)
        if call.integer(index) == signal.SIGKILL:
            self.report(KILLED)
        return PROCEED

    def _signal_by_descriptor(self, call: Call) -> Answer:
        """A job can get no such descriptor for a process outside it."""
        if call.integer(1) == signal.SIGKILL:
            self.report(KILLED)
        return PROCEED

    def _groups(self) -> set[int]:
        groups = set()
        for pid in self.members.find():
            with contextlib.suppress(ProcessLookupError):
                groups.add(os.getpgid(pid))
        return groups

    def _limit(self, call: Call) -> Answer:
        if call.integer(1) == RLIMIT_LOCKS and call.arguments[2]:
            raise Refusal("change the limit on file locks")
        return self._inspect(call)

    def _priority(self, call: Call) -> Answer:
        if call.integer(0) != os.PRIO_PROCESS:
            raise Refusal("use the priority of a group or a user")
        self._require_own(call.integer(1), "inspect or change")
        return PROCEED

    def _share_memory(self, call: Call) -> Answer:
        """Such memory counts towards no limit of the kernel's, and stays in use while any part is mapped."""
        size = call.arguments[1]
        if sum(self.shared_sizes) + size > self.memory_bytes or len(self.shared_sizes) % 1024 == 1023:
            # We cannot tell which mappings remain, only how many, so the largest are assumed to.
            self.shared_sizes = sorted(self.shared_sizes, reverse=True)[: self._count_shared_mappings()]
        if sum(self.shared_sizes) + size > self.memory_bytes:
            raise system_error(errno.ENOMEM)
        self.shared_sizes.append(size)
        return PROCEED

    def _count_shared_mappings(self) -> int:
        inodes: set[bytes] = set()
        for pid in self.members.find():
            with contextlib.suppress(OSError), open(f"/proc/{pid}/maps", "rb") as maps:
                inodes.update(
                    line.split()[4] for line in maps if b"/dev/zero" in line or b"anon_shmem" in line
                )
        return len(inodes)
