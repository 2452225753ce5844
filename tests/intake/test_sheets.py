"""Rosters, extensions and times, as people save them."""

import csv
import io
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairmark.cells import parse_number, parse_time
from fairmark.intake import roster, times
from fairmark.intake.directory import Directory
from fairmark.intake.roster import Person
from fairmark.runtime.errors import UserError
from fairmark.sheets import as_text, write_csv
from tests.files import SAVINGS, workbook, write

LONDON = ZoneInfo("Europe/London")
DUE = datetime(2027, 3, 1, 17, tzinfo=LONDON)


def read_roster(path, known=()):
    return roster.read_roster(path, Directory(known))


def read_extensions(path, known=()):
    return {person.student: each for person, _, each in times.read_extensions(path, DUE, Directory(known))}


def read_times(path, zone):
    return {person.student: time for person, _, time in times.read_times(path, zone, Directory()) if time}


@pytest.fixture
def saved(tmp_path):
    return lambda content: write(tmp_path, {"sheet.csv": content}) / "sheet.csv"


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_a_roster_and_extensions_however_they_are_saved(saved, save):
    people = saved(save("student,name\n007,Sample One\n012,Sample Two\n"))
    assert read_roster(people, ["007"]) == [Person("007", "Sample One"), Person("012", "Sample Two")]
    extensions = saved(save("student,days,due\n007,1.5,\n012,,2027-04-02 17:00\n"))
    assert read_extensions(extensions, ["007", "012"]) == {
        "007": timedelta(days=1.5),
        "012": datetime(2027, 4, 2, 16, tzinfo=UTC),
    }


def test_an_id_whose_zeros_a_spreadsheet_dropped_is_found(saved):
    assert read_roster(saved("id\n7\n"), ["007"]) == [Person("007", "")]
    with pytest.raises(UserError, match="row 2.*could be '007' or '07'"):
        read_roster(saved("id\n7\n"), ["007", "07"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (b"PK\x03\x04", "workbook"),
        ("who,when\na,b\n", "needs a column named"),
        ("student,due\na,03/04/2027\n", "row 2: '03/04/2027' could be day/month or month/day"),
        ("student,days\na,1,5\n", "row 2: it has more cells than the header"),
        ("student,days\n1.23E+11,1\n", "a spreadsheet has rounded the id"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(UserError, match=cause):
        read_extensions(saved(content))


def test_one_plain_date_settles_the_order_of_a_column(saved):
    read = read_times(saved("id,submitted\na,03/04/2027 10:00\nb,25/03/2027 10:00\nc,-\n"), UTC)
    assert read == {"a": datetime(2027, 4, 3, 10, tzinfo=UTC), "b": datetime(2027, 3, 25, 10, tzinfo=UTC)}


@pytest.mark.parametrize(
    "text",
    [
        "2027-04-02 17:00",
        "2027-04-02T16:00:00Z",
        "Friday, 2 April 2027, 5:00 PM",
        "2.4.2027 17:00",
        "Apr 2, 2027 12:00 PM EDT",
        "2027-04-02 17:00 BST",
        "2027-04-02 18:00 GMT+2",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_time(text, LONDON) == datetime(2027, 4, 2, 16, tzinfo=UTC)


def test_numbers_are_exact():
    assert [parse_number(text) for text in ("0.1", " 7,5", "+3")] == [Fraction(1, 10), Fraction(15, 2), 3]
    for text in "1,000", "nan", "1e3", "":
        with pytest.raises(ValueError, match="number|comma"):
            parse_number(text)


@settings(derandomize=True, max_examples=200, database=None)
@given(st.text("=+-@\t\r\n ,;'\"\x1ba1", max_size=6))
def test_no_cell_that_we_write_is_a_formula(text):
    [[cell, end]] = csv.reader(io.StringIO(write_csv([[text, "end"]]).decode(), newline=""))
    assert (cell, end) == (as_text(text), "end") and "\x1b" not in cell
    assert not cell.lstrip().startswith(("=", "@", "+", "-")) or float(cell.replace(",", "."))


NAMES = {
    "cp1252": ["Zoë Müller", "José Peña", "Françoise Bjørn"],
    "cp932": ["山田 太郎", "鈴木 花子"],
    "cp1251": ["Иван Образцов", "Мария Пример"],
    "utf-16": ["样本 学生", "Zoë Müller"],
}


@pytest.mark.parametrize("encoding", NAMES)
def test_excel_s_encodings(saved, encoding):
    text = "id\tname\r\n" + "".join(f"{n}\t{name}\r\n" for n, name in enumerate(NAMES[encoding]))
    assert [person.name for person in read_roster(saved(text.encode(encoding)))] == NAMES[encoding]


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_workbook_with_a_title_numbers_and_dates(tmp_path, suffix):
    rows = [["Extensions"], [], ["Student", "Days", "Due"], [7, 1.5], [12, None, datetime(2027, 4, 2, 17)]]
    rows.append([13, None, datetime(2027, 4, 2)])  # a date alone is stored as midnight
    assert read_extensions(workbook(tmp_path / f"sheet{suffix}", rows), ["007", "012"]) == {
        "007": timedelta(days=1.5),
        "012": datetime(2027, 4, 2, 17, tzinfo=LONDON),
        "13": datetime(2027, 4, 2, 23, 59, 59, tzinfo=LONDON),
    }


@pytest.mark.parametrize(
    "text",
    [
        "Freitag, 2. April 2027, 17:00",
        "vendredi 2 avril 2027, 17:00",
        "viernes, 2 de abril de 2027, 17:00",
        "sexta-feira, 2 abr. 2027, 17:00",
        "venerdì, 2 aprile 2027, 17:00",
        "vrijdag, 2 april 2027, 17:00",
        "piątek, 2 kwietnia 2027, 17:00",
        "пятница, 2 апреля 2027, 17:00",
        "2027年04月2日 星期五 17:00",
        "2027年 04月 2日(金曜日) 17:00",
        "2 Nisan 2027, Cuma, 17:00",
        "perjantai 2. huhtikuuta 2027, 17.00",
        "2 avril 2027 17h00",
    ],
)
def test_a_date_in_another_language(text):
    assert parse_time(text, LONDON, needs_time=True) == datetime(2027, 4, 2, 16, tzinfo=UTC)
