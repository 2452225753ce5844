"""How long the desk takes to give a rubric item and move on, while several markers work.

python -m benchmarks.desk [--students 1000] [--markers 6] [--seconds 30] [--pause 1]

One submission is marked, and is copied into a class whose other questions have all been marked already. Each
marker then sends what the keys 3 and Enter send, loads the next report's first page, and pauses.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil
from msgspec.structs import replace

from fairmark.course.sources import flat_sources
from fairmark.desk import markers
from fairmark.files import write_atomically
from fairmark.gradebook.book import open_database
from fairmark.gradebook.database import ResultKey
from fairmark.gradebook.decisions import Decision, SetMark
from fairmark.gradebook.records import Id, Scheme
from fairmark.gradebook.store import keep_report
from fairmark.pipeline.demo import add_rubric_items, demo_assignment, load_demo, sample_report

from .measure import fairmark, show

STEPS = ("Give the item", "Move on", "Both", "The report's first page")


def build_class(folder: Path, size: int) -> Path:
    assignment, out = demo_assignment(), folder / "marks"
    demo = load_demo(assignment)
    report = sample_report(assignment, demo, 0)
    for name, content in (flat_sources(assignment, solved=False) | {"report.pdf": report}).items():
        write_atomically(folder / "class" / "sample0000" / name, content)
    fairmark("mark", assignment.name, folder / "class", "--out", out, "--course", assignment.course.root)
    add_rubric_items(demo, out)
    with open_database(out) as database, database.transaction():
        scheme, [first] = database.get(Scheme), database.students()
        result = database.result(ResultKey(first.student, scheme.scope, first.submission.code), reveal=True)
        records = []
        for student in (f"sample{number:04}" for number in range(size)):
            own_report = keep_report(out, report + f"%{student}\n".encode())
            work, own = (
                replace(first.submission, submitter=student, report=own_report),
                Id("submitter", student),
            )
            records.append(
                replace(first, student=student, stem=student, own=own, subjects=[own], submission=work)
            )
            database.add_attempt(work)
            database.put_result(
                ResultKey(student, scheme.scope, work.code), scheme.inputs_of(work), "", result
            )
            for item in scheme.manual[1:]:
                database.decide(Decision(subject=own, action=SetMark(item.id, 1), attempt=work.attempt))
        database.put_students(records)
    fairmark("publish", out)
    return out


def work(port: int, secret: str, question: str, seconds: float, pause: float) -> list[tuple[float, ...]]:
    """The seconds that each of STEPS took, for each answer."""
    connection, times, end = HTTPConnection("127.0.0.1", port), [], time.monotonic() + seconds

    def ask(path: str, **form: object) -> bytes:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        connection.request("POST" if form else "GET", path, urlencode(form), headers)
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return response.read()

    def move_on(after: str) -> tuple[str, str]:
        address = json.loads(ask(f"/{secret}/questions/{question}/next", after=after))["go"]
        return address, ask(address).decode()

    address, page = move_on("0")
    while time.monotonic() < end and 'data-pdf="' in page:
        start = time.perf_counter()
        pdf, attempt = re.search(r'data-pdf="(.*?)"', page)[1], re.search(r'"attempt" value="(\w+)', page)[1]
        ask(pdf), ask(f"{pdf}/1.png")
        drawn = time.perf_counter() - start
        time.sleep(random.uniform(0, 2 * pause))
        start = time.perf_counter()
        ask(f"{address}/apply", on="sample0", attempt=attempt)
        given = time.perf_counter()
        address, page = move_on(address.rpartition("/")[2])
        moved = time.perf_counter()
        times.append((given - start, moved - given, moved - start, drawn))
    return times


def measure(out: Path, team: int, seconds: float, pause: float) -> None:
    command = [sys.executable, "-m", "fairmark", "desk", str(out), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as desk:
        try:
            port = urlsplit(desk.stdout.readline().strip()).port
            with open_database(out) as database:
                for number in range(len(markers.all_markers(database)), team):
                    markers.add_marker(database, f"Sample marker {number}")
                secrets = [each.secret for each in markers.all_markers(database)][:team]
                question, size = database.get(Scheme).manual[0].id, len(database.students())
            cpu = sum(psutil.Process(desk.pid).cpu_times()[:2])
            with ThreadPoolExecutor(team) as pool:
                each = pool.map(lambda secret: work(port, secret, question, seconds, pause), secrets)
                times = [row for rows in each for row in rows]
            cpu = sum(psutil.Process(desk.pid).cpu_times()[:2]) - cpu
        finally:
            desk.terminate()
    rows = [
        (step, 1000 * statistics.median(column), 1000 * statistics.quantiles(column, n=20)[-1])
        for step, column in zip(STEPS, zip(*times, strict=True), strict=True)
    ]
    show(f"{size} students, {team} markers, {len(times)} answers", ["Step", "Median, ms", "95%, ms"], rows)
    print(f"The server's CPU time for each answer: {1000 * cpu / len(times):.1f} ms")
    print(f"The machine's load average: {psutil.getloadavg()[0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--markers", type=int, default=6)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--pause", type=float, default=1, help="the mean seconds spent reading an answer")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(build_class(Path(folder), asked.students), asked.markers, asked.seconds, asked.pause)


if __name__ == "__main__":
    main()
