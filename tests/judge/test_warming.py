"""A warm-up has a limit of its own, and the check's limit follows it."""

from .tools import add_checks, check_named, mark, pool_for

PROBES = """
import time

def busy(seconds):
    def work():
        end = time.process_time() + seconds
        while time.process_time() < end:
            pass
    return work
"""
CHECKS = '''
@check("1")
def test_slow_load(student):
    """It loads for longer than the check's limit, and then loads again"""
    load = student.probes().busy(0.4)
    warm_up(student, load, 60)
    load()

@check("1")
def test_later_loop(student):
    """It loads at once, and then runs for less than the warm-up's limit"""
    warm_up(student, student.probes().busy(0), 60)
    student.probes().busy(30)()
'''


def test_a_slow_load_passes_and_a_later_loop_is_stopped(own_tally, solved):
    add_checks(own_tally, CHECKS)
    (own_tally.grader / "public" / "probes.py").write_text(PROBES)
    with pool_for(own_tally) as pool:
        result = mark(pool, solved, tasks=("1",), cpu_caps={"slow_load": 0.03, "later_loop": 0.03})
    assert [check_named(result, name).outcome for name in ("slow_load", "later_loop")] == [
        "passed",
        "timeout",
    ]
