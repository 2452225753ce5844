"""Merging markers' sheets into the log of decisions.

A sheet only ever adds: an empty cell erases nothing. A value that differs from the one that stands
replaces it if its author had seen that one. Otherwise it is a dispute, and a person is shown both.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..runtime.result import Result, rounded
from ..sheets import Ids
from .database import Database
from .decisions import (
    AnyAction,
    ClearReview,
    Decision,
    Decisions,
    Dispute,
    RefuseRow,
    SetComment,
    SetMark,
    SetOverride,
    Withdraw,
    current_user,
)
from .manual import NONE, SheetRow, known_columns, read_rows
from .records import Id, LastShown, Published, Scheme, StudentRecord
from .store import MANUAL, digest
from .totals import maximum

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".numbers")
REVIEWED, MARKER, VERSION = "reviewed", "marker", "version"  # kept with a row's cells, beside its topics


class SheetState(msgspec.Struct):
    """A sheet as it was last read. What differs from this is what its marker has done since."""

    digest: str = ""  # empty if it has to be read again, because a row was refused
    cells: dict[str, dict[str, list[str]]] = {}  # by student, then by topic


class SheetsRead(msgspec.Struct):
    sheets: dict[str, SheetState] = {}  # by file name
    written: list[str] = []  # digests of manual.csv as we wrote it; two, in case a kill came in between
    faults: list[str] = []


@dataclass
class MergeReport:
    taken: int = 0  # new decisions
    notes: list[str] = field(default_factory=list)


def sheets_in(out: Path) -> list[Path]:
    """manual.csv, and copies of it such as manual.xlsx or manual-ann.csv, the oldest first."""
    found = [p for p in out.glob("manual*", case_sensitive=False) if p.suffix.lower() in SUFFIXES]
    return sorted(filter(Path.is_file, found), key=lambda path: (path.stat().st_mtime, path.name))


def merge_sheets(database: Database, *, strict: bool = True) -> MergeReport:
    """Take what is new in the output folder's sheets, in one transaction."""
    report = MergeReport()
    with database.transaction():
        before = database.get(SheetsRead) or SheetsRead()
        now, refusals = SheetsRead(written=before.written), dict[tuple[Id, str], RefuseRow]()
        for path in sheets_in(database.out):
            content, state = digest(path.read_bytes()), before.sheets.get(path.name, SheetState())
            if path.name == MANUAL and content in before.written:
                continue
            if content != state.digest:
                merge = _Merge(database, path, state, report)
                cells = merge.run(strict)
                state = SheetState("" if merge.faults else content, cells)
                for record, fault in merge.faults:
                    now.faults.append(f"{path.name}, {fault}")
                    refusals |= {(record.own, path.name): RefuseRow(path.name, fault)} if record else {}
            now.sheets[path.name] = state
        for made in database.standing(RefuseRow):
            assert isinstance(made.action, RefuseRow)
            if (key := (made.subject, made.action.sheet)) not in refusals:
                database.decide(Decision(subject=made.subject, action=Withdraw(made.action.topic)))
            elif refusals[key] == made.action:
                del refusals[key]
        database.decide(*(Decision(subject=who, action=action) for (who, _), action in refusals.items()))
        if now != before:
            database.put(now)
    return report


class _Cell(NamedTuple):
    record: StudentRecord
    row: SheetRow
    action: AnyAction
    out_of: float | None  # by its heading

    @property
    def subject(self) -> Id:
        """An override of the total is one student's. All else is about the work, and so a whole group's."""
        return self.record.own if self.action.topic == "override" else self.record.shared


def _value(action: AnyAction) -> str:
    """An override's reason is left out, since one cell holds the reasons for all of a row's overrides."""
    return repr(action.marks) if isinstance(action, SetMark | SetOverride) else str(action)


class _Merge:
    """One sheet."""

    def __init__(self, database: Database, path: Path, state: SheetState, report: MergeReport) -> None:
        scheme = database.get(Scheme)
        assert scheme
        self.database, self.scheme, self.path, self.report = database, scheme, path, report
        self.before = dict(state.cells)
        self.shown = (database.get(Published) or Published()).students
        self.faults: list[tuple[StudentRecord | None, str]] = []
        records = database.students()
        self.records = {record.student: record for record in records}
        self.by_submitter = {each.submission.submitter: each for each in records if each.submission}
        self.ids = Ids({*self.records, *self.by_submitter})
        newest = database.sql("SELECT result FROM results WHERE scope = 'all' ORDER BY rowid DESC LIMIT 1")
        checks = msgspec.json.decode(newest[0][0], type=Result).checks if newest else []
        self.targets = {c.id: c.max_marks for c in checks} | {task.id: task.marks for task in scheme.tasks}
        self.items = {item.id: item.marks for item in scheme.manual}
        self.is_same_copy = True  # it is the sheet that was last read, worked on further

    def run(self, strict: bool) -> dict[str, dict[str, list[str]]]:
        """Gives the cells to compare the next reading with."""
        rows = list(read_rows(self.path, self._columns(), strict=strict))
        has_marks = any(isinstance(action, SetMark) for row in rows for action, _ in row.entries)
        topics = (SetMark(item, 0).topic for item in self.items)
        manual = self.scheme.manual if has_marks or self.database.any_stands(SetMark, topics) else []
        self.targets[""] = rounded(maximum([*self.scheme.tasks, *manual]))
        accepted = [(record, row) for row in rows if (record := self._accept(row))]
        cells: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        by_topic: dict[tuple[Id, str], list[_Cell]] = defaultdict(list)
        for record, row in accepted:
            for action, out_of in row.entries:
                cell = _Cell(record, row, action, out_of)
                cells[row.key][action.topic].append(_value(action))
                by_topic[cell.subject, action.topic].append(cell)
            cells[row.key][VERSION].append(str(row.seen))
            if row.marker:
                cells[row.key][MARKER].append(row.marker)
            if row.reviewed:
                cells[row.key][REVIEWED].append(f"{row.attempt} {row.reviewed}")
        for row in rows:  # a row that is refused for now has not been emptied
            if row.fault and row.key not in cells and row.key in self.before:
                cells[row.key] = self.before[row.key]
        self._note_emptied(cells)
        for key, now in cells.items():  # a row that is from another copy has no past in this sheet
            then = self.before.get(key, {})
            if any(
                each in then and set(then[each]).isdisjoint(now.get(each, ())) for each in (MARKER, VERSION)
            ):
                del self.before[key]
        for record, row in accepted:  # an old copy must not clear what has come up since
            log = (
                self.database.decisions(record.subjects).log if row.reviewed and row.seen is not None else []
            )
            since = (each.action for each in log if each.number > (row.seen or 0))
            if any(isinstance(each, ClearReview) and each.note == row.reviewed for each in since):
                row.reviewed = ""
        # An override is entered after the marks beside it, so that it is not taken to hide them.
        for _, same in sorted(by_topic.items(), key=lambda each: each[0][1] == "override"):
            self._merge(same)
        for record, row in accepted:
            if self._is_reviewed(row):
                for reason in self._shown(record).reviews:
                    self._decide(_Cell(record, row, ClearReview(reason, row.reviewed), None))
        return {student: dict(topics) for student, topics in cells.items()}

    def _columns(self) -> dict:
        """A column for an item or a check that has left the rubric is passed over; its marks are kept."""
        columns = known_columns(list(self.items), list(self.targets))
        earlier = [each.action for kind in (SetMark, SetComment) for each in self.database.standing(kind)]
        items = {each.item for each in earlier if isinstance(each, SetMark | SetComment)} - {""}
        overrides = (each.action for each in self.database.standing(SetOverride))
        targets = {each.target for each in overrides if isinstance(each, SetOverride)}
        return dict.fromkeys(known_columns(list(items), list(targets))) | columns

    def _accept(self, row: SheetRow) -> StudentRecord | None:
        """Whose row it is, or None if it has a fault."""
        record = None
        try:
            record = self._find(row)
            if row.fault:
                raise ValueError(row.fault)
            for action, out_of in row.entries:
                most, is_new = self._most(action), not self._was_there(row, action)
                if isinstance(action, SetMark | SetOverride) and most is not None and is_new:
                    most = most if out_of is None or self._is_standing(record, action) else min(most, out_of)
                    if not 0 <= action.marks <= most and not self._is_standing(record, action):
                        raise ValueError(f"the {action.topic}, {action.marks:g}, is not from 0 to {most:g}")
        except ValueError as fault:
            row.fault = str(fault)
            self.faults.append((record, f"row {row.number} was not taken: {fault}"))
            return None
        return record

    def _is_standing(self, record: StudentRecord, action: AnyAction) -> bool:
        last = self.database.decisions(record.subjects).latest.get(action.topic)
        return last is not None and _value(last.action) == _value(action)

    def _find(self, row: SheetRow) -> StudentRecord:
        """A group's id stays good after its members have become known, though a student may share it."""
        if not (student := self.ids.find(row.student)):
            raise ValueError(f"the class has no student {row.student!r}")
        record, member = self.records.get(student), self.by_submitter.get(student)
        if member and member.student != student:
            attempts = (each.attempt for each in self.database.attempts(student))
            if not record or (row.attempt and any(each.startswith(row.attempt) for each in attempts)):
                return msgspec.structs.replace(member, own=member.shared)
        assert record
        return record

    def _most(self, action: AnyAction) -> float | None:
        if isinstance(action, SetMark):
            return self.items[action.item]
        return self.targets[action.target] if isinstance(action, SetOverride) else None

    def _earlier(self, row: SheetRow, topic: str) -> list[str]:
        return self.before.get(row.key, {}).get(topic, [])

    def _was_there(self, row: SheetRow, action: AnyAction) -> bool:
        return _value(action) in self._earlier(row, action.topic)

    def _is_reviewed(self, row: SheetRow) -> bool:
        """A note under `reviewed` acts once, so that it does not clear what comes up later."""
        return bool(row.reviewed) and f"{row.attempt} {row.reviewed}" not in self._earlier(row, REVIEWED)

    def _shown(self, record: StudentRecord) -> LastShown:
        return self.shown.get(record.student) or LastShown(record.stem, record.attempt)

    def _note_emptied(self, cells: dict[str, dict[str, list[str]]]) -> None:
        emptied = [
            f"the {topic} of {student}"
            for student, topics in self.before.items()
            for topic, values in topics.items()
            if topic not in (REVIEWED, MARKER, VERSION)
            and values != [NONE]
            and topic not in cells.get(student, {})
        ]
        if emptied:
            self.is_same_copy = False
            more = f" and {len(emptied) - 1:,} more" if emptied[1:] else ""
            self.report.notes.append(
                f"{self.path.name} no longer has {emptied[0]}{more}. Nothing is erased; "
                f"to take an entry back, write `{NONE}` in its cell."
            )

    def _merge(self, cells: list[_Cell]) -> None:
        """The cells of this sheet on one topic of one subject. A joined sheet or a group has several."""
        topic, subjects = cells[0].action.topic, cells[0].record.subjects
        decisions = self.database.decisions(subjects)
        typed = [cell for cell in cells if not self._is_as_written(cell, decisions)]
        values = {_value(cell.action) for cell in typed}
        earlier = {value for cell in cells for value in self._earlier(cell.row, topic) if self.is_same_copy}
        for dispute, made in self._disputes(decisions, topic):
            is_ours = bool(earlier) and made.source.startswith(f"{self.path.name}, ")
            if is_ours and dispute.value not in {str(cell.action) for cell in cells}:  # it was edited away
                self._decide(cells[0]._replace(action=Withdraw(dispute.topic)), made.subject)
        for cell in cells:
            decisions = self.database.decisions(subjects)
            last, is_reviewed = decisions.latest.get(topic), self._is_reviewed(cell.row)
            if last is None:
                if not isinstance(cell.action, Withdraw):
                    self._decide(cell, is_first=True)
            elif is_reviewed and (self._disputes(decisions, topic) or cell in typed):
                self._decide(cell)
            elif _value(cell.action) == _value(last.action):
                is_outdated = (last.attempt, last.out_of) != (cell.record.attempt, self._most(cell.action))
                if (is_outdated and is_reviewed) or self._has_new_reason(cell, decisions):
                    self._decide(cell)
            elif cell in typed:
                is_beside = _value(last.action) in values  # someone typed the other value in this sheet too
                is_edited_away = _value(last.action) in earlier and not is_beside
                if is_edited_away and len(earlier) > 1 and self._was_there(cell.row, cell.action):
                    self._replace(cell, decisions)
                elif not self._was_there(cell.row, cell.action):
                    self._contest(cell, decisions, is_beside, is_edited_away)

    def _disputes(self, decisions: Decisions, topic: str) -> list[tuple[Dispute, Decision]]:
        return [(dispute, made) for dispute, made in decisions.open_disputes() if dispute.of == topic]

    def _is_as_written(self, cell: _Cell, decisions: Decisions) -> bool:
        """Whether the cell just holds what we wrote in it, and has not been changed and changed back."""
        then = [each for each in decisions.on(cell.action.topic) if each.number <= (cell.row.seen or 0)]
        earlier = self._earlier(cell.row, cell.action.topic)
        is_changed_back = self.is_same_copy and earlier and not self._was_there(cell.row, cell.action)
        return bool(then) and _value(then[-1].action) == _value(cell.action) and not is_changed_back

    def _has_new_reason(self, cell: _Cell, decisions: Decisions) -> bool:
        """Giving an override another reason gives it again."""
        reasons = (each.action.reason for each in decisions.log if isinstance(each.action, SetOverride))
        given = {part for reason in reasons for part in reason.split("; ")}
        return isinstance(cell.action, SetOverride) and not given.issuperset(cell.action.reason.split("; "))

    def _contest(self, cell: _Cell, decisions: Decisions, is_beside: bool, is_edit: bool) -> None:
        """A new value meets another. One that stood earlier may have come back with an old copy."""
        *older, last = decisions.on(cell.action.topic)
        unseen = [each for each in older if each.number > (cell.row.seen or 0)] or older[-1:]
        was_replaced = _value(cell.action) in {_value(each.action) for each in unseen}
        is_correction = (is_edit or cell.row.marker == last.author) and not was_replaced
        if not is_beside and ((cell.row.seen or 0) >= last.number or is_correction):
            self._replace(cell, decisions)
        else:
            self._decide(cell._replace(action=Dispute(cell.action.topic, str(cell.action))), cell.subject)

    def _replace(self, cell: _Cell, decisions: Decisions) -> None:
        """A decision closes every dispute on its topic, so those that its author had not seen are renewed."""
        self._decide(cell)
        for dispute, made in self._disputes(decisions, cell.action.topic):
            if made.number > (cell.row.seen or 0) and dispute.value != str(cell.action):
                self.database.decide(made)

    def _decide(self, cell: _Cell, subject: Id | None = None, *, is_first: bool = False) -> None:
        """It is about the attempt that the pages showed, which a download in this run may have replaced."""
        record, row = cell.record, cell.row
        last = self.database.decisions(record.subjects).latest.get(cell.action.topic)
        if last and isinstance(last.action, SetMark) and _value(last.action) == _value(cell.action):
            cell = cell._replace(action=last.action)  # a mark that is confirmed keeps its rubric items
        attempt, is_reviewed = self._shown(record).attempt, self._is_reviewed(row)
        if is_first and row.attempt and not attempt.startswith(row.attempt) and not is_reviewed:
            attempt = row.attempt  # the sheet is older than that attempt, so its marker may be too
        decision = Decision(
            subject=subject or cell.subject,
            action=cell.action,
            attempt=attempt,
            out_of=self._most(cell.action) if is_reviewed or cell.out_of is None else cell.out_of,
            author=row.marker or current_user(),
            source=f"{self.path.name}, row {row.number}",
        )
        self.database.decide(decision)
        self.report.taken += 1
