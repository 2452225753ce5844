"""Standard output and error, kept in memory up to a cap."""

import contextlib
import io
import sys
from typing import Any

MAX_OUTPUT = 1 << 20


class Capture(io.RawIOBase):
    def __init__(self, name: str, descriptor: int) -> None:
        self.stream_name = name
        self.descriptor = descriptor
        self.kept = bytearray()
        self.stream = io.TextIOWrapper(io.BufferedWriter(self), "utf-8", "backslashreplace", newline="\n")
        setattr(sys, name, self.stream)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor

    def write(self, data: Any) -> int:
        self.kept += data[: MAX_OUTPUT - len(self.kept)]
        return len(data)

    def take(self) -> str:
        for stream in (self.stream, getattr(sys, self.stream_name)):  # a student may have rewrapped it
            with contextlib.suppress(Exception):
                stream.flush()
        text = self.kept.decode("utf-8", "replace")
        self.kept.clear()
        return text
