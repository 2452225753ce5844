"""The comments that begin and end a solution region."""

import re
from difflib import SequenceMatcher

BEGIN = re.compile(r"# BEGIN SOLUTION((?: +\S+)*)")
END = "# END SOLUTION"
BOUNDARY_WORDS = [
    spelling for word in ("begin", "start", "end") for spelling in (f"{word}solution", f"solution{word}")
]


def resembles_boundary(comment: str) -> bool:
    """`### begin solution`, `# END_SOLUTON`, `# SOLUTION` and the like, but not prose about solutions."""
    words = re.findall(r"[A-Za-z]+", comment)
    if words[:1] == ["SOLUTION"] or words[:2] in (["BEGIN", "SOL"], ["BEGIN", "SOLN"]):
        return True
    openings = ("".join(words[:count]).lower() for count in (1, 2, 3))
    return any(
        SequenceMatcher(None, opening, marker).ratio() >= 0.88
        for opening in openings
        for marker in BOUNDARY_WORDS
    )
