"""Describes an exception in a submission's code as plain data, for the judge."""

import errno
import traceback
from typing import Any


def describe(error: BaseException, folder: str) -> dict[str, Any]:
    """The fields of `verdicts.Raised`. `folder` holds the submission's code."""
    steps = traceback.walk_tb(error.__traceback__)
    frames = [(frame.f_code.co_filename, line or 0, frame.f_code.co_name) for frame, line in steps]
    traceback.clear_frames(error.__traceback__)
    try:
        message = str(error)[:4000]
    except Exception:
        message = ""
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 0, ""))
        message = error.msg
    no_memory = isinstance(error, OSError) and error.errno == errno.ENOMEM
    names = ["MemoryError"] if no_memory else [kind.__name__ for kind in type(error).__mro__]
    own = [frame for frame in frames if frame[0].startswith(folder)]
    return {"names": names, "message": message, "frames": own[-4:]}
