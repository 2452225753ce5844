"""A failure that may not be the student's gives `review` or `error`. Task 1 is worth 3 of 10."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from fairmark.runtime.rubric import DataFolder, Rubric
from fairmark.runtime.verdicts import Raised, missing_resource

from .test_isolation import wait_for
from .tools import check_named, mark, outcomes, pool_for, with_body


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("open('{outside}/best.pt', 'wb')", "write to {outside}/best.pt"),
        ("import os; os.makedirs('{outside}/runs/1')", "make {outside}/runs"),
        ("try: open('{outside}/words').read()\nexcept OSError: return None", "read {outside}/words"),
        ("import os; os.system('echo > {outside}/log'); return None", "write to {outside}/log"),
        ("import socket; socket.socket(type=socket.SOCK_DGRAM)", "datagram socket"),
        ("import ctypes; return ctypes.CDLL(None).msgget(0, 0)", "system call msgget"),
        (f"raise InterruptedError({errno.EINTR}, '')", "a signal interrupted"),
    ],
)
def test_a_failure_after_a_refusal_names_it(pool, solved, tmp_path, body, named):
    (tmp_path / "words").touch()
    result = mark(pool, with_body(solved, body.format(outside=tmp_path)))
    assert (result.status, result.total) == ("review", 7)
    assert [review for review in result.reviews if named.format(outside=tmp_path) in review] == result.reviews


def test_a_refusal_bears_on_its_own_check_or_after_an_import_on_all(pool, solved, tmp_path):
    refused = f"try: open('{tmp_path}/log', 'w')\nexcept OSError: pass\n"
    wrong = {"scaling.py": b"def normalise(rows): return rows"}
    assert mark(pool, with_body(solved, refused) | wrong).status == "marked"
    assert (
        mark(pool, solved | wrong | {"counts.py": solved["counts.py"] + refused.encode()}).status == "review"
    )


def test_an_ordinary_failure_after_ordinary_work_needs_no_review(pool, solved):
    body = """
    import getpass, os, subprocess, sys, traceback
    traceback.format_stack()
    subprocess.run([sys.executable, "-c", "import json"])
    os.system("ls -l; cp counts.py copy"); getpass.getuser()
    open("/no/such/file")
    """
    result = mark(pool, with_body(solved, body), cpu_share=10)
    assert (result.total, result.reviews) == (7, [])


def test_a_full_disk_is_an_error_and_is_tried_again(tally, solved, tmp_path, monkeypatch):
    """The judge finds the disk full for as long as the file `full` says."""
    (tmp_path / "sitecustomize.py").write_text(
        "import os, pathlib\n"
        "def allocate(*_):\n"
        f"    if left := int((count := pathlib.Path({str(tmp_path / 'full')!r})).read_text()):\n"
        f"        count.write_text(str(left - 1)); raise OSError({errno.ENOSPC}, 'No space left')\n"
        "os.posix_fallocate = allocate"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    files = with_body(solved, f"raise OSError({errno.ENOSPC}, 'No space left')")
    with pool_for(tally) as pool:
        (tmp_path / "full").write_text("100")
        result = mark(pool, files)
        assert (result.status, result.total) == ("error", None) and "No space left" in result.reviews[0]
        (tmp_path / "full").write_text("1")
        result = mark(pool, files)  # with room on the disk, the exception alone is no proof
        assert (result.status, result.total) == ("review", 7)


def test_a_worker_killed_from_outside_is_tried_again(pool, solved, tmp_path):
    body = f"""
    import ctypes, os, time
    if not os.path.exists({str(tmp_path / "killed")!r}):
        ctypes.CDLL(None).prctl(15, b"to-be-killed"); time.sleep(5)
    """
    ours = psutil.Process(pool.templates[0].process.pid)
    with ThreadPoolExecutor() as threads:
        marking = threads.submit(mark, pool, with_body(solved, body))
        (worker,) = wait_for(
            lambda: [each for each in ours.children(True) if name_of(each) == "to-be-killed"]
        )
        (tmp_path / "killed").touch()
        os.kill(worker.pid, 9)
        assert (marking.result().status, marking.result().total) == ("marked", 10)
    result = mark(pool, with_body(solved, "import os; os.kill(os.getpid(), 9)"))
    assert (result.status, outcomes(result, "1")) == ("marked", {"crashed"})


def name_of(process):
    try:
        return process.name()
    except psutil.Error:
        return ""


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("raise NotImplementedError", "not_attempted"),
        ("import numbers; numbers.Complex.conjugate(1)", "failed"),
        ('import numpy; memoryview(numpy.zeros(1, "i,i"))[0]', "failed"),
    ],
)
def test_only_the_students_own_raise_means_not_attempted(pool, solved, body, outcome):
    result = mark(pool, with_body(solved, body))
    assert outcomes(result, "1") == {outcome}
    assert outcome != "failed" or "NotImplementedError" in check_named(result, "counts_example").message


def test_a_programs_exception_is_not_read_from_what_it_prints(pool, solved):
    forged = b"import sys; sys.exit('Traceback (most recent call last):\\nNotImplementedError')"
    assert outcomes(mark(pool, solved | {"longest.py": forged}), "4") == {"failed"}
    quiet = b"import sys; sys.stderr = None; import no_such_library"
    assert "no_such_library" in mark(pool, solved | {"longest.py": quiet}).reviews[0]


@pytest.mark.parametrize(
    ("names", "message", "library", "named"),
    [
        (["LookupError"], "\x1b[93mpunkt\x1b[0m not found. Use the downloader", "nltk", "punkt not found"),
        (["OSError"], "Can't find model 'en_core_web_sm'.", "spacy", "for spacy"),
        (["ValueError"], "Nothing in /home/word_lists/en", "speller", "data folder word_lists"),
        (["FileNotFoundError", "OSError"], "absent.csv not found.", "numpy", None),
        (["KeyError", "LookupError"], "'download'", "pandas", None),
        (["LookupError"], "download it", "", None),
    ],
)
def test_missing_data_is_told_from_a_students_mistake(names, message, library, named):
    rubric = Rubric(title="", tasks=[], data_folders=[DataFolder(name="word_lists", variable="WORD_LISTS")])
    found = missing_resource(Raised(names, message, [], library=library), rubric)
    assert named in found if named else found is None
