"""The desk in headless Chromium."""

import csv

from playwright.sync_api import expect

from fairmark.similarity.comparing import compare_class


def test_two_keys_give_an_item_and_move_on(open_as, chief):
    marker = open_as()
    page = marker.go("/")
    marker.click("Mark Q1")
    order = [chief.desk.roll().records[number].student for number in chief.desk.roll().work]
    assert marker.student == order[0] and "Sample" not in page.inner_text("body")
    expect(page.locator(".guidance")).to_contain_text("why the rows")
    # Typed with no pause, each key still reaches the student whom it was meant for.
    marker.press("1", "Enter", "2", "Enter", "c", *"unclear")
    marker.press("Enter", "m", "3", ",", "5", "Enter")
    assert [chief.q1(each) for each in order] == [5, 0, 3.5, None, None]
    assert [chief.grade(each).manual[0].comment for each in order[:3]] == ["", "", "unclear"]
    expect(page.locator("#progress")).to_contain_text("3 of 5")
    marker.press("u", "u", "u")
    assert marker.student == order[1] and [chief.q1(each) for each in order[:3]] == [5, None, None]
    marker.click("Show names")
    expect(page.locator("#whose")).to_have_text(f"Sample {order[1].title()}")


def test_an_item_is_added_and_its_value_changes_for_everyone(open_as, chief):
    marker = open_as()
    page = marker.go("/questions/Q1/{}", "ann")
    marker.press("a", "-", "1", "Tab", *"Vague", "Enter")
    marker.go("/questions/Q1/{}", "bob")
    marker.press("3")
    assert (chief.q1("ann"), chief.q1("bob")) == (4, 4)
    page.get_by_label("Edit Vague").click()
    page.locator(".edit[open]").get_by_label("Value").fill("2.5")
    marker.click("Save", page.locator(".edit[open]"))
    expect(marker.said).to_contain_text("changed for 2 answers")
    expect(page.locator("#marks")).to_have_value("2.5")
    assert chief.grade("ann").total == 12.5


def test_a_report_opens_at_the_page_last_used(open_as):
    marker = open_as()
    page = marker.go("/questions/Q1/{}", "ann")
    second = page.get_by_alt_text("Page 2")
    second.evaluate("picture => picture.scrollIntoView()")
    marker.press("1", "Enter")
    marker.go("/questions/Q1/{}", "bob")
    expect(second).to_be_in_viewport(ratio=0.5)
    expect(second).to_have_js_property("naturalWidth", 1400)
    marker.go("/questions/Q1/{}", "dan")
    expect(page.locator("#sheet")).to_contain_text("This PDF cannot be shown")


def test_a_comment_on_a_line_reaches_the_student(open_as):
    marker = open_as()
    page = marker.go("/questions/Q1/{}", "ann")
    marker.press("f")
    own = page.locator(".line", has_text="counts.get(word")
    expect(page.locator(".line.given", has_text="def count_words")).to_be_visible()
    expect(own).to_have_class("line")
    own.get_by_role("button").click()
    marker.press(*"Neat", "Enter")
    expect(page.locator(".note")).to_have_text("Neat")
    marker.go("/students/{}/feedback", "ann")
    expect(page.frame_locator("iframe").locator("main")).to_contain_text("Neat")


def test_two_markers_get_different_answers_and_hear_of_a_clash(open_as, chief):
    first, second = open_as(), open_as(chief.colleague("Second"))
    for marker in first, second:
        marker.go("/")
        marker.click("Mark Q1")
    shared = first.student
    assert second.student != shared
    second.press("2")
    second.go("/questions/Q1/{}", shared)
    expect(second.page.locator(".panel .notice")).to_contain_text("has this answer open")
    first.press("1")
    second.press("2", "Enter")
    expect(second.said).to_contain_text("has just set the mark for Q1 to 5")
    assert chief.q1(shared) == 5 and second.student == shared
    page = first.go("/")
    assert sorted(page.locator("#means td").all_inner_texts()) == ["0 (1)", "5 (1)"]


def test_the_review_queue_is_cleared_by_a_repair_and_a_choice(open_as, chief):
    marker = open_as()
    page = marker.go("/reviews")
    two = page.locator("section", has_text="Two versions of a file")
    expect(two.locator(".added")).to_contain_text("text.lower()")
    marker.click("Mark this version instead")
    expect(two).to_have_count(0)
    assert (chief.grade("eve").total, chief.grade("eve").status) == (10, "marked")
    assert "was marked, not final" not in chief.text(f"/students/{chief.number('eve')}/feedback.html")

    page.get_by_role("link", name="Repair and mark again").click()
    expect(page.locator(".editor textarea")).to_be_focused()
    page.keyboard.type(":")
    marker.click("Try the copy")
    expect(page.locator("#outcome")).to_contain_text("give the copy 10 of 10")
    assert chief.grade("dan").total == 7
    page.get_by_label("What you changed").fill("Added the colon.")
    page.get_by_label("Marks to take off").fill("1")
    marker.click("Mark it and save")
    expect(page.locator("#total")).to_have_text("9 / 10")
    page.get_by_role("link", name="As the student sees it").click()
    for shown in "Added the colon.", "+def normalise(rows: np.ndarray) -> np.ndarray:", "−1":
        expect(page.frame_locator("iframe").locator("main")).to_contain_text(shown)
    expect(marker.go("/reviews").locator("main")).to_contain_text("Nothing needs a second look")


def test_a_review_is_accepted_or_settled_by_an_adjustment(open_as, chief):
    marker = open_as()
    page = marker.go("/reviews")
    marker.click("Accept the mark", page.locator("section", has_text="Two versions of a file"))
    page.get_by_text("Adjust a task").click()
    page.get_by_label("New mark").fill("2")
    page.get_by_label("Reason", exact=True).fill("The method is right.")
    marker.press("Enter")
    assert {chief.grade(each).status for each in ("dan", "eve")} == {"marked"}
    assert chief.grade("dan").task_marks["3"] == 2


def test_an_appeal_leads_to_everyone_with_the_same_failure(open_as, chief):
    marker = open_as()
    page = marker.go("/students/{}", "bob")
    failure = page.locator(".failure", has_text="counts other texts")
    expect(failure).to_contain_text("count_words('UNSEEN")
    expect(failure).to_contain_text("'unseen")
    assert "UNSEEN" not in chief.get(f"/students/{chief.number('bob')}/feedback.html").text
    failure.get_by_role("link", name="Everyone who failed").click()
    page.get_by_label(f"Student {chief.number('eve')}").uncheck()
    page.get_by_label("Comment or reason").fill("The handout was unclear.")
    page.get_by_label("New mark").fill("2")
    marker.click("Give it to those chosen")
    assert [bool(chief.grade(each).adjustments) for each in ("bob", "cat", "eve")] == [True, True, False]
    assert chief.grade("cat").total == 10
    page.get_by_label("Comment or reason").fill("See the forum.")
    marker.click("Give it to those chosen")
    assert "See the forum." in chief.text(f"/students/{chief.number('cat')}/feedback.html")


def test_the_other_pages_link_to_each_other_and_exports_download(open_as, chief):
    compare_class(chief.desk.out)
    marker = open_as()
    page = marker.go("/report.html")
    page.locator("#similar").get_by_role("link", name="All pairs").click()
    page.locator(".pairs").get_by_role("link", name="Sample Bob").first.click()
    expect(page.locator("h1")).to_contain_text(f"Student {chief.number('bob')}")
    page.get_by_role("link", name="like other code").first.click()
    page.get_by_role("link", name="Class report").click()
    page.get_by_role("link", name="Scores").click()
    assert page.locator(".ranking td:first-child").all_inner_texts() == ["1", "2", "2", "2", "2"]
    with page.expect_download() as download:
        marker.click("Download as CSV")
    with open(download.value.path(), encoding="utf-8-sig") as sheet:
        first = next(csv.DictReader(sheet))
    assert (first["rank"], first["student"], float(first["value"])) == ("1", "eve", 3)


def test_a_student_s_content_runs_nothing(open_as):
    marker, asked = open_as(), []
    marker.page.on("request", lambda sent: asked.append(sent.url))
    page = marker.go("/questions/Q1/{}", "cat")
    sheet = page.locator("#sheet")
    expect(sheet.locator("strong")).to_have_text("row")
    expect(sheet.locator("math").first).to_be_visible()
    expect(sheet).not_to_contain_text("Not the answer")
    assert sheet.locator(".plot").evaluate_all("all => all.map(each => each.naturalWidth)") == [1, 9]
    for view in "/answer", "notes.ipynb", "page.html", "plot.svg":
        marker.go(f"/questions/Q1/{{}}?view={view}", "cat")
        expect(sheet.locator("[href], [id], [style], script, style, iframe, form, svg")).to_have_count(0)
        expect(sheet.locator(".prose, .plot").first).to_be_visible()
        assert "ran" not in (page.title(), page.evaluate("name"))
    assert not [url for url in asked if "undo" in url or "markers" in url]


def test_a_link_is_given_and_withdrawn(open_as, chief):
    instructor = open_as()
    page = instructor.go("/markers")
    page.get_by_label("Name").fill("Second")
    instructor.press("Enter")
    marker = open_as()
    marker.link = page.get_by_label("The link of Second").input_value().removesuffix("/")
    marker.go("/questions/Q1/{}", "ann")
    expect(marker.page.locator(".top")).not_to_contain_text("Exports")
    instructor.click("Withdraw")
    marker.press("1")
    expect(marker.said).to_contain_text("withdrawn")
    assert chief.q1("ann") is None


def test_every_page_fits_a_phone(open_as):
    marker = open_as()
    marker.page.set_viewport_size({"width": 360, "height": 700})
    pages = "/ /questions/Q1 /questions/Q1/{} /reviews /students /students/{} /students/{}/files /failures"
    for path in f"{pages} /failures/check?id=counts_unseen /scores /report.html /exports /markers".split():
        assert marker.go(path, "eve").evaluate("document.documentElement.scrollWidth <= innerWidth"), path
