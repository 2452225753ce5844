"""The handout, which takes its marks from the rubric."""

import re
from decimal import Decimal
from difflib import get_close_matches

from ..course.layout import Assignment
from ..runtime.errors import UserError

PLACEHOLDER = re.compile(r"\{\{\s*([^{}\n]*?)\s*\}\}")


def render_handout(assignment: Assignment) -> str:
    """Fill in `{{marks:ID}}` and `{{total}}`. Every task must be there, so that the marks shown add up."""
    path, rubric = assignment.handout, assignment.rubric
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{assignment.name} has no handout: write {path}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: save it as UTF-8") from None
    items = [(item.id, item.marks) for item in rubric.tasks] + [
        (item.id, item.marks) for item in rubric.manual
    ]
    marks = {f"marks:{id}": Decimal(str(amount)) for id, amount in items}
    values = marks | {"total": sum(marks.values(), Decimal())}
    unshown = dict(marks)

    def fill(found: re.Match[str]) -> str:
        key = re.sub(r"\s*:\s*", ":", found[1])
        if key not in values:
            if not get_close_matches(re.split(r"\W", key.lower())[0], ["marks", "total"], cutoff=0.75):
                return found[0]  # the handout's own braces, as in LaTeX or an f-string
            line = text.count("\n", 0, found.start()) + 1
            raise UserError(f"{path}:{line}: {found[0]} is none of {', '.join(values)}")
        unshown.pop(key, None)
        return f"{values[key].normalize():f}"

    rendered = PLACEHOLDER.sub(fill, text)
    if unshown:
        missing = ", ".join("{{" + key + "}}" for key in unshown)
        raise UserError(f"{path}: its marks do not add up to the rubric's; it lacks {missing}")
    return rendered
