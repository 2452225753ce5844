"""Finding and ending the processes of one job.

A job's processes may start groups and sessions of their own, so they are known by a tag: the value of a
resource limit that Linux no longer uses. Every descendant inherits it, and confined code cannot change it.
"""

import contextlib
import os
import signal

RLIMIT_LOCKS = 10


def take_tag(tag: int) -> None:
    """Mark this process and its future descendants. It must lead a session by now."""
    import resource

    resource.setrlimit(RLIMIT_LOCKS, (tag, tag))


class Members:
    def __init__(self, leader: int, tag: int) -> None:
        import resource

        self.leader, self.tag = leader, tag
        self.limit_of = resource.prlimit
        self.is_root = os.geteuid() == 0
        self.strangers: set[str] = set()

    def __contains__(self, pid: int) -> bool:
        """It takes a thread's id too."""
        try:
            return pid > 0 and (os.getpgid(pid) == self.leader or self._tag_of(pid) == self.tag)
        except (OSError, OverflowError, ValueError, IndexError):
            return False

    def _tag_of(self, pid: int) -> int:
        try:
            return self.limit_of(pid, RLIMIT_LOCKS)[1]
        except PermissionError:
            if not self.is_root:
                raise
        with open(f"/proc/{pid}/limits", "rb") as limits:  # root in a container cannot ask about another user
            return int(limits.read().partition(b"Max file locks")[2].split(maxsplit=1)[0])

    def find(self) -> list[int]:
        """In order of their ids, which nearly always puts parents first."""
        everyone = set(os.listdir("/proc"))
        found = {name for name in everyone - self.strangers if name.isdecimal() and int(name) in self}
        self.strangers = everyone - found
        return sorted(map(int, found))

    def kill(self) -> list[int]:
        """Each one's whole group is killed too, which no fork can outrun. Gives those that were found."""
        found = self.find()
        for pid in found:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(os.getpgid(pid), signal.SIGKILL)
        return found
