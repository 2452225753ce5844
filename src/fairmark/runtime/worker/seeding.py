"""Making unseeded code repeatable, so that marking twice gives the same marks.

Whatever asks the system for entropy gets it from one fixed stream. This module imports nothing of ours,
because it is also run in the interpreters that `multiprocessing` starts.
"""

import os
import random
import sys
import tempfile
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

_entropy = random.Random(0)
_child_seed = 0
_is_our_fork = False
_source = b""  # of this module, read while that is still allowed


class _ImportHooks(dict[str, Callable[[Any], object]]):
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name in self else None
        if spec and spec.loader:
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (run(module), self[name](module))
        return spec


_hooks = _ImportHooks()


def after_import(name: str, action: Callable[[Any], object]) -> None:
    """Apply `action` to a module as soon as it is imported, so that a student's own settings come later."""
    _hooks[name] = action
    if name in sys.modules:
        action(sys.modules[name])


def install(seed: int = 0, source: bytes = b"") -> None:
    global _source
    _source = source or Path(__file__).read_bytes()
    _entropy.seed(seed + 1)
    random.seed(seed)
    system_bytes, seed_generator = os.urandom, random.Random.seed

    def seed_or_draw(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_generator(self, _entropy.getrandbits(128) if a is None else a, version)

    # Temporary files and semaphores need names that differ from those of other runs.
    tempfile._Random = lambda: random.Random(system_bytes(16))  # type: ignore[attr-defined]
    os.urandom = random._urandom = _entropy.randbytes  # type: ignore[attr-defined]
    random.Random.seed = seed_or_draw  # type: ignore[method-assign]
    random.seed = random._inst.seed
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_draw_child_seed, after_in_child=_seed_child)
    sys.meta_path.insert(0, _hooks)
    after_import("numpy.random", lambda module: module.seed(seed))
    after_import("torch", lambda torch: _seed_torch(torch, seed))
    after_import("multiprocessing.process", _seed_new_interpreters)


def save() -> Callable[[], object]:
    """Gives a function that puts every global generator back as it is now."""
    states: list[tuple[Any, Any]] = [(random.setstate, random.getstate())]
    states.append((_entropy.setstate, _entropy.getstate()))
    if numpy_random := sys.modules.get("numpy.random"):
        states.append((numpy_random.set_state, numpy_random.get_state()))
    if torch := sys.modules.get("torch"):
        states.append((torch.set_rng_state, torch.get_rng_state()))
    return lambda: [restore(state) for restore, state in states]


def _seed_torch(torch: Any, seed: int) -> None:
    def draw_seed() -> int:
        return int(torch.manual_seed(_entropy.getrandbits(63)).initial_seed())

    torch.default_generator.manual_seed(seed)
    torch.seed = torch.random.seed = draw_seed


def _draw_child_seed() -> None:
    global _child_seed
    if not _is_our_fork:
        _child_seed = _entropy.getrandbits(31)


def _seed_child() -> None:
    """Each child of the student's gets numbers of its own, as under plain Python."""
    if not _is_our_fork:
        _entropy.seed(_child_seed + 1)
        random.seed(_child_seed)


class _SeedInChild:
    """Unpickling one installs this module, with a seed from the parent's stream."""

    def __reduce__(self) -> tuple[Any, ...]:
        names = {"__name__": __name__, "source": _source, "seed": _entropy.getrandbits(31)}
        return exec, ("exec(source); install(seed, source)", names)


def _seed_new_interpreters(process: Any) -> None:
    """Every Process copies these settings, and is pickled with them unless it is forked."""
    process.current_process()._config["seeding"] = _SeedInChild()


def fork() -> int:
    """As `os.fork`, but the child goes on with the parent's numbers, and the parent's are not disturbed."""
    global _is_our_fork
    state, _is_our_fork = random.getstate(), True
    try:
        if (pid := os.fork()) == 0:
            random.setstate(state)
    finally:
        _is_our_fork = False
    return pid
