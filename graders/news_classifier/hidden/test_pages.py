"""Task 3, on pages with everything that a news site puts around a story."""

from fairmark import check, expect_equal

from ..public.test_pages import data_type_of, label_of
from ..public.tools import pick, shown, shuffled
from .stories import held_out, saved_page


def page_with(data, rng, seed, data_type, label):
    """A page with these tags, or without one that is None. Its text mentions both types and a label."""
    (story,) = pick(rng, held_out(data), 1)
    text = f"{story.text}\nTraining ended, and Testing began, under the label 7."
    return saved_page(story._replace(text=text, data_type=data_type, label=label), seed)


@check(
    "3.1",
    weight=5,
    after=["reads_data_type", "no_data_type"],
    hint="Only the <datatype> tag decides the type. Its words can stand elsewhere on a page too.",
)
def test_data_type_of_saved_pages(student, data, marking, rng, seed):
    """get_data_type is not misled by the rest of a saved page"""
    tags = [("Training", "3"), ("Training", None), ("Testing", "1"), ("Testing", None)]
    if "no_data_type" not in marking.failed_earlier:
        tags += [(None, "2"), (None, None)]
    for data_type, label in shuffled(rng, tags):
        got = data_type_of(student, page_with(data, rng, seed, data_type, label))
        wanted = data_type or "Testing"
        if got != wanted or "reads_data_type" not in marking.failed_earlier:  # the bare text is charged there
            expect_equal(got, shown(wanted.upper()), f"the data type of a page whose tag is {data_type}")


@check("3.2", weight=3, hint="A label can be of any length, and ends at the first </label> after it.")
def test_label_of_saved_pages(student, data, rng, seed):
    """get_label reads the whole tag of a saved page"""
    for data_type, digits in shuffled(rng, [("Training", 1), ("Testing", 2), (None, 3)]):
        label = str(rng.integers(10 ** (digits - 1), 10**digits))
        got = label_of(student, page_with(data, rng, seed, data_type, label))
        expect_equal(str(got), label, "the label")  # that it is a string has a check of its own


@check(
    "3.2",
    weight=2,
    hint='A page without <label> gives "-1", whatever its type, and even if a form has <label for="...">.',
)
def test_saved_pages_without_label(student, data, rng, seed):
    """get_label is not misled by a saved page without the tag"""
    untagged = str(label_of(student, "<html></html>"))  # whether this is "-1" has a check of its own
    for data_type in (None, "Testing", "Training"):
        expect_equal(
            str(label_of(student, page_with(data, rng, seed, data_type, None))), untagged, "the label"
        )
