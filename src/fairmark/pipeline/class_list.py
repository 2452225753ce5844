"""From the submissions and the instructor's sheets of people to one record for each student."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..gradebook.database import Database
from ..gradebook.decisions import Action, Withdraw
from ..gradebook.records import Id, StudentRecord, SubmissionRecord
from ..gradebook.store import stems
from ..intake.directory import OWN, Directory
from ..intake.groups import Submitters
from ..intake.roster import Person, read_groups, read_id_map, read_roster
from ..runtime.errors import UserError
from .submissions import Taken

NOT_ON_ROSTER = "This student is not on the roster."
DRAFT = "The worksheet says that this is a draft, which the student has not submitted."

Key = tuple[str, bool]  # an id, and whether it is of the download's kind


def list_class(database: Database, taken: Taken, options: dict[str, str], asked: str) -> list[StudentRecord]:
    """A group whose members are known has a record for each of them, and otherwise one of its own."""
    sheets = _People(taken, options)
    submitters, people = sheets.submitters, sheets.people
    teams: dict[str, list[SubmissionRecord]] = defaultdict(list)  # what each group's members handed in
    for key in sheets.members:
        if own := submitters.own(people[key]):
            teams[people[key].group].append(own)
    listed: dict[Key, StudentRecord] = {}
    unclaimed = dict(taken.latest)
    for key, person in people.items():
        own, named = submitters.own(person), submitters.named(person.group)
        of_group = [*filter(None, [named]), *(teams[person.group] if key in sheets.members else ())]
        if own or key in sheets.roster or key in sheets.members:
            listed[key] = _member(person, own, of_group) if of_group else _individual(person, own)
            if sheets.roster and key not in sheets.roster:
                listed[key].reviews += (NOT_ON_ROSTER,)
            if person.is_draft and listed[key].submission:
                listed[key].reviews += (DRAFT,)
        for each in filter(None, [own, *of_group] if key in listed else []):
            unclaimed.pop(each.submitter, None)
    for name, keys in (("roster", sheets.roster), ("groups", sheets.members)):
        if name in options and not any(listed[key].submission for key in keys):
            raise UserError(
                f"none of the ids in {options[name]} is among those of the submissions, such as "
                f"{min(taken.latest)!r}; use the same LMS's sheet, or give --ids a sheet that has both kinds"
            )
    records = list(listed.values())
    in_use = {subject for record in records for subject in record.subjects}
    records += [_unlisted(each, in_use, bool(sheets.roster)) for each in unclaimed.values()]
    records += _kept_for_decisions(database, records)
    for record in records:
        if record.submission and record.submission.asked not in ("", asked):
            record.reviews += ("The rubric asks for other files now; mark this student's download again.",)
    return _named_apart(records)


class _People:
    """Everyone whom the sheets or the download name, joined by their ids."""

    def __init__(self, taken: Taken, options: dict[str, str]) -> None:
        self.submitters, submissions = Submitters(taken.latest), taken.latest.values()
        self.people: dict[Key, Person] = {}
        self.directory = directory = Directory(taken.latest, taken.source)
        directory.names = {each.submitter: each.name for each in submissions if each.source == "brightspace"}
        self.roster: dict[Key, None] = {}
        if "ids" in options:
            self._add(read_id_map(Path(options["ids"]), directory))
        if "roster" in options:
            self.roster = self._add(read_roster(Path(options["roster"]), directory, self.submitters.names))
        together = [
            Person(s.submitter, s.name, s.group, s.submitter, {}, True) for s in submissions if s.group
        ]
        if "groups" in options:
            together += read_groups(Path(options["groups"]), directory, self.submitters.names)
        self.members = self._add(person for person in together if person.group)
        self.submitters.learn_groups(self.people.values())

    def _add(self, people: Iterable[Person]) -> dict[Key, None]:
        keys: dict[Key, None] = {}
        for person in people:
            is_known = person.is_known or person.student not in self.submitters.submissions
            old = self.people.get(key := (person.student, is_known), person)
            self.people[key] = replace(
                old if key in self.roster else person,
                name=old.name or person.name,
                group=person.group or old.group,
                ids=old.ids | person.ids,
                is_known=is_known,
            )
            keys[key] = None
            if is_known:
                self.directory.add(person.student, {OWN: person.student} | person.ids)
        return keys


def _individual(person: Person, own: SubmissionRecord | None) -> StudentRecord:
    subjects = [Id("student", person.listed_as), *([Id("submitter", own.submitter)] if own else [])]
    return StudentRecord(
        student=person.student,
        stem="",
        own=subjects[-1],
        subjects=subjects,
        submission=own,
        name=person.name or (own.name if own else ""),
        ids=person.ids,
    )


def _member(person: Person, own: SubmissionRecord | None, of_group: list[SubmissionRecord]) -> StudentRecord:
    """Where members handed in different work, the latest is marked or, if that is not known, their own."""
    record = _individual(person, own)
    handed_in = sorted({s.submitter: s for s in [*of_group, own] if s}.values(), key=lambda s: s.submitter)
    is_ordered = all(each.order for each in handed_in)
    chosen = max(handed_in, key=lambda each: each.order)
    if others := [each for each in handed_in if each.attempt != chosen.attempt]:
        chosen = chosen if is_ordered else own or chosen
        which = ", ".join(each.submitter for each in handed_in)
        record.reviews = (f"The group has different work under {which}, and {chosen.submitter} was marked.",)
    shared = [Id("submitter", each.submitter) for each in (chosen, *(others if is_ordered else ()))]
    record.own, record.subjects = record.subjects[0], list(dict.fromkeys(record.subjects + shared))
    record.submission, record.group, record.name = chosen, person.group, person.name
    return record


def _unlisted(submission: SubmissionRecord, in_use: set[Id], has_roster: bool) -> StudentRecord:
    own, person = Id("submitter", submission.submitter), Id("student", submission.submitter)
    may_be_group = submission.source == "moodle" or person in in_use
    return StudentRecord(
        student=submission.submitter,
        stem="",
        own=own,
        subjects=[own] if may_be_group else [person, own],
        submission=submission,
        name=submission.name,
        reviews=(NOT_ON_ROSTER,) * has_roster,
    )


def _kept_for_decisions(database: Database, records: list[StudentRecord]) -> list[StudentRecord]:
    """Those who have left the sheets and have no submission, but about whom something was decided."""
    in_use = {subject for record in records for subject in record.subjects}
    return [
        StudentRecord(
            student=old.student, stem="", own=old.own, subjects=[old.own], name=old.name, ids=old.ids
        )
        for old in database.students()
        if old.own not in in_use
        and any(not isinstance(each, Withdraw) for each, _ in database.decisions([old.own]).standing(Action))
    ]


def _named_apart(records: list[StudentRecord]) -> list[StudentRecord]:
    """Ids of two kinds can be alike. Then a group's, or else that of whoever handed nothing in, says so."""
    uses = Counter(record.student for record in records)
    groups = {r.student for r in records if r.own.kind == "submitter" and r.subjects == [r.own]}
    for record in records:
        if uses[record.student] > 1 and record.student in groups and record.own.kind == "submitter":
            record.student = f"group {record.student}"
        elif uses[record.student] > 1 and record.student not in groups:
            is_own = Id("submitter", record.student) in record.subjects
            record.student += "" if is_own else " (roster)"
    names = stems([record.student for record in records])
    for record in records:
        record.stem = names[record.student]
    return sorted(records, key=lambda record: record.student)
