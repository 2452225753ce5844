"""Values as a failure message shows them."""

import reprlib
import sys
from typing import Any

from ..wire.tensors import is_tensor
from .handles import is_handle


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

    def repr1(self, value: Any, level: int) -> str:
        """By the value's real type, and never failing: a result must not be lost to the wording of it."""
        if is_handle(value):
            return str(value._fairmark.description)
        try:
            return self._of_library(value, level) or super().repr1(value, level)
        except Exception:
            return f"<{type(value).__name__} object>"

    def _of_library(self, value: Any, level: int) -> str | None:
        kind, library = type(value).__name__, type(value).__module__
        if is_tensor(value):
            dtype = str(value.dtype).removeprefix("torch.")
            if value.numel() > 24 or value.is_sparse:
                return f"<{dtype} tensor of shape {tuple(value.shape)}>"
            return " ".join(repr(value.detach()).split())
        if library.startswith("scipy.sparse"):
            return f"<{kind} of shape {value.shape}>"
        if library.startswith("pandas") and kind in ("DataFrame", "Series"):
            if value.size > 24:
                return f"<{kind} of shape {value.shape}>"
            cells = value.to_dict("list") if kind == "DataFrame" else value.tolist()
            return f"{kind}({self.repr1(cells, level)}, index={self.repr1(value.index.tolist(), level)})"
        if isinstance(value, dict) and kind != "dict":  # a Counter or the like, whose own repr is cut badly
            return self.repr_dict(value, level)
        return None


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
