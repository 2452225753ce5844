"""One conversation with a worker: requests out; values, handles and stand-in exceptions back."""

import contextlib
from collections import deque
from itertools import groupby
from typing import Any, Literal, NoReturn

import msgspec

from ..sandbox.hosts import Host
from ..verdicts import Place, Raised, Stop, StudentError, exception_class
from ..wire import changes, codec
from ..wire.channel import Channel
from ..wire.limits import BuildError, WireError, need
from ..worker.lines import MAX_REPORT
from ..worker.serve import PROBES
from ..worker.streams import MAX_OUTPUT
from .exceptions import interpret
from .formatting import show_call
from .handles import Handle, describe_exception, is_handle, make_handle
from .lending import Lent


class Reply(msgspec.Struct, array_like=True):
    kind: Literal["value", "raised", "raised again", "call back", "unsendable"]
    payload: Any
    out: str
    err: str
    place: Place | None
    changed: list[tuple[int, Any]]  # the arguments that were changed in place: position and new contents
    lines: str = ""  # those of the student's code that have just run for the first time in this check


Call = tuple[str, tuple[Any, ...], dict[str, Any]]
CALLS_SHOWN = 3
MAX_NESTING = 80  # of calls to a check's function that calls the student's code in turn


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
        self.lines = ""
        self.must_restart_lines = False
        self.errors: deque[StudentError] = deque(maxlen=3)
        self.lent = Lent()
        self.own_errors: list[Exception] = []  # raised by the check's functions, into the student's code
        self.nesting = 0
        self.is_mid_call = False  # whether the worker is waiting for one of the check's functions
        self.on_print: Any = None  # told what the student's code prints, on each stream
        self.shows_changes = True  # whether an argument that is changed in place changes in the check too
        self.originals: dict[int, tuple[Any, Any]] = {}  # each such argument, and what it first held
        self.is_transparent = self.is_trying_decoy = False

    def ask(self, operation: str, *arguments: Any, hold: bool = False, track: bool = False) -> Any:
        """With `hold`, the answer is a handle. With `track`, changes to the arguments come back."""
        if self.stopped:
            raise self.stopped
        try:
            if self.must_restart_lines:
                self.must_restart_lines = False
                self._converse("restart lines", (), False, False)
            return self._converse(operation, arguments, hold, track and self.shows_changes)
        except Stop as stop:
            self.stop(stop)

    def take_lines(self) -> str:
        """The lines that ran in the check that has ended. If the worker serves another, it starts afresh."""
        report, self.lines, self.must_restart_lines = self.lines, "", True
        return report

    def stop(self, stop: Stop) -> NoReturn:
        self.stopped = self.stopped or stop
        raise self.stopped from None

    def cannot_cross(self, what: str, why: Any) -> NoReturn:
        self.stop(Stop("error", f"{what} cannot cross between the check and the student's code: it {why}."))

    def _converse(self, operation: str, arguments: tuple[Any, ...], hold: bool, track: bool) -> Any:
        request = codec.Encoder(self._reference, "request", track)
        reply = self._exchange(self._encode(request, operation, hold, *arguments), request)
        while reply.kind == "call back":
            reply = self._exchange(self._call_back(reply.payload), request)
        if reply.kind == "unsendable":
            self.cannot_cross("A value", str(reply.payload)[:300])
        if reply.kind == "raised again":
            raise reply.payload
        if reply.kind == "raised":
            self.throw(reply.payload)
        return reply.payload

    def _encode(self, encoder: codec.Encoder, *values: Any) -> list[Any]:
        try:
            return encoder.encode(*values)
        except WireError as error:
            self.cannot_cross("A value that the check passed", error)

    def _exchange(self, message: list[Any], request: codec.Encoder) -> Reply:
        self.host.watchdog.requests += 1
        self.host.watchdog.waiting = True
        try:
            self.channel.send(message)
            received = self.channel.receive()
            self.host.watchdog.waiting = False
            reply = self._read(received, request)
        except (EOFError, OSError):
            raise self.host.cause_of_death() from None
        except BuildError as error:
            self.cannot_cross("A value", error)
        except (WireError, msgspec.ValidationError, UnicodeError):
            raise Stop("crashed", "Your code wrote to its connection to the checks.") from None
        finally:
            self.host.watchdog.waiting = False
        self.in_probe = bool(reply.place and reply.place[0] == PROBES)
        if reply.lines:
            self.lines += reply.lines[: MAX_REPORT - len(self.lines)]
        if reply.out or reply.err:
            self.printed = (self.printed + reply.out)[:MAX_OUTPUT]
            self.record_output(reply.out + reply.err)
            if self.on_print and not self.is_trying_decoy:
                self.on_print(reply.out, reply.err)
        return reply

    def _read(self, received: tuple[bytes, bytearray], request: codec.Encoder) -> Reply:
        """The reply, with all that it claims validated, and the changes to the arguments made."""
        decoder = codec.Decoder(self._referent, request.mutables, request.leaves)
        reply = msgspec.convert(decoder.decode(*received), Reply)
        if reply.kind == "raised":
            reply.payload = msgspec.convert(reply.payload, Raised)
        elif reply.kind == "raised again":
            need(type(reply.payload) is int and 0 <= reply.payload < len(self.own_errors), "an exception")
            reply.payload = self.own_errors[reply.payload]
        elif reply.kind == "call back":
            number, args, kwargs = msgspec.convert(reply.payload, tuple[int, list[Any], dict[str, Any]])
            reply.payload = self.lent.function(number), args, kwargs
        for position, new in reply.changed:
            need(0 <= position < len(request.mutables), "an argument")
            self._change(request.mutables[position], new)
        return reply

    def _change(self, argument: Any, new: Any) -> None:
        if id(argument) not in self.originals:
            self.originals[id(argument)] = argument, changes.contents(argument)
        try:
            changes.overwrite(argument, new)
        except WireError:
            raise
        except Exception as error:
            raise BuildError(f"was changed in place in a way that cannot be repeated ({error})") from None

    def undo_changes(self) -> None:
        """Put the check's arguments back as they were: it may keep them for the next student."""
        while self.originals:
            changes.overwrite(*self.originals.popitem()[1])

    def _call_back(self, call: tuple[Any, list[Any], dict[str, Any]]) -> list[Any]:
        """Run one of the check's own functions for the worker, and give the message that answers it."""
        function, args, kwargs = call
        if self.nesting >= MAX_NESTING:
            self.cannot_cross("A call of the check's function", f"is nested over {MAX_NESTING} deep")
        self.nesting += 1
        self.is_mid_call = True
        try:
            answer: tuple[Any, ...] = "return", False, function(*args, **kwargs)
        except Exception as error:
            answer = "raise", False, len(self.own_errors), *describe_exception(error)
            self.own_errors.append(error)
        except BaseException as error:  # the worker is left waiting, so it can be asked nothing more
            self.stopped = self.stopped or (error if isinstance(error, Stop) else Stop("failed", str(error)))
            raise
        finally:
            self.nesting -= 1
        if self.stopped:
            raise self.stopped
        self.is_mid_call = self.nesting > 0
        return self._encode(codec.Encoder(self._reference, "request"), *answer)

    def record_output(self, text: str) -> None:
        self.output += text[: 4000 - len(self.output)]

    def throw(self, raised: Raised) -> NoReturn:
        """Raise what an exception in the student's code means for the check."""
        error = interpret(raised, self.host.watchdog.limits, self.is_transparent)
        if self.is_trying_decoy and getattr(error, "outcome", "not_attempted") == "not_attempted":
            raise TypeError("The object refuses the decoy.")  # which says nothing of the student's work
        if isinstance(error, Stop):
            self.stop(error)
        self.errors.append(error)
        raise error

    def _referent(self, kind: str, number: int, *description: Any) -> Any:
        """What the worker sent in place of an object that it could not copy."""
        if kind == "lent":
            return self.lent[number]
        if kind == "exception":
            return exception_class(description[0][:80])
        if number not in self.handles:
            self.handles[number] = make_handle(self, number, *description)
        return self.handles[number]

    def _reference(self, value: Any) -> tuple[Any, ...]:
        if not is_handle(value):
            return self.lent.reference(value)
        if value._fairmark.worker is not self:
            raise WireError(f"is {value._fairmark.description}, from another check")
        return "handle", value._fairmark.number

    def can_send(self, value: Any) -> bool:
        with contextlib.suppress(WireError):
            return bool(codec.Encoder(self._reference, "request").encode(value))
        return False

    def call(self, function: Handle, args: tuple[Any, ...], kwargs: dict[str, Any], hold: bool) -> Any:
        name = function._fairmark.name if is_handle(function) else ""
        if name:
            self.calls.append((name, args, kwargs))
        self.in_probe = False
        try:
            return self.ask("call", function, tuple(kwargs), *args, *kwargs.values(), hold=hold, track=True)
        finally:
            if name and self.in_probe and self.calls:
                self.probe_calls.append(self.calls.pop())

    def tried(self) -> str:
        """The last calls of the student's code. Those of probes mean less to a student, and come second."""
        self.undo_changes()  # the check has ended, and the arguments are shown as they were passed
        shown = [show_call(*call) for call in self.calls or self.probe_calls]
        return "\n".join([text for text, _ in groupby(shown)][-CALLS_SHOWN:])
