"""Dresses an article as a page saved from a news site, with the traits that trip up a careless parser."""

import html
import json
import random
from collections.abc import Callable
from typing import NamedTuple

SITE = "Sample Courier"
ADDRESS = "https://courier.example"
SECTIONS = ["Home", "World", "Money", "Culture", "Science", "Weather", "Training", "Testing", "Podcasts"]
PAGE_BYTES = (102_000, 148_000)


class Story(NamedTuple):
    title: str
    text: str
    data_type: str | None  # "Training" or "Testing"; None leaves the tag out
    label: str | None


def make_page(story: Story, rng: random.Random, size: int | None = None) -> str:
    """A page of about `size` bytes (by default 100 to 150 KB), or more if the story needs it."""
    tags = {"datatype": story.data_type, "label": story.label}
    title = html.escape(story.title)
    head = [
        "<!DOCTYPE html>",
        '<html lang="en-GB">',
        *(f"<{name}>{value}</{name}>" for name, value in tags.items() if value is not None),
        "<head>",
        '<meta charset="utf-8">',
        f"<title>{title} | {rng.choice(SECTIONS[:6])} News | {SITE}</title>",
        f'<meta property="og:title" content="{title}">',
    ]
    middle = [
        *(f'<script type="application/ld+json">{block}</script>' for block in _blocks(story, rng)),
        "</head>",
        "<body>",
        _icon("Open the menu"),
        '<form role="search"><label for="query">Search the site</label><input id="query"></form>',
        f"<h1>{title}</h1>",
        *(f"<p>{html.escape(paragraph)}</p>" for paragraph in story.text.split("\n")),
        _icon("Share this story"),
    ]
    foot = [
        '<label class="consent"><input type="checkbox"> Remember my choice</label>',
        f"<footer>© {SITE} – an invented site</footer>",
        "</body>",
        "</html>",
    ]
    room = (rng.randint(*PAGE_BYTES) if size is None else size) - _bytes(head + middle + foot)
    styles = _repeat(_style, rng, room // 3)
    links = _repeat(_link, rng, room - _bytes(styles))
    return "\n".join([*head, "<style>", *styles, "</style>", *middle, *links, *foot, ""])


def _blocks(story: Story, rng: random.Random) -> list[str]:
    """Three to seven JSON-LD blocks, in any order. On a third of pages, one of the others is invalid."""
    context = {"@context": "http://schema.org"}
    article = {
        **context,
        "@type": "NewsArticle",
        "headline": story.title,
        "articleBody": story.text,
        "mainEntityOfPage": {"@type": "WebPage", "url": f"{ADDRESS}/story/{rng.randrange(10**8)}"},
    }
    kinds = ["WebSite", "WebPage", "Organization", "BreadcrumbList", "ImageObject", "VideoObject"]
    others = [
        json.dumps({**context, "@type": kind, "name": SITE, "url": ADDRESS})
        for kind in rng.sample(kinds, rng.randint(2, 6))
    ]
    if rng.random() < 1 / 3:
        others[0] = others[0].replace(SITE, f'Watch: "{SITE}" live')
    blocks = [json.dumps(article).replace("/", "\\/"), *others]
    rng.shuffle(blocks)
    return blocks


def _icon(name: str) -> str:
    return f'<svg viewBox="0 0 24 24"><title>{name}</title><path d="M3 6h18M3 12h18M3 18h18"/></svg>'


def _style(rng: random.Random) -> str:
    name, colour = rng.getrandbits(20), rng.getrandbits(24)
    return f".card-{name:x} > .card-label {{ display: flex; margin: 0 auto; color: #{colour:06x}; }}"


def _link(rng: random.Random) -> str:
    section = rng.choice(SECTIONS)
    address = f"{ADDRESS}/{section.lower()}/{rng.randrange(10**8)}"
    return (
        f'<div class="card"><a href="{address}" aria-label="{section}" data-type="link">{section} ›</a></div>'
    )


def _repeat(make_line: Callable[[random.Random], str], rng: random.Random, room: int) -> list[str]:
    lines = []
    while room > 0:
        lines.append(make_line(rng))
        room -= _bytes(lines[-1:])
    return lines


def _bytes(lines: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
