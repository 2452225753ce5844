"""The worked example of probes in the manual marks as it says."""

import re

from ..judge.tools import check_named, mark, pool_for
from .pages import CHECKOUT


def test_the_example_tells_a_right_fit_from_a_wrong_one(own_tally):
    files = dict(
        re.findall(r"(?s)```python\n# (\w+\.py)\n(.*?)```", (CHECKOUT / "docs/checks.md").read_text())
    )
    right = files.pop("training.py")
    for name, text in files.items():
        (own_tally.grader / "public" / name).write_text(text)
    with pool_for(own_tally) as pool:
        results = [
            mark(pool, {"training.py": text.encode()}, tasks=("1",))
            for text in (right, right.replace("model.eval()", ""))
        ]
    assert [check_named(each, "fit_visits_every_batch").outcome for each in results] == ["passed", "failed"]
