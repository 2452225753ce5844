"""From what an instructor downloads to each student's code and report."""

from .download import ClassDownload, Entry, open_download
from .omissions import HandedOut
from .submission import Submission, load_submission

__all__ = ["ClassDownload", "Entry", "HandedOut", "Submission", "load_submission", "open_download"]
