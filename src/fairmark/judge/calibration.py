"""How much slower this machine is, right now, than the one for which limits are written."""

import time

NOMINAL_SECONDS = 0.012


def slowness() -> float:
    """At least 1: limits are scaled up, never down. The work is the kind that coursework does."""
    line = ",".join(f"{n / 7:.5f}" for n in range(50))
    start = time.thread_time()
    rows = {str(n): [float(field) for field in line.split(",")] for n in range(4000)}
    del rows
    return max(1.0, (time.thread_time() - start) / NOMINAL_SECONDS)
