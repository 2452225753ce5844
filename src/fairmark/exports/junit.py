"""A class as JUnit XML (Jenkins's junit-10.xsd): a suite for each student, and a case for each check."""

import xml.etree.ElementTree as ET
from collections import Counter

from ..gradebook.totals import Grade, Gradebook
from ..reports.pages import number
from ..runtime.feedback import explain
from ..runtime.result import CheckResult, is_short
from ..runtime.text import printable
from .upload import Upload

COUNTS = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}


def junit_report(book: Gradebook) -> Upload:
    suites, counts = [], Counter[str]()
    for grade in book.grades:  # each is made text at once: a whole class as elements is many times larger
        suite = _suite(book, grade)
        counts.update({name: int(suite.attrib[name]) for name in COUNTS})
        counts["ms"] += round(float(suite.attrib["time"]) * 1000)
        suites.append(ET.tostring(suite, encoding="unicode").encode())
    totals = {name: str(counts[name]) for name in ("tests", "failures", "errors")}
    root = _element(None, "testsuites", name=book.assignment, time=f"{counts['ms'] / 1000:.3f}", **totals)
    root.text = "\n"
    head, tail = ET.tostring(root, encoding="utf-8", xml_declaration=True).rsplit(b"\n", 1)
    return Upload(b"\n".join([head, *suites, tail, b""]), list(book.grades))


def _suite(book: Gradebook, grade: Grade) -> ET.Element:
    result = grade.result
    suite = _element(None, "testsuite", name=grade.student, time=f"{result.cpu_seconds:.3f}")
    lacks = ["other tasks"] * book.partial + ["manual marks"] * grade.lacks_manual
    _properties(
        suite,
        name=grade.name,
        data=book.data,
        status=grade.status,
        total=number(grade.total),
        max=number(grade.max),
        total_lacks=", ".join(lacks),
        late_penalty=number(grade.penalty or None),
        overridden="true" if grade.override else "",
    )
    for check in result.checks:
        _case(suite, grade, check)
    if grade.total is None and suite.find("*/error") is None:
        case = _element(suite, "testcase", classname=grade.student, name="submission", time="0")
        if grade.status == "missing":
            _element(case, "skipped", message="Nothing was handed in.")
        else:
            _element(case, "error", message="It could not be marked.")
    suite.attrib.update({name: str(len(suite.findall(path))) for name, path in COUNTS.items()})
    return suite


def _case(suite: ET.Element, grade: Grade, check: CheckResult) -> None:
    """Checks are not timed one by one, but some readers need a `time`."""
    case = _element(
        suite, "testcase", classname=f"{grade.student}.task_{check.task}", name=check.id, time="0"
    )
    if check.outcome == "error":  # its message would show the check's code
        _element(case, "error", type="error", message=check.title)
    elif is_short(check):
        text = explain(check.without_details() if check.hidden else check)
        summary = check.title if check.hidden else check.message.partition("\n")[0] or check.title
        _element(case, "failure", type=check.outcome, message=summary).text = text
    marks = f"{number(check.marks) or 'no mark'} / {number(check.max_marks)}"
    _element(case, "system-out").text = printable(f"{check.title}: {marks}")
    case.tail = "\n"


def _properties(parent: ET.Element, /, **values: str) -> None:
    properties = _element(parent, "properties")
    for name, value in values.items():
        if value:
            _element(properties, "property", name=name, value=value)


def _element(parent: ET.Element | None, tag: str, /, **attributes: str) -> ET.Element:
    attributes = {name: printable(value) for name, value in attributes.items()}
    return ET.Element(tag, attributes) if parent is None else ET.SubElement(parent, tag, attributes)
