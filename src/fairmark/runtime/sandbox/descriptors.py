"""A file descriptor as a context manager."""

import contextlib
import os
from collections.abc import Iterator


@contextlib.contextmanager
def closing_descriptor(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)
