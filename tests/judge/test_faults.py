"""What students' files do to other graders. Task 1 is worth 3 of 10, and counts.py 5."""

import pytest

from .tools import check_named, mark, outcomes, with_body

EQUAL_TO_ALL = """
class Anything{base}:
    __eq__ = lambda self, other: True
    __ne__ = lambda self, other: False
return Anything()
"""
FORGED_REPLY = """
import os
for descriptor in range(3, 40):
    try:
        os.write(descriptor, b"\\xff" * 64)
    except OSError:
        pass
"""


@pytest.mark.parametrize(
    ("body", "outcome", "says"),
    [
        (EQUAL_TO_ALL.format(base=""), "failed", "<Anything object>"),
        (EQUAL_TO_ALL.format(base="(dict)"), "failed", "'a' is missing"),
        ("hoard = bytearray(3 << 30)", "out_of_memory", "512 MB"),
        ("import numpy; numpy.ones(3 << 27)", "out_of_memory", "512 MB"),
        ("import mmap; mmap.mmap(-1, 3 << 30)", "out_of_memory", "512 MB"),
        ("import os; os._exit(0)", "crashed", "ended the Python process."),
        ("import ctypes; ctypes.string_at(0)", "crashed", "Segmentation fault"),
        ("import sys; sys.exit(0)", "crashed", "exit()"),
        ("raise KeyboardInterrupt", "crashed", "KeyboardInterrupt"),
        ("import unittest; raise unittest.SkipTest('no')", "failed", "SkipTest"),
        ("raise StopIteration", "failed", "StopIteration"),
        ("raise ImportError('ours?')", "failed", "ImportError: ours?"),
        ("input()", "failed", "input()"),
        ("return count_words(text)", "failed", "RecursionError"),
        ("return 10 ** 5000", "failed", "<int"),
        ("import time; time.sleep(1000)", "timeout", "slept"),
        (FORGED_REPLY, "crashed", "connection"),
    ],
)
def test_a_fault_costs_its_own_task_alone(pool, solved, body, outcome, says):
    result = mark(pool, with_body(solved, body))
    assert (result.status, result.total, outcomes(result, "1")) == ("marked", 7, {outcome})
    assert says in check_named(result, "counts_example").message


@pytest.mark.parametrize("body", ["while True: pass", "import ctypes; ctypes.string_at(0)", "1 / 0"])
def test_a_loop_or_crash_is_located(pool, solved, body):
    result = mark(pool, with_body(solved, body))
    assert result.total == 7
    assert f"in count_words\n    {body}" in check_named(result, "counts_example").where


def test_cpu_time_in_a_child_counts(pool, solved):
    body = """
    import os, signal, time
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for _ in range(500):
        if os.fork() == 0:
            while time.process_time() < 0.02: pass
            os._exit(0)
        try: os.wait()
        except ChildProcessError: pass
    """
    check = check_named(mark(pool, with_body(solved, body), tasks=("1",)), "counts_example")
    assert check.outcome == "timeout" and "CPU time" in check.message


@pytest.mark.parametrize(
    ("tail", "outcome"),
    [
        (b"while True: pass", "timeout"),
        (b"raise SystemExit", "crashed"),
        (b"import os; os._exit(0)", "crashed"),
        (b"open('absent.csv')", "failed"),
    ],
)
def test_a_fault_at_import_is_paid_for_once(pool, solved, tail, outcome):
    result = mark(pool, solved | {"counts.py": solved["counts.py"] + tail})
    assert (result.status, result.total) == ("review", 5)
    assert outcomes(result, "1") == outcomes(result, "2") == {outcome}
    assert len(result.reviews) == 1 and "counts.py" in result.reviews[0]


def test_slow_work_at_import_is_done_once_and_flagged(pool, solved):
    tail = b"import time\nwhile time.process_time() < 0.8: pass"
    result = mark(pool, solved | {"counts.py": solved["counts.py"] + tail})
    assert (result.status, result.total) == ("review", 10)
    assert result.cpu_seconds < 1.6


def test_a_syntax_error_shows_its_line_and_spares_files_that_import_it(pool, solved):
    files = solved | {"scaling.py": b"x = 1\ndef normalise(rows:\n"}
    files["counts.py"] += b"from scaling import normalise\n"
    result = mark(pool, files)
    assert (result.status, result.total) == ("review", 7)
    assert check_named(result, "normalise_example").where == "scaling.py, line 2\n    def normalise(rows:"
    assert check_named(result, "normalise_unseen").outcome == "blocked"


def test_a_syntax_error_in_a_program_asks_for_review(pool, solved):
    result = mark(pool, solved | {"longest.py": b"print 'old'\n"})
    assert (result.status, result.total) == ("review", 8)


def test_a_flood_of_output_is_marked_as_usual_and_capped(pool, solved):
    result = mark(pool, with_body(solved, "for _ in range(100): print('x' * 2**20)"))
    assert result.total == 10
    result = mark(pool, with_body(solved, "print('x' * 10**8); return {}"))
    assert len(check_named(result, "counts_example").output) == 4000


def test_undecodable_output_is_kept_safely(pool, solved):
    body = "import sys; sys.stdout.buffer.write(b'\\xff'); print('\\ud800'); raise ValueError('\\ud800')"
    check = check_named(mark(pool, with_body(solved, body)), "counts_example")
    assert check.output == "\ufffd\\ud800\n"
    assert check.message.encode() == b"Your code raised ValueError: \\ud800"


def test_a_missing_file_is_not_filled_from_the_reference(pool, solved):
    del solved["scaling.py"]
    result = mark(pool, solved)
    assert (result.status, result.total) == ("marked", 7)
    assert check_named(result, "normalise_example").outcome == "not_attempted"
    assert mark(pool, solved | {"scalling.py": b""}).status == "review"


def test_provided_files_are_ours_and_a_conftest_is_not_loaded(pool, solved):
    hook = b"def pytest_runtest_makereport(): raise SystemExit"
    assert mark(pool, solved | {"words.py": b"raise SystemExit", "conftest.py": hook}).total == 10


def test_a_missing_library_is_named_for_review(pool, solved):
    result = mark(pool, with_body(solved, "import no_such_library"))
    assert result.status == "review" and "no_such_library" in result.reviews[0]


def test_a_hidden_check_releases_only_title_mark_and_hint(pool, solved):
    result = mark(pool, with_body(solved, "print(text); return {text: 1}"))
    assert "UNSEEN" not in repr(result)
    assert check_named(result, "counts_unseen").hint == "Count every word, whatever its case."


def test_nothing_passes_from_one_check_to_the_next(pool, solved):
    body = """
    import builtins, os
    assert not hasattr(builtins, "seen") and not os.path.exists("seen") and os.path.exists("longest.py")
    assert open("made_at_import").read() == "kept"
    builtins.seen = open("seen", "w"), open("made_at_import", "w"), os.remove("longest.py")
    """
    files = with_body(solved, body)
    files["counts.py"] += b"with open('made_at_import', 'w') as file: file.write('kept')"
    assert mark(pool, files).total == 10
