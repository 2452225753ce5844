"""Values as a failure message shows them."""

import reprlib
import sys
from typing import Any


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 4
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = 10
        self.maxstring = self.maxother = 200

    def repr_ndarray(self, array: Any, level: int) -> str:
        if array.size > 24 or array.dtype.kind == "O":
            return f"<{array.dtype} array of shape {array.shape}>"
        text = sys.modules["numpy"].array2string(array, precision=5, separator=", ")
        return f"array({' '.join(text.split())[:400]})"

    def repr_Tensor(self, tensor: Any, level: int) -> str:
        return self.repr_ndarray(tensor.numpy(force=True), level).replace("array", "tensor", 1)

    def repr_instance(self, value: Any, level: int) -> str:
        if type(value).__module__.startswith("scipy.sparse"):
            return f"<{type(value).__name__} of shape {value.shape}>"
        return super().repr_instance(value, level)


def brief(value: Any) -> str:
    return clip(_Brief().repr(value), 600)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}..."


def encodable(text: str) -> str:
    """A Python string may hold lone surrogates, which no file can."""
    return text.encode(errors="backslashreplace").decode()


def show_call(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    if not name.isidentifier():  # a command line
        return name
    return f"{name}({', '.join([*map(brief, args), *(f'{key}={brief(v)}' for key, v in kwargs.items())])})"
