"""`fairmark desk` as a process: its link, its files, and being killed."""

import itertools
import random
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.client import HTTPException
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from fairmark.desk.roll import current_roll
from fairmark.gradebook.book import open_database
from fairmark.gradebook.store import locked, locked_briefly

from ..files import rows_of


@contextmanager
def running(out):
    command = [sys.executable, "-m", "fairmark", "desk", str(out), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def give(link, out, student, marks):
    with open_database(out) as database:
        number, attempt = current_roll(database, None).numbers[student], database.student(student).attempt
    form = urlencode({"attempt": attempt, "marks": marks}).encode()
    build_opener(ProxyHandler({})).open(f"{link}questions/Q1/{number}/mark", form).read()


def test_it_listens_on_loopback_and_keeps_the_files_current(out):
    with running(out) as (process, link):
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", link)
        assert [each.laddr.ip for each in psutil.Process(process.pid).net_connections()] == ["127.0.0.1"]
        give(link, out, "ann", 4)
        while rows_of(out / "marks.csv")["ann"]["total"] != "14":
            assert process.poll() is None
            time.sleep(0.2)
        give(link, out, "ann", 2)
        process.terminate()
        assert process.wait() == 0
    assert rows_of(out / "marks.csv")["ann"]["total"] == "12"


@pytest.mark.parametrize("kills", [2, pytest.param(20, marks=pytest.mark.slow)])
def test_a_kill_loses_no_change_that_was_confirmed(out, kills):
    rng, values, confirmed = random.Random(0), itertools.count(1), set()
    for _ in range(kills):
        with running(out) as (process, link):
            killer = threading.Timer(rng.uniform(0, 0.8), process.kill)
            with pytest.raises((OSError, HTTPException)):
                for count, value in enumerate(values):
                    give(link, out, rng.choice(["ann", "bob", "cat"]), f"{value / 10_000:.4f}")
                    confirmed.add(value / 10_000)
                    if not count:
                        killer.start()
        with open_database(out) as database:
            logs = [database.decisions(each.subjects).log for each in database.students()]
            assert confirmed <= {each.action.marks for log in logs for each in log}
            assert database.sql("PRAGMA integrity_check") == [("ok",)]
    assert len(confirmed) >= kills


def test_a_command_waits_for_the_desk_s_files_and_the_desk_gives_way_to_a_command(out):
    order = []

    def command():
        with locked(out), locked_briefly(out) as is_held:
            order.append(("command", is_held))

    with locked_briefly(out) as is_held:
        (waiting := threading.Thread(target=command)).start()
        waiting.join(0.3)
        order.append(("desk", is_held))
    waiting.join()
    assert order == [("desk", True), ("command", False)]


def test_a_port_that_is_in_use_is_named(fairmark, out):
    with socket.create_server(("127.0.0.1", 0)) as own:
        port = own.getsockname()[1]
        refused = fairmark("desk", out, "--port", port)
    assert refused.returncode == 1 and f"port {port}: address already in use" in refused.stderr
