"""The system calls that confined code may make by itself. Every other goes to the supervisor."""

import errno
import fcntl
import mmap
import os
import socket
import tempfile
from collections.abc import Iterator
from functools import lru_cache

import pyseccomp as seccomp
from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NOTIFY, Arg

from ..worker.folder import listing_flags
from .members import RLIMIT_LOCKS

# These act on the caller alone, or on what it holds. With no capabilities, it can take no other user's id.
ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile copy_file_range
    splice tee vmsplice readahead sync_file_range ftruncate fsync fdatasync fadvise64
    close close_range dup dup2 dup3 pipe pipe2 eventfd eventfd2 signalfd signalfd4
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask
    brk munmap mremap mprotect madvise msync mincore membarrier get_mempolicy set_mempolicy mbind
    mlock mlock2 munlock mlockall munlockall
    fork vfork execveat exit exit_group wait4 waitid arch_prctl set_tid_address set_robust_list rseq
    futex futex_waitv sched_yield sched_get_priority_min sched_get_priority_max getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack
    restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres
    timer_create timer_settime timer_gettime timer_getoverrun timer_delete gettimeofday time times
    timerfd_create timerfd_settime timerfd_gettime
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    accept accept4 recvfrom recvmsg recvmmsg shutdown
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups getresuid getresgid
    setuid setgid setreuid setregid setresuid setresgid setgroups
    getrlimit getrusage getrandom uname sysinfo
"""

# The first argument is a process, and 0 means the caller.
ON_A_PROCESS = """
    getpgid getsid sched_getaffinity sched_setaffinity sched_getparam sched_setparam sched_getscheduler
    sched_setscheduler sched_getattr sched_setattr sched_rr_get_interval
"""

# Libraries try these, and use an older call on kernels that lack them.
ABSENT = "clone3 openat2 io_uring_setup pkey_alloc userfaultfd perf_event_open capget"

# Under `user` isolation there is no supervisor, and the usual permissions judge these.
LEFT_TO_PERMISSIONS = """
    open openat creat memfd_create mmap execve mkdir mkdirat mknod mknodat symlink symlinkat rmdir unlink
    unlinkat rename renameat renameat2 link linkat truncate flock fcntl chmod fchmod fchmodat
    chown fchown lchown fchownat utime utimes futimesat utimensat
    getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr fsetxattr
    kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_open pidfd_send_signal setsid setpgid
    getpriority setpriority bind listen connect getsockname getpeername
"""

# A job has no terminal but those that it has made.
TERMINAL_IOCTLS = [0x5401, 0x5402, 0x5403, 0x5404, 0x5409, 0x540A, 0x540B, 0x540E, 0x540F, 0x5410, 0x5413]
TERMINAL_IOCTLS += [0x5414, 0x5422, 0x5429, 0x802C542A, 0x402C542B, 0x402C542C, 0x402C542D]
TERMINAL_IOCTLS += [0x80045430, 0x40045431]
FILE_IOCTLS = [0x541B, 0x5421, 0x5450, 0x5451]  # FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
FCNTLS = [fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL]
FCNTLS += [1031, 1032, 1034]  # a pipe's size and a file's seals, which some builds of Python do not name
# The parent-death signal, the name, timer slack, huge pages, names of mappings, and questions.
PRCTLS = (1, 2, 15, 16, 29, 30, 41, 42, 0x53564D41, 3, 21, 23, 39, 51)
# None of these can send a packet elsewhere, or remove the key that keeps a port private.
SOCKET_OPTIONS = {
    (socket.SOL_SOCKET, "SO_"): """
        REUSEADDR REUSEPORT KEEPALIVE LINGER SNDBUF RCVBUF SNDTIMEO RCVTIMEO RCVLOWAT OOBINLINE PASSCRED
    """,
    (socket.IPPROTO_TCP, "TCP_"): "NODELAY CORK KEEPIDLE KEEPINTVL KEEPCNT QUICKACK",
    (socket.IPPROTO_IP, "IP_"): "TOS",
    (socket.IPPROTO_IPV6, "IPV6_"): "V6ONLY",
}
MSG_FASTOPEN, TCP_USER_TIMEOUT = 0x20000000, 18
FCHMODAT2 = 452  # on every processor; libseccomp knows it from version 2.5.5
CLONE_PARENT, CLONE_NAMESPACES = 0x8000, 0x7E020000
INT = 0xFFFFFFFF  # the kernel ignores an int argument's upper half, so a rule must too


def _equal(index: int, value: int, mask: int = INT) -> Arg:
    return Arg(index, MASKED_EQ, mask, value)


def _allowed_forms() -> Iterator[tuple[str, list[Arg]]]:
    for name, index, values in (
        ("ioctl", 1, TERMINAL_IOCTLS + FILE_IOCTLS),
        ("fcntl", 1, FCNTLS),
        ("prctl", 0, PRCTLS),
        ("fallocate", 1, (0, 3)),  # other modes get round the limit on a file's size
        *((name, 0, (0,)) for name in ON_A_PROCESS.split()),
    ):
        yield from ((name, [_equal(index, value)]) for value in values)
    for limit in set(range(16)) - {RLIMIT_LOCKS}:
        yield "prlimit64", [_equal(0, 0), _equal(1, limit)]
        yield "setrlimit", [_equal(0, limit)]
    for (level, prefix), names in SOCKET_OPTIONS.items():
        for name in names.split():
            yield "setsockopt", [_equal(1, level), _equal(2, getattr(socket, prefix + name))]
    yield "setsockopt", [_equal(1, socket.IPPROTO_TCP), _equal(2, TCP_USER_TIMEOUT)]
    yield "getsockopt", [_equal(2, 0, INT - 63)]  # a later option gives a hold on the peer's process
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        yield "socketpair", [_equal(0, socket.AF_UNIX), _equal(1, kind, 0xF)]
    for name, flags in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
        yield name, [_equal(flags, 0, MSG_FASTOPEN)]  # with that flag, they connect
    yield "clone", [_equal(0, 0, CLONE_PARENT | CLONE_NAMESPACES)]


def _forms_that_need_no_supervisor() -> Iterator[tuple[str, list[Arg]]]:
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        yield "mmap", [_equal(3, 0, flag)]
    yield "openat", [_equal(2, os.O_PATH, os.O_PATH)]
    yield "openat", [_equal(2, listing_flags())]
    yield "unlinkat", [_equal(0, 0, 1 << 31)]  # in an open folder, as when a tree is removed


def number_of(name: str) -> int:
    """Negative where this processor lacks the call."""
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


@lru_cache(maxsize=512)
def name_of(number: int) -> str:
    if number == FCHMODAT2:
        return "fchmodat2"
    try:
        return str(seccomp.resolve_syscall(seccomp.Arch.NATIVE, number).decode())
    except ValueError:
        return str(number)


def build_filter(is_supervised: bool) -> bytes:
    """The filter as a program for the kernel, so that no job spends time on compiling it."""
    rules = seccomp.SyscallFilter(NOTIFY if is_supervised else ERRNO(errno.ENOSYS))
    forms: list[tuple[str, list[Arg]]] = [(name, []) for name in ALLOWED.split()]
    forms += _allowed_forms()
    if is_supervised:
        forms += _forms_that_need_no_supervisor()
        for name in ABSENT.split():
            if number_of(name) >= 0:
                rules.add_rule(ERRNO(errno.ENOSYS), name)
    else:
        forms += [(name, []) for name in LEFT_TO_PERMISSIONS.split()]
        forms.append(("socket", [_equal(0, socket.AF_UNIX)]))
    for name, arguments in forms:
        if number_of(name) >= 0:
            rules.add_rule(ALLOW, name, *arguments)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
