"""One conversation with a worker: requests out; values, handles and stand-in exceptions back."""

import reprlib
from collections import deque
from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal, NoReturn

import msgspec

from ..sandbox.hosts import Host
from ..verdicts import Place, Raised, Stop, StudentError, fail
from ..wire import codec
from ..wire.channel import Channel
from ..worker.serve import PROBES
from ..worker.streams import MAX_OUTPUT
from .exceptions import interpret
from .formatting import show_call


class Reply(msgspec.Struct, array_like=True):
    kind: Literal["value", "raised", "unsendable"]
    payload: Any
    out: str
    err: str
    place: Place | None


Call = tuple[str, tuple[Any, ...], dict[str, Any]]
CALLS_SHOWN = 3


class WorkerClient:
    def __init__(self, host: Host, channel: Channel) -> None:
        self.host = host
        self.channel = channel
        self.handles: dict[int, Handle] = {}
        self.stopped: Stop | None = None  # stays, so that a check cannot swallow it
        self.printed = ""  # standard output that the check has not read yet
        self.output = ""  # the start of both streams
        self.calls: deque[Call] = deque(maxlen=CALLS_SHOWN + 1)  # one more, until its reply says whose it is
        self.probe_calls: deque[Call] = deque(maxlen=CALLS_SHOWN)
        self.in_probe = False  # whether the last reply came from one
        self.places: deque[Place] = deque(maxlen=100)  # of the student's functions that were called last
        self.errors: deque[StudentError] = deque(maxlen=3)

    def ask(self, operation: str, *arguments: Any, hold: bool = False) -> Any:
        if self.stopped:
            raise self.stopped
        try:
            return self._exchange(operation, arguments, hold)
        except Stop as stop:
            self.stop(stop)

    def stop(self, stop: Stop) -> NoReturn:
        self.stopped = self.stopped or stop
        raise self.stopped from None

    def _exchange(self, operation: str, arguments: tuple[Any, ...], hold: bool) -> Any:
        try:
            request = codec.encode((operation, hold, arguments), self._number_of)
        except codec.WireError as error:
            raise Stop("error", f"The check passed a value that cannot be sent: {error}.") from None
        self.host.watchdog.waiting = True
        try:
            self.channel.send(request)
            message = self.channel.receive()
            self.host.watchdog.waiting = False
            reply = msgspec.convert(codec.decode(*message, self._handle), Reply)
            kind, payload, out, err, place = msgspec.structs.astuple(reply)
            raised = msgspec.convert(payload, Raised) if kind == "raised" else None
        except (EOFError, OSError):
            raise self.host.cause_of_death() from None
        except (codec.WireError, msgspec.ValidationError, UnicodeError):
            raise Stop("crashed", "Your code wrote to its connection to the checks.") from None
        finally:
            self.host.watchdog.waiting = False
        self.in_probe = bool(place and place[0] == PROBES)
        if place and not self.in_probe:
            self.places.append(place)
        if out or err:
            self.printed = (self.printed + out)[:MAX_OUTPUT]
            self.record_output(out + err)
        if kind == "unsendable":
            raise Stop("failed", f"The result cannot be examined: {str(payload)[:200]}.")
        if raised:
            self.throw(raised)
        return payload

    def record_output(self, text: str) -> None:
        self.output += text[: 4000 - len(self.output)]

    def throw(self, raised: Raised) -> NoReturn:
        """Raise what an exception in the student's code means for the check."""
        error = interpret(raised, self.host.watchdog.limits)
        if isinstance(error, Stop):
            self.stop(error)
        self.errors.append(error)
        raise error

    def _handle(self, number: int, description: str) -> "Handle":
        if number not in self.handles:
            self.handles[number] = Handle(self, number, description[:80])
        return self.handles[number]

    def _number_of(self, value: Any) -> tuple[int, str]:
        if not isinstance(value, Handle) or value._fairmark[0] is not self:
            raise codec.WireError(f"{reprlib.repr(value)} exists only in the judge, or in another check")
        return value._fairmark[1], ""

    def call(self, function: "Handle", args: tuple[Any, ...], kwargs: dict[str, Any], hold: bool) -> Any:
        if not (isinstance(function, Handle) and function._fairmark_name):
            return self.ask("call", function, args, kwargs, hold=hold)
        self.calls.append((function._fairmark_name, args, kwargs))
        self.in_probe = False
        try:
            return self.ask("call", function, args, kwargs, hold=hold)
        finally:
            if self.in_probe:
                self.probe_calls.append(self.calls.pop())

    def tried(self) -> str:
        """The last calls of the student's code. Those of probes mean less to a student, and come second."""
        shown = [show_call(*call) for call in self.calls or self.probe_calls]
        return "\n".join([text for text, _ in groupby(shown)][-CALLS_SHOWN:])


class Handle:
    """An object that stays in the worker. `==`, `bool`, `repr` and `__array__` never reach it."""

    __slots__ = ("_fairmark", "_fairmark_name")
    _fairmark: tuple[WorkerClient, int, str]
    _fairmark_name: str  # the attribute that it was fetched as

    def __init__(self, worker: WorkerClient, number: int, description: str) -> None:
        object.__setattr__(self, "_fairmark", (worker, number, description))
        object.__setattr__(self, "_fairmark_name", "")

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__array", "_fairmark", "_repr_")) or name in _PROBED_BY_LIBRARIES:
            raise AttributeError(name)
        value = self._fairmark[0].ask("getattr", self, name)
        if isinstance(value, Handle):
            object.__setattr__(value, "_fairmark_name", name)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        self._fairmark[0].ask("setattr", self, name, value)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._fairmark[0].call(self, args, kwargs, hold=False)

    def __getitem__(self, key: Any) -> Any:
        return self._fairmark[0].ask("getitem", self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._fairmark[0].ask("setitem", self, key, value)

    def __len__(self) -> int:
        return int(self._fairmark[0].ask("len", self))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fairmark[0].ask("list", self))

    def __bool__(self) -> bool:
        fail(f"Expected True or False, but got {self!r}.")

    def __repr__(self) -> str:
        return self._fairmark[2]


# pytest and Hypothesis look for these when they print a value.
_PROBED_BY_LIBRARIES = {"_fields", "__dataclass_fields__", "__attrs_attrs__", "__deepcopy__", "__wrapped__"}
