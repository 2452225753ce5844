"""How long each of the other commands takes. `python -m benchmarks.commands [--count N] [--from DIR]`"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from fairmark.course.layout import Course
from fairmark.course.seed import course_seed
from fairmark.data.sets import open_data

from .classes import write_class
from .handouts import handout_commands
from .measure import CORES, fairmark, measured, run, show
from .rivals.graders import COURSE


def main(
    count: int = 1000,
    downloads: Annotated[Path | None, typer.Option("--from", help="Time `data prepare` on these.")] = None,
) -> None:
    """Time the commands on each bundled assignment, and on a class of `count` ten-check submissions."""
    rows = []

    def timed(what: str, action, *arguments: object, **options: object) -> None:
        with measured() as cost:
            action(*arguments, **options)
        rows.append((what, cost.wall, cost.cpu))

    timed("--help", fairmark, "--help")
    course = Course.bundled()
    this_python = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as scratch:
        if downloads:
            timed(
                "data prepare",
                fairmark,
                "data",
                "prepare",
                "--from",
                downloads,
                "--out",
                Path(scratch, "data"),
            )
        for name in course.names():
            open_data(course.assignment(name), None, course_seed(course))
            folder = Path(scratch, name)
            timed(f"skeleton {name}", fairmark, "skeleton", name, "--out", folder)
            shutil.rmtree(folder)
            fairmark("skeleton", name, "--solved", "--out", folder)
            for command in handout_commands(folder):
                timed(f"  {command[:70]}", run, ["sh", "-c", command], cwd=folder, env=this_python)
            timed("  verify --no-mutants", fairmark, "verify", name, "--no-mutants")
        students = write_class(
            Course(COURSE.resolve()).assignment("ten_checks"), count, Path(scratch, "class")
        )
        out, where = Path(scratch, "out"), ("--course", COURSE)
        marking = ("mark", "ten_checks", students[0].parent, "--out", out, *where)
        timed(f"mark, {count:,} submissions", fairmark, *marking)
        (out / "report.html").unlink()
        timed("  mark again, with a new report", fairmark, *marking)
        timed("  similarity", fairmark, "similarity", out, *where)
        timed("  export junit", fairmark, "export", "junit", out)
        sheet = Path(scratch, "grades.csv")
        lines = [f"Sample,{n},{student.name}," for n, student in enumerate(students)]
        sheet.write_text("\n".join(["Student,ID,SIS User ID,Ten checks (1)", *lines]))
        timed("  export canvas", fairmark, "export", "canvas", out, sheet)
    show(f"On {CORES} cores", ["Command", "Wall s", "CPU s"], rows)


if __name__ == "__main__":
    typer.run(main)
