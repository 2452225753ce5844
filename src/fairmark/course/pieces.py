"""A reference file, cut at its solution markers."""

import msgspec


class Piece(msgspec.Struct, frozen=True):
    """Whole lines of a file: a solution region, or the text between two. The markers are in neither."""

    text: str
    stub: str | None = None  # what a student gets instead; None if this is no solution
    tasks: tuple[str, ...] = ()
    in_function: bool = False

    @property
    def is_solution(self) -> bool:
        return self.stub is not None
