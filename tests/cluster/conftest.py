"""A real Dask scheduler and workers, on loopback only, with their dashboards off."""

import json
import os
import subprocess
import sys
import time

import pytest


def wait_for(condition, what):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


class Cluster:
    def __init__(self, folder, protocol="tcp", environment=None):
        self.folder, self.protocol, self.environment = folder, protocol, environment or {}
        self.processes = []
        listing = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port=0", f"--scheduler-file={listing}")
        wait_for(lambda: listing.exists() and listing.read_text().endswith("}"), "the scheduler")
        listed = json.loads(listing.read_text())
        self.address, self.http_port = listed["address"], listed["services"]["dashboard"]

    def _start(self, role, *arguments):
        """Each process has a home and a scratch folder of its own."""
        home = self.folder / f"{role}-{len(self.processes)}"
        home.mkdir()
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments, "--host=127.0.0.1"]
        command += [f"--protocol={self.protocol}", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        own = {
            "HOME": str(home),
            "XDG_CACHE_HOME": str(home / "cache"),
            "DASK_TEMPORARY_DIRECTORY": str(home),
        }
        own["DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED"] = "False"
        with (home / "log").open("wb") as log:
            process = subprocess.Popen(command, cwd=home, env=os.environ | self.environment | own, stderr=log)
        process.home = home
        self.processes.append(process)
        return process

    def add_worker(self, threads=1, preload=""):
        """`preload` is Python that the worker runs first."""
        script = self.folder / f"preload{len(self.processes)}.py"
        script.write_text(preload)
        arguments = [self.address, "--no-nanny", f"--nthreads={threads}", f"--preload={script}"]
        worker = self._start("worker", *arguments)
        wait_for(lambda: "Registered to" in (worker.home / "log").read_text(), "a worker")
        return worker

    def stop(self, processes):
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    pytest.importorskip("distributed")
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.stop(cluster.processes)


@pytest.fixture
def cluster(scheduler):
    """The scheduler, with no workers yet."""
    yield scheduler
    scheduler.stop(scheduler.processes[1:])
