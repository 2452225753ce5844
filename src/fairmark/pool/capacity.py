"""How much of this machine is ours to use: a container, a cgroup or a Slurm job may allow only part of it."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

from ..runtime.rubric import Limits

LANE_MB = 400  # what a lane takes beside its worker's cap
MEMBERSHIP = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def default_jobs(limits: Limits) -> int:
    """One for each core, unless that many workers at their memory cap would not fit."""
    return max(1, min(usable_cores(), free_memory_mb() // int(limits.memory_mb + LANE_MB)))


def usable_cores() -> int:
    counts = [os.process_cpu_count() or 1, *_slurm("CPUS_PER_TASK"), *_slurm("CPUS_ON_NODE")]
    for folder in _cgroups("cpu"):
        words = _words(folder / "cpu.max") or [
            *_words(folder / "cpu.cfs_quota_us"),
            *_words(folder / "cpu.cfs_period_us"),
        ]
        if len(words) == 2 and words[0].isdigit():  # with no quota it is "max" or -1
            counts.append(math.ceil(int(words[0]) / int(words[1])))
    return min(counts)


def free_memory_mb() -> int:
    import psutil

    amounts = [psutil.virtual_memory().available // 2**20, *_slurm("MEM_PER_NODE")]
    amounts += [each * usable_cores() for each in _slurm("MEM_PER_CPU")]
    for folder in _cgroups("memory"):
        words = _words(folder / "memory.stat")
        usage = dict(zip(words[::2], words[1::2], strict=False))
        used = int(usage.get("anon") or usage.get("total_rss") or 0)  # cached files give way when asked
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            amounts += [(int(cap) - used) // 2**20 for cap in _words(folder / name) if cap.isdigit()]
    return min(amounts)


def _slurm(name: str) -> list[int]:
    """Slurm says what a job was given, also where it does not enforce that. 0 means the whole node."""
    value = os.environ.get(f"SLURM_{name}", "")
    return [int(value)] if value.isdigit() and int(value) else []


def _cgroups(controller: str) -> Iterator[Path]:
    """This process's cgroup and those above it, in both versions of cgroups. The limits of each apply."""
    for line in _words(MEMBERSHIP):
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (CGROUPS / controllers / each for each in (own, *own.parents))


def _words(path: Path) -> list[str]:
    with contextlib.suppress(OSError):
        return path.read_text().split()
    return []
