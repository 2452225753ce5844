"""Describes an exception in a submission's code as plain data, for the judge."""

import errno
import opcode
import re
import traceback
from types import TracebackType
from typing import Any


def describe(error: BaseException, folder: str) -> dict[str, Any]:
    """The fields of `verdicts.Raised`. `folder` holds the submission's code."""
    steps = traceback.walk_tb(error.__traceback__)
    frames = [(frame.f_code.co_filename, line or 0, frame.f_code.co_name) for frame, line in steps]
    source = _file_of_raise_statement(error.__traceback__)
    traceback.clear_frames(error.__traceback__)
    try:
        message = str(error)[:4000]
    except Exception:
        message = ""
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 0, ""))
        message = error.msg
    no_memory = isinstance(error, OSError) and error.errno == errno.ENOMEM
    library = re.search(r"(?:site|dist)-packages[/\\](\w+)", source)
    return {
        "names": ["MemoryError"] if no_memory else [kind.__name__ for kind in type(error).__mro__],
        "message": message,
        "frames": [frame for frame in frames if frame[0].startswith(folder)][-4:],
        "by_student": source.startswith(folder),
        "library": library[1] if library else "",
        "module": str(error.name or "")[:200] if isinstance(error, ModuleNotFoundError) else "",
        "errno": _system_error_number(error),
    }


def _file_of_raise_statement(trace: TracebackType | None) -> str:
    """Empty if no `raise` statement began the traceback, as when compiled code fails."""
    while trace and trace.tb_next:
        trace = trace.tb_next
    if not trace:
        return ""
    code = trace.tb_frame.f_code
    is_raise = code.co_code[trace.tb_lasti : trace.tb_lasti + 1] == bytes([opcode.opmap["RAISE_VARARGS"]])
    return code.co_filename if is_raise else ""


def _system_error_number(error: BaseException | None) -> int:
    """Of the exception, or of one of the few that led to it."""
    for _ in range(8):
        if isinstance(error, OSError) and error.errno in errno.errorcode:
            return int(error.errno or 0)
        error = None if error is None else error.__cause__ or error.__context__
    return 0
