"""The pages, in headless Chromium."""

import shutil
from datetime import UTC, datetime

import msgspec
import pytest
from playwright.sync_api import sync_playwright

from fairmark.files import write_atomically
from fairmark.reports.similar import SimilaritySummary
from fairmark.reports.write import write_feedback, write_report
from fairmark.runtime.rubric import Task

from .samples import HOSTILE, QUESTION, book_of, check, graded, sample_class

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


def test_the_filter_and_the_sort_are_in_the_address(show):
    page = show(sample_class(90))
    page.locator(".histogram a[style*='100%']").click()
    page.get_by_label("Search by name or id").fill("sample 1")
    page.get_by_role("button", name="Total").dblclick()
    rows, address = page.locator(ROWS).all_inner_texts(), page.url
    page.goto("about:blank")
    page.goto(address)
    assert 1 < len(rows) < 30 and page.locator(ROWS).all_inner_texts() == rows


def test_a_name_is_found_as_people_type_it(show):
    names = {"lukasz": "Łukasz Sample", "o’brien": "Sample O'Brien", "Baker, Tom": "Tom Baker", "zoë": "Zoe"}
    page = show(book_of(*(graded(str(n), name=name) for n, name in enumerate(names.values()))))
    for typed, name in names.items():
        page.get_by_label("Search by name or id").fill(typed)
        assert page.locator(f"{ROWS} a").all_inner_texts() == [name]


def test_names_stay_in_sight_and_every_column_prints(show):
    page = show(sample_class(5, [Task(f"{n}.1", "A task", 1) for n in range(40)], 1))
    page.set_viewport_size({"width": 1280, "height": 800})
    page.get_by_role("button", name="39.1").click()
    assert page.locator(f"{ROWS} a").first.bounding_box()["x"] > 0
    page.set_viewport_size({"width": 680, "height": 800})  # A4, less its margins
    page.emulate_media(media="print")
    last, heading = (page.locator(f"#students {part} tr > :last-child").first for part in ("tbody", "thead"))
    assert fits(page) and last.bounding_box()["x"] == heading.bounding_box()["x"] < 680


def test_unfinished_totals_are_not_averaged_with_finished_ones(show):
    rest = [graded(name, max=20, lacks_manual=True) for name in "bc"]
    page = show(book_of(graded("a", total=19, max=20), *rest, manual_items=[QUESTION], manual_in_play=True))
    shown = " ".join(page.inner_text(".figures").split())
    assert "Mean of the checks 15 / 15 Mean of 1 finished total 19 / 20 Still to mark 2 To review 0" in shown


def test_mistakes_come_before_work_that_was_not_attempted(show):
    idle = [graded(name, [check("it", outcome="not_attempted")]) for name in "ab"]
    page = show(book_of(*idle, graded("c", [check("rows", "2", "failed")])))
    assert page.locator("#causes b").all_inner_texts() == ["Task 2: It handles rows", "Task 1: not attempted"]


def test_a_review_has_its_evidence_and_the_next_step(show):
    broken = check(
        "it", outcome="failed", message="a.py could not be loaded.", where="a.py, line 2\n def f()"
    )
    page = show(
        book_of(graded("a", [broken], status="review", reviews=["a.py could not be loaded (line 2)."]))
    )
    assert all(each in page.inner_text("#queue") for each in ("did not load", "def f()", "fairmark desk"))


def test_an_old_comparison_is_dated(show, tmp_path):
    summary = SimilaritySummary(time=datetime(2026, 3, 15, 12, tzinfo=UTC), compared="others", pairs=[])
    write_atomically(tmp_path / "similarity" / "summary.json", msgspec.json.encode(summary))
    shown = show(book_of(graded("a"))).inner_text("#similar")
    assert "March 2026" in shown and "The class has changed" in shown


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
