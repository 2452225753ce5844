"""What a result says about the causes of its lost marks."""

import math

import pytest

from fairmark.authoring.locating import LocatingFigures
from fairmark.runtime.failures import cost_of, failures_of
from fairmark.runtime.feedback import feedback_text
from fairmark.runtime.job import HIDDEN_BITS
from fairmark.runtime.judge.causes import Trace, group_traces
from fairmark.runtime.judge.locations import Outline
from fairmark.runtime.judge.suspects import suspects_among

from ..judge.tools import add_checks, check_named, mark, pool_for, with_body
from ..reports.samples import check

ONLY_HIDDEN = "if len(text) > 20:\n    return {}"  # lines 8 and 9


@pytest.fixture
def spawning_pool(own_tally, monkeypatch):
    rubric = own_tally.rubric_file  # a new interpreter starts slowly on a busy machine
    rubric.write_text(rubric.read_text().replace("idle_seconds = 2", "idle_seconds = 60"))
    monkeypatch.setenv("FAIRMARK_NO_FORK", "1")
    with pool_for(own_tally, isolation="none") as pool:
        yield pool


def test_a_hidden_failure_shows_its_function_and_points_to_the_branch(pool, solved):
    result = mark(pool, with_body(solved, ONLY_HIDDEN), tasks=("1",), hidden_bits=HIDDEN_BITS)
    [failure] = failures_of(result)
    [code] = failure.check.code
    assert (failure.check.id, code.file, code.function) == ("counts_unseen", "counts.py", "count_words")
    assert (code.ran, code.not_run, code.suspects) == ([8, 9], [10, 11, 12, 13], [(8, 8), (9, 9)])
    assert failure.pointer.startswith("Look first at lines 8 and 9") and "UNSEEN" not in repr(result)


def test_by_default_nothing_of_a_hidden_run_is_shown(pool, solved):
    [failure] = failures_of(mark(pool, with_body(solved, ONLY_HIDDEN), tasks=("1",)))
    [code] = failure.check.code
    assert (code.function, code.ran, code.not_run, code.suspects) == ("count_words", [], [], [])


def test_a_hidden_input_cannot_be_spelled_out_in_lines(pool, solved):
    body = "if len(text) > 20:\n    bits = int.from_bytes(text.encode())\n    "
    body += "\n    ".join(f"if bits >> {n} & 1:\n        pass" for n in range(200)) + "\n    return {}"
    result = mark(pool, with_body(solved, body), tasks=("1",), hidden_bits=HIDDEN_BITS)
    [code] = check_named(result, "counts_unseen").code
    assert (code.function, code.ran, code.not_run, code.stopped) == ("count_words", [], [], 0)


@pytest.mark.parametrize("bits", [0, 8, 16, 24])
def test_what_is_shown_of_hidden_runs_has_no_more_forms_than_its_bits_allow(bits):
    source = "def f():\n" + "".join(f"    x = {n}\n" for n in range(13))
    outline = Outline(
        {"a.py": source.encode()}, {"a.py": b'def f(): raise NotImplementedError("Task 1")'}, {}
    )
    statements, forms = outline.answers_to("1")[0].statements, set()
    for secret in range(1, 2**13, 2):
        ran = [each for n, each in enumerate(statements) if secret >> n & 1]
        trace = Trace(check("x", outcome="failed", hidden=True), ran)
        [group] = group_traces([trace], [], outline, bits)
        forms.add(repr(group.excerpts(outline)))
    assert math.log2(len(forms)) <= bits and (len(forms) == 2**12) == (bits == 24)


def test_each_check_has_its_own_lines_though_the_import_ran_them(pool, solved):
    files = with_body(solved, "if text == 'A cat a':\n    return {}")
    files["counts.py"] += b"\ncount_words('A cat a'), count_words('b')\n"
    [code] = check_named(mark(pool, files, tasks=("1",)), "counts_example").code
    assert (code.ran, code.not_run) == ([8, 9], [10, 11, 12, 13])


@pytest.mark.parametrize("kind", ["pool", "spawning_pool"])
def test_a_program_and_its_helper_module_have_their_lines(request, kind, solved):
    files = solved | {
        "own.py": b"def pick(words):\n    if not words:\n        return ''\n    return words[0]\n"
    }
    files["longest.py"] = b"from own import pick\n" + files["longest.py"].replace(b"max(", b"pick(").replace(
        b", key=len", b""
    )
    [failure] = failures_of(mark(request.getfixturevalue(kind), files, tasks=("4",)))
    main, *others = failure.check.code
    [pick] = [each for each in others if each.function == "pick"]
    assert (main.function, main.not_run, pick.file, pick.ran, pick.not_run) == (
        "main",
        [],
        "own.py",
        [2, 4],
        [3],
    )


@pytest.mark.parametrize("kind", ["pool", "spawning_pool"])
@pytest.mark.parametrize(
    ("file", "line", "says", "cost"),
    [
        ("counts.py", b"def broken()\n", "SyntaxError", "4 checks worth 5 marks"),
        ("scaling.py", b"import no_such_library\n", "no_such_library", "2 checks worth 3 marks"),
        ("longest.py", b"import no_such_library\n", "no_such_library", "2 checks worth 2 marks"),
        ("longest.py", b"def broken()\n", "SyntaxError", "2 checks worth 2 marks"),
    ],
)
def test_a_file_that_does_not_load_is_one_problem_with_no_hints(
    request, kind, solved, file, line, says, cost
):
    tasks = {"counts.py": ("1", "2"), "scaling.py": ("3",), "longest.py": ("4",)}[file]
    files = solved | {file: line + solved[file]}
    result = mark(request.getfixturevalue(kind), files, tasks=tasks, hidden_bits=HIDDEN_BITS)
    [problem] = result.file_problems
    assert (problem.file, problem.kind, problem.code[0].stopped) == (file, "unloadable", 1)
    assert says in problem.message and cost in cost_of(problem, result)
    assert failures_of(result) == [] and not any(each.hint for each in result.checks)


def test_a_broken_helper_of_two_files_is_one_problem(pool, solved):
    files = solved | {name: b"import own\n" + solved[name] for name in ("counts.py", "scaling.py")}
    [problem] = mark(pool, files | {"own.py": b"x = (\n"}).file_problems
    assert (problem.code[0].file, problem.code[0].stopped) == ("own.py", 1)


def test_missing_and_changed_files_are_named(pool, solved):
    files = solved | {"words.py": solved["words.py"] + b"extra = 1\n"}
    del files["scaling.py"]
    result = mark(pool, files)
    assert [(p.file, p.kind) for p in result.file_problems] == [
        ("scaling.py", "missing"),
        ("words.py", "replaced"),
    ]
    assert feedback_text(result).startswith(
        "scaling.py was not handed in.\nBecause of this, 2 checks worth 3"
    )
    assert mark(pool, solved | {"words.py": solved["words.py"].replace(b"\n", b"\r\n")}).file_problems == []


def test_one_exception_is_one_failure_and_takes_what_it_blocks(pool, solved):
    files = with_body(solved, "text.nothing")
    files["scaling.py"] = files["scaling.py"].replace(b"axis=1", b"axis=0")
    result = mark(pool, files, hidden_bits=HIDDEN_BITS)
    groups = [[each.id for each in (failure.check, *failure.others)] for failure in failures_of(result)]
    assert groups == [["counts_example", "counts_unseen"], ["normalise_example", "normalise_unseen"]]
    assert check_named(result, "counts_example").code[0].stopped == 8
    assert not any(each.hint for each in result.checks if each.task == "1")


def test_a_hint_about_what_the_check_saw_is_kept_apart_from_a_general_one(own_tally, solved):
    source = """
    @check("1", hint="General.")
    def test_x(student):
        "T"
        student.module("counts").count_words("a")
        fail("No.", "Seen.")
    """
    add_checks(own_tally, source)
    with pool_for(own_tally) as pool:
        result = mark(pool, with_body(solved, ONLY_HIDDEN), tasks=("1",))
    hints = [(each.hint, each.is_hint_general) for each in result.checks if each.hint]
    assert hints == [("Seen.", False), ("Count every word, whatever its case.", True)]


@pytest.mark.parametrize(
    "body",
    [
        "import sys; sys.monitoring.free_tool_id(4)",
        "from fairmark.runtime.worker import lines as x\nx.add_report(b'0 counts.py\\n9 x\\n\\xff' * 9999)",
    ],
)
def test_false_lines_change_no_mark(pool, solved, body):
    files = with_body(solved, body)
    files["scaling.py"] = files["scaling.py"].replace(b"axis=1", b"axis=0")
    result = mark(pool, files, hidden_bits=HIDDEN_BITS)
    assert (result.status, result.total) == ("marked", 7)


def test_statements_are_logical_lines_of_their_functions():
    source = b'''LIMIT = 3
class A:
    @staticmethod
    def f(x):
        """Left out."""
        if (x >
                LIMIT):
            # no code
            return [
                1,
            ]
        else:
            match x:
                case 0: return 0
'''
    outline = Outline({"a.py": source}, {}, {})
    unit = outline.statement("a.py", 10).unit
    assert (unit.name, unit.lines[:3]) == ("A.f", [3, 4, 6])
    assert [(each.first, each.last) for each in unit.statements] == [(6, 7), (9, 11), (13, 13), (14, 14)]
    assert [each.first for each in outline.constants_of(unit)] == [1]


def test_verify_counts_only_feedback_that_shows_the_change(pool, solved):
    files = with_body(solved, ONLY_HIDDEN)
    result, figures = mark(pool, files, tasks=("1",), hidden_bits=HIDDEN_BITS), LocatingFigures(solved)
    figures.add("here", files, result)
    figures.add("elsewhere", solved | {"scaling.py": solved["scaling.py"].replace(b"=1", b"=0")}, result)
    shown, pointed = figures.findings(with_names=True)
    assert "1 of 2 (50.0%)" in shown.summary and "1 of 2 (50.0%)" in pointed.summary
    assert (shown.details, pointed.details) == (["not shown: elsewhere"], ["points elsewhere: elsewhere"])


def test_one_check_that_fails_for_two_tasks_through_one_helper_is_one_failure():
    outline = Outline({"a.py": b"def a(): h()\ndef b(): h()\ndef h(): pass\ndef c(): pass"}, {}, {})
    traces = [
        Trace(check(task, task, "failed", title=f"{task} finds words"), outline.statements_in(report))
        for task, report in {"A": "1 a.py\n3 a.py", "B": "2 a.py\n3 a.py", "C": "4 a.py"}.items()
    ]
    assert [len(group.traces) for group in group_traces(traces, [], outline, 0)] == [2, 1]


def test_lines_are_singled_out_only_if_most_passing_checks_avoid_them():
    source = b"def f():\n for x in y:\n  try:\n   a()\n  except E:\n   b()\ndef g():\n c()\n"
    outline = Outline({"a.py": source}, {}, {})

    def pointed(failing, *passing):
        failed, *passed = ([outline.statement("a.py", n) for n in run] for run in (failing, *passing))
        return [each.first for each in suspects_among([failed], passed)]

    plain, handled = [2, 3, 4], [2, 3, 4, 5, 6]
    assert pointed(handled, plain, handled) == [2, 5, 6]
    assert (
        pointed(handled, plain, handled, handled) == pointed(handled) == pointed([*handled, 8], plain) == []
    )


@pytest.mark.parametrize(
    ("passing", "pointed"),
    [([2, 3], [4, 5]), ([2, 4], [])],
    ids=["returned early", "stopped in a call"],
)
def test_a_run_that_was_interrupted_sets_no_line_apart(passing, pointed):
    source = b"def f(x):\n    if x:\n        return\n    train()\n    save()\n"
    outline = Outline({"a.py": source}, {}, {})
    failed, passed = ([outline.statement("a.py", n) for n in run] for run in ([2, 4, 5], passing))
    assert [each.first for each in suspects_among([failed], [passed])] == pointed
