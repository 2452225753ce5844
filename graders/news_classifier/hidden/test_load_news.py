"""Task 4.2, on the held-out stories and on other folders."""

from fairmark import check

from ..public import test_load_news as public
from ..public.test_load_news import NEEDS, ONLY_HTM, ORDER, READ, expect_stories, numbered, start
from ..public.tools import expect_new_list, invent_words, shuffled
from .stories import dress, held_out


@check("4.2", weight=25, hint=f"{READ} Pages are UTF-8.", requires=NEEDS)
def test_loads_other_news(student, data, rng):
    """load_news reads another folder of saved pages"""
    told = [
        story._replace(title=f"{story.title} – “{word}”, £{number}")
        for number, (story, word) in enumerate(zip(held_out(data), invent_words(rng, 100), strict=False))
    ]
    stories = [[s.title, s.text, (s.data_type or "Testing").upper(), s.label or "-1"] for s in told]
    toolkit = start(student, stories)
    for name, story in zip(sorted(invent_words(rng, len(told))), shuffled(rng, told), strict=True):
        student.write(f"resources/News/{name}.htm", dress(story, rng))
    expect_stories(student, toolkit.load_news(), stories)


@check("4.2", weight=5, hint=ORDER, requires=NEEDS)
def test_other_news_order(student, rng):
    """load_news keeps to the order of other file names"""
    public.try_order(student, rng, [f"{word}.htm" for word in sorted(invent_words(rng, 16))])


@check("4.2", weight=12, hint=f"{ONLY_HTM} Other names can look much like it.", requires=NEEDS)
def test_skips_lookalike_files(student, rng):
    """load_news skips other kinds of page"""
    endings = [".html", ".php", ".txt", ".htm.bak", ".shtm"]
    public.try_decoys(
        student, rng, [word + ending for word, ending in zip(invent_words(rng, 5), endings, strict=True)]
    )


@check(
    "4.2",
    weight=5,
    hint="Start from a new, empty list and read the folder again on every call.",
    requires=["loads_news"],
)
def test_loads_news_again(student, rng):
    """A second load_news gives what is in the folder by then"""
    stories = public.invent_stories(rng, 4)
    toolkit = start(student, stories)
    for part in (stories[:2], stories[2:]):
        public.write_pages(student, rng, numbered(2), part)
        expect_stories(student, toolkit.load_news(), part)
    expect_new_list(student, toolkit.load_news)
