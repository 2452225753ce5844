"""From what an instructor downloads to each student's code and report."""

from .download import Download, Entry, open_download
from .submission import Handed, load_submission

__all__ = ["Download", "Entry", "Handed", "load_submission", "open_download"]
