"""What `get_ipython()` gives a notebook that runs without a kernel, and IPython's syntax as Python."""

import builtins
import contextlib
import difflib
import importlib
import os
import re
import runpy
import shlex
import subprocess
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

TRANSFORMER = "IPython.core.inputtransformer2"
RUN_THE_BODY = ("time", "capture", "prun", "python", "python3")
# These install, download or export. Marking has no network, and the libraries are there already.
_NOT_RUN = re.compile(
    r"\b(?:pip3?|uv|conda|mamba|apt|apt-get|sudo|wget|curl|gdown|git|kaggle|jupyter|pytest|tensorboard)\b"
)


def to_python(source: str) -> str:
    """A cell as Python. Each line keeps its number, so that feedback can name it."""
    lines = source.split("\n")
    first = next((n for n, line in enumerate(lines) if line.strip()), 0)
    if (magic := re.match(r"\s*%%(\w+)", lines[first])) and magic[1] in RUN_THE_BODY:
        return "\n" * (first + 1) + to_python("\n".join(lines[first + 1 :]))
    new = importlib.import_module(TRANSFORMER).TransformerManager().transform_cell(source).split("\n")
    if len(new) - 1 == len(source.removesuffix("\n").split("\n")):
        return "\n".join(new)
    padded: list[str] = []  # it dropped blank lines at the top, or joined a command's lines
    for _, _, end, start, stop in difflib.SequenceMatcher(None, lines, new, autojunk=False).get_opcodes():
        padded += new[start:stop]
        padded += [""] * (end - len(padded))
    return "\n".join(padded)


class NotebookShell:
    """A magic that changes files or variables does so. Any other does nothing, and none fails by itself."""

    def __init__(self, namespace: dict[str, Any], execute: Callable[[str], Any]) -> None:
        self.user_ns, self.execute = namespace, execute
        self.config: dict[str, Any] = {}
        self.events = SimpleNamespace(register=nothing, unregister=nothing)
        self.magics: dict[str, Callable[[str], Any]] = {
            "time": execute,
            "prun": execute,
            "cd": self._change_folder,
            "pwd": lambda _: os.getcwd(),
            "env": self._set_variable,
            "set_env": self._set_variable,
            "run": self._run_file,
            "reset": self._reset,
            "pylab": lambda _: execute("import numpy, matplotlib\nfrom pylab import *"),
            "sx": self.getoutput,
            "timeit": lambda line: _NO_TIMES if "-o" in line.split() else None,
        }

    def run_line_magic(self, name: str, line: str) -> Any:
        if name in ("mkdir", "cp", "mv", "rm"):
            return self.system(f"{name} {line}")
        return self.magics.get(name, nothing)(line.strip())

    def magic(self, line: str) -> Any:
        return self.run_line_magic(*line.lstrip("%").partition(" ")[::2])

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in ("writefile", "file"):
            with open(shlex.split(self._expand(line))[-1], "a" if "-a" in line.split() else "w") as file:
                file.write(cell)
        elif name in ("bash", "sh"):
            self._shell("\n".join(each for each in cell.split("\n") if not _NOT_RUN.search(each)))

    def system(self, command: str) -> None:
        self.getoutput(command)

    def getoutput(self, command: str) -> list[str]:
        from IPython.utils.text import SList

        return SList([] if _NOT_RUN.search(command) else self._shell(self._expand(command)).splitlines())

    def _shell(self, command: str) -> str:
        with contextlib.suppress(OSError):
            return subprocess.run(command, shell=True, capture_output=True, errors="replace").stdout
        return ""

    def _expand(self, text: str) -> str:
        from IPython.utils.text import DollarFormatter

        with contextlib.suppress(Exception):
            return DollarFormatter().vformat(text, (), self.user_ns)
        return text

    def _change_folder(self, line: str) -> None:
        with contextlib.suppress(OSError):  # usually a folder of the student's own machine
            os.chdir(self._expand(line).strip("'\""))

    def _set_variable(self, line: str) -> None:
        if found := re.fullmatch(r"(\w+)\s*[= ]\s*(.*)", self._expand(line)):
            os.environ[found[1]] = found[2]

    def _run_file(self, line: str) -> None:
        words = shlex.split(self._expand(line))
        argv = words[next((n for n, word in enumerate(words) if not word.startswith("-")), 0) :]
        before, sys.argv = sys.argv, argv
        try:
            path = argv[0] if os.path.exists(argv[0]) else f"{argv[0]}.py"
            made = runpy.run_path(path, self.user_ns if "-i" in words else None, "__main__")
            self.user_ns.update({name: value for name, value in made.items() if not name.startswith("__")})
        except SystemExit:
            pass
        finally:
            sys.argv = before

    def _reset(self, line: str) -> None:
        for name in [name for name in self.user_ns if not name.startswith("__")]:
            del self.user_ns[name]


def nothing(*args: Any, **options: Any) -> None:
    """Stands in for what only shows something to a person."""


_NO_TIMES = SimpleNamespace(average=1e-6, best=1e-6, worst=1e-6, stdev=0.0, timings=[1e-6])


def install_builtins(shell: NotebookShell) -> None:
    vars(builtins).update(get_ipython=lambda: shell, display=nothing)
