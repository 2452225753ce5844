"""What a command costs, with every process that it starts."""

import contextlib
import os
import resource
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import psutil
from rich.console import Console
from rich.table import Table

from fairmark.runtime.sandbox.confinement import adopt_orphans

CORES = len(os.sched_getaffinity(0))


@dataclass
class Cost:
    cpu: float = 0
    wall: float = 0
    peak_mb: float = 0  # of all the processes together, a shared page counted once
    first_mb: float = 0  # of the processes that we started ourselves


@contextlib.contextmanager
def measured() -> Iterator[Cost]:
    """Everything that is started inside counts, orphans too. The cost is filled in at the end."""
    adopt_orphans()
    cost, done = Cost(), threading.Event()
    sampler = threading.Thread(target=_sample_memory, args=(cost, done))
    cpu, start = _children_cpu(), time.perf_counter()
    sampler.start()
    try:
        yield cost
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
    finally:
        cost.cpu, cost.wall = _children_cpu() - cpu, time.perf_counter() - start
        done.set()
        sampler.join()


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _sample_memory(cost: Cost, done: threading.Event) -> None:
    me = psutil.Process()
    while not done.wait(1):
        with contextlib.suppress(psutil.Error):
            shares = [child.memory_full_info().pss for child in me.children(recursive=True)]
            cost.peak_mb = max(cost.peak_mb, sum(shares) / 2**20)
            cost.first_mb = max(
                [cost.first_mb, *(child.memory_info().rss / 2**20 for child in me.children())]
            )


def run(command: Sequence[object], statuses: Sequence[int] = (0,), **options) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    if done.returncode not in statuses:
        sys.exit(f"{done.args} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def fairmark(*arguments: object, **options) -> str:
    return run([sys.executable, "-m", "fairmark", *arguments], **options)


def on_all_cores(function, items: Iterable) -> list:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(function, items))


def show(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, title=title, title_justify="left")
    for row in rows:
        table.add_row(*(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(markup=False, highlight=False, width=120).print(table)
