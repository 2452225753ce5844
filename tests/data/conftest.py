import io
import tarfile
import textwrap
import zipfile

import pytest

from fairmark.course.layout import Course


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, compression="gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.fixture
def downloads(tmp_path):
    """An empty folder for --from."""
    (tmp_path / "downloads").mkdir()
    return tmp_path / "downloads"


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
            (root / "graders" / name / "rubric.toml").write_text('title = "Lab"\ntasks = []\n')
        (root / "resources").mkdir(exist_ok=True)
        for name, text in {"__init__": "", **resources}.items():
            (root / "resources" / f"{name}.py").write_text(textwrap.dedent(text))
        return Course(root)

    return make
