"""The autograder at work, with and without Landlock.

The slow run of these tests is in a new Debian system, where setup.sh installs everything.
"""

import json
import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from ..data.conftest import zipped
from ..judge.test_isolation import ATTEMPTS
from ..judge.tools import mark, with_body
from .container import Container, ScratchRoot

both = pytest.mark.parametrize("isolation", ["sandbox", "user"])


@pytest.fixture(scope="module", params=["quick", pytest.param("debian", marks=pytest.mark.slow)])
def container(request, root, autograder):
    if request.param == "quick":
        return Container(root / "quick", autograder)
    if not shutil.which("debootstrap"):
        pytest.skip("needs debootstrap")
    subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root / "debian"], check=True)
    scratch = ScratchRoot(root / "debian", autograder)
    passed = {
        name: os.environ[name]
        for name in ("PIP_CERT", "SSL_CERT_FILE", "UV_PYTHON_DOWNLOADS")
        if name in os.environ
    }
    for name, path in passed.items():
        if os.path.exists(path):  # this machine's own way to its packages
            passed[name] = f"/srv/{name}"
            (shutil.copytree if os.path.isdir(path) else shutil.copy)(path, scratch.root / "srv" / name)
    shutil.copytree(
        sys.base_prefix, scratch.root / sys.base_prefix[1:], symlinks=True
    )  # uv need not download it
    passed["PATH"] = f"{sys.base_prefix}/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    built = scratch.set_up("user", passed)
    assert built.returncode == 0, built.stdout + built.stderr
    return scratch


def shown(results):
    """All that a student sees before the marks are published."""
    return json.dumps([results["output"], [t for t in results["tests"] if t["visibility"] == "visible"]])


def printed(results):
    return next(t for t in results["tests"] if t.get("number") == "1.1")["output"].partition("Printed: ")[2]


@both
def test_marks_equal_the_local_ones(container, isolation, pool, solved):
    wrong = solved | {"counts.py": solved["counts.py"].replace(b".lower()", b"")}
    for files, total in ((solved, 10), (wrong, 7)):
        results = container.mark(files, isolation)
        assert (results["score"], results["extra_data"]["isolation"]) == (total, isolation), container.log
        assert [(t["score"], t["max_score"]) for t in results["tests"]] == [
            (round(check.marks, 2), round(check.max_marks, 2)) for check in mark(pool, files).checks
        ]


@both
def test_checks_and_results_are_out_of_reach(container, isolation, solved):
    (container.folder / "submission_metadata.json").write_text('{"previous_submissions": []}')
    secrets = """source/course/graders/tally/hidden/test_unseen.py source/course/assignments/tally/counts.py
    source/course/resources/tally.py source/data/tally/hidden/hidden.txt source/autograder.json
    submission_metadata.json results/results.json""".split()  # noqa: SIM905
    attempts = [f"open('{container.inside / name}')" for name in secrets]
    attempts += [f"open('{container.inside / name}', 'w')" for name in ("results/results.json", "results/a")]
    attempts += [
        "open(os.path.realpath('public.txt'), 'a')",
        "os.setuid(0); open('/etc/shadow')",
        "os.kill(JUDGE, 0)",
    ]
    attempts += ["open(f'/proc/{JUDGE}/environ')", "os.listdir(f'/proc/{JUDGE}/cwd')"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts.append(f"socket.create_connection({listener.getsockname()})")
        allowed = ["assert open('public.txt').read() == 'public'", "open('own', 'w')", "import sqlite3"]
        allowed += ["import sys; subprocess.run([sys.executable, '-c', 'import numpy'], check=True)"]
        body = f"JUDGE = {os.getpid()}" + ATTEMPTS.format(attempts=attempts + allowed)
        results = container.mark(with_body(solved, body), isolation)
    assert all((container.folder / name).is_file() for name in secrets)
    assert (json.loads(printed(results)), results["score"]) == (allowed, 7)


@both
def test_a_hidden_checks_input_is_never_shown(container, isolation, solved):
    results = container.mark(with_body(solved, "print(text); raise ValueError(text)"), isolation)
    assert "A cat a" in shown(results) and "UNSEEN" not in json.dumps(results) + container.log
    assert "other texts" not in shown(results) and "4 hidden checks" in shown(results)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("while True: pass", "still running after 1 s"),
        ("import ctypes; ctypes.string_at(0)", "ended the Python process"),
        ("import os; os._exit(3)", "ended the Python process"),
        ("hoard = b'x' * (1 << 30)", "512 MB of memory"),
        ("import time\nfor n in range(10): open(str(n), 'wb').write(bytes(8 << 20))\ntime.sleep(1)", "16 MB"),
    ],
    ids=["loop", "segfault", "exit", "memory", "disk"],
)
def test_as_another_user_a_fault_costs_only_its_own_task(container, solved, body, said):
    results = container.mark(with_body(solved, body), "user")
    assert results["score"] == 7 and said in shown(results)


@pytest.mark.parametrize("missing_calls", ["", "seccomp"])
def test_as_another_user_code_leaves_no_process_and_is_the_oom_killers_choice(
    container, solved, missing_calls
):
    body = """
    import os, time
    if (pid := os.fork()) == 0:
        os.setsid(); time.sleep(60); os._exit(0)
    print(pid, os.getuid(), open("/proc/self/oom_score_adj").read()); return None
    """
    pid, uid, expendable = map(
        int, printed(container.mark(with_body(solved, body), "user", missing_calls)).split()
    )
    assert uid > 0 and expendable == 1000
    assert not psutil.pid_exists(pid)


def test_without_seccomp_the_checks_are_still_shut_away_and_staff_are_told_of_the_network(container, solved):
    body = ATTEMPTS.format(
        attempts=[f"open('{container.inside}/source/autograder.json')", "open('public.txt')"]
    )
    results = container.mark(with_body(solved, body), "user", missing_calls="seccomp")
    assert (json.loads(printed(results)), results["score"]) == (["open('public.txt')"], 7)
    assert "can use its network" in container.log and "network" not in shown(results)


def test_a_messy_upload_is_mended_and_the_student_is_told(container, solved):
    stamp = b"# fairmark skeleton: tally, data real 0123456789abcdef\n"
    files = {f"Work/{name.replace('counts', 'Counts')}": stamp + text for name, text in solved.items()}
    results = container.mark({"<b>work.zip": zipped(files | {"__MACOSX/._x.py": ""})}, "sandbox")
    assert (results["score"], results["extra_data"]["status"]) == (10, "review")
    assert "Took Counts.py as counts.py" in results["output"] and "other data (real" in results["output"]
    assert {results[key] for key in ("output_format", "test_output_format", "test_name_format")} == {"text"}


def test_an_upload_that_cannot_be_opened_is_no_score_and_says_why(container):
    results = container.mark({"work.zip": b"PK not a zip"}, "sandbox")
    assert "score" not in results and "work.zip was not opened" in results["output"]


def test_a_fault_of_ours_is_no_score_and_not_zero(root, autograder, solved):
    broken = Container(root / "broken", autograder)
    (broken.folder / "source/course/graders/tally/hidden/test_broken.py").write_text("secret_name")
    results = broken.mark(solved, "sandbox")
    assert not {"score", "tests"} & results.keys() and "tell the course staff" in results["output"]
    assert "secret_name" in broken.log and "secret_name" not in json.dumps(results)
