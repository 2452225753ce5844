"""What an endless loop costs: each solution region in turn starts with one.

python -m benchmarks.loops [ASSIGNMENT]...
"""

import re
from collections.abc import Iterator

import typer

from fairmark.course.layout import Assignment
from fairmark.course.seed import course_seed
from fairmark.course.sources import flat_sources, student_pieces
from fairmark.data.sets import open_data
from fairmark.pool.local import LocalPool
from fairmark.runtime.job import Job

from .marking import Names, bundled
from .measure import show

SHOWN = 3


def looping_jobs(assignment: Assignment) -> Iterator[Job]:
    solved = flat_sources(assignment, solved=True)
    for file, pieces in student_pieces(assignment).items():
        for number, piece in enumerate(pieces):
            if piece.in_function:
                texts = [each.text for each in pieces]
                texts.insert(number, re.match(r"\s*", piece.text)[0] + "while True: pass\n")
                name = f"{file}, task {', '.join(piece.tasks)}"
                yield Job(student=name, files=solved | {file: "".join(texts).encode()})


def main(names: Names = None) -> None:
    rows = []
    for assignment in bundled(names):
        seed = course_seed(assignment.course)
        with LocalPool(assignment, open_data(assignment, None, seed), seed) as pool:
            results = sorted(pool.mark(looping_jobs(assignment)), key=lambda result: -result.cpu_seconds)
        for result in results[:SHOWN]:
            timeouts = sum(check.outcome == "timeout" for check in result.checks)
            rows.append((assignment.name, len(results), result.student, timeouts, result.cpu_seconds))
    headings = ["Assignment", "Loops tried", "The costliest", "Checks timed out", "CPU s"]
    show("CPU time of the student's processes, over the whole submission", headings, rows)


if __name__ == "__main__":
    typer.run(main)
