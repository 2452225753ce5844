"""Makes a worker ready for another check, if the last one left nothing that cannot be put back."""

from collections.abc import Callable
from types import CodeType, ModuleType
from typing import Any

from . import lines, seeding
from .folder import Folder
from .state import Snapshot


class Resetter:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.snapshot: Snapshot | None = None
        self.restore_generators: Callable[[], object] = lambda: None

    def remember(self) -> bool:
        """Note the state that every check starts from. Says whether it can be compared at all."""
        self.folder.restore()
        lines.restart()
        self.snapshot, self.restore_generators = Snapshot(self.folder.work), seeding.save()
        return self.snapshot.is_comparable

    def watch(self, code: CodeType) -> CodeType:
        """A check's own code is about to run here."""
        if self.snapshot:
            self.snapshot.watch([code])
        return code

    def touch(self, owner: Any, value: Any = None) -> Any:
        """A check is about to set an attribute. That outlasts it if the object is a module or a class."""
        if isinstance(owner, ModuleType | type):
            self.replace_in(owner, value)
        return owner

    def replace_in(self, owner: Any, value: Any) -> None:
        """Only the submission's own names can be put back, and a library that it is handed is not watched."""
        if not (self.snapshot and id(owner) in self.snapshot.bindings) or isinstance(
            value, ModuleType | type
        ):
            self.forget()

    def forget(self) -> None:
        """The check has changed something on purpose."""
        self.snapshot = None

    def reset(self) -> bool:
        if not (self.snapshot and self.snapshot.restore()):
            return False
        self.folder.restore()
        self.restore_generators()
        lines.restart()
        return True
