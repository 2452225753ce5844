"""Task 3: the tags of a saved page."""

from fairmark import check, expect_equal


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


def data_type_of(student, html_code):
    return student.probes().plain(student.module("html_parser").HtmlParser.get_data_type(html_code))


def label_of(student, html_code):
    return student.module("html_parser").HtmlParser.get_label(html_code)


@check("3.1", weight=3)
def test_reads_data_type(student):
    """get_data_type reads the <datatype> tag"""
    training, testing = "<datatype>Training</datatype>", "<datatype>Testing</datatype>"
    expect_equal(data_type_of(student, page(training, "<label>1</label>")), "<DataType.TRAINING>")
    expect_equal(data_type_of(student, page(testing, "<label>1</label>")), "<DataType.TESTING>")


@check("3.1", weight=2)
def test_no_data_type(student):
    """get_data_type gives TESTING when there is no tag"""
    expect_equal(data_type_of(student, page()), "<DataType.TESTING>")


@check("3.2", weight=3)
def test_reads_label(student):
    """get_label reads the <label> tag"""
    expect_equal(label_of(student, page("<datatype>Training</datatype>", "<label>1</label>")), "1")
    expect_equal(label_of(student, page("<datatype>Training</datatype>", "<label>2</label>")), "2")


@check("3.2", weight=2)
def test_no_label(student):
    """get_label gives "-1" when there is no tag"""
    expect_equal(label_of(student, page()), "-1")
