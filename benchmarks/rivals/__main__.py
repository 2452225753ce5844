"""Mark one class with fairmark and with five other graders.

python -m benchmarks.rivals [--count N] [--notebooks] [--only GRADER]...
"""

import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from fairmark.course.layout import Assignment, Course
from fairmark.course.venvs import environment_for

from ..classes import write_class
from ..measure import CORES, measured, run, show
from .graders import ALL, COURSE, FOR_NOTEBOOKS
from .notebooks import as_notebook


def install_rivals(environment: Path, assignment: Assignment) -> Path:
    """In an environment of their own, which sees the assignment's libraries, so that all six use the same."""
    ours = environment_for(assignment)
    if not environment.exists():
        run([ours.executable, "-m", "venv", environment])
    libraries = Path(sysconfig.get_path("purelib", vars={"base": str(environment)}))
    (libraries / "base.pth").write_text("\n".join(ours.site_packages))
    run([environment / "bin/pip", "install", "-r", Path(__file__).with_name("requirements.txt")])
    return environment.resolve() / "bin"


def main(
    count: Annotated[int, typer.Option(min=1, help="Submissions.")] = 100,
    only: Annotated[list[str] | None, typer.Option(help="A grader to compare with. Default: all.")] = None,
    notebooks: Annotated[bool, typer.Option("--notebooks", help="Mark the same work in notebooks.")] = False,
    environment: Annotated[Path, typer.Option(help="Where the others are installed.")] = Path(".venv-rivals"),
) -> None:
    able = FOR_NOTEBOOKS if notebooks else list(ALL)
    if unknown := set(only or ()) - set(able):
        raise typer.BadParameter(f"no grader {', '.join(unknown)}; choose from {', '.join(able)}")
    assignment = Course(COURSE.resolve()).assignment("ten_checks")
    tools = install_rivals(environment, assignment)
    costs, marks = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        if notebooks:
            assignment = as_notebook(assignment, Path(scratch, "course"))
        else:
            shutil.copytree(COURSE, Path(scratch, "course"))
        students = write_class(assignment, count, Path(scratch, "class"))
        for name in dict.fromkeys(["fairmark", *(only or able)]):
            (work := Path(scratch, name)).mkdir()
            mark = ALL[name](tools, work, students)
            with measured() as costs[name]:
                marks[name] = mark()
    ours = costs["fairmark"]
    show(
        f"{count} {'notebooks' if notebooks else 'submissions'} on {CORES} cores",
        ["Grader", "CPU s", "Wall s", "Peak MB", "CPU s each", "CPU / fairmark's", "Marks in all"],
        [
            (
                name,
                c.cpu,
                c.wall,
                round(c.peak_mb),
                c.cpu / count,
                c.cpu / ours.cpu,
                sum(marks[name].values()),
            )
            for name, c in costs.items()
        ],
    )
    if differing := [name for name in marks if marks[name] != marks["fairmark"]]:
        sys.exit(f"The marks of {', '.join(differing)} differ from fairmark's.")
    print("Each submission has the same mark from every grader.")


if __name__ == "__main__":
    typer.run(main)
