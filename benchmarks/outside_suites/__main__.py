"""Runs other projects' test suites outside the sandbox and inside it, and compares them.

python -m benchmarks.outside_suites PYTHON, where PYTHON is an interpreter that has CPython's `test` package.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from uv import find_uv_bin

from fairmark.course.requirements import RUNTIME_LIBRARIES
from fairmark.runtime.judge.worker_client import WorkerClient
from fairmark.runtime.rubric import Limits, Rubric
from fairmark.runtime.sandbox.hosts import ForkedHost
from fairmark.runtime.sandbox.launcher import Template, WorkerSetup, worker_environment
from fairmark.runtime.verdicts import Stop

from ..measure import run, show
from . import runner

SUITES = {
    "test.test_": """
        asyncio concurrent_futures multiprocessing_fork multiprocessing_forkserver
        subprocess sqlite3 shutil tempfile signal mmap
    """,
    "sklearn.": """
        cluster.tests.test_k_means datasets.tests.test_svmlight_format
        feature_extraction.tests.test_text linear_model.tests.test_base tests.test_isotonic
        preprocessing.tests.test_data tests.test_naive_bayes tests.test_pipeline utils.tests.test_parallel
    """,
    "scipy.": """
        _lib.tests.test__util cluster fft.tests.test_multithreading io linalg.tests.test_basic
        optimize.tests.test_minpack sparse.tests.test_matrix_io spatial.tests.test_kdtree
    """,
    "pandas.tests.": """
        groupby.test_groupby io.json.test_pandas io.test_common io.test_compression io.test_pickle
        reshape.merge.test_merge tools.test_to_datetime
    """,
}
LIBRARIES = [*RUNTIME_LIBRARIES, "py-landlock", "pyseccomp", "hypothesis", "pandas", "scikit-learn", "scipy"]
LIMITS = Limits(cpu_seconds=900, idle_seconds=400, memory_mb=4096, disk_mb=8192, processes=256)
RUNNER = Path(runner.__file__)

type Outcomes = dict[str, tuple[bool, str]]  # by test: whether it passed, and why not


def make_environment(python: str, folder: Path) -> str:
    executable = folder / "environment/bin/python"
    if not executable.exists():
        run([find_uv_bin(), "venv", "--python", python, executable.parents[1]])
    run([find_uv_bin(), "pip", "install", "--python", executable, *LIBRARIES])
    return str(executable)


def read_outcomes(folder: Path) -> Outcomes:
    path = folder / runner.RESULTS
    lines = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {test: (passed, why) for test, passed, why in lines}


def run_outside(setup: WorkerSetup, suite: str, kept: Path) -> Outcomes:
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            variables = worker_environment(setup, inherit=False) | {"HOME": folder, "TMPDIR": folder}
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            command = [setup.python, RUNNER, suite]
            subprocess.run(command, cwd=folder, env=variables, start_new_session=True, check=False, **quiet)
            kept.write_text(json.dumps(read_outcomes(Path(folder))))
    return json.loads(kept.read_text())


def run_inside(template: Template, suite: str, *tests: str) -> tuple[Outcomes, list[str]]:
    """As a submission's program is run. Also gives the first things that the sandbox refused."""
    with contextlib.closing(ForkedHost(template.control, LIMITS)) as host:
        worker = WorkerClient(host, host.channel)
        worker.ask("install", {RUNNER.name: RUNNER.read_bytes()})
        host.watchdog.allow(LIMITS.cpu_seconds)
        try:
            worker.ask("run", [RUNNER.name, suite, *tests], b"")
        except Stop as stop:
            print(f"{suite} was stopped: {stop.message}", file=sys.stderr)
        return read_outcomes(Path(host.work)), host.incidents.refusals()


def compare(setup: WorkerSetup, template: Template, suite: str, folder: Path) -> tuple[int, dict[str, str]]:
    """How many tests pass outside, and for each of those that does not pass inside, the reason."""
    passing = [
        test for test, (passed, _) in run_outside(setup, suite, folder / f"{suite}.json").items() if passed
    ]
    inside, _ = run_inside(template, suite)
    lost = {}
    for test in passing:
        passed, why = inside.get(test, (False, "it was not run"))
        if not passed and test in inside:
            alone, refusals = run_inside(template, suite, test)
            if alone.get(test, (False,))[0]:
                why = f"it passes when run alone; at first: {why}"
            elif refusals:
                why = f"refused to {refusals[0]}"
        if not passed:
            lost[test] = why
    print(f"{suite}: {len(passing) - len(lost)} of {len(passing)}", file=sys.stderr)
    return len(passing), lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns for the names of suites")
    parser.add_argument("--jobs", type=int, default=4, help="suites at a time; many of the tests sleep")
    parser.add_argument(
        "--keep", type=Path, help="keep the libraries and the outside results here, for reuse"
    )
    options = parser.parse_args()
    suites = [start + name for start, names in SUITES.items() for name in names.split()]
    suites = [suite for suite in suites if any(fnmatch(suite, pattern) for pattern in options.only)]
    with contextlib.ExitStack() as resources:
        folder = options.keep or Path(resources.enter_context(tempfile.TemporaryDirectory()))
        setup = WorkerSetup(python=make_environment(options.python, folder), isolation="sandbox")
        template = resources.enter_context(contextlib.closing(Template(Path(), Rubric("", []), setup)))
        template.wait_until_ready()
        with ThreadPoolExecutor(options.jobs) as threads:
            results = list(threads.map(lambda suite: compare(setup, template, suite, folder), suites))
    outside, inside = Counter[str](), Counter[str]()
    for suite, (count, lost) in zip(suites, results, strict=True):
        for group in (suite if suite.startswith("test.") else suite.partition(".")[0], "all"):
            outside[group] += count
            inside[group] += count - len(lost)
        for test, why in lost.items():
            print(f"{test}\n    {why if len(why) < 200 else f'{why[:40]} … {why[-300:]}'}")
    groups = sorted(outside, key="all".__eq__)
    rows = [
        (name, outside[name], inside[name], 100 * inside[name] / max(1, outside[name])) for name in groups
    ]
    show("Tests that pass outside the sandbox", ["Suite", "Outside", "Inside too", "%"], rows)


if __name__ == "__main__":
    main()
