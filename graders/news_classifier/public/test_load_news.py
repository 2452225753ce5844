"""Task 4.2: load_news. Stand-ins answer for Tasks 3.1 and 3.2."""

from functools import cache

from fairmark import check, expect_equal, fail

from .test_pages import page
from .tools import (
    TESTING,
    TRAINING,
    TYPE_AND_LABEL,
    answer_of_a_timed_call,
    expect_list,
    invent_titles,
    shown,
    shuffled,
)

NEEDS = [*TYPE_AND_LABEL, "get_news_title", "get_news_content"]
TRIALS = 5
READ = "Read each whole page, and give NewsArticles the title, content, data type and label, in that order."
ORDER = "A folder lists its files in no particular order: sort their names."
ONLY_HTM = 'Load a file only if its name ends in ".htm".'


def start(student, stories):
    """A Toolkit, with an empty News folder and a parser that knows these (title, content, type, label)."""
    toolkit = student.module("toolkit").Toolkit()
    student.remove("resources/News")
    get_data_type, get_label = student.probes().answers_by_title(stories)
    student.patch("html_parser.HtmlParser.get_data_type", get_data_type)
    student.patch("html_parser.HtmlParser.get_label", get_label)
    return toolkit


def invent_stories(rng, count):
    kinds = [(TRAINING, "1"), (TESTING, "-1"), (TRAINING, "2")] * count
    return [[title, f"Today {title}.", *kinds[n]] for n, title in enumerate(invent_titles(rng, count))]


def write_pages(student, rng, names, stories, folder="resources"):
    for name, (title, content, data_type, label) in shuffled(rng, list(zip(names, stories, strict=True))):
        tags = [f"<datatype>Training</datatype>\n<label>{label}</label>"] if data_type == TRAINING else []
        student.write(f"{folder}/News/{name}", page(*tags, title=title, content=content))


def numbered(count):
    return [f"{number:02}.htm" for number in range(1, count + 1)]


def describe(student, list_news):
    kind = student.module("news_articles").NewsArticles
    for news in expect_list(list_news, "what load_news returns")[:3]:
        if not student.is_instance(news, kind):
            fail(f"Expected load_news to return NewsArticles objects, but one is {news!r:.200}.")
    return student.probes().describe_news(list_news)


def titles_of(student, list_news):
    return [str(title) for title, *_ in describe(student, list_news)]


def expect_stories(student, list_news, stories):
    """The right articles, in any order."""
    expect_equal(
        sorted(titles_of(student, list_news)), sorted(story[0] for story in stories), "the sorted titles"
    )
    wanted = sorted([title, content, shown(data_type), label] for title, content, data_type, label in stories)
    got = sorted(describe(student, list_news), key=lambda row: [str(value) for value in row])
    for row, story in zip(got, wanted, strict=True):
        for name, value, right in zip(["title", "content", "data type", "label"], row, story, strict=True):
            expect_equal(value, right, f"the {name} of the article {story[0]!r}")


def try_order(student, rng, names):
    stories = invent_stories(rng, len(names))
    toolkit = start(student, stories)
    write_pages(student, rng, names, stories)
    titles = [story[0] for story in stories]
    expect_equal(titles_of(student, toolkit.load_news()), titles, f"the titles of {names[0]} to {names[-1]}")


def try_decoys(student, rng, decoys):
    names = [*numbered(2), *decoys]
    stories = invent_stories(rng, len(names))
    toolkit = start(student, stories)
    write_pages(student, rng, names, stories)
    files = {story[0]: name for story, name in zip(stories, names, strict=True)}
    loaded = sorted(files.get(title, title) for title in titles_of(student, toolkit.load_news()))
    expect_equal(loaded, numbered(2), f"the files that were loaded, out of {', '.join(names)}")


@check("4.2", weight=20, hint=READ, requires=NEEDS)
def test_loads_news(student, rng):
    """load_news makes an article of each page"""
    stories = invent_stories(rng, 3)
    toolkit = start(student, stories)
    write_pages(student, rng, numbered(3), stories)
    expect_stories(student, toolkit.load_news(), stories)


@check("4.2", weight=5, hint=ORDER, requires=NEEDS)
def test_news_order(student, rng):
    """load_news keeps to the order of the file names"""
    try_order(student, rng, numbered(12))


@check("4.2", weight=8, hint=ONLY_HTM, requires=NEEDS)
def test_skips_other_files(student, rng):
    """load_news skips files that are not .htm"""
    try_decoys(student, rng, ["notes.txt"])


@check(
    "4.2", weight=5, hint="Do not write the path yourself: ask get_file_from_resource for it.", requires=NEEDS
)
def test_finds_news_folder(student, rng):
    """load_news gets its path from get_file_from_resource"""
    stories = invent_stories(rng, 2)
    toolkit = start(student, stories)
    write_pages(student, rng, numbered(1), stories[:1])
    write_pages(student, rng, numbered(1), stories[1:], "elsewhere")
    student.patch("toolkit.Toolkit.get_file_from_resource", student.probes().resources_in("elsewhere"))
    got = titles_of(student, toolkit.load_news())
    expect_equal(got, [stories[1][0]], "the titles, with the resources in another folder")


@cache
def course_page(data, name):
    return (data.public / "resources" / "News" / name).read_bytes()


@check(
    "4.2",
    weight=15,
    hint="Read each file once, in one go, and call each of HtmlParser's methods once on it.",
    requires=["loads_news"],
)
def test_load_news_speed(student, data, marking, expected):
    """load_news reads the whole News folder within the time limit"""
    originals, stories = expected("news_folder"), []
    toolkit = student.module("toolkit").Toolkit()
    results = []

    def trials():
        for number in range(1, TRIALS + 1):
            # Each load reads pages that no earlier one has seen.
            stories[:] = [[f"{number}. {title}", *rest] for title, *rest in originals.values()]
            start(student, stories)
            for name in originals:
                changed = course_page(data, name).replace(b"<title>", b"<title>%d. " % number, 1)
                student.write(f"resources/News/{name}", changed)
            yield lambda: results.append(toolkit.load_news())

    student.expect_speed("load_news", marking.setting("load_news_ms"), trials())
    with answer_of_a_timed_call():
        expect_stories(student, results[-1], stories)
