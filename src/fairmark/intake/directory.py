"""Finding students in a sheet by whichever kind of id it has. A match is exact, or it is refused."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..runtime.errors import UserError
from ..sheets import Ids, Row, Sheet, heading_key
from .tree import clean
from .worksheet import PARTICIPANT, letters

OWN = ""  # the kind of id by which the class is listed: that of its download

# The headings under which an LMS's own sheets have the ids of its download, and under which they never do.
_OWN_HEADINGS = {"canvas": "id", "moodle": "identifier", "blackboard": "username", "gradescope": "sid"}
_OTHER_HEADINGS = {
    "canvas": {"sisuserid", "sisloginid", "loginid"},
    "moodle": {"idnumber"},
    "brightspace": {"orgdefinedid", "username"},
}
NAME = ("name", "full name", "student name")
FIRST_NAME = ("first name", "given name", "forename")
LAST_NAME = ("last name", "surname", "family name")


@dataclass
class Matching:
    """Whose each row of a sheet is."""

    column: int
    students: dict[Row, str] = field(default_factory=dict)
    namesakes: dict[str, str] = field(default_factory=dict)  # students whose name fits more than one, and it


class Directory:
    """The students of a class, with every id that they are known by."""

    def __init__(self, students: Iterable[str] = (), source: str = "folder") -> None:
        self.source = source
        self.names: dict[str, str] = {}  # of those who can be found by name, for want of any shared id
        self.kinds: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self.kinds[OWN] = defaultdict(set)
        for student in students:
            self.add(student, {OWN: student})

    def add(self, student: str, ids: Mapping[str, str]) -> None:
        for kind, value in ids.items():
            self.kinds[kind][value].add(student)

    def match(
        self,
        sheet: Sheet,
        rows: Sequence[Row],
        columns: Sequence[int],
        *,
        is_strict: bool = False,
        is_chosen: bool = False,
    ) -> Matching:
        """Use the column and the kind of id that find most students.

        It is refused if another pair finds as many but disagrees or, with `is_strict`, disagrees at all.
        `is_chosen` says that the user named the column, so it may hold any kind of id.
        """
        known = {kind: Ids(values) for kind, values in self.kinds.items()}
        found = {
            (at, kind): self._find_all(rows, at, kind, known[kind])
            for at in columns
            for kind in known
            if kind != OWN or is_chosen or sheet.keys[at] not in _OTHER_HEADINGS.get(self.source, ())
        }

        def rank(pair: tuple[int, str]) -> tuple[int, bool]:
            heading = pair[1] or _OWN_HEADINGS.get(self.source)
            return len(found[pair]), sheet.keys[pair[0]] == heading

        matching = Matching(columns[0])
        if any(found.values()):
            best = max(found, key=rank)
            for row, student in found[best].items():
                if isinstance(student, ValueError):
                    raise row.error(str(student))
                matching.students[row] = student
            matching.column = best[0]
            for pair in found:
                if rank(pair) == rank(best) or (is_strict and pair[1] == best[1] and not rank(best)[1]):
                    _require_agreement(sheet, matching, pair[0], found[pair])
        if self.names:
            self._match_names(rows, matching)
        return matching

    def _find_all(self, rows: Sequence[Row], at: int, kind: str, known: Ids) -> dict[Row, str | ValueError]:
        found: dict[Row, str | ValueError] = {}
        for row in rows:
            try:
                text = clean(row[at])
                if text and (value := known.find(text if text in known.known else id_text(row, at))):
                    first, *others = sorted(self.kinds[kind][value])
                    found[row] = (
                        ValueError(f"{text!r} is an id of {first} and of {others[0]}") if others else first
                    )
            except ValueError as error:
                found[row] = error
        return found

    def _match_names(self, rows: Sequence[Row], matching: Matching) -> None:
        students, lines, taken = defaultdict(list), defaultdict(list), set(matching.students.values())
        for student in self.names.keys() - taken:
            students[name_key(self.names[student])].append(student)
        for row in rows:
            if row not in matching.students:
                lines[name_key(name_in(row, matching.column))].append(row)
        for name in students.keys() & lines.keys() - {()}:
            if len(students[name]) == len(lines[name]) == 1:
                matching.students[lines[name][0]] = students[name][0]
            else:
                matching.namesakes |= {student: self.names[student] for student in students[name]}


def _require_agreement(sheet: Sheet, best: Matching, at: int, other: Mapping[Row, str | ValueError]) -> None:
    rows = {student: row for row, student in best.students.items()}
    for row, student in other.items():
        if isinstance(student, ValueError) or best.students.get(row) == student:
            continue
        if at == best.column and row in best.students:
            raise row.error(f"{row[at]!r} is one kind of id of {best.students[row]} and another of {student}")
        if at != best.column and student in rows:
            one, another = (sheet.header[each].strip() for each in (best.column, at))
            raise UserError(
                f"in {sheet.path}, the id {row[at]} is one student's in {one!r} and another's in "
                f"{another!r}; remove a column, or for an export give --id-column"
            )


def id_text(row: Row, column: int) -> str:
    """Moodle writes `Participant 123`, in the site's language, and Brightspace writes `#123`."""
    text = clean(row[column])
    if found := PARTICIPANT.fullmatch(text):
        is_worksheet = row.sheet.keys[column] == "identifier" and heading_key("Grade") in row.sheet.keys
        is_spaced = row.sheet.keys[column] == "identifier" and " " in text
        if is_worksheet or is_spaced or found[1].casefold() == "participant":
            return found[2]
    return text.removeprefix("#")


def name_in(row: Row, id_column: int) -> str:
    canvas = row["student"] if row.sheet.column("student") != id_column else ""
    return clean(row[NAME] or " ".join(filter(None, [row[FIRST_NAME], row[LAST_NAME]])) or canvas)


def name_key(name: str) -> tuple[str, ...]:
    """The same for `Tench, Omar` and `Omar Tench`."""
    return tuple(sorted(filter(None, map(letters, re.split(r"[\s,_]+", name)))))
