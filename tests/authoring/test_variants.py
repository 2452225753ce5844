import pytest

from fairmark.authoring.variants import Edit, apply_edits, load_variants
from fairmark.runtime.errors import UserError

SOURCES = {"a.py": b"class A:\n    @staticmethod\n    def f():\n        return 1\n\n    x = 1\n"}


@pytest.mark.parametrize(
    ("code", "answer"),
    [("def f():\n    return 2", 2), ("\n  @classmethod\n  def f(cls):\n    return cls.x\n", 1)],
)
def test_a_method_is_replaced_with_or_without_its_decorators(code, answer):
    names = {}
    exec(apply_edits(SOURCES, [Edit(file="a.py", function="A.f", code=code)])["a.py"], names)
    assert names["A"]().f() == answer


def test_code_alone_writes_a_file():
    assert apply_edits(SOURCES, [Edit(file="b.py", code="y = 1")]) == SOURCES | {"b.py": b"y = 1"}


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (Edit(file="a.py", old="1", new="2"), "2 times, not once"),
        (Edit(file="a.py", old="x = 1", new="x = 1"), "change nothing"),
        (Edit(file="a.py", old="x = 1"), "an edit has"),
        (Edit(file="a.py", function="A.g", code="def g(): ..."), "A.g is defined 0 times"),
        (Edit(file="b.py", old="1", new="2"), "no file b.py"),
    ],
)
def test_a_bad_edit(edit, complaint):
    with pytest.raises(UserError, match=complaint):
        apply_edits(SOURCES, [edit])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[[wrong]]\nname = "x"\nloses = ["9"]\nedits = []', "more.toml:2: `loses` must name tasks"),
        ('[[wrong]]\nname = "x"\nloses = []\nedits = []', "more.toml:2: a wrong variant needs `fails`"),
        ('[[right]]\nname = "case_kept"\nedits = []', "more.toml:2: another variant"),
        ('[[right]]\nname = "x"\nedits = []\nloses = ["1"]', "more.toml.*unknown field `loses`"),
        ('[[equivalent]]\nfile = "a"\nold = "b"\nnew = "c"\nreason = " "', "needs a reason"),
        ("[[wrong", "more.toml: "),
    ],
)
def test_a_bad_variants_file(own_tally, edit, text, complaint):
    edit("graders/tally/variants/more.toml", new=text)
    with pytest.raises(UserError, match=complaint):
        load_variants(own_tally)
