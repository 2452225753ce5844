"""Answering the judge's questions about a submission."""

import contextlib
import enum
import importlib
import marshal
import mmap
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from ..wire import changes, codec
from ..wire.channel import Channel
from ..wire.limits import WireError, check_sizes
from ..wire.special import mask_of
from . import borrowed, errors, lines, special, standins
from .folder import Folder
from .reset import Resetter
from .streams import Capture

PROBES = "<probes>"  # the file name of their code
_CONTAINERS = (list, tuple, dict, set, frozenset)


class Server:
    """A request is `(operation, hold, *arguments)`. A reply has the fields of `worker_client.Reply`."""

    def __init__(self, folder: Folder, run_program: Callable[[list[str], bytes], Any]) -> None:
        self.folder = folder
        self.resetter = Resetter(folder)
        self.held: dict[int, Any] = {}
        self.borrowed: dict[int, Any] = {}  # the check's functions and iterators, by the judge's numbers
        self.numbers: dict[int, int] = {}  # those numbers, by `id`
        self.check_errors: dict[int, tuple[int, Exception]] = {}  # raised by those functions, by `id`
        self.batches = special.Batches()
        self.style: Any = "plain"
        self.out, self.err = Capture("stdout", 1), Capture("stderr", 2)
        self.reserve = mmap.mmap(-1, 4 << 20, access=mmap.ACCESS_COPY)  # room to report a MemoryError
        self.operations: dict[str, Callable[..., Any]] = {
            "install": self.install,
            "import": self.import_module,
            "compile": self.compile,
            "probes": self.probes,
            "call": _call,
            "getattr": getattr,
            "setattr": lambda owner, name, value: setattr(self.resetter.touch(owner, value), name, value),
            "delattr": lambda owner, name: delattr(self.resetter.touch(owner), name),
            "special": lambda name, *values: special.OPERATIONS[name](*values),
            "iterate": lambda value: list(value) if type(value) in _CONTAINERS else _Held(iter(value)),
            "take": self.batches.take,
            "exception": borrowed.exception,
            "helper": self.helper,
            "transparent": lambda: setattr(self, "style", "exact"),
            "same": lambda value: value,
            "isinstance": isinstance,
            "type_name": lambda value: type(value).__name__,
            "str": str,
            "stub": standins.Stub,
            "patch": self.patch,
            "remember": self.resetter.remember,
            "reset": self.reset,
            "write": folder.write,
            "read": folder.read,
            "remove": folder.remove,
            "listdir": folder.listdir,
            "run": run_program,
        }
        os.chdir(folder.work)
        sys.path.insert(0, folder.work)
        sys.argv = [""]
        os.environ.update(HOME=folder.home, TMPDIR=folder.home)
        tempfile.tempdir = folder.home

    def serve(self, channel: Channel) -> None:
        self.channel, self.pid = channel, os.getpid()
        # A thread may use the channel only while the judge is waiting for the answer to a request.
        self.turn = threading.RLock()
        self.turn.acquire()
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                self.answer(*self.receive())

    def receive(self) -> tuple[list[Any], codec.Decoder]:
        while True:
            request = codec.Decoder(self.referent)
            try:
                return request.decode(*self.channel.receive(capped=False), trusted=True), request
            except WireError as error:
                self.reply("unsendable", str(error))
            except MemoryError as error:
                self.reply("raised", self.describe(error))

    def answer(self, values: list[Any], request: codec.Decoder) -> None:
        operation, hold, *arguments = values
        place, before, turn = None, [], self.turn
        turn.release()
        try:
            before = list(map(changes.snapshot, request.mutables))
            if operation == "call":
                place = self.definition(arguments[0])
            kind, payload = "value", self.operations[operation](*arguments)
            if hold:
                payload = _Held(payload)
        except BaseException as error:
            own = self.check_errors.get(id(error))
            kind, payload = ("raised again", own[0]) if own else ("raised", self.describe(error))
        turn.acquire()
        self.reply(kind, payload, place, request, before)

    def reply(
        self, kind: str, payload: Any, place: Any = None, request: Any = None, before: Sequence[Any] = ()
    ) -> None:
        rest = (self.out.take(), self.err.take(), place)
        known, inputs = (request.mutables, request.leaves) if request else ((), None)
        try:
            changed = [
                (position, changes.contents(known[position]))
                for position, snapshot in enumerate(before)
                if changes.has_changed(known[position], snapshot)
            ]
            encoder = codec.Encoder(self.reference, self.style, known=known, inputs=inputs)
            message = encoder.encode(kind, payload, *rest, changed, lines.report())
            check_sizes(*codec.SIZES.unpack(message[0]))
        except MemoryError as error:
            message = codec.Encoder().encode("raised", self.describe(error), *rest, [])
        except Exception as error:
            why = str(error) if isinstance(error, WireError) else f"could not be copied ({error!r})"
            message = codec.Encoder().encode("unsendable", why, *rest, [])
        self.channel.send(message)

    def call_back(self, number: int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Have the judge run one of the check's functions, and answer whatever that asks meanwhile."""
        if os.getpid() != self.pid:
            raise RuntimeError("A function that the check passed in cannot be called from another process.")
        with self.turn:
            self.reply("call back", (number, args, kwargs))
            while (message := self.receive())[0][0] not in ("return", "raise"):
                self.answer(*message)
        operation, _, result, *description = message[0]
        if operation == "return":
            return result
        error = borrowed.exception(*description)
        self.check_errors[id(error)] = result, error
        raise error

    def referent(self, kind: str, number: Any, *description: Any) -> Any:
        """What the judge sent in place of an object that it could not copy."""
        if kind == "handle":
            return self.held[number]
        if kind == "named":
            return borrowed.named(number, *description)
        if number not in self.borrowed:
            make: Any = borrowed.function if kind == "function" else borrowed.iterator
            self.borrowed[number] = value = make(self.call_back, number, *description)
            self.numbers[id(value)] = number
        return self.borrowed[number]

    def reference(self, value: Any) -> tuple[Any, ...]:
        value = value.value if type(value) is _Held else value
        if id(value) in self.numbers:
            return "lent", self.numbers[id(value)]
        if self.style == "exact" and issubclass(type(value), type) and issubclass(value, Exception):
            return "exception", 0, value.__name__
        self.held[id(value)] = value
        kind: Any = type(value)
        name = kind.__name__
        description = f"{name}.{value.name}" if issubclass(kind, enum.Enum) else f"<{name} object>"
        is_exact = self.style == "exact"
        bases = (
            tuple((str(base.__module__), base.__qualname__) for base in kind.__mro__) if is_exact else None
        )
        return "handle", id(value), description, name, mask_of(kind), bases

    def definition(self, function: Any) -> tuple[str, int, str] | None:
        """Where it is written, if that is in the submission or in a file of probes."""
        function = function.__init__ if isinstance(function, type) else function  # type: ignore[misc]
        code = getattr(function, "__code__", None)
        if code is None or not code.co_filename.startswith((self.folder.work, PROBES)):
            return None
        return code.co_filename, code.co_firstlineno, code.co_name

    def describe(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, MemoryError):
            self.reserve.close()
        return errors.describe(error, self.folder.work)

    def install(self, files: Any) -> None:
        self.folder.install(files)
        if os.path.isdir(source := os.path.join(self.folder.work, "src")):
            sys.path.append(source)

    def import_module(self, name: str, file: str) -> ModuleType:
        own = os.path.join(self.folder.work, file)
        if file.startswith("src/") and sys.path[1] != (source := os.path.join(self.folder.work, "src")):
            sys.path.insert(1, source)  # ahead of any library of the same name
        if os.path.exists(own) and getattr(sys.modules.get(name), "__file__", None) != own:
            sys.modules.pop(name, None)  # a library of the same name, which the template imported
        return importlib.import_module(name)

    def compile(self, name: str) -> None:
        compile(self.folder.read(name), os.path.join(self.folder.work, name), "exec", dont_inherit=True)

    def probes(self, name: str, code: bytes) -> ModuleType:
        module = sys.modules[f"fairmark_{name}"] = ModuleType(f"fairmark_{name}")
        exec(self.resetter.watch(marshal.loads(code)), vars(module))
        return module

    def patch(self, target: str, value: Any) -> None:
        self.resetter.replace_in(standins.patch(target, value, self.folder.work), value)

    def helper(self, module: str, function: str, *arguments: Any) -> Any:
        """Calls a function in this package, whose module most workers never need."""
        self.resetter.forget()
        return getattr(importlib.import_module(f"{__package__}.{module}"), function)(*arguments)

    def reset(self) -> bool:
        """Drop all that the last check made. Says whether this process is now as good as a fresh worker."""
        for table in (self.held, self.borrowed, self.numbers, self.check_errors, self.batches.failures):
            table.clear()
        self.style = "plain"
        return self.resetter.reset()


def _call(function: Callable[..., Any], keywords: tuple[str, ...], *values: Any) -> Any:
    if not keywords:
        return function(*values)
    return function(*values[: -len(keywords)], **dict(zip(keywords, values[-len(keywords) :], strict=True)))


class _Held(codec.Foreign):
    """A value that is to cross as a handle although it could be copied."""

    def __init__(self, value: Any) -> None:
        self.value = value
