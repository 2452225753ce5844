"""As sitecustomize.py, it takes from every interpreter what Windows lacks."""

import asyncio  # noqa: F401
import os
import select
import selectors
import signal
import socket
import subprocess  # noqa: F401
import sys
import time

import psutil  # noqa: F401 (these three have Windows versions, and here need Unix to import)

os.environ["FAIRMARK_NO_FORK"] = "1"
for module, names in {
    os: "fork killpg setsid getpgid geteuid getuid wait sysconf eventfd chown sched_getaffinity",
    select: "poll epoll",
    selectors: "PollSelector EpollSelector",
    signal: "SIGUSR1 SIGALRM SIGCHLD alarm setitimer",
    socket: "AF_UNIX send_fds recv_fds",
    time: "clock_gettime",
}.items():
    for name in names.split():
        delattr(module, name)
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
