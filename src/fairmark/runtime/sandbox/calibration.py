"""How much slower this machine is, right now, than the one for which limits are written."""

import time
from statistics import median

NOMINAL_SECONDS = 0.012


def slowness() -> float:
    """At least 1: limits are scaled up, never down. One run in three may be disturbed without effect."""
    return max(1.0, median(_seconds() for _ in range(3)) / NOMINAL_SECONDS)


def _seconds() -> float:
    """The work is the kind that coursework does."""
    line = ",".join(f"{n / 7:.5f}" for n in range(50))
    start = time.thread_time()
    rows = {str(n): [float(field) for field in line.split(",")] for n in range(4000)}
    del rows
    return time.thread_time() - start
