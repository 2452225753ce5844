"""Whole terms, played at random against a model that shares no code with the gradebook.

Everything is the real `mark`, but for the pool: a stand-in reads each submission's score from its text.
"""

import csv
import io
import itertools
import os
import shutil
import tempfile
import traceback
from contextlib import ExitStack
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from fairmark.gradebook.book import load_gradebook, manual_sheet, open_database
from fairmark.gradebook.database import Database
from fairmark.pipeline import mark
from fairmark.pipeline.settings import Request
from tests.files import rows_of, write

WORK_OF = {"a": "a", "b": "b", "c": "team", "d": "team"}
ROSTER = "student,group\na,\nb,\nc,team\nd,team\n"
RUBRIC = """title = "Lab"
files = ["lab.py"]
tasks = [{{ id = "1", title = "Code", marks = {code} }}]
manual = [{{ id = "Q1", title = "Essay", marks = {Q1} }}, {{ id = "Q2", title = "Plot", marks = {Q2} }}]
late = {{ policy = "percent", per_day = {per_day} }}
"""

students, submitters = st.sampled_from("abcd"), st.sampled_from(["a", "b", "team"])
markers, items = st.sampled_from(["ann", "bob"]), st.sampled_from(["Q1", "Q2"])
kills = st.none() | st.integers(1, 35)


@dataclass(frozen=True)
class Work:
    number: int
    tenths: int
    days_late: int


@dataclass
class Entered:
    value: int
    work: Work | None
    out_of: int
    is_contested: bool = False


@dataclass
class Copy:
    """A marker's sheet, with what the model held when they took it."""

    rows: list[list[str]]
    works: dict[str, Work]
    seen: dict[tuple[str, str], Entered]
    given: dict[tuple[str, str], int]
    name: str = "manual.csv"
    typed: set[tuple[str, str]] = field(default_factory=set)


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.out, self.numbers = self.root / "out", itertools.count()
        self.rubric = {"code": 10, "Q1": 5, "Q2": 5, "per_day": 10}
        self.in_lms, self.downloaded, self.timed = {}, {}, {}
        self.marks, self.overrides, self.extensions = {}, {}, {}
        self.downloads, self.copies, self.log, self.typed = [], {}, [], set()
        self.unsure = set()  # students whom there has been some cause to flag
        reference = "def f():\n    # BEGIN SOLUTION 1\n    return 1\n    # END SOLUTION\n"
        write(self.root, {"assignments/lab/lab.py": reference, "spec/lab.md": "", "roster.csv": ROSTER})

    def teardown(self):
        shutil.rmtree(self.root)

    # Running fairmark

    def run(self, kill=None, download=-1):
        extensions = "".join(f"{student},{days}\n" for student, days in self.extensions.items())
        write(self.root, {"extensions.csv": f"student,days\n{extensions}"})
        write(self.root, {"graders/lab/rubric.toml": RUBRIC.format(**self.rubric)})
        options = {name: self.root / f"{name}.csv" for name in ("roster", "times", "extensions")}
        options |= {"course": self.root, "due": "2027-03-10 12:00 UTC"}
        request = Request(
            assignment="lab", submissions=self.downloads[download], out=self.out, options=options
        )
        if kill:
            run_until_killed(request, kill)
            self.log_only_grows()
        with ExitStack() as resources:
            mark.mark_class(request, resources)

    def fresh_copy(self):
        with open_database(self.out) as database:
            text = manual_sheet(database, load_gradebook(database)).decode("utf-8-sig")
        rows = list(csv.reader(io.StringIO(text)))
        given = {
            (WORK_OF[r[0]], q): int(r[at]) for r in rows[1:] for q, at in (("Q1", 3), ("Q2", 5)) if r[at]
        }
        return Copy(rows, dict(self.downloaded), dict(self.marks), given)

    def save(self, copy, student, cells, kill=None):
        headings = [heading.partition(" (")[0] for heading in copy.rows[0]]
        row = next(row for row in copy.rows if row[0] == student)
        for heading, value in cells.items():
            row[headings.index(heading)] = str(value)
        with (self.out / copy.name).open("w", newline="") as file:
            csv.writer(file).writerows(copy.rows)
        self.run(kill)

    def doubt(self, submitter):
        self.unsure |= {student for student, each in WORK_OF.items() if each == submitter}

    def most(self):
        return self.rubric["code"] + (self.rubric["Q1"] + self.rubric["Q2"]) * bool(self.marks)

    # What happens in a term

    @initialize(kill=kills)
    def first_download(self, kill):
        self.hand_in("a", 10, 0)
        self.hand_in("team", 7, 1)
        self.download({"a", "team"}, True, kill)

    @rule(submitter=submitters, tenths=st.integers(0, 10), later=st.integers(0, 1))
    def hand_in(self, submitter, tenths, later):
        days = self.in_lms[submitter].days_late if submitter in self.in_lms else 0
        self.in_lms[submitter] = Work(next(self.numbers), tenths, min(days + later, 9))

    @rule(submitter=submitters, tenths=st.integers(0, 10), later=st.integers(0, 1), times=st.booleans())
    def hand_in_and_download_it_alone(self, submitter, tenths, later, times):
        self.hand_in(submitter, tenths, later)
        self.download({submitter}, times, None)

    @rule(some=st.just({"a", "b", "team"}) | st.sets(submitters), times=st.booleans(), kill=kills)
    def download(self, some, times, kill):
        works = {each: work for each, work in self.in_lms.items() if each in some} or self.in_lms
        files = {f"{each}/lab.py": f"SCORE = {work.tenths} # {work.number}" for each, work in works.items()}
        self.downloads.append(write(self.root / f"download{len(self.downloads)}", files))
        for submitter, work in works.items():
            about = [each for (who, _), each in self.marks.items() if who == submitter]
            about += [each for who, each in self.overrides.items() if WORK_OF[who] == submitter]
            if any(each.work != work for each in about):
                self.doubt(submitter)
        arrived = {each for each, work in works.items() if self.downloaded.get(each) != work}
        self.downloaded |= works
        if times:
            self.timed = dict(self.in_lms)
            rows = (f"{s},2027-03-{10 + w.days_late} 11:{w.number:02}\n" for s, w in self.timed.items())
            write(self.root, {"times.csv": "student,submitted\n" + "".join(rows)})
        for submitter, work in self.downloaded.items():
            if self.timed.get(submitter) != work or (submitter in arrived and not times):
                self.doubt(submitter)
        self.run(kill)

    @rule(data=st.data())
    def give_an_old_download_again(self, data):
        index = data.draw(st.integers(0, len(self.downloads) - 1))
        self.run(download=index)
        for submitter, work in self.downloaded.items():  # it was at two paths, so it may be a return to it
            path = self.downloads[index] / submitter / "lab.py"
            if path.exists() and not path.read_text().endswith(f"# {work.number}"):
                self.doubt(submitter)

    @rule(
        edit=st.sampled_from([("code", 20), ("code", 10), ("Q1", 8), ("Q1", 5), ("per_day", 20)]), kill=kills
    )
    def edit_the_rubric(self, edit, kill):
        self.rubric[edit[0]] = edit[1]
        self.run(kill)

    @rule(marker=markers, is_shared=st.booleans())
    def take_a_new_copy(self, marker, is_shared):
        """The marker will save it over manual.csv, or under a name of their own."""
        self.copies[marker] = self.fresh_copy()
        self.copies[marker].name = "manual.csv" if is_shared else f"manual-{marker}.csv"

    @rule(marker=markers, student=students, item=items, value=st.integers(0, 5), kill=kills)
    def enter_a_mark(self, marker, student, item, value, kill):
        copy, key = self.copies.setdefault(marker, self.fresh_copy()), (WORK_OF[student], item)
        column = next(n for n, heading in enumerate(copy.rows[0]) if heading.startswith(f"{item} ("))
        rows = [row for row in copy.rows[1:] if WORK_OF[row[0]] == key[0]]
        if key[0] not in copy.works or any(row[column] == str(value) for row in rows):
            return
        if copy.given.get(key) == value:  # typing back what the copy came with looks like not touching it
            return
        before, out_of = self.marks.get(key), int(copy.rows[0][column].split()[-1][:-1])
        is_contested = bool(before) and (before.is_contested or before is not copy.seen.get(key))
        is_contested |= any(row[0] != student and (row[0], item) in copy.typed for row in rows)
        work = (self.downloaded if before else copy.works)[key[0]]  # a change is made with the page in view
        self.marks[key] = copy.seen[key] = Entered(value, work, out_of, is_contested)
        copy.typed.add((student, item))
        if is_contested or work != self.downloaded[key[0]]:
            self.doubt(key[0])
        self.unsure |= {each for each in self.overrides if WORK_OF[each] == key[0]}
        self.typed.add((key[0], f"mark for {item}", str(value)))
        comment = f"Comment {next(self.numbers)}"
        cells = {item: value, "marker": marker} | ({} if before else {f"{item} comment": comment})
        self.typed |= set() if before else {(key[0], f"comment on {item}", f'"{comment}"')}
        self.save(copy, student, cells, kill)

    @rule(student=students, value=st.integers(0, 10), kill=kills)
    def override(self, student, value, kill):
        reason = f"Appeal {next(self.numbers)}"
        self.overrides[student] = Entered(value, self.downloaded.get(WORK_OF[student]), self.most())
        self.typed.add((student, "override", f"{value} ({reason})"))
        self.save(self.fresh_copy(), student, {"override": value, "reason": reason}, kill)

    @rule(student=students, days=st.integers(1, 3), kill=kills)
    def extend(self, student, days, kill):
        self.extensions[student] = days
        self.typed.add((student, "extension", f"{days} days"))
        self.unsure |= {"c", "d"} - {student} if student in "cd" else set()
        self.run(kill)

    # What must hold after every step

    @invariant()
    def log_only_grows(self):
        if not (self.out / "private/gradebook.sqlite").exists():
            return
        with open_database(self.out) as database:
            log = database.sql("SELECT * FROM decisions ORDER BY number")
        assert log[: len(self.log)] == self.log
        self.log = log

    @invariant()
    def nothing_that_was_typed_is_lost(self):
        with open_database(self.out) as database:
            log = [made for record in database.students() for made in database.decisions(record.subjects).log]
        kept = {(m.subject.value, m.action.topic, str(m.action)) for m in log}
        kept |= {(m.subject.value, m.action.of, m.action.value) for m in log if m.action.kind() == "dispute"}
        assert self.typed <= kept

    @invariant()
    def each_total_is_right_or_flagged(self):
        rows = rows_of(self.out / "marks.csv")
        assert list(rows) == list(WORK_OF)
        for student, row in rows.items():
            total, is_outdated = self.expected(student)
            assert float(row["max"]) == self.most()
            if row["status"] == "review":
                assert is_outdated or student in self.unsure, f"{student} is flagged for nothing"
            else:
                assert not is_outdated, f"{student} has a decision about something that has changed"
                assert (float(row["total"]) if row["total"] else None) == pytest.approx(total, abs=0.005)

    def expected(self, student):
        """The total, and whether it rests on a decision about something that has changed since."""
        work, override = self.downloaded.get(WORK_OF[student]), self.overrides.get(student)
        if override and override.work == work:
            return override.value, bool(override.value) and override.out_of != self.most()
        if work is None:
            return None, False
        marks = {item: each for (who, item), each in self.marks.items() if who == WORK_OF[student]}
        earned = Fraction(work.tenths * self.rubric["code"], 10) + sum(each.value for each in marks.values())
        days = max(0, work.days_late - self.extensions.get(student, 0))
        sure = {item: each for item, each in marks.items() if not each.is_contested}
        is_outdated = any((e.work, e.out_of) != (work, self.rubric[item]) for item, e in sure.items())
        total = float(earned * max(0, 100 - days * self.rubric["per_day"]) / 100)
        return total, is_outdated or bool(override)


def run_until_killed(request, writes):
    """In a fork that dies, with no cleaning up, just before its nth write to the database or to a file."""
    if child := os.fork():
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, 9)
        return
    count = itertools.count(1)

    def fatal(real):
        def call(target, *arguments):
            if not str(arguments[0]).startswith(("SELECT", "PRAGMA")) and next(count) == writes:
                os._exit(9)
            return real(target, *arguments)

        return call

    try:
        Database.sql, Path.replace = fatal(Database.sql), fatal(Path.replace)
        with ExitStack() as resources:
            mark.mark_class(request, resources)
        os._exit(0)
    finally:
        traceback.print_exc()
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
@pytest.mark.parametrize(
    "terms", [10, pytest.param(100, marks=[pytest.mark.slow, pytest.mark.timeout(1800)])]
)
def test_no_decision_is_lost_and_each_total_is_right_or_flagged(scored, terms):
    options = {
        "derandomize": True,
        "database": None,
        "deadline": None,
        "suppress_health_check": list(HealthCheck),
    }
    run_state_machine_as_test(Term, settings=settings(max_examples=terms, stateful_step_count=25, **options))
