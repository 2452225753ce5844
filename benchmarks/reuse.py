"""Marks variants and mutants twice: with workers that are used again, and with a process for each check.

python -m benchmarks.reuse [ASSIGNMENT]... [--most N]
"""

import random
import sys
from typing import Annotated

import msgspec
import typer

from fairmark.authoring.mutants import mutants_of
from fairmark.authoring.variants import apply_edits, load_variants
from fairmark.course.layout import Assignment
from fairmark.course.seed import course_seed
from fairmark.data.sets import open_data
from fairmark.pool.local import LocalPool
from fairmark.runtime.job import Job

from .classes import right_solutions
from .marking import Names, bundled
from .measure import show


def jobs_of(assignment: Assignment, most: int | None) -> list[Job]:
    """A mutant is marked on its own tasks, and a variant on all."""
    solved = right_solutions(assignment)[0]
    variants = [
        Job(student=variant.name, files=apply_edits(solved, variant.edits))
        for variant, _ in load_variants(assignment).edited
    ]
    mutants = [
        Job(student=f"{m.place} #{n}", files=solved | {m.file: m.source.encode()}, tasks=m.tasks)
        for n, m in enumerate(mutants_of(assignment))
    ]
    samples = (
        random.Random(0).sample(jobs, min(most or len(jobs), len(jobs))) for jobs in (variants, mutants)
    )
    return [job for sample in samples for job in sample]


def main(
    names: Names = None,
    most: Annotated[int | None, typer.Option(help="Draw this many variants, and as many mutants.")] = None,
) -> None:
    rows, differences = [], []
    for assignment in bundled(names):
        jobs, seed, outcomes, seconds = jobs_of(assignment, most), course_seed(assignment.course), [], []
        with LocalPool(assignment, open_data(assignment, None, seed), seed) as pool:
            for fresh in (False, True):
                results = list(pool.mark(msgspec.structs.replace(job, fresh_workers=fresh) for job in jobs))
                outcomes.append({(r.student, c.id): (c.outcome, c.marks) for r in results for c in r.checks})
                seconds.append(sum(result.cpu_seconds for result in results))
        reused, apart = outcomes
        differing = [f"{key}: {reused[key]}, not {apart[key]}" for key in apart if reused[key] != apart[key]]
        differences += differing
        rows.append((assignment.name, len(jobs), len(apart), len(differing), *seconds))
    headings = ["Assignment", "Submissions", "Outcomes", "Different", "CPU s, reused", "CPU s, fresh"]
    show("CPU time is that of the students' processes", headings, rows)
    sys.exit("\n".join(differences) or None)


if __name__ == "__main__":
    typer.run(main)
