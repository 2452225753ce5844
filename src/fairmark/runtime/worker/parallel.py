"""Showing code the same number of cores on any machine, so that its pools always fit the cap on processes."""

import os
from itertools import count, islice
from typing import Any

from .seeding import after_import

CORES = 4  # the launcher tells Python and the libraries, through the environment


def install() -> None:
    after_import("tqdm.std", _keep_to_one_thread)
    if hasattr(os, "sched_getaffinity"):
        real_affinity = os.sched_getaffinity
        everything = real_affinity(0)
        absent = (core for core in count() if core not in everything)
        shown = [*sorted(everything), *islice(absent, CORES)][:CORES]
        os.sched_getaffinity = lambda pid, /: set(shown) if (own := real_affinity(pid)) == everything else own


def _keep_to_one_thread(tqdm: Any) -> None:
    """A progress bar would start a thread and a process, only to keep a terminal tidy."""
    tqdm.tqdm.monitor_interval = 0
    tqdm.TqdmDefaultWriteLock.mp_lock = None
    tqdm.tqdm.get_lock()  # made by the first bar otherwise, which would look like a change of state
