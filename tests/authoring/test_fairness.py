"""verify holds an author to one penalty for one fault, to limits that fit, and to reading each survivor."""

from fairmark.authoring.locating import LocatingFigures
from fairmark.authoring.mutants import mutants_of
from fairmark.authoring.survivors import MutantRun
from fairmark.authoring.verify import Options, Verification
from fairmark.course.sources import flat_sources
from fairmark.data.manifest import Manifest, seal, write_manifest
from fairmark.runtime.job import Job

from .test_verify import COUNTS, HIDDEN, VARIANTS

RUBRIC = "graders/tally/rubric.toml"
CASE_KEPT = '{ file = "counts.py", old = "text.lower()", new = "text" }'
THREE_WORDS = '{ file = "counts.py", old = "text.lower())", new = "text.lower())[:3]" }'


def wrong(name, edit, keys):
    return f'[[wrong]]\nname = "{name}"\nedits = [{edit}]\n{keys}\n'


def test_a_wrong_variant_fails_the_checks_that_it_names_and_no_others(edit, faults):
    edit(VARIANTS, new=wrong("exact", CASE_KEPT, 'fails = ["counts_example", "counts_unseen"]'))
    edit(VARIANTS, new=wrong("more", CASE_KEPT, 'fails = ["counts_example"]'))
    edit(VARIANTS, new=wrong("fewer", THREE_WORDS, 'fails = ["counts_example", "counts_unseen"]'))
    found = faults("exact", "more", "fewer")
    assert list(found) == ["more", "fewer"]
    assert "task 1, counts_unseen (hidden, failed)" in found["more"]
    assert "It should fail counts_example, which passed." in found["fewer"]


def test_a_check_that_depends_on_the_data_must_still_fail_on_the_sample(edit, faults, tmp_path):
    claim = 'fails = ["counts_example", "counts_unseen"]\ndepends_on_data = ["counts_example"]'
    edit(VARIANTS, new=wrong("short", THREE_WORDS, claim))
    assert "It should fail counts_example" in faults("short")["short"]
    data = tmp_path / "data"
    (data / "tally").mkdir(parents=True)
    write_manifest(data, Manifest(name="real", real=True, assignments={"tally": seal(data / "tally")}))
    assert faults("short", data=data) == {}


def test_a_blocked_check_of_another_task_must_be_declared(edit, faults):
    edit(HIDDEN, '@check("2")', new='@check("2", requires=["counts_unseen"])')
    edit(VARIANTS, new=wrong("silent", THREE_WORDS, 'fails = ["counts_unseen"]'))
    edit(VARIANTS, new=wrong("declared", THREE_WORDS, 'fails = ["counts_unseen"]\nloses = ["2"]'))
    assert list(faults("silent", "declared")) == ["silent"]


def test_a_check_without_marks_catches_nothing(edit, faults):
    edit(HIDDEN, '@check("1", weight=2,', new='@check("1", weight=0,')
    edit(VARIANTS, new=wrong("mine", THREE_WORDS, 'fails = ["counts_unseen"]'))
    assert "No check of task 1 catches it and carries marks" in faults("mine")["mine"]


def test_checks_that_fall_together_and_attempts_that_score_as_a_blank(edit, notes):
    found = notes("wrong")
    assert "counts_example, counts_unseen (failed by case_kept)" in found["together"]
    assert found["case_kept"] == "scores the same as a blank on task 1"
    edit("graders/tally/variants/mistakes.toml", "loses", new="deserves_zero = true\nloses")
    edit(VARIANTS, new=wrong("mine", THREE_WORDS, 'fails = ["counts_unseen"]'))
    assert notes("wrong") == {}


def test_a_limit_far_above_what_right_code_needs(edit, notes):
    edit(RUBRIC, new="[checks.top_unseen]\ncpu_seconds = 60\n")
    found = notes("right")
    assert list(found) == ["task 2"]
    assert "top_unseen: the limit is 60 s, and counter needs 0." in found["task 2"]


def test_a_limit_that_right_code_nearly_reaches(edit, notes):
    slow = "from time import process_time as now; end = now() + 0.4; any(now() > end for _ in iter(int, 1))"
    change = f'{{ file = "counts.py", old = "return max(", new = "{slow}; return max(" }}'
    edit(VARIANTS, new=f'[[right]]\nname = "slow"\nedits = [{change}]\n')
    assert "top_unseen: the limit is 1 s, and slow needs 0." in notes("right")["task 2"]


def test_a_record_excuses_only_the_mutants_that_it_lists(edit, faults, notes):
    edit(COUNTS, "    counts = count_words(text)\n", new="    counts = count_words(text)\n    abs(1)\n")
    edit(VARIANTS, new='[[equivalent]]\nfile = "counts.py"\nold = "abs(1)"\nreason = "Unused."\n')
    assert "does not list it in `new`" in notes("counts.py:20")["counts.py:20"]
    edit("graders/tally/variants/mistakes.toml", 'loses = ["1"]', new='fails = ["counts_example"]')
    assert "does not list it in `new`" in faults("counts.py:20")["counts.py:20"]
    edit(VARIANTS, new='new = ["pass", "abs(2)"]\n')
    assert notes("counts.py:20") == {}
    edit(VARIANTS, '"abs(2)"', new='"abs(2)", "abs(3)"')
    assert faults("counts.py:20")["counts.py"].endswith("- abs(1)\n+ abs(3)")


def test_a_mutant_starts_with_the_check_that_caught_its_neighbour(tally, pool):
    solved = flat_sources(tally, solved=True)
    (reference,) = pool.mark([Job(student="", files=solved)])
    limits = {check.id: 1 for check in reference.checks}
    reference.check_seconds = limits  # so slow that a mutant stops at its first lost mark
    run = MutantRun(LocatingFigures(solved), reference, limits, all_whole=False)
    mutant = next(mutant for mutant in mutants_of(tally) if "min(" in mutant.new)
    run.kills.append((mutant, "top_unseen"))
    list(run.findings([mutant], [], lambda jobs, count: pool.mark(jobs), unread_fails=True))
    assert [name for _, name in run.kills] == ["top_unseen", "top_unseen"]


def test_a_variant_meets_only_the_tasks_that_it_can_affect(own_tally, edit):
    outside = '{ file = "counts.py", old = "def top_word", new = "X = 1\\ndef top_word" }'
    edit(VARIANTS, new=f'[[right]]\nname = "outside"\nedits = [{outside}]\n')

    def tasks_met():
        verification = Verification(own_tally, Options(only=["blank", "wrong", "right"], jobs=1))
        list(verification.findings())
        results = {verification.trials[n].name: result for n, result in verification.results.items()}
        return ["".join(task.id for task in results[name].tasks) for name in ("case_kept", "outside")]

    assert tasks_met() == ["1", "1234"]
    edit(HIDDEN, '    student.patch("counts.count_words", student.stub(dict(Counter(text))))\n', new="")
    edit(HIDDEN, '@check("4")', new='@check("4", after=["1"])')
    assert tasks_met() == ["124", "1234"]
