import pytest

from fairmark.authoring.verify import Options, Verification
from fairmark.course.layout import Course


@pytest.mark.parametrize("name", Course.bundled().names())
def test_everything_but_the_mutants_holds(name):
    findings = list(Verification(Course.bundled().assignment(name), Options(mutants=False)).findings())
    assert [finding for finding in findings if not finding.ok] == []
    assert {"wrong", "right", "blank"} <= {finding.group for finding in findings}
