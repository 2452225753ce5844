"""The held-out stories, and pages made from them."""

import json
import random
from functools import cache

from resources.news_classifier_pages import Story, make_page

PAGE_BYTES = 8000  # enough for every trait of a full page, and quick to send


@cache
def held_out(data):
    return [Story(*row) for row in json.loads((data.hidden / "stories.json").read_bytes())]


@cache
def saved_page(story, seed):
    return make_page(story, random.Random(f"{seed} {story}"), PAGE_BYTES)
