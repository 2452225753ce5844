"""What an exception in the student's code means for the check that was running."""

from ..rubric import Limits
from ..sandbox.watchdog import out_of_memory
from ..verdicts import Raised, Stop, StudentError, stand_in


def interpret(raised: Raised, limits: Limits, by_name: bool = False) -> Stop | StudentError:
    """A verdict that ends the check, or a stand-in exception that the check may catch."""
    names, message, places = raised.names, raised.message, raised.frames
    if "NotImplementedError" in names and raised.by_student:
        return Stop("not_attempted", f"Not written yet{message and ': '}{message}", places)
    if "MemoryError" in names or "can't allocate memory" in message:
        verdict = out_of_memory(limits)
        verdict.places = places
        return verdict
    if "Exception" not in names:
        how = "called exit()" if "SystemExit" in names else f"raised {names[0]}"
        return Stop("crashed", f"Your code {how}, which ends the program.", places)
    if "EOFError" in names and "reading a line" in message:
        raised.message += ". Nobody is there to answer input() when your code is marked"
    return stand_in(raised, by_name)
