import pytest

from fairmark.authoring.mutants import mutants_of
from fairmark.authoring.mutations import splices


def mutated(source):
    return {source[:start] + text + source[end:] for start, end, text in splices(source)}


@pytest.mark.parametrize(
    ("source", "mutants"),
    [
        ("x = a / b", ["x = a * b", "x = a // b"]),
        ("x = é < b", ["x = é <= b", "x = é > b"]),
        ("x = a not in b or c", ["x = a in b or c", "x = a not in b and c"]),
        ("x = not (a)", ["x = (a)"]),
        ("x = -a", ["x = a"]),
        ("x = [1, 0.5, True]", ["x = [2, 0.5, True]", "x = [1, 1.0, True]", "x = [1, 0.5, False]"]),
        ("x = r'a', f'{b:.2f}%'", ["x = r'Xa', f'{b:.2f}%'", "x = r'a', f'{b:.2f}X%'"]),
        ("x = a.sum(axis=-1)", ["x = a.sum(axis=0)"]),
        ("x = a.argmax(dim=0)", ["x = a.argmax(dim=1)", "x = a.argmin(dim=0)"]),
        ("x = a[:n], range(n)", ["x = a[:n - 1], range(n)", "x = a[:n], range(n - 1)"]),
        ("x = f((a, b), c, d=e)", ["x = f(c, (a, b), d=e)"]),
        ("for a in b, c:\n    pass", ["for a in list((b, c))[:1]:\n    pass"]),
        ("x = [a for a in b if a]", ["x = [a for a in list(b)[:1] if a]", "x = [a for a in b if not a]"]),
        ("x = sorted((a).strip())", ["x = list((a).strip())", "x = sorted((a))"]),
        ("a.b = c", ["pass"]),
        ("a += b", ["pass", "a -= b", "a = b"]),
        ("x = a\nx = b", ["pass\nx = b", "x = a\npass"]),
        ("raise E('words', 1)", ["pass"]),
        ("x = tqdm(a, desc='words', total=n + 1)", []),
        ("def f(a: L[1]):\n    'Words.'", []),
    ],
)
def test_mutations(source, mutants):
    assert mutated(source) == set(mutants)


def test_mutants_stay_in_the_regions_and_name_the_reference_line(tally):
    mutants = mutants_of(tally)
    assert {mutant.tasks for mutant in mutants} == {("1",), ("2",), ("3",), ("4",)}
    for mutant in mutants:
        assert (tally.reference / mutant.file).read_text().splitlines()[mutant.line - 1].strip() == mutant.old
        assert mutant.new in mutant.source and "__main__" not in mutant.old


def test_an_unnamed_helper_belongs_to_the_tasks_that_use_it(own_tally, edit):
    source = "assignments/tally/counts.py"
    edit(source, new="# BEGIN SOLUTION\n_STEP = 1\n# END SOLUTION\n")
    edit(source, "0) + 1", new="0) + _STEP")
    assert [mutant.tasks for mutant in mutants_of(own_tally) if mutant.old == "_STEP = 1"] == [("1",)]
