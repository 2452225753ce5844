"""Task 3, on pages with everything that a news site puts around a story."""

from fairmark import check

from ..public.test_pages import NO_LABEL, NO_TYPE, expect_label, expect_type
from ..public.tools import TESTING, TRAINING, pick, shuffled
from .stories import dress, held_out


def pages(data, rng, tags):
    """A page for each (data type, label), in any order. Each mentions both types in its text."""
    for story, (data_type, label) in zip(
        pick(rng, held_out(data) * len(tags), len(tags)), shuffled(rng, tags), strict=True
    ):
        text = f"{story.text}\nTraining ended, and Testing began, under the label 7."
        yield dress(story._replace(text=text, data_type=data_type, label=label), rng), data_type, label


@check(
    "3.1",
    weight=3,
    hint="Return the DataType that the tag names. The same words can stand elsewhere on a page.",
)
def test_data_type_of_saved_pages(student, data, rng):
    """get_data_type reads the tag of saved pages"""
    tags = [(data_type, label) for data_type in ("Training", "Testing") for label in ("1", "3", None)]
    for html_code, data_type, _ in pages(data, rng, tags):
        expect_type(student, html_code, data_type.upper(), f"the type {data_type}")


@check("3.1", weight=2, hint=f"{NO_TYPE} Nothing else on the page decides the type.")
def test_saved_pages_without_data_type(student, data, rng):
    """get_data_type tells saved pages without the tag from those with it"""
    for html_code, data_type, _ in pages(data, rng, [(None, None), (None, "2"), ("Training", "2")]):
        expect_type(student, html_code, TRAINING if data_type else TESTING, f"the type {data_type}")


@check("3.2", weight=3, hint="A label is a string of any length, and ends at the first </label> after it.")
def test_label_of_saved_pages(student, data, rng):
    """get_label reads the tag of saved pages"""
    labels = [str(rng.integers(low, high)) for low, high in [(1, 3), (3, 10), (10, 100), (100, 1000)]]
    for html_code, _, label in pages(
        data, rng, list(zip(["Training", "Testing", None, "Training"], labels, strict=True))
    ):
        expect_label(student, html_code, label, f"the label {label}")


@check("3.2", weight=2, hint=f'{NO_LABEL} The <label for="..."> of a form is not that tag.')
def test_saved_pages_without_label(student, data, rng):
    """get_label tells saved pages without the tag from those with it"""
    tags = [(None, None), ("Testing", None), ("Training", None), ("Training", str(rng.integers(3, 10)))]
    for html_code, _, label in pages(data, rng, tags):
        expect_label(student, html_code, label or "-1", f"the label {label}")
