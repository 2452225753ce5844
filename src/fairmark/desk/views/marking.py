"""Marking by question: one answer at a time, beside the guidance and the shared rubric items."""

import secrets
from typing import Any, NamedTuple

from flask import Blueprint, Response, abort, request, url_for

from ...gradebook.decisions import AnyAction, DefineItem, RubricItem, SetComment, SetMark, Withdraw
from ...gradebook.records import WHOLE_CLASS, StudentRecord
from ...reports.pages import count
from ...runtime.errors import UserError
from ...runtime.rubric import ManualItem
from .. import places
from ..questions import QuestionMarks, mark_with, rubric_items, starting_marks, sum_of, with_item
from ..visit import Choice, Visit, current_visit, done, marks_field, text_field
from .files import viewer_values

blueprint = Blueprint("marking", __name__, url_prefix="/questions/<name>")


class OpenAnswer(NamedTuple):
    """One student's answer to one question."""

    visit: Visit
    question: ManualItem
    number: int
    record: StudentRecord

    @property
    def mark(self) -> SetMark | None:
        given = self.visit.decisions(self.record).standing(SetMark)
        return next((each for each, _ in given if each.item == self.question.id), None)

    @property
    def item_ids(self) -> set[str]:
        return {each.id for each in mark.items} if (mark := self.mark) else set()

    def choice(self, action: AnyAction) -> Choice:
        return Choice(self.record, action, self.question.marks if isinstance(action, SetMark) else None)

    def with_items(self, ids: set[str], items: list[RubricItem]) -> Choice:
        """A mark that was typed with no items gives way to the first. With the last item, the mark goes."""
        old, applied = self.mark, [each for each in items if each.id in ids]
        if not applied:
            return self.choice(Withdraw(SetMark(self.question.id, 0).topic))
        extra = old.extra if old and old.items else 0
        return self.choice(mark_with(self.question, applied, extra, self.visit.marker.name))

    def save(self, choices: list[Choice], label: str = "") -> None:
        label = label or f"the mark for {self.question.id} of {self.visit.authors(self.record)}"
        self.visit.decide(choices, label, url_for(".answer", name=self.question.id, number=self.number))

    def score_values(self) -> dict[str, Any]:
        """What score.html shows."""
        visit, question, mark = self.visit, self.question, self.mark
        marks, decisions = QuestionMarks(visit.database, visit.roll, question), visit.decisions(self.record)
        items, applied = rubric_items(visit.database, question), mark.items if mark else ()
        topics = {SetMark(question.id, 0).topic, SetComment(question.id, "").topic}
        comments = (each.text for each, _ in decisions.standing(SetComment) if each.item == question.id)
        return {
            "question": question,
            "number": self.number,
            "record": self.record,
            "mark": mark,
            "is_outdated": bool(mark) and self.number in marks.unmarked,
            "disputes": [each for each in decisions.open_disputes() if each[0].of in topics],
            "items": items + [each for each in applied if each.id not in {item.id for item in items}],
            "applied": {each.id for each in applied},
            "start": float(starting_marks(question, applied)),
            "marks": marks,
            "comment": next(comments, ""),
            "history": [each for each in reversed(decisions.log) if each.action.topic in topics],
        }

    def saved(self, message: str = "Saved") -> Response:
        self.visit.seen = self.visit.database.last_decision()
        return done(message, html=self.visit.fragment("score_update", **self.score_values()))


def _open(name: str, number: int) -> OpenAnswer:
    visit = current_visit()
    record = visit.shown_record(number) if request.method == "POST" else visit.record(number)
    if not record.submission:
        abort(404, "This student has handed nothing in.")
    return OpenAnswer(visit, visit.question(name), visit.roll.first_member[record.shared], record)


@blueprint.get("")
def question(name: str) -> Response:
    """Every answer with its mark, or only those that have one rubric item or one marker."""
    visit = current_visit()
    marks = QuestionMarks(visit.database, visit.roll, asked := visit.question(name))
    numbers, items = list(visit.roll.work), rubric_items(visit.database, asked)
    chosen = next((each for each in items if each.id == request.args.get("item")), None)
    if chosen:
        numbers = sorted(n for n, mark in marks.given.items() if chosen.id in {e.id for e in mark.items})
    elif marker := request.args.get("marker"):
        numbers = sorted(number for number, each in marks.markers.items() if each == marker)
    held = places.held_by_others(visit.database, visit.marker.id, name)
    return visit.page("question", question=asked, marks=marks, numbers=numbers, items=items, held=held)


@blueprint.post("/next")
def next_unmarked(name: str) -> Response:
    visit, after = current_visit(), request.form.get("after", 0, int)
    database, marker, roll = visit.database, visit.marker.id, visit.roll
    with database.transaction(durable=False):
        _keep_page(visit, name)
        unmarked = QuestionMarks(database, roll, visit.question(name)).unmarked
        after = after or places.place_of(database, marker, name).student - 1  # carry on where they stopped
        number = places.hold_next(database, marker, name, unmarked, after)
    if number is None:
        left = "The rest are with other markers" if unmarked else f"Every answer to {name} is marked"
        return done(left, go=url_for(".question", name=name))
    is_same = number == request.form.get("after", 0, int)
    return done("This is the last one to mark" * is_same, go=url_for(".answer", name=name, number=number))


def _keep_page(visit: Visit, name: str) -> None:
    if 0 < (page := request.form.get("page", 0, int)) < 10_000:
        places.keep_place(visit.database, visit.marker.id, name, page=page)


@blueprint.get("/<int:number>")
def answer(name: str, number: int) -> Response:
    opened = _open(name, number)
    visit, number = opened.visit, opened.number
    holder = places.hold(visit.database, visit.marker.id, name, number)
    if view := request.args.get("view"):
        places.keep_place(visit.database, visit.marker.id, name, view=view)
    place, order = places.place_of(visit.database, visit.marker.id, name), list(visit.roll.work)
    at = order.index(number)
    return visit.page(
        "answer",
        holder=holder,
        start_page=place.page,
        before=order[at - 1],
        after=order[(at + 1) % len(order)],
        **opened.score_values(),
        **viewer_values(visit, opened.record, place.view, name),
    )


@blueprint.post("/<int:number>/hold")
def keep_holding(name: str, number: int) -> Response:
    opened = _open(name, number)
    _keep_page(opened.visit, name)
    holder = places.hold(opened.visit.database, opened.visit.marker.id, name, opened.number)
    return done(holder and f"{holder} has this answer open", html="")


@blueprint.post("/<int:number>/apply")
def apply_item(name: str, number: int) -> Response:
    opened, wanted = _open(name, number), request.form
    with opened.visit.database.transaction():
        items = rubric_items(opened.visit.database, opened.question)
        if "off" in wanted:
            ids = opened.item_ids - {wanted["off"]}
        elif added := next((each for each in items if each.id == wanted["on"]), None):
            ids = with_item(opened.item_ids, added, items)
        else:
            raise UserError("That rubric item has been deleted. Reload the page.")
        opened.save([opened.with_items(ids, items)])
    return opened.saved()


@blueprint.post("/<int:number>/mark")
def set_mark(name: str, number: int) -> Response:
    """A typed mark keeps the items, and differs from their sum by an adjustment. An empty one is none."""
    opened = _open(name, number)
    visit, asked = opened.visit, opened.question
    with visit.database.transaction():
        if text_field("marks"):
            marks, ids = marks_field("marks", asked.marks), opened.item_ids
            items = tuple(each for each in rubric_items(visit.database, asked) if each.id in ids)
            extra = float(marks - sum_of(asked, items)) if items else 0
            opened.save([opened.choice(SetMark(name, float(marks), items, extra, visit.marker.name))])
        else:
            opened.save([opened.with_items(set(), [])])
    return opened.saved()


@blueprint.post("/<int:number>/comment")
def comment(name: str, number: int) -> Response:
    opened, written = _open(name, number), SetComment(name, text_field("text"))
    label = f"the comment on {name} of {opened.visit.authors(opened.record)}"
    opened.save([opened.choice(written if written.text else Withdraw(written.topic))], label)
    return done(html="")


def _item(id: str, question: ManualItem) -> RubricItem:
    marks = marks_field("marks", question.marks, may_be_negative=True)
    deducts = request.form.get("sign") == "-" or text_field("marks").startswith(("-", "−"))
    return RubricItem(id, text_field("text", needed="the item's text"), float(abs(marks)), deducts)


@blueprint.post("/<int:number>/items")
def add_item(name: str, number: int) -> Response:
    """A new item is applied to the answer that called for it."""
    opened = _open(name, number)
    item = _item(secrets.token_hex(4), opened.question)
    with opened.visit.database.transaction():
        items = [*rubric_items(opened.visit.database, opened.question), item]
        ids = with_item(opened.item_ids, item, items)
        defined = Choice(opened.record, DefineItem(name, item), subject=WHOLE_CLASS)
        opened.save([defined, opened.with_items(ids, items)], f'the new rubric item "{item.text}"')
    return opened.saved()


@blueprint.post("/<int:number>/items/<id>")
def change_item(name: str, number: int, id: str) -> Response:
    opened, deletes = _open(name, number), "delete" in request.form
    visit, asked, roll = opened.visit, opened.question, opened.visit.roll
    with visit.database.transaction():
        old = next((each for each in rubric_items(visit.database, asked) if each.id == id), None)
        if old is None:
            raise UserError("That rubric item has been deleted. Reload the page.")
        marks = QuestionMarks(visit.database, roll, asked)
        if deletes and (holders := marks.holders[id]):
            raise UserError(f"It is on {count(holders, 'answer')}. Take it off first, or make it worth 0.")
        defined = DefineItem(name, old if deletes else _item(id, asked), deletes)
        opened.save([Choice(opened.record, defined, subject=WHOLE_CLASS)], f'the rubric item "{old.text}"')
        changed = marks.follow_items(visit.marker.name)
    return opened.saved(f"Saved, and changed for {count(changed, 'answer')}" if changed else "Saved")
