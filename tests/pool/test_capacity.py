"""The default number of jobs, on a machine of 64 cores and 256 GB of which we may have only part."""

import os
from types import SimpleNamespace

import psutil
import pytest

from fairmark.pool import capacity
from fairmark.runtime.rubric import Limits

from ..files import write

GB = 2**30
UNIFIED = "0::/jobs/job_7/step_0\n"
SEPARATE = "4:memory:/docker/7\n3:cpu,cpuacct:/docker/7\n1:name=systemd:/\n"
QUOTA, PERIOD = "cpu,cpuacct/cpu.cfs_quota_us", "cpu,cpuacct/cpu.cfs_period_us"


@pytest.mark.parametrize(
    ("membership", "files", "slurm", "jobs"),
    [
        (UNIFIED, {"jobs/job_7/cpu.max": "max 100000", "jobs/job_7/memory.max": "max"}, {}, 64),
        (UNIFIED, {"jobs/job_7/cpu.max": "250000 100000"}, {}, 3),
        (UNIFIED, {"cpu.max": "50000 100000"}, {}, 1),
        (UNIFIED, {"jobs/job_7/memory.max": str(8 * GB)}, {}, 3),
        (UNIFIED, {"memory.max": str(8 * GB), "memory.stat": f"anon {3 * GB}\nfile {4 * GB}\n"}, {}, 2),
        (UNIFIED, {"memory.max": str(GB)}, {}, 1),
        (UNIFIED, {"jobs/job_8/memory.max": str(GB)}, {}, 64),
        (
            SEPARATE,
            {QUOTA: "400000", PERIOD: "100000"},
            {},
            4,
        ),
        (SEPARATE, {QUOTA: "-1", PERIOD: "100000"}, {}, 64),
        (SEPARATE, {"memory/docker/7/memory.limit_in_bytes": str(12 * GB)}, {}, 5),
        ("", {}, {"CPUS_PER_TASK": "6", "CPUS_ON_NODE": "12"}, 6),
        ("", {}, {"CPUS_ON_NODE": "8", "MEM_PER_CPU": "1024"}, 3),
        ("", {}, {"MEM_PER_NODE": "5000"}, 2),
        ("", {}, {"MEM_PER_NODE": "0"}, 64),
    ],
)
def test_jobs_fit_the_cores_and_memory_allowed(monkeypatch, tmp_path, membership, files, slurm, jobs):
    write(tmp_path, {"membership": membership, **files})
    monkeypatch.setattr(capacity, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(capacity, "CGROUPS", tmp_path)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=256 * GB))
    for name in ("CPUS_PER_TASK", "CPUS_ON_NODE", "MEM_PER_CPU", "MEM_PER_NODE"):
        monkeypatch.setenv(f"SLURM_{name}", slurm.get(name, ""))
    assert capacity.default_jobs(Limits(memory_mb=2048)) == jobs
