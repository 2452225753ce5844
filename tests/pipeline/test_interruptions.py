"""A run that is killed, meets another, or runs out of disk."""

import errno
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import psutil

from fairmark.gradebook.store import locked
from tests.files import under, write

MARK = ("mark", "tally", "class", "--out")


def results(out):
    records = {path.name: json.loads(path.read_bytes()) for path in out.glob("results/*.json")}
    return {name: record | {"cpu_seconds": 0} for name, record in records.items()}


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def test_twenty_kills_lose_nothing_and_leave_nothing_running(command, here, work):
    for n in range(40):
        write(here / "class", under(f"{n:03}/", work.wrong if n % 3 else work.right))
    rng, finished, interrupted = random.Random(0), {}, 0
    for _ in range(20):
        with psutil.Popen([sys.executable, "-m", "fairmark", *MARK, "out"], stdout=subprocess.DEVNULL) as run:
            # Half of the kills come during start-up, and half soon after a new result.
            waits = rng.random() < 0.5
            while (
                waits and run.poll() is None and len(list(here.glob("out/results/*.json"))) == len(finished)
            ):
                time.sleep(0.005)
            time.sleep(rng.uniform(0, 0.05 if waits else 1))
            if run.poll() is not None:
                continue
            run.suspend()
            children = run.children(recursive=True)
            run.kill()
        interrupted += 1
        deadline = time.monotonic() + 30
        while any(map(is_alive, children)):
            assert time.monotonic() < deadline, [child.cmdline() for child in filter(is_alive, children)]
            time.sleep(0.02)
        assert results(here / "out").items() >= finished.items()
        finished = results(here / "out")
    assert interrupted >= 10 and finished
    unchanged = int(command(*MARK, "out").split("marked now, ")[1].split()[0])
    assert unchanged >= len(finished)
    command(*MARK, "whole")
    assert results(here / "out") == results(here / "whole")
    for name in "marks.csv", "report.html", "feedback/001.html":
        ours, theirs = ((here / out / name).read_bytes() for out in ("out", "whole"))
        assert ours == theirs.replace(b" whole<", b" out<")  # the report names its own folder


def test_a_second_run_on_the_folder_is_refused(fairmark, here, work):
    write(here / "class/007", work.right)
    with locked(here / "out"):
        second = fairmark(*MARK, "out", cwd=here)
    assert (second.returncode, second.stderr.count("\n")) == (1, 1)
    assert "another fairmark is working on out" in second.stderr


def test_a_full_disk_is_named_and_what_was_finished_is_kept(command, here, work, monkeypatch):
    write(here / "class", under("007/", work.right) | under("008/", work.wrong))
    real = Path.replace

    def replace(path, target):
        if target.name == "008.json":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        assert "the disk is full" in command(*MARK, "out", "--jobs", "1", status=1)
    assert results(here / "out")["007.json"]["total"] == 10
    assert "2 unchanged" in command(*MARK, "out")
    assert results(here / "out")["008.json"]["total"] == 7
