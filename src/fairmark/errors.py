"""The error that a course's own code raises to stop a command with a one-line message."""

from .runtime.errors import UserError

__all__ = ["UserError"]
