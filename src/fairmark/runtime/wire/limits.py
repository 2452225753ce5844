"""The caps on a message, and the errors that encoding and decoding raise."""

import math
from typing import Any

MAX_HEADER = 64 << 20
MAX_BODY = 1 << 30
MAX_DEPTH = 200
MAX_IMPLIED = 1 << 24  # items that a value may stand for without taking room in the message, as a range does


class WireError(Exception):
    """A value that cannot be sent, or bytes that are not a value."""


class BuildError(WireError):
    """A well-formed message from whose parts a library would not build the value."""


def need(condition: Any, what: str) -> None:
    """Refuse a message unless `condition` holds. `what` is the thing that it claimed to hold."""
    if not condition:
        raise WireError(f"malformed message (not {what})")


def check_sizes(header: int, body: int) -> None:
    if header > MAX_HEADER or body > MAX_BODY:
        raise WireError(f"is over {MAX_HEADER >> 20} MB of text or {MAX_BODY >> 20} MB of arrays")


def checked_shape(sides: Any) -> tuple[int, ...]:
    """An empty array takes no bytes however long its other sides are, so they have a cap of their own."""
    need(type(sides) is tuple and len(sides) <= 32, "a shape")
    need(all(type(side) is int and side >= 0 for side in sides), "a shape")
    need(math.prod(filter(None, sides)) <= (MAX_BODY if all(sides) else 1 << 22), "a shape that fits")
    return sides
