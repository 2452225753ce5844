import contextlib
import http.client
import shutil
import socket
import subprocess

import msgspec
import psutil
import pytest

from fairmark.data.sets import open_data
from fairmark.pool.cluster import ClusterPool
from fairmark.runtime.errors import UserError
from fairmark.runtime.job import Job

from ..conftest import SEED
from .conftest import Cluster, wait_for

OTHER_NUMPY = """
from fairmark.pool.versions import fingerprint
from fairmark.pool import node
node.fingerprint = lambda *given: fingerprint(*given) | {"numpy": "1.0"}
"""
NO_LANDLOCK = "from fairmark.runtime.sandbox import confinement; confinement.landlock_version = lambda: 0"
# The worker dies with its second job in hand.
DIES_MIDWAY = """
import itertools, os, signal
from fairmark.pool.local import LocalPool
calls, collect = itertools.count(), LocalPool._collect
LocalPool._collect = lambda *args: os.kill(os.getpid(), signal.SIGKILL) if next(calls) else collect(*args)
"""


def connect(cluster, assignment):
    return ClusterPool(cluster.address, assignment, open_data(assignment, None, SEED), SEED)


def marks(results):
    return sorted(msgspec.json.encode(msgspec.structs.replace(result, cpu_seconds=0)) for result in results)


@pytest.fixture
def jobs(solved):
    wrong = solved | {"counts.py": solved["counts.py"].replace(b".lower()", b"")}
    crashing = solved | {"scaling.py": b"import os\ndef normalise(rows): os._exit(0)"}
    return [
        Job(student=f"sample-{n}", files=files) for n, files in enumerate([solved, wrong, crashing, {}] * 2)
    ]


def test_marks_equal_the_local_ones_when_a_worker_dies_midway(cluster, own_tally, pool, jobs):
    doomed = cluster.add_worker(preload=DIES_MIDWAY)
    cluster.add_worker(threads=2)
    with connect(cluster, own_tally) as remote:
        shutil.rmtree(own_tally.course.root)  # so that no worker can be using the client's disk
        assert remote.blank("sample") == pool.blank("sample")
        wait_for(lambda: remote._collect() or len(remote.slots) == 2, "both workers")
        results = list(remote.mark(iter(jobs)))
    assert doomed.poll() == -9
    assert marks(results) == marks(pool.mark(jobs))
    assert {result.total for result in results} == {0, 7, 10}


def test_a_worker_keeps_its_template_for_the_run_and_nothing_after_it(cluster, tally, jobs):
    worker = cluster.add_worker()
    children = psutil.Process(worker.pid).children
    with connect(cluster, tally) as remote:
        list(remote.mark(jobs[:1]))
        warm = children()
        list(remote.mark(jobs[:2]))
        assert warm and children() == warm
        assert list(worker.home.rglob("test_unseen.py"))
        with pytest.raises(UserError, match="no task '9'"):
            list(remote.mark([Job(student="sample", files={}, tasks=("9",))]))
    assert not children()
    assert not list(worker.home.rglob("test_unseen.py"))


def test_a_worker_drops_an_idle_run_and_takes_it_up_again(cluster, tally, jobs):
    worker = cluster.add_worker(preload="from fairmark.pool import node; node.IDLE_SECONDS = 2")
    with connect(cluster, tally) as remote:
        remote.blank("")
        wait_for(lambda: not list(worker.home.glob("dask-scratch-space/*/*/course")), "the run to be dropped")
        assert [result.total for result in remote.mark(jobs[:1])] == [10]


def test_workers_that_differ_refuse_and_are_passed_over(cluster, tally, jobs):
    other = cluster.add_worker(preload=OTHER_NUMPY)
    with connect(cluster, tally) as remote, pytest.raises(UserError, match=r"numpy is 1\.0 there and \d"):
        list(remote.mark(jobs))
    cluster.stop([other])
    unconfined = cluster.add_worker(preload=NO_LANDLOCK)
    with connect(cluster, tally) as remote, pytest.raises(UserError, match="refused.*no Landlock"):
        list(remote.mark(jobs))
    cluster.add_worker()
    with connect(cluster, tally) as remote:
        assert [(r.total, r.isolation) for r in remote.mark(jobs[:1] * 3)] == [(10, "sandbox")] * 3
    assert not list(unconfined.home.rglob("test_unseen.py"))


def test_a_worker_that_cannot_install_a_library_refuses(cluster, own_tally, tmp_path, monkeypatch):
    cluster.add_worker()
    (tmp_path / "extra-1.0.dist-info").mkdir()
    (tmp_path / "extra-1.0.dist-info" / "METADATA").write_text("Name: extra\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    (own_tally.course.root / "requirements.txt").write_text("--no-index\nextra==1.0")
    with (
        connect(cluster, own_tally) as remote,
        pytest.raises(UserError, match="refused.*cannot install.*extra"),
    ):
        remote.blank("")


def test_a_broken_check_is_named_by_the_clients_path(cluster, own_tally):
    cluster.add_worker()
    broken = own_tally.grader / "hidden" / "test_broken.py"
    broken.write_text("1 / 0")
    with connect(cluster, own_tally) as remote, pytest.raises(UserError, match=f"{broken}:1: ZeroDivision"):
        remote.blank("")


def test_a_job_that_outlasts_its_tries_is_an_error_and_not_zero(cluster, tally, jobs):
    cluster.add_worker(preload="from fairmark.pool.local import LocalPool; LocalPool.mark = lambda *_: 1 / 0")
    with connect(cluster, tally) as remote:
        [result] = remote.mark(jobs[:1])
    assert (result.student, result.status, result.total) == ("sample-0", "error", None)
    assert "ZeroDivisionError" in result.reviews[0]


def test_no_scheduler_is_a_clear_error(tally, monkeypatch):
    monkeypatch.setattr("fairmark.pool.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{silent.getsockname()[1]}", "nonsense://127.0.0.1:1", ""):
            with pytest.raises(UserError, match="scheduler"):
                ClusterPool(address, tally, open_data(tally, None, SEED), SEED)


@pytest.mark.slow
def test_a_late_worker_is_used_and_a_lost_scheduler_is_a_clear_error(tmp_path, tally, jobs):
    cluster = Cluster(tmp_path)
    try:
        with connect(cluster, tally) as remote:
            results = remote.mark(jobs)
            cluster.add_worker()
            assert next(results).total == 10
            cluster.stop([cluster.scheduler])
            with pytest.raises(UserError, match="lost the scheduler"):
                list(results)
    finally:
        cluster.stop(cluster.processes)


def status_of_the_log_page(cluster):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", cluster.http_port)) as connection:
        connection.request("GET", "/info/main/logs.html")
        return connection.getresponse().status


@pytest.mark.slow
def test_marking_over_tls_with_nothing_served_over_http(scheduler, tmp_path, tally, jobs):
    import dask

    pem = tmp_path / "cluster.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=fairmark"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    settings = {f"TLS__{role}__CERT": str(pem) for role in ("SCHEDULER", "WORKER", "CLIENT")}
    settings |= {"TLS__CA_FILE": str(pem), "REQUIRE_ENCRYPTION": "True"}
    environment = {f"DASK_DISTRIBUTED__COMM__{name}": value for name, value in settings.items()}
    environment |= {f"DASK_DISTRIBUTED__{role}__HTTP__ROUTES": "[]" for role in ("SCHEDULER", "WORKER")}
    cluster = Cluster(tmp_path, "tls", environment)
    try:
        cluster.add_worker()
        assert [status_of_the_log_page(each) for each in (scheduler, cluster)] == [200, 404]
        with pytest.raises(UserError, match="cannot reach"):
            connect(cluster, tally)
        secured = dask.config.merge(dask.config.config, dask.config.collect_env(environment))
        with dask.config.set(secured), connect(cluster, tally) as remote:
            assert [result.total for result in remote.mark(jobs[:1])] == [10]
    finally:
        cluster.stop(cluster.processes)
