"""The worker's scratch folder, and putting it back as it was between checks."""

import os
import shutil
import stat
from pathlib import Path

Signature = tuple[int, int, int, int]  # mode, inode, time of the last change, size


class Folder:
    """`work/` holds the code and the public data and is the current directory; `home/` is HOME and TMPDIR."""

    def __init__(self, root: str, link_data: bool) -> None:
        self.root = os.path.realpath(root)
        self.work = os.path.join(self.root, "work")
        self.home = os.path.join(root, "home")  # `root` may be a shorter way there
        self.link_data = link_data  # only where the worker cannot write through a link
        self.contents: dict[str, bytes | Path] = {}
        self.state: dict[str, Signature] = {}
        os.mkdir(self.work)
        os.mkdir(self.home)

    def install(self, files: dict[str, bytes | Path]) -> None:
        for name, content in files.items():
            self.write(name, content)
            self.contents[os.path.join(self.work, name)] = content

    def write(self, name: str, content: bytes | Path) -> None:
        path = os.path.join(self.work, name)
        self.remove(path)
        _make_folder(os.path.dirname(path))
        if isinstance(content, bytes):
            with open(path, "wb") as file:
                file.write(content)
        elif self.link_data:
            os.symlink(content, path)
        else:
            shutil.copyfile(content, path)

    def read(self, name: str) -> bytes:
        return Path(self.work, name).read_bytes()

    def listdir(self, name: str) -> list[str]:
        return sorted(os.listdir(os.path.join(self.work, name)))

    def remove(self, name: str) -> None:
        path = os.path.join(self.work, name)
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        elif os.path.lexists(path):
            os.unlink(path)

    def restore(self) -> None:
        """Make the folder what it was at the first call, with whatever the imports wrote."""
        now = _scan(self.root)
        if not self.state:
            for path in now.keys() - self.contents.keys():
                if os.path.isfile(path):
                    self.contents[path] = Path(path).read_bytes()
        elif now != self.state:
            for path, signature in now.items():
                if self.state.get(path) != signature:
                    self.remove(path)
            for path, signature in self.state.items():
                if stat.S_ISDIR(mode := signature[0]):
                    _make_folder(path)
                elif now.get(path) != signature and path in self.contents:
                    self.write(path, self.contents[path])
                    if stat.S_ISREG(mode):
                        os.chmod(path, stat.S_IMODE(mode))
            now = _scan(self.root)
        self.state = now


def _make_folder(path: str) -> None:
    if not os.path.isdir(path):  # `mkdir` would wait for the supervisor, and `stat` does not
        os.makedirs(path)


def _scan(root: str) -> dict[str, Signature]:
    """Folders that the code has closed to their owner are opened again."""
    found = {}
    pending = [root]
    while pending:
        for path, status in _listing(pending.pop()):
            if stat.S_ISDIR(status.st_mode):
                if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                    os.chmod(path, 0o755)
                found[path] = (stat.S_IFDIR, 0, 0, 0)
                pending.append(path)
            else:
                found[path] = (status.st_mode, status.st_ino, status.st_ctime_ns, status.st_size)
    return found


def listing_flags() -> int:
    """No library opens a folder with just these, so the sandbox leaves such a call to Landlock alone."""
    return os.O_DIRECTORY | os.O_NOFOLLOW | os.O_CLOEXEC | os.O_DSYNC


def _listing(folder: str) -> list[tuple[str, os.stat_result]]:
    descriptor = os.open(folder, listing_flags())
    try:
        with os.scandir(descriptor) as entries:
            return [(os.path.join(folder, each.name), each.stat(follow_symlinks=False)) for each in entries]
    finally:
        os.close(descriptor)
