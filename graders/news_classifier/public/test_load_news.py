"""Task 4.2: load_news. Stand-ins answer for Tasks 3.1 and 3.2."""

from functools import cache

from fairmark import expect_equal, fail

from .test_pages import page
from .tools import TESTING, TRAINING, expect_list, invent_titles, shown, shuffled, task_check

FIELDS = ["title", "content", "data type", "label"]


def stand_in_for_parser(student, stories):
    """Give HtmlParser the answers for these (title, content, type, label), and for no other page."""
    get_data_type, get_label = student.probes().answers_by_title(stories)
    student.patch("html_parser.HtmlParser.get_data_type", get_data_type)
    student.patch("html_parser.HtmlParser.get_label", get_label)


def write_pages(student, rng, stories, folder="resources"):
    """Fill a News folder with a page for each file name and story, in any order."""
    stand_in_for_parser(student, list(stories.values()))
    student.remove(f"{folder}/News")
    for name, (title, content, data_type, label) in shuffled(rng, list(stories.items())):
        tags = [f"<datatype>Training</datatype>\n<label>{label}</label>"] if data_type == TRAINING else []
        student.write(f"{folder}/News/{name}", page(*tags, title=title, content=content))


def stories_for(rng, names):
    titles = invent_titles(rng, len(names))
    return {name: [title, f"{title}.", TRAINING, "1"] for name, title in zip(names, titles, strict=True)}


def load(toolkit, probes):
    """The four values of each article that load_news returns."""
    return probes.describe_news(expect_list(toolkit.load_news(), "what load_news returns"))


def files_loaded(toolkit, probes, stories):
    """The file that each loaded article came from, whichever of its values shows it."""
    return [
        next((name for name, story in stories.items() if story[0] in str(article)), "an unknown page")
        for article in load(toolkit, probes)
    ]


def expect_stories(articles, stories):
    """The right articles, in any order."""
    expect_equal(len(articles), len(stories), "the number of articles")
    for got, (title, content, data_type, label) in zip(
        sorted(articles, key=lambda article: str(article[0])), sorted(stories), strict=True
    ):
        for field, value, right in zip(FIELDS, got, [title, content, shown(data_type), label], strict=True):
            expect_equal(value, right, f"the {field} of the article {title!r}")


@task_check("4.2", weight=20)
def test_loads_news(student, toolkit, probes, rng):
    """load_news makes an article of each page"""
    stories = {
        "01.htm": ["Rates stay put", "The bank did nothing.", TRAINING, "1"],
        "02.htm": ["Storm closes port", "No boats sailed.", TESTING, "-1"],
        "03.htm": ["Late goal wins cup", "It rained.", TRAINING, "2"],
    }
    write_pages(student, rng, stories)
    expect_stories(load(toolkit, probes), stories.values())


@task_check("4.2", weight=12)
def test_news_order(student, toolkit, probes, rng):
    """load_news keeps to the order of the file names"""
    stories = stories_for(rng, [f"{number:02}.htm" for number in range(1, 13)])
    write_pages(student, rng, stories)
    loaded = files_loaded(toolkit, probes, stories)
    assert len(loaded) > 1, f"The folder has 12 pages, but {len(loaded)} came back."
    hint = "A folder lists its files in no particular order."
    expect_equal(loaded, sorted(loaded), "the files that the articles came from", hint)


@task_check("4.2", weight=10)
def test_skips_other_files(student, toolkit, probes, rng):
    """load_news skips files that are not .htm"""
    stories = stories_for(rng, ["01.htm", "02.htm", "03.htm", "04.txt"])
    write_pages(student, rng, stories)
    loaded = files_loaded(toolkit, probes, stories)
    assert "02.htm" in loaded and "04.txt" not in loaded, f"Of {list(stories)}, it loaded {loaded}."


@task_check("4.2", weight=5)
def test_finds_news_folder(student, toolkit, probes, rng):
    """load_news gets its path from get_file_from_resource"""
    stories = stories_for(rng, ["01.htm", "02.htm", "03.htm"])
    write_pages(student, rng, stories_for(rng, ["01.htm"]))
    write_pages(student, rng, stories, "elsewhere")
    student.patch("toolkit.Toolkit.get_file_from_resource", probes.resources_in("elsewhere"))
    if "02.htm" not in files_loaded(toolkit, probes, stories):
        fail("get_file_from_resource led to another folder, but the pages there were not loaded.")


@cache
def course_pages(data):
    return {path.name: path.read_bytes() for path in sorted((data.public / "resources/News").glob("*.htm"))}


@task_check("4.2", weight=15, requires=["loads_news"])
def test_load_news_speed(student, toolkit, probes, data, marking):
    """load_news reads the whole News folder within the time limit"""
    stand_in_for_parser(student, [])
    results = []

    def folders():
        for number in range(1, 6):  # each load reads pages that no earlier one has seen
            for name, content in course_pages(data).items():
                student.write(
                    f"resources/News/{name}", content.replace(b"<title>", b"<title>%d. " % number, 1)
                )
            yield lambda: results.append(student.hold(toolkit.load_news))

    student.expect_speed("load_news", marking.setting("load_news_ms"), folders())
    new = [
        title for title, *_ in probes.describe_news(results[-1]) if str(title).startswith(f"{len(results)}. ")
    ]
    assert len(new) >= len(course_pages(data)), (
        f"The time is within the limit, but only {len(new)} pages were read."
    )
