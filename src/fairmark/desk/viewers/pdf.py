"""PDFs as pictures of their pages, so that any browser can show them and none has to open them."""

import contextlib
import subprocess
import sys
import threading
from pathlib import Path

import msgspec

from ...runtime.errors import UserError
from ...runtime.sandbox.launcher import start_python
from .pdf_process import receive, send

OPEN_DOCUMENTS = 12
SECONDS = 20  # for one page
LARGEST_PICTURE = 32 * 2**20
UNREADABLE = "This PDF cannot be shown: it is damaged, has a password, or takes too long to draw."


class PdfOutline(msgspec.Struct):
    sizes: list[tuple[float, float]]  # of the pages that can be shown
    pages: int


class _Document:
    """A process that waits for its PDF. It sees no other, so one student's cannot affect another's."""

    def __init__(self) -> None:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = start_python(sys.executable, "desk.viewers.pdf_process.main", {}, **streams)
        self.lock = threading.Lock()
        self.outline: PdfOutline | None = None

    def ask(self, message: bytes) -> bytes:
        assert self.process.stdin and self.process.stdout
        timer = threading.Timer(SECONDS, self.process.kill)
        timer.start()
        try:
            send(self.process.stdin, message)
            return receive(self.process.stdout, LARGEST_PICTURE)
        finally:
            timer.cancel()

    def close(self) -> None:
        self.process.kill()
        with self.lock, contextlib.suppress(OSError), self.process:
            pass


class PdfRenderer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[tuple[Path, str], _Document] = {}  # the last to be used comes last
        self._spare: _Document | None = None

    def outline(self, path: Path, digest: str) -> PdfOutline:
        return self._ask((path, digest), None)[0]

    def picture(self, path: Path, digest: str, page: int) -> bytes:
        """A PNG of the page, counting from 1."""
        return self._ask((path, digest), page)[1]

    def close(self) -> None:
        for document in filter(None, [self._spare, *self._open.values()]):
            document.close()

    def _ask(self, key: tuple[Path, str], page: int | None) -> tuple[PdfOutline, bytes]:
        document = self._document(key)
        try:
            with document.lock:
                if document.outline is None:
                    outline = document.ask(key[0].read_bytes())
                    document.outline = msgspec.json.decode(outline, type=PdfOutline)
                if page is not None and not 1 <= page <= len(document.outline.sizes):
                    raise UserError(f"This PDF has no page {page}.")
                return document.outline, b"" if page is None else document.ask(b"%d" % (page - 1))
        except EOFError, OSError, ValueError, msgspec.DecodeError:
            document.close()
            raise UserError(UNREADABLE) from None

    def _document(self, key: tuple[Path, str]) -> _Document:
        with self._lock:
            document = self._open.pop(key, None)
            if document is None or document.process.poll() is not None:
                document, self._spare = self._spare or _Document(), _Document()
            self._open[key] = document
            oldest = [self._open.pop(each) for each in list(self._open)[:-OPEN_DOCUMENTS]]
        for each in oldest:
            each.close()
        return document
