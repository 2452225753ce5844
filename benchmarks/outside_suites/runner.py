"""Runs one test suite, or the named tests of it, and writes a line of JSON for each test.

Usage: python runner.py SUITE [TEST...]. A suite under `test.` is CPython's; any other is run by pytest.
"""

import json
import os
import sys
import sysconfig
import unittest

RESULTS = "results.jsonl"
SAMPLE = 250  # tests of a library's suite, evenly spaced, so that no suite of pure arithmetic dominates


class Recorder:
    def __init__(self):
        self.path = os.path.abspath(RESULTS)

    def note(self, test, passed, why=""):
        with open(self.path, "a") as file:
            print(json.dumps([test, passed, why.strip()[-1500:]]), file=file)


class UnittestResult(unittest.TestResult):
    def __init__(self, recorder):
        super().__init__()
        self.recorder = recorder

    def startTest(self, test):
        for earlier in (self.errors, self.failures, self.skipped):
            earlier.clear()

    def stopTest(self, test):
        problems = [why for _, why in self.errors + self.failures + self.skipped]
        self.recorder.note(test.id(), not problems, "".join(problems))


class PytestPlugin:
    def __init__(self, recorder, chosen):
        self.recorder, self.chosen = recorder, chosen

    def pytest_collection_modifyitems(self, items):
        sample = items[:: len(items) // SAMPLE + 1]
        items[:] = [item for item in sample if not self.chosen or item.nodeid in self.chosen]

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.recorder.note(report.nodeid, report.passed, report.longreprtext)


def main(suite, *chosen):
    recorder = Recorder()
    if suite.startswith("test."):
        from test import support

        support.use_resources = []  # none of the tests that need the network, or much time or memory
        support.verbose = 0
        unittest.defaultTestLoader.loadTestsFromNames(chosen or [suite])(UnittestResult(recorder))
    else:
        import pytest

        libraries = sysconfig.get_path("purelib")
        options = ["-qq", "-pno:cacheprovider", f"-c{os.devnull}", f"--rootdir={libraries}", "--tb=short"]
        options += [f"--confcutdir={libraries}", "-m", "not (network or db or slow or xslow or single_cpu)"]
        pytest.main([*options, "--pyargs", suite], plugins=[PytestPlugin(recorder, chosen)])


if __name__ == "__main__":
    main(*sys.argv[1:])
