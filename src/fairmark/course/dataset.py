"""The type of the `data` fixture, for annotations in a course's own code."""

from ..runtime.dataset import DataSet

__all__ = ["DataSet"]
