import pytest

from fairmark.authoring.verify import Options, Verification


@pytest.fixture
def edit(own_tally):
    """Replaces `old` in a file of the test's own course; with no `old`, adds to the file."""

    def change(name, old=None, *, new):
        path = own_tally.course.root / name
        text = path.read_text() if path.exists() else ""
        assert old is None or old in text
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + new if old is None else text.replace(old, new))

    return change


@pytest.fixture
def faults(own_tally):
    """Verifies the test's own course, and gives the text of what failed, by name."""

    def run(*only, **options):
        findings = list(Verification(own_tally, Options(only=list(only), jobs=1, **options)).findings())
        assert findings
        return {each.name: "\n".join([each.summary, *each.details]) for each in findings if not each.ok}

    return run


@pytest.fixture
def notes(own_tally):
    """Verifies the test's own course, which must hold, and gives the text of its notes, by name."""

    def run(*only):
        findings = list(Verification(own_tally, Options(only=list(only), jobs=1)).findings())
        assert [each for each in findings if not each.ok] == []
        return {each.name: "\n".join([each.summary, *each.details]) for each in findings if each.is_note}

    return run
