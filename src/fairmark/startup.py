"""Runs before pytest reads its command line, by way of fairmark.pth.

Until its plugins are loaded, pytest takes the PATH of `--submission PATH` for a folder of tests, and would
obey a pytest.ini there. That file could make it import the student's code, outside the sandbox.
"""

import sys


def join_submission_option() -> None:
    """Rewrite `--submission PATH` as `--submission=PATH`, if this process is pytest."""
    program = sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]
    if program[-1].removesuffix(".exe").endswith(("pytest", "py.test")):
        while "--submission" in sys.argv[:-1]:
            at = sys.argv.index("--submission")
            sys.argv[at : at + 2] = [f"--submission={sys.argv[at + 1]}"]
