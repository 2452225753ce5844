import textwrap

import pytest

from fairmark.course.layout import Course


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache folder in place of the user's."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "fairmark"


@pytest.fixture
def make_course(tmp_path):
    """Make a course from its assignments' names and the text of each file in resources/."""

    def make(names, **resources):
        root = tmp_path / "course"
        for name in names:
            (root / "graders" / name).mkdir(parents=True, exist_ok=True)
            (root / "graders" / name / "rubric.toml").touch()
        (root / "resources").mkdir(exist_ok=True)
        for name, text in {"__init__": "", **resources}.items():
            (root / "resources" / f"{name}.py").write_text(textwrap.dedent(text))
        return Course(root)

    return make
