"""The exception that commands turn into a line of text, and where an author's own code went wrong."""

import traceback
from pathlib import Path


class UserError(Exception):
    """Something that the person running fairmark can put right. The message says how."""


def last_place_in(error: BaseException, folder: Path) -> str:
    """`file:line` of the traceback's last frame in `folder`, other than in a library installed there."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_relative_to(folder)
    ]
    own = [frame for frame in frames if "site-packages" not in Path(frame.filename).relative_to(folder).parts]
    return f"{own[-1].filename}:{own[-1].lineno}" if own else ""
