"""How the marker shares out its work."""

from pathlib import Path

import pytest

from fairmark.runtime.job import Job

from .tools import add_checks, check_named, pool_for


@pytest.mark.parametrize(("count", "templates"), [(100, 1), (4000, 2)])
def test_a_large_class_gets_a_template_for_each_lane(own_tally, solved, count, templates):
    source = """
    @check("1", weight=0)
    def test_x(student):
        "T"
        fail(student.folder)
    """
    add_checks(own_tally, source)
    with pool_for(own_tally, jobs=2) as pool:
        pool.prepare_for(count)
        results = list(pool.mark([Job(student="sample", files=solved)] * 2))
    assert [result.total for result in results] == [10, 10]
    roots = {Path(check_named(result, "x").message).parents[1] for result in results}
    assert len(roots) == templates and not any(root.exists() for root in roots)
