"""The system calls that confined code may make. Any other fails, including those of future kernels."""

import errno
import fcntl
import mmap
import os
import signal
import socket
import termios

import pyseccomp as seccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile copy_file_range
    close close_range dup dup2 dup3 pipe pipe2 eventfd eventfd2 creat ftruncate fsync fdatasync fadvise64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat
    brk munmap mremap mprotect madvise msync mincore membarrier get_mempolicy mbind
    fork vfork execve exit exit_group wait4 waitid arch_prctl set_tid_address set_robust_list rseq
    futex futex_waitv sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max getcpu getpriority
    rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack restart_syscall
    pause alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups getresuid getresgid
    getrlimit getrusage getrandom time times uname sysinfo
"""

# Landlock does not cover a file's mode, owner or times, and a new session would escape the job's process
# group. These calls report success and do nothing, since honest code such as shutil.copy makes them.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setsid setpgid sched_setaffinity setpriority flock
"""

REFUSED = "socket connect bind listen accept accept4 ptrace process_vm_readv process_vm_writev truncate"
NO_ATTRIBUTES = "getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr fsetxattr"

TCGETS2 = 0x802C542A
IOCTLS = (termios.TCGETS, TCGETS2, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)
FCNTLS = (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL)
PR_SET_NAME, PR_GET_NAME = 15, 16
CLONE_PARENT, CLONE_NAMESPACES = 0x8000, 0x7E020000
INT = 0xFFFFFFFF  # the kernel ignores an int argument's upper half, so a rule must too


def build_filter(signals_are_scoped: bool) -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(ERRNO(errno.ENOSYS))
    signalling = "kill tkill tgkill"
    for action, names in (
        (ALLOW, ALLOWED),
        (ERRNO(0), IGNORED),
        (ERRNO(errno.EPERM), REFUSED),
        (ERRNO(errno.ENOTSUP), NO_ATTRIBUTES),
        (ALLOW if signals_are_scoped else ERRNO(errno.EPERM), signalling),
    ):
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name)

    for name, index, values in (
        ("ioctl", 1, IOCTLS),
        ("fcntl", 1, FCNTLS),
        ("prctl", 0, (PR_SET_NAME, PR_GET_NAME)),
        ("prlimit64", 0, (0,)),
    ):
        for value in values:
            rules.add_rule(ALLOW, name, Arg(index, MASKED_EQ, INT, value))

    # Before Linux 6.2, Landlock lets a file that may only be read be opened with O_TRUNC.
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, mask, value))

    # One end of a datagram pair could still send to any address.
    stream = Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    rules.add_rule(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), stream)
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_PARENT | CLONE_NAMESPACES, 0))

    # Children that are reaped automatically take their CPU time with them.
    rules.add_rule(ALLOW, "rt_sigaction", Arg(1, EQ, 0))
    for number in range(1, signal.NSIG):
        action = ERRNO(0) if number == signal.SIGCHLD else ALLOW
        rules.add_rule(action, "rt_sigaction", Arg(0, EQ, number), Arg(1, NE, 0))

    # Shared anonymous memory counts towards no limit.
    uncounted = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    for flags in (0, mmap.MAP_SHARED, mmap.MAP_ANONYMOUS, uncounted):
        action = ERRNO(errno.ENOMEM) if flags == uncounted else ALLOW
        rules.add_rule(action, "mmap", Arg(3, MASKED_EQ, uncounted, flags))
    return rules
