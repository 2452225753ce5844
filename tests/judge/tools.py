from textwrap import dedent, indent

from fairmark.data.sets import open_data
from fairmark.pool.local import LocalPool
from fairmark.runtime.job import Job


def mark(pool, files, **options):
    (result,) = pool.mark([Job(student="sample", files=files, **options)])
    return result


def with_body(files, body):
    """The submission with `body` at the start of count_words, which only task 1 calls."""
    start = b"    counts: dict"
    return files | {
        "counts.py": files["counts.py"].replace(start, indent(dedent(body), "    ").encode() + b"\n" + start)
    }


def outcomes(result, task):
    return {check.outcome for check in result.checks if check.task == task}


def check_named(result, name):
    return next(check for check in result.checks if check.id == name)


def add_checks(assignment, source, folder="public"):
    header = "import numpy as np\nimport pytest\nfrom fairmark import *\n"
    (assignment.grader / folder / "test_added.py").write_text(header + dedent(source))


def pool_for(assignment, seed=1, **options):
    return LocalPool(assignment, open_data(assignment, None, seed), seed, **{"jobs": 1} | options)
