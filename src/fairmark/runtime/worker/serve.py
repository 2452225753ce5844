"""Answering the judge's questions about a submission."""

import contextlib
import enum
import importlib
import marshal
import mmap
import operator
import os
import sys
import tempfile
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ..wire import codec
from ..wire.channel import Channel
from . import errors, standins
from .folder import Folder
from .streams import Capture

PROBES = "<probes>"  # the file name of their code


class Server:
    """A request is `(operation, hold, arguments)`; a reply is `(kind, payload, stdout, stderr, place)`."""

    def __init__(self, folder: Folder, run_program: Callable[[list[str], bytes], Any]) -> None:
        self.folder = folder
        self.held: dict[int, Any] = {}
        self.out, self.err = Capture("stdout", 1), Capture("stderr", 2)
        self.reserve = mmap.mmap(-1, 4 << 20, access=mmap.ACCESS_COPY)  # room to report a MemoryError
        self.operations: dict[str, Callable[..., Any]] = {
            "install": folder.install,
            "import": self.import_module,
            "compile": self.compile,
            "probes": self.probes,
            "call": lambda function, args, kwargs: function(*args, **kwargs),
            "getattr": getattr,
            "setattr": setattr,
            "getitem": operator.getitem,
            "setitem": operator.setitem,
            "len": len,
            "list": list,
            "same": lambda value: value,
            "isinstance": isinstance,
            "type_name": lambda value: type(value).__name__,
            "str": str,
            "stub": standins.Stub,
            "patch": lambda target, value: standins.patch(target, value, folder.work),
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
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                channel.send(self.answer(*channel.receive(capped=False)))

    def answer(self, header: bytes, body: bytearray) -> list[Any]:
        place = None
        try:
            operation, hold, arguments = codec.decode(header, body, lambda number, _: self.held[number])
            if operation == "call":
                place = self.definition(arguments[0])
            kind, payload = "value", self.operations[operation](*arguments)
            if hold:
                payload = _Held(payload)
        except BaseException as error:
            kind, payload = "raised", self.describe(error)
        rest = (self.out.take(), self.err.take(), place)
        try:
            message = codec.encode((kind, payload, *rest), self.hold)
            codec.check_sizes(*codec.SIZES.unpack(message[0]))
        except MemoryError as error:
            return codec.encode(("raised", self.describe(error), *rest))
        except Exception as error:
            return codec.encode(("unsendable", str(error), *rest))
        return message

    def hold(self, value: Any) -> tuple[int, str]:
        value = value.value if isinstance(value, _Held) else value
        self.held[id(value)] = value
        name = type(value).__name__
        return id(value), f"{name}.{value.name}" if isinstance(value, enum.Enum) else f"<{name} object>"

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

    def import_module(self, name: str, file: str) -> ModuleType:
        own = os.path.join(self.folder.work, file)
        if os.path.exists(own) and getattr(sys.modules.get(name), "__file__", None) != own:
            sys.modules.pop(name, None)  # a library of the same name, which the template imported
        return importlib.import_module(name)

    def compile(self, name: str) -> None:
        compile(self.folder.read(name), os.path.join(self.folder.work, name), "exec", dont_inherit=True)

    def probes(self, name: str, code: bytes) -> ModuleType:
        module = sys.modules[f"fairmark_{name}"] = ModuleType(f"fairmark_{name}")
        exec(marshal.loads(code), vars(module))
        return module


class _Held:
    """A value that is to cross as a handle although it could be copied."""

    def __init__(self, value: Any) -> None:
        self.value = value
