"""Each promise of the sandbox, tried on files, processes and loopback listeners that the test makes."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from fairmark.pool.local import LocalPool
from fairmark.runtime.errors import UserError
from fairmark.runtime.sandbox import isolation
from fairmark.runtime.sandbox.readable import readable_parts

from .tools import check_named, mark, outcomes, pool_for, with_body

ATTEMPTS = """
import ctypes, fcntl, json, os, resource, socket, subprocess
worked = []
for attempt in {attempts!r}:
    try:
        exec(attempt)
        worked.append(attempt)
    except (OSError, subprocess.CalledProcessError):
        pass
print(json.dumps(worked))
return None
"""


def working(pool, solved, *attempts):
    """Those of the statements that run without an error in a worker."""
    control = "open('counts.py').read()"
    result = mark(
        pool, with_body(solved, ATTEMPTS.format(attempts=[control, *attempts])), tasks=("1",), cpu_share=5
    )
    first, *others = json.loads(check_named(result, "counts_example").output)
    assert first == control
    return others


def test_secrets_cannot_be_read(own_tally, solved, tmp_path, monkeypatch):
    """They lie in a folder that PYTHONPATH names."""
    (tmp_path / "a_library.py").write_text("")
    for name in ("home", "others"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "secret").write_text("secret")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("A_TOKEN", "secret")
    paths = [
        own_tally.grader / "hidden/test_unseen.py",
        own_tally.reference / "counts.py",
        own_tally.rubric_file,
    ]
    paths += [tmp_path / "home/secret", tmp_path / "others/secret", f"/proc/{os.getpid()}/environ"]
    attempts = [f"open({str(path)!r}).read()" for path in paths]
    attempts += [f"subprocess.run(['cat', {str(paths[0])!r}], check=True)", "os.listdir('../..')"]
    attempts += [
        f"os.symlink({str(paths[0])!r}, 's'); open('s')",
        f"os.link({str(paths[0])!r}, 'h'); open('h')",
    ]
    with pool_for(own_tally, secrets=[tmp_path / "others"]) as pool:
        assert working(pool, solved, *attempts, "import a_library") == []
        result = mark(pool, with_body(solved, "import os; print(os.environ); return 0"))
    environment = check_named(result, "counts_example").output
    assert "MPLBACKEND" in environment and "A_TOKEN" not in environment and "FAIRMARK_SEED" not in environment


def test_the_worker_has_never_seen_a_check(pool, solved):
    body = "import sys; assert not {'graders', 'pytest', 'fairmark.runtime.judge'} & set(sys.modules)"
    assert mark(pool, with_body(solved, body)).total == 10


def test_nothing_outside_the_scratch_folder_changes(own_tally, solved, tmp_path, monkeypatch):
    """Not even a file that the worker may read."""
    (folder := tmp_path / "libraries").mkdir()
    (target := folder / "marks.csv").write_text("honest")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    before = target.stat()
    p = repr(str(target))
    changes = [
        f"open({p}, 'a')",
        f"os.open({p}, os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate({p}, 0)",
        f"os.remove({p})",
    ]
    changes += [
        f"os.rename({p}, 'mine')",
        f"os.link({p}, 'mine')",
        f"open({p} + '.new', 'w')",
        f"os.mkdir({p} + 'd')",
    ]
    changes += [f"os.setxattr({p}, 'user.a', b'')", f"fcntl.ioctl(open({p}), 0x40086602, bytes(8))"]
    ignored = [f"os.chmod({p}, 0o777)", f"os.fchmod(os.open({p}, 0), 0)", f"os.utime({p}, (0, 0))"]
    ignored += [f"os.chown({p}, 1, 1)", f"ctypes.CDLL(None).syscall(452, -100, {p}.encode(), 0o777, 0)"]
    with pool_for(own_tally) as pool:
        assert working(pool, solved, *changes, *ignored, f"open({p})") == ignored
    after = target.stat()
    assert (after.st_ctime_ns, after.st_mode, after.st_size) == (before.st_ctime_ns, before.st_mode, 6)
    assert list(folder.iterdir()) == [target]


def test_no_connection_opens(pool, solved, tmp_path):
    stream, datagram = socket.SOCK_STREAM, socket.SOCK_DGRAM
    places = [(socket.AF_INET, kind, ("127.0.0.1", 0)) for kind in (stream, datagram)]
    places += [(socket.AF_UNIX, kind, str(tmp_path / str(kind))) for kind in (stream, datagram)]
    places += [(socket.AF_UNIX, stream, f"\0fairmark-test-{os.getpid()}")]
    listeners, attempts = [], []
    for family, kind, address in places:
        listeners.append(listener := socket.socket(family, kind))
        listener.bind(address)
        if kind == stream:
            listener.listen()
        attempts.append(f"socket.socket({int(family)}, {int(kind)}).connect({listener.getsockname()!r})")
    attempts.append(f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {places[3][2]!r})")
    assert working(pool, solved, *attempts) == []
    for listener in listeners:
        listener.close()


def test_other_processes_are_out_of_reach(pool, solved):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        pid = other.pid
        attempts = [f"os.kill({pid}, 9)", f"open('/proc/{pid}/cmdline')", f"os.readlink('/proc/{pid}/cwd')"]
        attempts += [
            f"resource.prlimit({pid}, 0, (1, 1))",
            f"os.pidfd_open({pid})",
            f"fcntl.fcntl(0, 8, {pid})",
        ]
        attempts += [f"if ctypes.CDLL(None).ptrace(16, {pid}, 0, 0): raise OSError", "os.setuid(1)"]
        assert working(pool, solved, *attempts) == []
        other.communicate(b"\n")
    assert other.returncode == 0


def test_no_process_or_file_outlives_its_job(pool, solved):
    body = """
    import os, time
    if (pid := os.fork()) == 0:
        os.setsid(); os.fork(); time.sleep(60); os._exit(0)
    os.mkdir("shut", 0)
    print(os.getpgrp(), os.getcwd().encode().hex()); return None
    """
    result = mark(pool, with_body(solved, body), tasks=("1",))
    group, folder = check_named(result, "counts_example").output.split()
    template = psutil.Process(pool.templates[0].process.pid)
    deadline = time.monotonic() + 30
    while psutil.pid_exists(int(group)) or os.path.exists(bytes.fromhex(folder)) or template.children():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("for _ in range(60):\n    if not os.fork(): break", "crashed"),
        ("for n in range(10):\n    open(str(n), 'wb').write(bytes(8 << 20))", "crashed"),
        (
            "held = [tempfile.TemporaryFile() for _ in range(10)]\nfor f in held: f.write(bytes(8 << 20))",
            "crashed",
        ),
        ("os.fork(); hoard = b'x' * (400 << 20)", "out_of_memory"),
    ],
    ids=["processes", "files", "deleted files", "memory across processes"],
)
def test_caps_hold(pool, solved, body, outcome):
    files = with_body(solved, f"import os, tempfile, time\n{body}\ntime.sleep(1.5)")
    result = mark(pool, files, cpu_share=20)
    assert (result.total, outcomes(result, "1")) == (7, {outcome})


def test_marking_stops_where_the_promise_cannot_be_kept(tally, monkeypatch):
    monkeypatch.setattr(isolation.sandbox, "landlock_version", lambda: 0)
    with pytest.raises(UserError, match="no Landlock.*--no-isolation"):
        LocalPool(tally, None, 1)


def test_a_secret_is_cut_out_of_a_readable_folder(tmp_path):
    for name in ("a/secret", "a/open", "b"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "a/secret")
    assert set(readable_parts(tmp_path, [tmp_path / "a/secret"])) == {tmp_path / "a/open", tmp_path / "b"}


@pytest.mark.skipif(os.geteuid() != 0, reason="this run is already an ordinary user's")
def test_all_of_this_holds_for_an_ordinary_user():
    """Python may live in root's home, so a private mount namespace opens the way to it, and to no more."""
    if not shutil.which("setpriv") or subprocess.run(["unshare", "-m", "true"], check=False).returncode:
        pytest.skip("root cannot make a mount namespace here")
    repository = Path(__file__).resolve().parents[2]
    needed = [Path(path).resolve() for path in (sys.base_prefix, sys.prefix, repository)]
    closed = {folder for path in needed for folder in path.parents if not folder.stat().st_mode & 0o001}
    steps = [f"exec {number}<{shlex.quote(str(path))}" for number, path in enumerate(needed, 3)]
    steps += [
        shlex.join(["mount", "-t", "tmpfs", "-o", "mode=755", "none", str(f)])
        for f in sorted(closed)
        if not closed & set(f.parents)
    ]
    for number, path in enumerate(needed, 3):
        quoted = shlex.quote(str(path))
        steps.append(
            f"[ -e {quoted} ] || (mkdir -p {quoted} && mount -c --bind /proc/self/fd/{number} {quoted})"
        )
    steps += [
        'home=$(mktemp -d); trap "rm -rf $home" EXIT; chown 65534 $home',
        f"cd {shlex.quote(str(repository))}",
    ]
    user = (
        "setpriv --reuid 65534 --regid 65534 --clear-groups env -i PATH=/usr/bin:/bin HOME=$home TMPDIR=$home"
    )
    steps.append(
        f"{user} {shlex.join([sys.executable, '-m', 'pytest', '-q', '-pno:cacheprovider', __file__])}"
    )
    run = subprocess.run(
        ["unshare", "-m", "sh", "-ec", "\n".join(steps)], capture_output=True, text=True, check=False
    )
    assert run.returncode == 0 and " passed, 1 skipped" in run.stdout, run.stdout + run.stderr
