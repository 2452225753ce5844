"""An export, with an account of every student: each is in it, or is named with the reason why not."""

from dataclasses import dataclass, field

from ..gradebook.totals import Grade, Gradebook


@dataclass
class Upload:
    content: bytes = b""
    included: list[Grade] = field(default_factory=list)
    left_out: list[tuple[Grade, str]] = field(default_factory=list)  # each needs something done
    suffix: str = ""  # of the file's name, where that depends on the sheet that was given
    notes: list[str] = field(default_factory=list)

    def with_totals(self, book: Gradebook) -> list[Grade]:
        """The students who have a total. The others are accounted for."""
        self.left_out += [(g, "marking went wrong, so there is no mark") for g in book.grades if _failed(g)]
        self.note("Handed nothing in", [label(g) for g in book.grades if g.total is None and not _failed(g)])
        return [grade for grade in book.grades if grade.total is not None]

    def note(self, what: str, who: list[str]) -> None:
        if who:
            self.notes.append(f"{what} ({len(who):,}): {'; '.join(who)}")


def label(grade: Grade) -> str:
    return f"{grade.student} ({grade.name})" if grade.name else grade.student


def _failed(grade: Grade) -> bool:
    return grade.total is None and grade.status != "missing"
