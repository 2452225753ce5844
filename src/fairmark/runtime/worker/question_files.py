"""Keeps the files that a notebook had written when a question ended, since later cells may change them."""

import contextlib
import os
from pathlib import Path

KEPT_BYTES = 64 << 20  # in all; a file that does not fit is seen as the last cell left it

Version = tuple[str, int, int]  # a path, its time of change and its size


class QuestionFiles:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.given = self._versions()  # the course's own, which are not copied
        self.contents: dict[Version, bytes] = {}
        self.room = KEPT_BYTES

    def save(self) -> set[Version]:
        now = self._versions()
        for version in sorted(now - self.given - self.contents.keys(), key=lambda each: each[2]):
            if version[2] <= self.room:
                with contextlib.suppress(OSError):
                    self.contents[version] = Path(version[0]).read_bytes()
                    self.room -= version[2]
        return now

    def restore(self, saved: set[Version]) -> None:
        now, paths = self._versions(), {path for path, _, _ in saved}
        with contextlib.suppress(OSError):
            for path, _, _ in now - saved:
                if path not in paths:
                    os.unlink(path)
            for version in saved - now & self.contents.keys():
                Path(version[0]).parent.mkdir(parents=True, exist_ok=True)
                Path(version[0]).write_bytes(self.contents[version])

    def _versions(self) -> set[Version]:
        found, pending = set(), [self.folder]
        while pending:
            with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif entry.is_file(follow_symlinks=False):
                        status = entry.stat()
                        found.add((entry.path, status.st_mtime_ns, status.st_size))
        return found
