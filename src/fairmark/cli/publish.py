"""`fairmark publish`"""

from .options import MarkedFolder


def publish(marked: MarkedFolder) -> None:
    """Take in the markers' sheets, and bring marks.csv, the feedback and the report up to date.

    It marks nothing, so it needs neither the download nor the course.

    Example: fairmark publish marked
    """
    from ..pipeline import terminal
    from ..pipeline.update import update

    with update(marked) as summary:
        terminal.show(summary, marked)
