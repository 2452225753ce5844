"""Tries a constructor, getter or setter without relying on the others, or on the names of attributes.

`fields` gives two values for each of the constructor's arguments, in order. Two objects are made from them,
so that whatever they wrongly share shows.
"""

from fairmark import expect_equal, fail


def glove_fields(student):
    vector = student.module("vector").Vector
    return {"vocabulary": ("harbour", "lantern"), "vector": (vector([0.5, -1, 2]), vector([3, 0.25, -4]))}


def news_fields(student):
    data_type = student.module("news_articles").DataType
    return {
        "news_title": ("Rates stay put", "Late goal wins cup"),
        "news_content": ("The bank did nothing, again.", "It rained, they said."),
        "news_type": (data_type.TRAINING, data_type.TESTING),
        "news_label": ("12", "-1"),
    }


def two_objects(kind, fields):
    """Each object, with the values that it was given by their names."""
    return [
        (kind(*values), dict(zip(fields, values, strict=True)))
        for values in zip(*fields.values(), strict=True)
    ]


def expect_held(student, instance, values, when):
    for name, wanted in student.probes().not_held(instance, values).items():
        held = student.probes().attributes(instance)
        fail(f"{when}, expected the object to hold {wanted!r} as its {name}, but it holds {held!r:.400}.")


def expect_constructor(student, kind, fields):
    for instance, values in two_objects(kind, fields):
        expect_held(student, instance, values, "After the constructor")


def expect_getter(student, kind, fields, name):
    plain = student.probes().plain
    for instance, values in two_objects(kind, fields):
        got = getattr(instance, f"get_{name}")()
        expect_equal(plain(got), plain(values[name]), f"what get_{name} returns")


def expect_setter(student, kind, fields, name):
    for (instance, values), new in zip(two_objects(kind, fields), reversed(fields[name]), strict=True):
        getattr(instance, f"set_{name}")(new)
        expect_held(student, instance, values | {name: new}, f"After set_{name}")
        if not student.probes().not_held(instance, {name: values[name]}, ask_getters=False):
            held = student.probes().attributes(instance)
            fail(f"After set_{name}, the object still holds its old {name}: {held!r:.400}.")
