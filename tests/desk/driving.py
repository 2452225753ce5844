"""Using the desk as a marker does, with a browser or without."""

import html
import re

from playwright.sync_api import expect

from fairmark.desk import markers
from fairmark.gradebook.book import GradeReader

expect.set_options(timeout=60_000)


class Driver:
    """Sends the forms of one marker's pages. Students are named by their ids."""

    def __init__(self, desk, app, marker=None):
        self.desk, self.app, self.client = desk, app, app.test_client()
        self.marker = marker or markers.instructor(desk.database)
        self.root = f"/{self.marker.secret}"

    def colleague(self, name):
        self.post("/markers", name=name)
        return Driver(self.desk, self.app, markers.all_markers(self.desk.database)[-1])

    def number(self, student):
        return self.desk.roll().numbers[student]

    def grade(self, student):
        return GradeReader(self.desk.database).grade(self.desk.database.student(student))

    def get(self, path, status=200):
        response = self.client.get(self.root + path)
        assert response.status_code == status, response.text[-2000:]
        return response

    def text(self, path):
        return html.unescape(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", "", self.get(path).text))

    def post(self, path, status=200, **fields):
        fields = {"seen": self.desk.database.last_decision()} | fields
        response = self.client.post(self.root + path, data=fields)
        assert response.status_code == status, response.text
        return response.json

    def about(self, student, action, status=200, **fields):
        fields = {"attempt": self.desk.database.student(student).attempt} | fields
        return self.post(action.format(self.number(student)), status, **fields)

    def answer(self, student, action, status=200, **fields):
        return self.about(student, "/questions/Q1/{}/" + action, status, **fields)

    def q1(self, student):
        return next((each.marks for each in self.grade(student).manual), None)

    def add_item(self, student, marks, text="An item"):
        self.answer(student, "items", marks=marks, text=text)
        return self.grade(student).manual[0].items[-1].id


class Browsing:
    def __init__(self, page, link, driver):
        self.page, self.link, self.driver = page, link, driver
        page.set_default_timeout(60_000)

    def go(self, path, student=None):
        self.page.goto(self.link + path.format(student and self.driver.number(student)))
        return self.page

    def settle(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name).first.click()
        self.settle()

    @property
    def said(self):
        return self.page.locator("#status-line")

    @property
    def student(self):
        """The id of the student whose answer is open."""
        return self.driver.desk.roll().records[int(re.search(r"/Q1/(\d+)", self.page.url)[1])].student
