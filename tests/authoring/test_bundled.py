import json
import os
from pathlib import Path

import pytest

from fairmark.authoring.variants import Wrong
from fairmark.authoring.verify import Options, Verification
from fairmark.course.layout import Course


def record_marks(verification, path):
    """For tox, which compares them across Pythons."""
    name, trials = verification.assignment.name, verification.trials
    marks = {
        f"{name} {trials[number].name} {check.id}": (check.outcome, check.marks)
        for number, result in verification.results.items()
        for check in result.checks
    }
    path.write_text(json.dumps(marks))


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("name", Course.bundled().names())
def test_everything_but_the_mutants_holds(name):
    verification = Verification(Course.bundled().assignment(name), Options(mutants=False))
    findings = list(verification.findings())
    if folder := os.environ.get("FAIRMARK_RECORD_MARKS"):
        record_marks(verification, Path(folder, f"marks-{name}.json"))
    assert [finding for finding in findings if not finding.ok] == []
    assert [finding.name for finding in findings if "same as a blank" in finding.summary] == []
    wrong = [variant for variant, _ in verification.variants.edited if isinstance(variant, Wrong)]
    assert [variant.name for variant in wrong if not variant.fails] == []
    assert {"wrong", "right", "blank"} <= {finding.group for finding in findings}
