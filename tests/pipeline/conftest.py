import sys
from types import SimpleNamespace

import pytest

from fairmark.cli import main


@pytest.fixture
def command(own_tally, monkeypatch, capfd):
    """Runs fairmark in a copy of the course, and gives what it printed. It must end with `status`."""
    monkeypatch.chdir(own_tally.course.root)

    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["fairmark", *map(str, words)])
        with pytest.raises(SystemExit) as end:
            main()
        printed = "".join(capfd.readouterr())
        assert (end.value.code or 0) == status, printed
        return printed

    return run


@pytest.fixture
def here(own_tally):
    return own_tally.course.root


@pytest.fixture
def work(solved):
    """Submissions worth 10 and 7 of the 10 automatic marks."""
    own = {name: text for name, text in solved.items() if name != "words.py"}
    wrong = own | {"scaling.py": own["scaling.py"].replace(b"axis=1", b"axis=0")}
    return SimpleNamespace(right=own, wrong=wrong)
