"""A student's running Jupyter kernel in the place of a worker, as the judge sees it."""

import os

from ..rubric import Limits
from ..sandbox.hosts import Host
from ..sandbox.meter import TreeMeter
from ..sandbox.watchdog import Watchdog
from ..verdicts import Stop
from ..wire import codec
from ..wire.channel import Channel
from .client import Connection

SERVE = "serve"  # asks the kernel to answer a check's requests, until END
END = codec.SIZES.pack(0, 0)


class SharedChannel(Channel):
    """One check's conversation, over the connection between the kernel and the judge, which stays open."""

    has_ended = False

    def send(self, message: list[object]) -> None:
        if self.has_ended:
            raise EOFError
        super().send(message)

    def receive(self, capped: bool = True) -> tuple[bytes, bytearray]:
        if not self.has_ended and (message := super().receive(capped))[0]:
            return message
        self.has_ended = True
        raise EOFError

    def close(self) -> None:
        if not self.has_ended:
            self.send([END])
            self.has_ended = True


class KernelHost(Host):
    """It has no limits: the student is there to interrupt it."""

    def __init__(self, connection: Connection, limits: Limits) -> None:
        connection.send(SERVE)
        self.work = connection.receive()
        self.channel = SharedChannel(connection.reader, connection.writer)
        self.meter = TreeMeter(os.getppid())
        self.watchdog = Watchdog(self.meter, limits, self.stop)

    def cause_of_death(self) -> Stop:
        return Stop("crashed", "The kernel stopped answering.")

    def close(self) -> None:
        self.channel.close()
