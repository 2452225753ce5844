import zipfile

import pytest


@pytest.fixture
def rubric(own_tally):
    """Adds keys to the top of tally's rubric and tables to its end, and gives the assignment."""

    def add(keys="", tables=""):
        own_tally.rubric_file.write_text(f"{keys}\n{own_tally.rubric_file.read_text()}\n{tables}")
        return own_tally.course.assignment("tally")

    return add


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    """A requirements line that offers versions 1 and 2 of a small library of our own."""
    folder = tmp_path_factory.mktemp("wheels")
    for version in "12":
        with zipfile.ZipFile(folder / f"fairmark_sample_library-{version}-py3-none-any.whl", "w") as wheel:
            info = f"fairmark_sample_library-{version}.dist-info"
            wheel.writestr("sample_library.py", f"VERSION = {version}")
            wheel.writestr(
                f"{info}/METADATA",
                f"Metadata-Version: 2.1\nName: fairmark-sample-library\nVersion: {version}\n",
            )
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", "")
    return f"--find-links {folder}\n"
