"""Task 4.2, on the held-out stories and on other folders."""

from ..public.test_load_news import (
    expect_stories,
    files_loaded,
    load,
    stand_in_for_parser,
    stories_for,
    write_pages,
)
from ..public.tools import expect_new_list, invent_words, shuffled, task_check
from .stories import held_out, saved_page


@task_check(
    "4.2",
    weight=20,
    after=["3.1", "3.2"],
    hint="Each article holds what HtmlParser gives for its whole page. Pages are in UTF-8, not ASCII.",
)
def test_loads_other_news(student, toolkit, probes, data, marking, rng, seed):
    """load_news reads a folder of saved pages, with your own HtmlParser if that is right"""
    told = [
        story._replace(title=f"{story.title} – “{word}”, £{number}")
        for number, (story, word) in enumerate(zip(held_out(data), invent_words(rng, 8), strict=False))
    ]
    stories = [[s.title, s.text, (s.data_type or "Testing").upper(), s.label or "-1"] for s in told]
    if marking.failed_earlier:
        stand_in_for_parser(student, stories)
    student.remove("resources/News")
    for number, story in enumerate(shuffled(rng, told), 11):
        student.write(f"resources/News/{number}.htm", saved_page(story, seed))
    expect_stories(load(toolkit, probes), stories)


@task_check("4.2", weight=10, hint='Only a name that ends in ".htm" is a page. Others can look much like it.')
def test_skips_lookalike_files(student, toolkit, probes, rng):
    """load_news skips other kinds of page"""
    endings = [".htm", ".htm", ".htm", ".html", ".php", ".txt", ".htm.bak", ".shtm"]
    stories = stories_for(rng, [f"{number}{end}" for number, end in enumerate(shuffled(rng, endings), 11)])
    write_pages(student, rng, stories)
    loaded = files_loaded(toolkit, probes, stories)
    assert loaded and all(name.endswith(".htm") for name in loaded), f"It loaded {loaded}."


@task_check("4.2", weight=8, hint="Each call must read the folder again, and return a new list.")
def test_loads_news_again(student, toolkit, probes, rng):
    """A second load_news gives what is in the folder by then"""
    for _ in range(2):
        stories = stories_for(rng, ["01.htm", "02.htm", "03.htm"])
        write_pages(student, rng, stories)
        loaded = files_loaded(toolkit, probes, stories)
        assert loaded and "an unknown page" not in loaded, f"It loaded {loaded}."
    expect_new_list(student, toolkit.load_news)
