"""Computes the values that a skeleton stores for its public checks."""

import importlib
import inspect
import sys
from pathlib import Path

from ..code import package_folders
from ..dataset import DataSet
from ..errors import UserError, last_place_in
from ..wire import codec


def compute_expected(source: Path, data: DataSet) -> dict[str, bytes]:
    """What each public function of the expected.py at `source` returns, encoded, by a file name."""
    sys.path.insert(0, str(source.parents[2]))
    sys.path += package_folders(source.parents[2] / "assignments" / source.parent.name)
    try:
        module = importlib.import_module(f"graders.{source.parent.name}.expected")
        return {
            f"{name}.bin": codec.dumps(value(data))
            for name, value in sorted(vars(module).items())
            if inspect.isroutine(value) and value.__module__ == module.__name__ and not name.startswith("_")
        }
    except Exception as error:
        place = last_place_in(error, source.parent) or source
        raise UserError(f"{place}: {type(error).__name__}: {' '.join(str(error).split())}") from None
