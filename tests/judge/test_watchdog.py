from types import SimpleNamespace

import pytest

from fairmark.runtime.rubric import Limits
from fairmark.runtime.sandbox.watchdog import Watchdog


@pytest.mark.parametrize(("is_answering", "is_stopped"), [(True, False), (False, True)])
def test_a_worker_that_answers_a_slow_judge_is_not_idle(is_answering, is_stopped):
    meter = SimpleNamespace(
        usage=lambda: SimpleNamespace(cpu=0, processes=1, threads=1),
        is_runnable=lambda: False,
        memory_exceeds=lambda _: False,
        disk_exceeds=lambda _: False,
    )
    watchdog = Watchdog(meter, Limits(idle_seconds=1), print)
    watchdog.waiting = True
    for _ in range(20):
        watchdog.requests += is_answering
        watchdog.budget.seen_at -= 0.1
        verdict = watchdog._inspect(watchdog.budget)
    assert bool(verdict) == is_stopped
