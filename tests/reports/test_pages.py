"""The pages, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from fairmark.reports.write import write_feedback, write_report

from .samples import HOSTILE, book_of, check, graded, sample_class

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
ROWS = "#students tbody tr:visible"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a class's report on a phone. The pages must log no error and fetch nothing."""
    page, faults = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def run(book):
        write_report(tmp_path, book)
        for grade in book.grades[:5]:
            write_feedback(tmp_path, book, grade)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield run
    page.close()
    assert faults == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("size", [5, 1000])
def test_the_table_is_searched_and_sorted_by_keyboard(show, size):
    book = sample_class(size)
    page = show(book)
    assert fits(page) and page.locator(ROWS).count() == size
    page.get_by_role("button", name="Total").press("Enter")
    lowest = min((g for g in book.grades if g.total is not None), key=lambda grade: grade.total)
    assert lowest.student in page.locator(ROWS).first.inner_text()
    page.get_by_label("Search by name or id").press_sequentially("00003")
    assert page.locator(ROWS).count() == 1
    page.locator(f"{ROWS} a").press("Enter")
    page.wait_for_url("**/00003.html")
    assert fits(page) and page.locator(".total b").inner_text() == f"{book.grades[3].total:g}"


def test_a_cause_leads_to_its_students(show):
    fault = [check("case", outcome="failed", hint="Mind the case."), check("rows", "2")]
    page = show(book_of(graded("a"), graded("b", fault), graded("c", fault)))
    page.locator("#causes").get_by_text("2 students").press("Enter")
    assert [text.split()[0] for text in page.locator(ROWS).all_inner_texts()] == ["b", "c"]


def test_feedback_has_failures_first_and_nothing_of_a_hidden_check_s_input(show):
    details = dict.fromkeys(["message", "tried", "where", "output"], "SECRET")
    checks = [check("this"), check("that", "2", "failed", hidden=True, hint="Look again.", **details)]
    page = show(book_of(graded("a", checks, reviews=["SECRET"])))
    page.locator(f"{ROWS} a").click()
    page.emulate_media(media="print")
    text = page.inner_text("main")
    assert text.index("It handles that") < text.index("Look again.") < text.index("It handles this")
    assert "SECRET" not in page.content()


def test_a_student_s_text_stays_text(show):
    details = dict.fromkeys(["message", "tried", "where", "output"], HOSTILE)
    grade = graded(HOSTILE, [check("it", outcome="failed", **details)], name=HOSTILE, repairs=[HOSTILE])
    page = show(book_of(grade, strays=[HOSTILE]))
    for is_last in False, True:
        assert page.title() != "ran" and not page.locator("img").count() and fits(page)
        assert "<script>document.title" in page.inner_text("body")
        if not is_last:
            page.locator(f"{ROWS} a").click()
