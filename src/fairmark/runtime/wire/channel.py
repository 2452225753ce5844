"""Messages over a socket or a pair of pipes."""

import contextlib
import socket
from typing import IO, Any

from . import codec
from .limits import check_sizes


class Channel:
    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.reader = reader
        self.writer = writer
        self.received = 0  # bytes, in all

    @staticmethod
    def over(connection: socket.socket) -> "Channel":
        return Channel(connection.makefile("rb"), connection.makefile("wb"))

    def send(self, message: list[Any]) -> None:
        self.writer.writelines(message)
        self.writer.flush()

    def receive(self, capped: bool = True) -> tuple[bytes, bytearray]:
        """The next header and body. Raises EOFError if the other end has gone."""
        header, body = codec.SIZES.unpack(self._read(codec.SIZES.size))
        if capped:
            check_sizes(header, body)
        self.received += header + body
        return self._read(header), bytearray(self._read(body)) if body else bytearray()

    def _read(self, size: int) -> bytes:
        data = self.reader.read(size)
        if len(data) < size:
            raise EOFError
        return data

    def close(self) -> None:
        self.reader.close()
        with contextlib.suppress(OSError):  # it may hold bytes for a peer that has gone
            self.writer.close()
