"""The feedback page, in headless Chromium at a phone's width."""

from fairmark.gradebook.decisions import RepairCode, RubricItem, SetNote
from fairmark.gradebook.totals import Adjustment, ManualMark, Override
from fairmark.reports.feedback import feedback_for
from fairmark.runtime.result import CodeExcerpt

from ..reports.samples import HOSTILE, book_of, check, graded
from ..reports.test_pages import browser, fits, pytestmark  # noqa: F401


def opened(browser, grade):  # noqa: F811
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.set_content(feedback_for(book_of(grade), grade).page().decode())
    return page


def test_what_to_do_is_on_the_first_screen(browser):  # noqa: F811
    code = CodeExcerpt(
        file="a.py", function="f", lines={1: "def f():", 2: HOSTILE * 3}, ran=[2], suspects=[(2, 2)]
    )
    details = {"message": "Wrong.\n" + "row\n" * 200, "tried": "f(" + "1, " * 900, "hint": "Mind it."}
    checks = [check("it", outcome="failed", code=[code], **details), check("rows", "2")]
    page = opened(browser, graded("a", checks, comment="Well argued."))
    for text in ("Well argued.", "Mind it.", "Look first at line 2", "def f():"):
        assert page.get_by_text(text).bounding_box()["y"] < 700
    assert not page.get_by_text("f(1, 1,").is_visible() and fits(page) and not page.locator("img").count()


def test_the_table_adds_up_to_the_total(browser):  # noqa: F811
    checks = [check("it", max_marks=5), check("rows", "2", "failed", 10)]
    grade = graded(
        "a",
        checks,
        total=13.5,
        override=Override(13.5, "SECRET"),
        adjustments=[Adjustment("2", "Task 2", 0, 4, "Right but for one sign.")],
        manual=[ManualMark("Q1", "Why", 3, 5, "", (RubricItem("1", "No proof", 2, True),))],
        notes=[SetNote("a.py, line 9", "Name this.", "x = 1")],
        repair=RepairCode(code="", reason="Added a colon.", deduction=1, diff="+def f():"),
        deduction=1,
    )
    page = opened(browser, grade)
    *parts, total = (text.partition(" /")[0] for text in page.locator("#marks td.n").all_inner_texts())
    assert parts == ["5", "0", "3", "+4", "−1", "+2.5"] and total == "13.5"
    text = page.inner_text("main")
    for shown in ("Right but for one sign.", "No proof", "Name this.", "Added a colon.", "+def f():"):
        assert shown in text
    assert "SECRET" not in page.content()
