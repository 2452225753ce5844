"""Making unseeded code repeatable, so that marking twice gives the same marks."""

import os
import random
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any


def _seed_numpy(numpy_random: Any) -> None:
    numpy_random.seed(0)
    numpy_random.bit_generator.randbits = random.Random(0).getrandbits  # feeds default_rng()


SEEDERS = {"numpy.random": _seed_numpy, "torch": lambda torch: torch.default_generator.manual_seed(0)}


class _SeedOnImport:
    """Seeds a library as it is imported, so a student's own seed comes later and stands."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name in SEEDERS else None
        if spec and spec.loader:
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (run(module), SEEDERS[name](module))
        return spec


def install() -> None:
    random.seed(0)
    sys.meta_path.insert(0, _SeedOnImport())


def fork() -> int:
    """As `os.fork`, after which Python would reseed `random` from the system."""
    state = random.getstate()
    if (pid := os.fork()) == 0:
        random.setstate(state)
    return pid
