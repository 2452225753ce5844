"""Each test plants one fault in a sound assignment, and verify must name it."""

import re

import pytest

from fairmark.authoring.verify import Options, Verification
from fairmark.data.manifest import Manifest, seal, write_manifest
from fairmark.runtime.errors import UserError

COUNTS = "assignments/tally/counts.py"
PUBLIC = "graders/tally/public/test_examples.py"
HIDDEN = "graders/tally/hidden/test_unseen.py"
VARIANTS = "graders/tally/variants/more.toml"


def variant(kind, edit, loses=None):
    return f'[[{kind}]]\nname = "mine"\nedits = [{edit}]\n' + (f"loses = {loses}\n" if loses else "")


def test_a_sound_assignment_passes(fairmark, tally):
    run = fairmark("verify", "--course", tally.course.root, "--jobs", 1, "--repeat", 2, "--feedback")
    assert run.returncode == 0, run.stdout
    assert "killed (100.0%)" in run.stdout and run.stdout.endswith("tally: verified\n")
    assert "About this check: Upper and lower" in run.stdout
    assert re.search(r"feedback +shows the faulty function for (\d+) of \1 ", run.stdout)
    assert "UNSEEN" not in run.stdout, "a student reads no hidden input"


def test_a_fault_gives_a_non_zero_exit(fairmark, own_tally, edit):
    edit(COUNTS, "text.lower()", new="text")
    run = fairmark("verify", "--course", own_tally.course.root, "--only", "reference", "--only", "mutants")
    assert run.returncode == 1
    assert "7 / 10, but should get full marks" in run.stdout
    assert "not run, as the reference itself loses marks" in run.stdout


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [("{{marks:2}}", "2", "it lacks {{marks:2}}"), ("{{marks:2}}", "{{mark:2}}", "{{mark:2}} is none of")],
)
def test_the_handout_takes_every_mark_from_the_rubric(edit, faults, old, new, complaint):
    edit("spec/tally.md", old, new=new)
    assert complaint in faults("handout")["handout"]


def test_a_check_that_cannot_fail(edit, faults):
    edit(PUBLIC, new='\n@check("2")\ndef test_free(student):\n    "Imports"\n    student.module("counts")\n')
    found = faults("skeleton", "blank-2")
    assert "should get none" in found["skeleton"] and "still earns marks" in found["blank-2"]


def test_one_fault_two_penalties(edit, faults):
    edit(HIDDEN, '    student.patch("counts.count_words", student.stub(dict(Counter(text))))\n', new="")
    found = faults("blank")
    assert list(found) == ["blank-1"] and "also loses 2" in found["blank-1"]


def test_a_prerequisite_may_fall_with_its_task(edit, faults):
    edit(HIDDEN, '@check("2")', new='@check("2", requires=["counts_example"])')
    assert faults("blank-1") == {}


def test_a_task_may_be_a_whole_definition(edit, faults):
    source = "assignments/tally/scaling.py"
    edit(source, "    # BEGIN SOLUTION 3\n", new="")
    edit(source, "def normalise", new="# BEGIN SOLUTION 3\ndef normalise")
    edit(source, "    # END", new="# END")
    assert faults("skeleton", "blank-3") == {}


def test_a_public_check_that_needs_the_course(edit, faults):
    edit(PUBLIC, "rows = np.array", new='assert "graders" in __file__\n    rows = np.array')
    assert list(faults("reference", "student")) == ["student"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            variant("wrong", '{ file = "counts.py", old = "max(", new = "min(" }', '["1", "2"]'),
            "task 1 catches",
        ),
        (variant("wrong", '{ file = "counts.py", old = "max(", new = "min(" }', '["3"]'), "task 2, top_"),
        (variant("right", '{ file = "counts.py", old = "max(", new = "min(" }'), "should get full marks"),
        (
            variant("right", '{ file = "counts.py", old = "text", new = "s" }'),
            "more.toml:2: counts.py has 'text'",
        ),
    ],
)
def test_a_variant_that_is_not_what_it_claims(edit, faults, text, complaint):
    edit(VARIANTS, new=text)
    assert complaint in faults("mine")["mine"]


def test_a_folder_is_a_right_solution(edit, faults):
    edit("graders/tally/variants/plain/counts.py", new="def count_words(text):\n    return {}\n")
    assert "should get full marks" in faults("plain")["plain"]


def test_a_survivor_fails_until_it_is_recorded(edit, faults):
    edit(COUNTS, "    counts = count_words(text)\n", new="    counts = count_words(text)\n    text.split()\n")
    assert faults("counts.py:20") == {"counts.py:20": "survives task 2\n- text.split()\n+ pass"}
    record = '[[equivalent]]\nfile = "counts.py"\nold = "text.split()"\nnew = "pass"\nreason = "Unused."\n'
    edit(VARIANTS, new=record)
    assert faults("counts.py:20") == {}
    edit(COUNTS, "text.split()", new="text.title()")
    assert "no mutant matches" in faults("counts.py:20")["counts.py"]


def test_a_record_for_the_sample_does_not_excuse_a_survivor_on_real_data(edit, faults, tmp_path):
    edit(COUNTS, "    counts = count_words(text)\n", new="    counts = count_words(text)\n    text.split()\n")
    edit(VARIANTS, new='[[equivalent]]\nfile = "counts.py"\nold = "text.split()"\nreason = "Too easy."\n')
    data = tmp_path / "data"
    (data / "tally").mkdir(parents=True)
    write_manifest(data, Manifest(name="real", real=True, assignments={"tally": seal(data / "tally")}))
    assert faults("counts.py:20", data=data) == {}
    edit(VARIANTS, new="sample_only = true\n")
    assert faults("counts.py:20") == {}
    assert "survives" in faults("counts.py:20", data=data)["counts.py:20"]


def test_given_code_that_needs_an_import_of_the_solution(edit, faults):
    edit(COUNTS, new="\n# BEGIN SOLUTION\nimport math\n# END SOLUTION\n")
    assert faults("skeleton") == {}
    edit(COUNTS, new="\ndef given(x):\n    return [math.sqrt(each) for each in x]\n")
    assert "counts.py uses math" in faults("skeleton")["names"]


def test_a_helper_that_only_the_reference_has_is_mutated(edit, faults):
    edit("graders/tally/rubric.toml", "provided =", new='solution_only = ["mine.py"]\nprovided =')
    edit("assignments/tally/mine.py", new="# BEGIN SOLUTION 2\nUNUSED = 1\n# END SOLUTION\n")
    assert faults("mine.py:2") == {"mine.py:2": "survives task 2\n- UNUSED = 1\n+ UNUSED = 2"}


def test_checks_that_look_at_one_item_only(edit, faults):
    edit(PUBLIC, '"A cat a"), {"a": 2, "cat": 1}', new='"A"), {"a": 1}')
    edit(HIDDEN, "unseen_words(rng) * 2", new="unseen_words(rng)[:1]")
    assert faults("reference", "skeleton") == {}
    assert "+ for word in list(split_words(text.lower()))[:1]:" in faults("counts.py:10")["counts.py:10"]


def test_a_looping_mutant_is_cut_short_but_a_slower_one_survives(own_tally, edit, faults):
    edit("graders/tally/rubric.toml", "cpu_seconds = 1\n", new="cpu_seconds = 100000\n")
    loop = "    done = False\n    while not done:\n        done = True\n    sum(range(10**5))\n"
    edit(COUNTS, "    counts = count_words(text)\n", new=f"{loop}    counts = count_words(text)\n")
    assert faults("counts.py:21") == {}  # both mutants of `done = True` loop for ever
    assert "survives" in faults("counts.py:22")["counts.py:22"]


def test_an_outcome_that_depends_on_the_seed(edit, faults, monkeypatch):
    monkeypatch.setenv("FAIRMARK_SEED", "99")
    cases = "".join(
        f'\n@check("1")\ndef test_luck_{n}(student, rng):\n    "Luck"\n'
        '    student.module("counts").count_words("a")\n    assert rng.random() < 0.5\n'
        for n in range(12)
    )
    edit(HIDDEN, new=cases)
    assert "differs with FAIRMARK_SEED=1" in faults("reference", repeat=2)["reference"]


@pytest.mark.parametrize("options", [{"only": ["nobody"]}, {"tasks": ["9"]}, {"only": ["counts.py:1"]}])
def test_a_selection_of_nothing_is_refused(tally, options):
    with pytest.raises(UserError):
        list(Verification(tally, Options(**options)).findings())
