"""What passes under plain Python passes in the sandbox, whatever the version of Landlock."""

import pytest

from .tools import check_named, mark, pool_for, with_body

USES = {
    "files": """
        import os, pathlib, shutil, stat, tempfile
        with tempfile.NamedTemporaryFile("w", delete=False) as file:
            file.write("#!/bin/bash\\necho ran")
        os.replace(file.name, "script")
        os.chmod("script", 0o751); os.utime("script", (5, 7)); os.link("script", "../home/linked")
        status = os.stat(shutil.copy2("script", "copy"))
        assert (stat.S_IMODE(status.st_mode), status.st_mtime) == (0o751, 7)
        assert os.popen("./copy").read() == "ran\\n"
        os.truncate("copy", 2); assert pathlib.Path("copy").read_text() == "#!"
        os.makedirs("a/b"); os.rename("a/b", "b"); os.chmod("b", 0); os.chmod("counts.py", 0)
        with open("/tmp/model.txt", "w") as file: file.write("weights")
        assert open("/tmp/model.txt").read() == "weights"
    """,
    "locks": """
        import fcntl, sqlite3
        first, second = open("lock", "w"), open("lock", "w")
        fcntl.flock(first, fcntl.LOCK_EX)
        try: fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError: pass
        else: assert False
        database = sqlite3.connect("cache.db")
        database.executescript("pragma journal_mode=wal; create table t(a); insert into t values (4)")
        assert sqlite3.connect("cache.db").execute("select a from t").fetchall() == [(4,)]
    """,
    "sockets": """
        import asyncio, socket
        async def greet(reader, writer):
            writer.write(b"hello"); writer.close()
        async def talk():
            await asyncio.start_server(greet, "localhost", 8000)
            await asyncio.start_unix_server(greet, "socket")
            by_port = asyncio.open_connection("localhost", 8000)
            for opening in (by_port, asyncio.open_unix_connection("socket")):
                reader, writer = await opening
                assert await reader.read() == b"hello"
            assert writer.get_extra_info("peername") == "socket"
        asyncio.run(talk())
        for _ in range(2):
            with socket.create_server(("", 8001)) as server:
                assert server.getsockname() == ("0.0.0.0", 8001)
    """,
    "processes": """
        import os, signal, subprocess, time
        ended = []
        signal.signal(signal.SIGCHLD, lambda *_: ended.append(1))
        with subprocess.Popen(["sleep", "9"], start_new_session=True) as child:
            assert os.getsid(child.pid) == child.pid
            os.killpg(child.pid, signal.SIGTERM)
        assert child.returncode == -signal.SIGTERM and ended
        assert os.getpgid(0) == os.getpgrp()  # the only way on aarch64
        assert os.nice(1) > 0 and os.cpu_count() == len(os.sched_getaffinity(0)) == 4
    """,
    "shared memory": """
        import mmap, multiprocessing, os
        context = multiprocessing.get_context("fork")
        for _ in range(5): mmap.mmap(-1, 200 << 20).close()
        value, memory, queue = context.Value("i", 4), mmap.mmap(-1, 1), context.Queue()
        def change(): value.value += 1; memory[0] = 7; queue.put(0)
        child = context.Process(target=change); child.start(); child.join()
        assert (value.value, memory[0], queue.qsize()) == (5, 7, 1)
        with context.Pool() as workers: assert workers.map(abs, [-1, -2]) == [1, 2]
    """,
    "/proc": """
        import os, psutil
        assert psutil.Process().memory_info().rss and psutil.virtual_memory().total
        assert "python" in open("/proc/self/maps").read() and "0" in os.listdir("/proc/self/fd")
    """,
    "new interpreters": """
        import multiprocessing
        from multiprocessing.shared_memory import SharedMemory
        with multiprocessing.Pool(1) as workers: assert workers.map(abs, [-1, -2]) == [1, 2]
        with multiprocessing.Manager() as manager: assert list(manager.list([3])) == [3]
        memory = SharedMemory(create=True, size=1); memory.buf[0] = 9
        assert (other := SharedMemory(memory.name)).buf[0] == 9
        memory.unlink()
    """,
}


def assert_full_marks(pool, files):
    result = mark(pool, files, cpu_share=10)
    losses = [(check.message, check.where) for check in result.checks if check.outcome != "passed"]
    assert (result.status, result.total, result.reviews, losses) == ("marked", 10, [], [])


@pytest.mark.parametrize("use", USES)
def test_an_ordinary_use_of_the_system_costs_nothing(confined, solved, use):
    assert_full_marks(confined, with_body(solved, USES[use]))


def test_a_long_temporary_path_leaves_room_for_new_interpreters(tally, solved, tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    with pool_for(tally) as pool:
        assert_full_marks(pool, with_body(solved, USES["new interpreters"]))


@pytest.mark.parametrize(
    "start",
    [
        b"import concurrent.futures as f\nP = f.ThreadPoolExecutor(1); P.submit(int).result()",
        b"import multiprocessing\nP = multiprocessing.get_context('fork').Pool(1)",
    ],
    ids=["threads", "processes"],
)
def test_a_pool_started_at_import_works_in_every_check(pool, solved, start):
    files = with_body(solved, "assert list(P.map(abs, [-1])) == [1] and not SEEN; SEEN.append(1)")
    files["counts.py"] += b"SEEN = []\n" + start
    assert_full_marks(pool, files)


@pytest.mark.parametrize(
    ("counts", "scaling"),
    [
        (b"from scaling import normalise", b"import counts"),
        (b"import scaling", b"from counts import count_words"),
        (b"import os; os.environ['READY'] = ''\nimport scaling", b"import os; os.environ['READY']"),
    ],
)
def test_files_that_import_in_one_order_only_are_imported_in_it(pool, solved, counts, scaling):
    tops = {"counts.py": counts, "scaling.py": scaling}
    files = solved | {name: top + b"\n" + solved[name] for name, top in tops.items()}
    result = mark(pool, files, tasks=("1", "2", "3"))
    assert (result.status, result.total) == ("marked", 8), result.reviews


def test_every_unseeded_generator_repeats_and_differs_from_the_others(pool, solved):
    body = """
    import multiprocessing, os, random, secrets, uuid, numpy.random as r
    drawn = [random.random(), random.Random().random(), random.Random().random(), r.rand()]
    drawn += [r.RandomState().rand(), uuid.uuid4(), secrets.randbits(60)]
    drawn += [r.default_rng().random(), random.SystemRandom().random(), os.urandom(8)]
    random.seed(); r.seed()
    drawn += [random.random(), r.rand()]
    for method in ("fork", "fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as workers:
            drawn.append(workers.apply(eval, ["__import__('random').random()"]))
    print(*drawn, sep="\\n"); return None
    """
    results = [mark(pool, with_body(solved, body), tasks=("1",), cpu_share=10) for _ in range(2)]
    first, second = (check_named(result, "counts_example").output.splitlines() for result in results)
    assert first == second and len(set(first)) == 15
