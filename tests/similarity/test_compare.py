import numpy as np
import pytest

from fairmark.similarity.compare import Candidate, Comparison
from fairmark.similarity.overlap import TraitTable
from fairmark.similarity.shapes import MAX_BYTES, read_shapes

from .classes import TASKS, disguised, skeleton, solution


def compare(students, past=None, reference=None):
    kinds = {
        "student": students,
        "past": past or {},
        "reference": {"reference": reference or solution("ref")},
    }
    entries = [
        Candidate(id, "", kind, files.copy) for kind, group in kinds.items() for id, files in group.items()
    ]
    return Comparison(entries, skeleton())


def ranked(comparison):
    ids = [entry.id for entry in comparison.entries]
    return [({ids[pair.first], ids[pair.second]}, pair.score) for pair in comparison.ranking.pairs]


def honest(size):
    return {f"s{n}": solution(n) for n in range(size)}


def traits(source):
    return set(read_shapes({"a.py": source.encode()}).traits())


def test_planted_copies_are_the_top_pairs_among_200():
    students = honest(200)
    assert len({files["text.py"] for files in students.values()}) == 200
    students |= {f"copy{n}": disguised(students[f"s{n}"], n) for n in range(8)}
    pairs = ranked(compare(students))
    assert [pair for pair, _ in pairs[:8]] == [{f"s{n}", f"copy{n}"} for n in range(8)]
    assert {score for _, score in pairs[:8]} == {1}
    assert pairs[8][1] < 0.8


def test_a_copy_with_padding_and_two_functions_rewritten_is_still_first():
    students = honest(60)
    source, own = (solution(seed)["text.py"].split(b"\n\n\ndef ") for seed in (7, "own"))
    padding = b"\n".join(b"x = max(x, %d) ** abs(x - %d)" % (n, n * n) for n in range(300))
    students["copy"] = disguised({"text.py": b"\n\n\ndef ".join(own[:4] + source[4:])}, 0) | {
        "pad.py": padding
    }
    assert ranked(compare(students))[0][0] == {"s7", "copy"}


def test_the_skeleton_and_one_obvious_function_are_no_match():
    little = solution(1, attempted=["tally(tokens)"])
    students = honest(20) | {"blank1": skeleton(), "blank2": skeleton(), "little1": little, "little2": little}
    pairs = ranked(compare(students))
    assert not [pair for pair, _ in pairs if pair & {"blank1", "blank2"}]
    assert max(score for pair, score in pairs if pair & {"little1", "little2"}) < 0.3


def test_blank_submissions_without_the_provided_files_are_no_match():
    given = {
        "shapes.py": b"class Box:\n    def area(self):\n        return self.width * self.height\n",
        "work.py": b"".join(b"def f%d(box):\n    print(box.area() + %d)\n" % (n, n) for n in range(30)),
    }
    entries = [Candidate(id, "", "student", {"work.py": given["work.py"]}.copy) for id in "ab"]
    assert Comparison(entries, given).ranking.pairs == []


def test_shared_weights_equal_a_plain_matrix_product():
    random = np.random.default_rng(0)
    has, weights = random.random((300, 500)) < random.random(500) ** 6, random.random(500)
    has, weights = has[:, has.any(axis=0)], weights[has.any(axis=0)]
    blocks = TraitTable(np.flatnonzero(row).tolist() for row in has).shared(weights)
    assert np.allclose(np.vstack([block for _, block in blocks]), (has * weights) @ has.T, atol=1e-4)


def test_half_a_class_that_copied_the_reference_is_each_paired_with_it():
    students = honest(20) | {f"copy{n}": disguised(solution("ref"), n) for n in range(20)}
    comparison = compare(students)
    pairs = ranked(comparison)
    assert pairs[:20] == [({f"copy{n}", "reference"}, 1) for n in range(20)]
    assert pairs[20][1] < 0.8
    assert len(comparison.ranking.pairs[0].also) == 19


def test_past_years_are_compared_with_this_class_but_not_with_each_other():
    past = {"old1": solution("old"), "old2": solution("twin"), "old3": solution("twin")}
    pairs = ranked(compare(honest(10) | {"heir": disguised(past["old1"], 0)}, past))
    assert pairs[0] == ({"heir", "old1"}, 1)
    assert {"old2", "old3"} not in [pair for pair, _ in pairs]


@pytest.mark.parametrize("students", [{}, {"empty": {}}, {"blank": skeleton()}])
def test_a_class_with_no_code_has_no_pairs(students):
    assert ranked(compare(students)) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("def f(n, k):\n n += k\n return n > 2", "def g(a: int, b) -> bool:\n a = b + a\n return (2 < a)"),
        ("import numpy as np\nx = np.ones(3)", "from numpy import ones as fill\ny: list = fill(3,)"),
        (
            "def f(s):\n a = len(s)\n b = set(s)\n return a, b",
            "def f(s):\n b = set(s)\n a = len(s)\n return a, b",
        ),
        ("raise ValueError('bad width')", 'raise ValueError("the width is wrong")'),
        ("class A:\n def f(self):\n  self.n = self.f()", "class B:\n def go(me):\n  me.size = me.go()"),
    ],
)
def test_respellings_have_the_same_traits(one, other):
    assert traits(one) == traits(other) != set()


@pytest.mark.parametrize(
    ("one", "other"), [("x = a.sum()", "x = a.mean()"), ("x = 1 - y()", "x = y() - 1"), ("x = 1", "x = 2")]
)
def test_different_logic_has_different_traits(one, other):
    assert traits(one) != traits(other)


def test_a_syntax_error_hides_only_its_own_function():
    broken = {"text.py": solution(3)["text.py"].replace(b"def idf(m):", b"def idf(m)")}
    comparison = compare(honest(10) | {"copy": broken})
    assert ranked(comparison)[0] == ({"s3", "copy"}, 1)
    [(entry, reason)] = comparison.unread
    assert entry.id == "copy" and reason.endswith("not valid Python")


@pytest.mark.parametrize(
    "content",
    [b"\xff\x00\xfe", b"x = " + b"1 + " * 1500 + b"1", b"(" * 5000, b"#" * (MAX_BYTES + 1)],
    ids=["binary", "deep", "brackets", "huge"],
)
def test_a_file_that_cannot_be_read_is_named_and_the_rest_compared(content):
    comparison = compare(honest(5) | {"copy": solution(3) | {"odd.py": content}})
    assert ranked(comparison)[0][0] == {"s3", "copy"}
    assert [reason[:6] for _, reason in comparison.unread] == ["odd.py"]


def test_side_by_side_finds_moved_functions_and_leaves_out_the_skeleton():
    comparison = compare({"a": solution(1), "b": disguised(solution(1), 0)})
    rows = comparison.side_by_side(*comparison.entries[:2])
    assert sorted(left.name for left, _ in rows) == sorted(head.partition("(")[0] for head in TASKS)
    for left, right in rows:
        ours, theirs = (
            [line.text for line in side.lines[2:] if line.kind == "same"] for side in (left, right)
        )
        assert len(ours) == len(theirs) == len(left.lines) - 2
        assert [line.kind for line in left.lines[:2]] == ["skeleton", "skeleton"]
