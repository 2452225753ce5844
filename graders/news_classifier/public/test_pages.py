"""Task 3: the tags of a saved page."""

from fairmark import check, expect_equal

from .tools import TESTING, TRAINING, shown

NO_TYPE = "A page with no <datatype> tag is DataType.TESTING."
NO_LABEL = 'A page with no <label> tag gives the string "-1".'


def page(*tags, title="A title", content="Some text."):
    block = f'{{"@context": "http://schema.org", "@type": "NewsArticle", "articleBody": "{content}"}}'
    lines = [
        '<html lang="en-GB">',
        *tags,
        f"<head><title>{title} | News</title>",
        f'<script type="application/ld+json">{block}</script>',
        "</head><body></body></html>",
    ]
    return "\n".join(lines)


def expect_type(student, html_code, data_type, about, hint=""):
    got = student.probes().plain(student.module("html_parser").HtmlParser.get_data_type(html_code))
    expect_equal(got, shown(data_type), f"the data type of a page with {about}", hint)


def expect_label(student, html_code, label, about, hint=""):
    got = student.module("html_parser").HtmlParser.get_label(html_code)
    expect_equal(got, label, f"the label of a page with {about}", hint)


@check("3.1", weight=3, hint="Return a member of DataType, not the text of the tag.")
def test_reads_data_type(student):
    """get_data_type reads the <datatype> tag"""
    for data_type in (TRAINING, TESTING):
        tag = f"<datatype>{data_type.title()}</datatype>"
        expect_type(student, page(tag, "<label>1</label>"), data_type, tag)


@check("3.1", weight=2, hint=NO_TYPE)
def test_no_data_type(student):
    """get_data_type gives TESTING when there is no tag"""
    expect_type(student, page(), TESTING, "no <datatype> tag")


@check("3.2", weight=3, hint="Return the text between the two tags, as a string.")
def test_reads_label(student):
    """get_label reads the <label> tag"""
    for label in ("1", "2"):
        tag = f"<label>{label}</label>"
        expect_label(student, page("<datatype>Training</datatype>", tag), label, tag)


@check("3.2", weight=2, hint=NO_LABEL)
def test_no_label(student):
    """get_label gives "-1" when there is no tag"""
    expect_label(student, page(), "-1", "no <label> tag")
