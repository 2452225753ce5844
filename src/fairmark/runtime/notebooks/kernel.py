"""`check_task`, which students call in a cell: the public checks, on the variables of the running kernel."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .live import LiveChecks


def checker(checks: Path) -> Callable[..., None]:
    """Nothing is imported until the first check, so the notebook's first cell cannot fail."""
    running: list[LiveChecks] = []

    def check_task(*tasks: str) -> None:
        """Run the public checks of these tasks, or of all, on your variables and functions as they are."""
        try:
            from .live import LiveChecks
        except ModuleNotFoundError as error:
            print(f"The checks need {error.name}. Run `%pip install -r requirements.txt` in a cell first.")
            return
        if not running:
            running.append(LiveChecks(checks))
        try:
            print(running[0].report([str(task) for task in tasks]))
        except BaseException:  # an interrupted judge is in no state to be asked again
            running.pop().close()
            raise

    return check_task
