"""Keeps marks.csv, the feedback and the report in step with the desk's changes.

The work is done in a process of its own, at a low priority, so that markers do not wait for it.
"""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from ..runtime.errors import UserError
from ..runtime.sandbox.launcher import start_python

BUSY = 75  # the exit status while another command holds the folder
LEAST_PAUSE = 0.5  # seconds


class BackgroundPublisher:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.problem = ""  # why the files are out of date, if they are
        self._is_wanted, self._is_closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        self.request()  # the last desk may have been killed before it wrote them
        self._thread.start()

    def request(self) -> None:
        self._is_wanted.set()

    def close(self) -> None:
        """Waits until the last changes are in the files."""
        self._is_closing.set()
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        pause = LEAST_PAUSE
        while not self._is_closing.wait(pause):
            pause = max(LEAST_PAUSE, 2 * self._publish())  # it takes at most a third of the time
        self._publish()

    def _publish(self) -> float:
        """Gives the seconds that it took."""
        if not self._is_wanted.is_set():
            return 0
        self._is_wanted.clear()
        start = time.monotonic()
        options = {"stderr": subprocess.PIPE, "start_new_session": True}  # Ctrl+C must not stop it
        process = start_python(
            sys.executable, "desk.publishing.publish", dict(os.environ), str(self.out), **options
        )
        complaint = process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
        if process.returncode == BUSY:
            self.request()
            return 2
        self.problem = complaint if process.returncode else ""
        return time.monotonic() - start


def publish(folder: str) -> None:
    if sys.platform != "win32":
        os.nice(10)
    from ..gradebook.book import open_database
    from ..gradebook.merging import merge_sheets
    from ..gradebook.store import locked_briefly
    from ..pipeline.publish import Publisher

    out = Path(folder)
    try:
        with open_database(out) as database, locked_briefly(out) as is_held:
            if not is_held:
                sys.exit(BUSY)
            try:
                merge_sheets(database)
            finally:  # a sheet that is refused must not hold the desk's marks back
                Publisher(database).whole_class()
    except UserError as error:
        sys.exit(str(error))
