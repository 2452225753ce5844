"""The flags that a student asks to be marked with, from a CSV of `command, accuracy`."""

import math
import re
from dataclasses import dataclass, field

HONOURED = {"lr": float, "hidden_size": int, "embed_size": int}
DEFAULT_WIDTH = 50
# A word processor turns "--" into a dash. A value ends where its cell does, whatever separates the cells.
FLAG = re.compile(r"""(?<![\w-])[-–—]{1,2}([a-z][\w-]*)(?:\s*=\s*|\s+)["']*(?!--|[–—])([^\s,;|"']+)""", re.I)
NUMBER = re.compile(r"(?<![\w.])(?:\d+[.,]\d+|\.?\d+)(?![\w.])")


@dataclass
class Flags:
    algo: str
    values: dict = field(default_factory=dict)
    faults: list = field(default_factory=list)  # what could not be read, and so was left at its default

    @property
    def width(self):
        return self.values.get("embed_size", DEFAULT_WIDTH)

    def text(self, width):
        values = {"algo": self.algo, **self.values, "embed_size": width}
        return " ".join(f"--{name} {value}" for name, value in values.items())


def read_flags(files, algo):
    """The command for `algo` with the highest stated accuracy, or the last of those that tie."""
    best, chosen, faults = -math.inf, Flags(algo), []
    for name in sorted(name for name in files if name.lower().endswith(".csv")):
        commands = list(_commands(files[name].decode("utf-8-sig", errors="replace")))
        if not commands and name.lower() == "flags.csv":
            faults.append(f"{name} has no run.py command; is it saved as UTF-8 text?")
        for line, given, accuracy in commands:
            named = given.get("algo", "BOW").upper()
            if named not in ("BOW", "GLOVE"):
                faults.append(f"{name}:{line}: --algo must be BOW or GLOVE")
            elif named == algo and accuracy >= best:
                best, chosen = accuracy, _parse(algo, given, f"{name}:{line}")
    chosen.faults += faults
    return chosen


def _commands(text):
    """(line number, flags, stated accuracy) for each row that holds a command."""
    row = ""
    for number, line in enumerate([*text.splitlines(), ""], 1):
        row += " " + re.sub(r"\\(?!\S)", " ", line)
        if line.rstrip().endswith("\\"):  # continued, as in a shell
            continue
        given = {_full_name(name): value for name, value in FLAG.findall(row)}
        if "algo" in given or (given and "run.py" in row):
            stated = NUMBER.findall(FLAG.sub(" ", row))
            accuracy = float(stated[-1].replace(",", ".")) if stated else 0
            yield number, given, accuracy / 100 if accuracy > 1 else accuracy
        row = ""


def _full_name(name):
    """argparse takes the start of a flag's name for the whole."""
    name = name.lower().replace("-", "_")
    return next((full for full in ("algo", *HONOURED) if len(name) > 1 and full.startswith(name)), name)


def _parse(algo, given, place):
    flags = Flags(algo)
    for name in sorted(HONOURED.keys() & given.keys()):
        try:
            value = HONOURED[name](given[name])
        except ValueError:
            value = 0
        if 0 < value < math.inf:
            flags.values[name] = value
        else:
            kind = "number" if name == "lr" else "whole number"
            flags.faults.append(f"{place}: --{name} must be a {kind} above 0, not {given[name][:20]!r}")
    return flags
