from fairmark.authoring.scaffold import STARTER_FILES

from .pages import CHECKOUT, Terminal, blocks_of, follow

TUTORIAL = "docs/author.md"


def test_it_does_what_it_says(tmp_path):
    (tmp_path / "home").mkdir()
    follow(TUTORIAL, Terminal(tmp_path / "home"))
    assert (tmp_path / "home" / "marks" / "feedback" / "sample_student.html").is_file()


def test_the_whole_assignment_is_under_40_lines():
    files = {path.format("dna") for path in STARTER_FILES.values() if not path.endswith(".ipynb")}
    written = [block for block in blocks_of(TUTORIAL) if block.file in files and block.language != "diff"]
    assert {block.file for block in written} == files
    count = sum(bool(line.strip()) for block in written for line in block.text.splitlines())
    assert count < 40
    assert f"in {count} lines" in (CHECKOUT / TUTORIAL).read_text("utf-8")
