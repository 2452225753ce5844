"""Tries a constructor, getter or setter without relying on the others, or on the names of attributes."""

from typing import NamedTuple

from fairmark import expect_equal, fail

from .tools import TESTING, TRAINING, invent_titles, invent_vectors, invent_words, shuffled


class Field(NamedTuple):
    first: object  # what the constructor is given
    second: object  # what the setter is given


def glove_case(student, rng):
    """The class, and values for its fields in the constructor's order."""
    kind = student.module("glove").Glove
    vectors = map(student.module("vector").Vector, invent_vectors(rng, 2, width=3))
    return kind, {"vocabulary": Field(*invent_words(rng, 2)), "vector": Field(*vectors)}


def news_case(student, rng, kind=None):
    module = student.module("news_articles")
    types = [module.DataType[name] for name in shuffled(rng, [TRAINING, TESTING])]
    return module.NewsArticles if kind is None else kind, {
        "news_title": Field(*invent_titles(rng, 2)),
        "news_content": Field(*(f"{title}, they said." for title in invent_titles(rng, 2))),
        "news_type": Field(*types),
        "news_label": Field(*map(str, rng.choice(range(1, 1000), 2, replace=False))),
    }


def untidy(case):
    """The case, with spaces and capitals that a constructor must leave alone."""
    kind, fields = case
    return kind, {
        name: field._replace(second=f" {field.second}\tX ") if isinstance(field.second, str) else field
        for name, field in fields.items()
    }


def two_objects(kind, fields):
    """Two, with different values, so that whatever they wrongly share shows."""
    return [
        (kind(*values), dict(zip(fields, values, strict=True)))
        for values in zip(*fields.values(), strict=True)
    ]


def holds(student, instance, name, value):
    probes = student.probes()
    held, wanted = probes.attributes(instance), probes.plain(value)
    if name in held:
        return isinstance(held[name], str) and held[name] == wanted
    found = [text for text in held.values() if isinstance(text, str)]
    if wanted in found:
        return True
    got = probes.attempt(getattr(instance, f"get_{name}"))
    return isinstance(got, str) and got == wanted


def expect_held(student, instance, values, when):
    for name, value in values.items():
        if not holds(student, instance, name, value):
            wanted, held = student.probes().plain(value), student.probes().attributes(instance)
            fail(f"{when}, expected the object to hold {wanted!r} as its {name}, but it holds {held!r:.400}.")


def try_constructor(student, case):
    for instance, values in two_objects(*case):
        expect_held(student, instance, values, "After the constructor")


def try_getter(student, case, name):
    plain = student.probes().plain
    for instance, values in two_objects(*case):
        expect_equal(
            plain(getattr(instance, f"get_{name}")()), plain(values[name]), f"what get_{name} returns"
        )


def try_setter(student, case, name):
    objects = two_objects(*case)
    for (instance, values), new in zip(objects, reversed(case[1][name]), strict=True):
        getattr(instance, f"set_{name}")(new)
        expect_held(student, instance, values | {name: new}, f"After set_{name}")
        if holds(student, instance, name, values[name]):
            held = student.probes().attributes(instance)
            fail(f"After set_{name}, the object still holds its old {name}: {held!r:.400}.")
