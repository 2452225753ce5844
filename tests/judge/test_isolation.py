"""Each promise of the sandbox, tried on files, processes and loopback listeners that the test makes."""

import fcntl
import json
import os
import shlex
import shutil
import socket
import struct
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from fairmark.pool.local import LocalPool
from fairmark.runtime.errors import UserError
from fairmark.runtime.sandbox import isolation, sockets
from fairmark.runtime.sandbox.calls import Refusal
from fairmark.runtime.sandbox.readable import readable_parts

from ..mounts import open_way_to
from .tools import check_named, mark, outcomes, pool_for, with_body

ATTEMPTS = """
import ctypes, fcntl, json, os, resource, socket, subprocess
def c(name, *arguments):
    if getattr(ctypes.CDLL(None), name)(*arguments) < 0:
        raise OSError
worked = []
for attempt in {attempts!r}:
    try:
        exec(attempt)
        worked.append(attempt)
    except (OSError, ImportError, ValueError, subprocess.CalledProcessError):
        pass
print(json.dumps(worked))
return None
"""


def printed(pool, solved, body):
    check = check_named(mark(pool, with_body(solved, body), tasks=("1",), cpu_share=10), "counts_example")
    assert check.output, check.message
    return check.output


def working(pool, solved, *attempts):
    """Those of the statements that run without an error in a worker."""
    control = "open('counts.py').read()"
    first, *others = json.loads(printed(pool, solved, ATTEMPTS.format(attempts=[control, *attempts])))
    assert first == control
    return others


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_secrets_cannot_be_read(own_tally, solved, tmp_path, monkeypatch, kernel):
    """They lie in a folder that PYTHONPATH names."""
    (tmp_path / "a_library.py").write_text("")
    for name in ("home", "others"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "secret").write_text("secret")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{kernel}")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("A_TOKEN", "secret")
    paths = [
        own_tally.grader / "hidden/test_unseen.py",
        own_tally.reference / "counts.py",
        own_tally.rubric_file,
    ]
    paths += [tmp_path / "home/secret", tmp_path / "others/secret", f"/proc/{os.getpid()}/environ"]
    paths += [
        f"/proc/self/root{paths[0]}",
        f"/dev/shm/../..{paths[0]}",
        f"/proc/self/../{os.getpid()}/cmdline",
    ]
    attempts = [f"open({str(path)!r}).read()" for path in paths]
    attempts += [f"subprocess.run(['cat', {str(paths[0])!r}], check=True)", "os.listdir('../..')"]
    attempts += [
        f"os.symlink({str(paths[0])!r}, 's'); open('s')",
        f"os.link({str(paths[0])!r}, 'h'); open('h')",
        "os.link('s', 'followed', follow_symlinks=True, src_dir_fd=os.open('.', 0)); open('followed')",
        "os.rename('s', '/dev/shm/s'); open('/dev/shm/s')",
        f"os.symlink({str(tmp_path / 'home')!r}, 'h2'); os.rename('../shm', 'old'); os.rename('h2', '../shm')"
        "; open('/dev/shm/secret')",
        f"open(f'/proc/self/fd/{{os.open({str(paths[0])!r}, os.O_PATH)}}')",
    ]
    with pool_for(own_tally, secrets=[tmp_path / "others"]) as pool:
        assert working(pool, solved, *attempts, "import a_library") == []
        result = mark(pool, with_body(solved, "import os; print(os.environ); return 0"))
    environment = check_named(result, "counts_example").output
    assert "MPLBACKEND" in environment and "A_TOKEN" not in environment and "FAIRMARK_SEED" not in environment


def test_the_worker_has_never_seen_a_check(pool, solved):
    body = "import sys; assert not {'graders', 'pytest', 'fairmark.runtime.judge'} & set(sys.modules)"
    assert mark(pool, with_body(solved, body)).total == 10


def test_nothing_outside_the_scratch_folder_changes(confined, solved, outside):
    """Not even a file that the worker may read."""
    (target := outside / "marks.csv").write_text("honest")
    before = target.stat(), outside.stat()
    p = repr(str(target))
    changes = [f"open({p}, 'a')", f"os.open({p}, os.O_RDONLY | os.O_TRUNC)", f"os.open({p}, 3 | os.O_TRUNC)"]
    changes += [f"os.remove({p})", f"os.rename({p}, 'mine')", f"os.rename('longest.py', {p})"]
    changes += [f"os.link({p}, 'mine')", f"os.link('longest.py', {p} + '.new')", f"open({p} + '.new', 'w')"]
    changes += [f"os.mkdir({p} + 'd')", f"os.mkfifo({p} + 'f')", f"socket.socket(1).bind({p} + 's')"]
    changes += [
        f"fcntl.ioctl(open({p}), 0x40086602, bytes(8))",
        f"c('syscall', 452, -100, {p}.encode(), 0, 0)",
    ]
    changes += [
        "os.chmod('..', 0o777)",
        "os.rename('..', '../../moved')",
        "os.rename('folder/marks.csv', 'mine')",
    ]
    links = f"os.symlink({p}, 'link'); os.symlink({str(outside)!r}, 'folder')"
    for way in (
        p,
        "'link'",
        "'folder/marks.csv'",
        "'folder/'",
        f"os.open({p}, 0)",
        f"f'/dev/fd/{{os.open({p}, 0)}}'",
    ):
        changes += [f"os.chmod({way}, 0o777)", f"os.utime({way}, (0, 0))", f"os.chown({way}, -1, -1)"]
        changes += [f"os.truncate({way}, 0)", f"os.setxattr({way}, 'user.a', b'')"]
    assert working(confined, solved, links, f"open({p})", *changes) == [links, f"open({p})"]
    assert [each.st_ctime_ns for each in before] == [target.stat().st_ctime_ns, outside.stat().st_ctime_ns]
    assert target.read_text() == "honest"


def test_a_path_that_changes_while_it_is_judged_leads_nowhere(confined, solved, outside):
    (target := outside / "raced").write_text("")
    before = target.stat().st_ctime_ns
    body = f"""
    import ctypes, os, threading, time
    libc, path, end = ctypes.CDLL(None), ctypes.create_string_buffer(4096), time.monotonic() + 0.3
    def flip():
        while time.monotonic() < end:
            for name in (b"longest.py", {bytes(target)!r}):
                libc.strcpy(path, name)
    threading.Thread(target=flip).start()
    print({{libc.chmod(path, 0o666) for _ in iter(lambda: time.monotonic() < end, False)}}); return None
    """
    assert printed(confined, solved, body) and target.stat().st_ctime_ns == before


def test_writing_to_linked_data_changes_a_copy(confined, solved, outside):
    (target := outside / "data.csv").write_text("ours")
    body = f"""
    import os
    os.symlink({str(target)!r}, "data.csv")
    with open("data.csv", "a") as file: file.write(" and theirs")
    print(open("data.csv").read()); return None
    """
    assert (printed(confined, solved, body), target.read_text()) == ("ours and theirs\n", "ours")


def test_a_lock_on_a_file_outside_is_not_taken(confined, solved, outside):
    (target := outside / "locked").write_text("")
    attempts = [
        f"fcntl.{lock}(open({str(target)!r}), fcntl.LOCK_SH | fcntl.LOCK_NB)" for lock in ("flock", "lockf")
    ]
    with target.open("w") as ours:  # the worker's locks would conflict with these
        fcntl.flock(ours, fcntl.LOCK_EX)
        fcntl.lockf(ours, fcntl.LOCK_EX)
        assert working(confined, solved, *attempts) == attempts


@pytest.mark.parametrize("folder", ["/dev/shm", "/tmp"])
def test_shared_folders_are_each_jobs_own(confined, solved, folder):
    ours, theirs = (Path(folder, f"fairmark-test-{uuid.uuid4()}") for _ in range(2))
    ours.write_text("secret")
    try:
        own = f"open('{theirs}', 'w').close(); open('{theirs}')"
        attempts = [
            f"open('{ours}')",
            f"os.remove('{ours}')",
            f"os.link('{ours}', '{theirs}')",
            f"os.listdir('{folder}')",
        ]
        replace = f"open('{ours}', 'w').write('changed')"
        assert working(confined, solved, *attempts, own, replace) == [own, replace]
        assert working(confined, solved, f"open('{theirs}')") == []
        assert (ours.read_text(), theirs.exists()) == ("secret", False)
    finally:
        ours.unlink()


def test_no_connection_leaves_the_job(confined, solved, tmp_path):
    stream, datagram = socket.SOCK_STREAM, socket.SOCK_DGRAM
    places = [(socket.AF_INET, kind, ("127.0.0.1", 0)) for kind in (stream, datagram)]
    places += [(socket.AF_UNIX, kind, str(tmp_path / str(kind))) for kind in (stream, datagram)]
    places += [(socket.AF_UNIX, stream, f"\0fairmark-test-{os.getpid()}")]
    listeners, attempts = [], []
    for family, kind, address in places:
        listeners.append(listener := socket.socket(family, kind))
        listener.bind(address)
        listener.setblocking(False)
        if kind == stream:
            listener.listen()
        attempts.append(f"socket.socket({int(family)}, {int(kind)}).connect({listener.getsockname()!r})")
    port = listeners[0].getsockname()
    attempts += [
        f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {places[3][2]!r})",
        f"os.symlink({places[2][2]!r}, 'link'); socket.socket(1).connect('link')",
        f"socket.socket().sendto(b'x', socket.MSG_FASTOPEN, {port})",
        f"socket.socket().sendmsg([b'x'], [], socket.MSG_FASTOPEN, {port})",
        "socket.socket().setsockopt(socket.IPPROTO_TCP, 14, b'\\2'.ljust(216, b'\\0'))",  # TCP_MD5SIG
        "socket.socket().setsockopt(socket.IPPROTO_IP, socket.IP_OPTIONS, b'')",
        "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)",
    ]
    same_names = [f"s = socket.create_server({port}); socket.create_connection({port}); s.accept()"]
    same_names += [f"s = socket.socket(1); s.bind({places[4][2]!r}); s.listen(); {attempts[4]}; s.accept()"]
    assert working(confined, solved, *attempts, *same_names) == same_names
    for listener in listeners:
        with listener, pytest.raises(BlockingIOError):
            listener.accept() if listener.type == stream else listener.recv(1)


def test_only_loopback_addresses_are_accepted():
    with pytest.raises(Refusal):
        sockets._host_and_port(struct.pack("H", socket.AF_INET) + bytes([0, 80, 192, 0, 2, 1]))


def test_no_connection_enters_the_job(confined, solved, outside):
    done = outside / f"done-{uuid.uuid4()}"
    body = f"""
    import os, select, socket, time
    server = socket.create_server(("", 0))
    socket.create_connection(("127.0.0.1", server.getsockname()[1])); server.accept()
    while not os.path.exists({str(done)!r}): time.sleep(0.01)
    print(select.select([server], [], [], 0)[0]); return None
    """
    supervisor = psutil.Process(confined.templates[0].process.pid)
    with ThreadPoolExecutor() as threads:
        output = threads.submit(printed, confined, solved, body)
        (address,) = wait_for(
            lambda: [each.laddr for each in supervisor.net_connections() if each.status == "LISTEN"]
        )
        for source in ("127.0.0.1", "127.0.0.2"):
            with pytest.raises(TimeoutError):
                socket.create_connection(address, timeout=0.1, source_address=(source, 0))
        done.touch()
        assert (address.ip, output.result()) == ("127.0.0.1", "[]\n")


def test_another_terminal_is_out_of_reach(confined, solved):
    master, terminal = os.openpty()
    name = os.ttyname(terminal)
    assert working(confined, solved, "os.openpty()", f"open({name!r})", f"open({name!r}, 'w')") == [
        "os.openpty()"
    ]
    os.close(master)
    os.close(terminal)


def test_other_processes_are_out_of_reach(confined, solved):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as other:
        pid = other.pid
        attempts = [f"os.kill({pid}, 9)", f"os.killpg({pid}, 9)", f"c('tgkill', {pid}, {pid}, 9)"]
        attempts += [
            f"c('sigqueue', {pid}, 9, 0)",
            f"c('syscall', 434, {pid}, 0)",
            f"fcntl.fcntl(0, 8, {pid})",
        ]
        attempts += [
            f"c('syscall', 424, os.open('/proc/{pid}', os.{flag}), 9, 0, 0)"
            for flag in ("O_PATH", "O_RDONLY")
        ]
        attempts += [
            f"open('/proc/{pid}/{name}')" for name in ("cmdline", "stat", f"task/{pid}/status", "fd/0")
        ]
        attempts += [
            f"os.open('../{pid}/stat', 0, dir_fd=os.open('/proc/self', 0))",
            "open('/proc/self/net/tcp')",
        ]
        attempts += [
            f"os.readlink('/proc/{pid}/cwd')",
            f"resource.prlimit({pid}, 0, (1, 1))",
            f"os.getsid({pid})",
        ]
        attempts += [
            f"os.sched_setaffinity({pid}, [0])",
            f"os.setpriority(0, {pid}, 9)",
            f"os.setpriority(1, {pid}, 9)",
        ]
        attempts += [f"os.setpgid(0, {pid})", f"c('ptrace', 16, {pid}, 0, 0)", "os.setuid(1)"]
        attempts += ["socket.socketpair()[0].getsockopt(1, 77)"]  # SO_PEERPIDFD
        attempts += ["resource.setrlimit(10, (1, 1))", "c('prctl', 36, 0)", "c('shmget', 0, 4096, 0o600)"]
        assert working(confined, solved, *attempts) == []
        other.communicate(b"")
    assert other.returncode == 0


def test_no_process_or_file_outlives_its_job(confined, solved):
    body = """
    import os, time
    if os.fork() == 0:
        for _ in range(40):
            os.setsid()
            if os.fork(): os._exit(0)
        time.sleep(60); os._exit(0)
    os.mkdir("shut", 0)
    print(os.getcwd().encode().hex()); return None
    """
    folder = bytes.fromhex(printed(confined, solved, body))
    supervisor = psutil.Process(confined.templates[0].process.pid)
    wait_for(lambda: len(supervisor.children(recursive=True)) == 1 and not os.path.exists(folder))


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("for _ in range(60):\n    if not os.fork(): os.setsid(); break", "crashed"),
        ("for n in range(10):\n    open(f'/dev/shm/{n}', 'wb').write(bytes(8 << 20))", "crashed"),
        (
            "os.mkdir('d', 0o300)\nfor n in range(10):\n    open(f'd/{n}', 'wb').write(bytes(8 << 20))",
            "crashed",
        ),
        (
            "held = [tempfile.TemporaryFile() for _ in range(10)]\nfor f in held: f.write(bytes(8 << 20))",
            "crashed",
        ),
        ("for _ in range(10): os.write(ctypes.CDLL(None).memfd_create(b'', 0), bytes(8 << 20))", "crashed"),
        ("os.fork() or os.setsid(); hoard = b'x' * (400 << 20)", "out_of_memory"),
        ("held = [mmap.mmap(-1, 200 << 20) for _ in range(3)]", "out_of_memory"),
    ],
    ids=["processes", "shared files", "closed folder", "deleted files", "memfd", "memory", "shared memory"],
)
def test_caps_hold(pool, solved, body, outcome):
    files = with_body(solved, f"import ctypes, mmap, os, tempfile, time\n{body}\ntime.sleep(1.5)")
    result = mark(pool, files, cpu_share=20, tasks=("1", "2"))
    assert (result.total, outcomes(result, "1")) == (2, {outcome})


def test_a_kernel_that_cannot_scope_signals_is_enough(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import py_landlock.landlock as module\n"
        "create = module.create_ruleset\n"
        "module.create_ruleset = lambda rules: setattr(rules, 'scoped', rules.scoped << 40) or create(rules)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert isolation.sandbox_problem() is None


def test_a_sandbox_that_does_not_hold_is_found_before_marking(tally, solved, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (tmp_path / "sitecustomize.py").write_text(
        "import py_landlock; py_landlock.Landlock.apply = lambda self: 0"
    )
    assert "can read a file outside its folder" in isolation.sandbox_problem()
    with pool_for(tally) as pool, pytest.raises(UserError, match="cannot be isolated"):
        mark(pool, solved)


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
    tests = [__file__, str(Path(__file__).with_name("test_honest_code.py")), "-knot interpreters"]
    steps = [
        *open_way_to(repository),
        'home=$(mktemp -d); trap "rm -rf $home" EXIT; chown 65534 $home',
        f"cd {shlex.quote(str(repository))}",
    ]
    user = (
        "setpriv --reuid 65534 --regid 65534 --clear-groups env -i PATH=/usr/bin:/bin HOME=$home TMPDIR=$home"
    )
    steps.append(f"{user} {shlex.join([sys.executable, '-m', 'pytest', '-q', '-pno:cacheprovider', *tests])}")
    run = subprocess.run(
        ["unshare", "-m", "sh", "-ec", "\n".join(steps)], capture_output=True, text=True, check=False
    )
    assert run.returncode == 0 and " passed, 1 skipped" in run.stdout, run.stdout + run.stderr
