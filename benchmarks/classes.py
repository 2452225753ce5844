"""Sample classes to mark."""

import csv
import itertools
import random
from pathlib import Path

from fairmark.authoring.variants import apply_edits, load_variants
from fairmark.course.layout import Assignment
from fairmark.course.notebooks import SETUP, SETUP_ID, with_source
from fairmark.course.sources import flat_sources
from fairmark.runtime.code import read_code


def right_solutions(assignment: Assignment) -> list[dict[str, bytes]]:
    """The reference, and each independently written solution."""
    solved = flat_sources(assignment, solved=True)
    return [solved, *(solved | read_code(f, assignment.rubric) for f in load_variants(assignment).folders)]


def write_class(assignment: Assignment, count: int, out: Path, varied: bool = True) -> list[Path]:
    """Right solutions and, if `varied`, known variants in a shuffled order. No two have the same bytes."""
    kinds = right_solutions(assignment)
    if varied:
        edited = [apply_edits(kinds[0], variant.edits) for variant, _ in load_variants(assignment).edited]
        kinds += random.Random(0).sample(edited, len(edited))
    folders = [out / f"sample{number:04}" for number in range(count)]
    for folder, files in zip(folders, itertools.cycle(kinds)):
        folder.mkdir(parents=True)
        for name, source in files.items():
            if name in assignment.rubric.notebooks:
                source = with_source(source, SETUP_ID, f"{SETUP}\nSTUDENT = {folder.name!r}")
            own = name in assignment.rubric.student_files and name.endswith(".py")
            (folder / name).write_bytes(source + f"\nSTUDENT = {folder.name!r}\n".encode() * own)
    return folders


def totals(out: Path) -> dict[str, float]:
    with (out / "marks.csv").open(encoding="utf-8-sig", newline="") as sheet:
        return {row["student"]: float(row["total"]) for row in csv.DictReader(sheet)}
