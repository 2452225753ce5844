"""Data sets: the generated sample, and folders prepared from real data."""

from ..runtime.errors import UserError


class MissingSource(UserError):
    """An assignment needs real data that was not supplied. Other assignments can still be prepared."""
