"""A reference file, cut into its solution regions and the text between them."""

import msgspec


class Piece(msgspec.Struct, frozen=True):
    """A solution region, or the text between two, in whole lines. BEGIN and END lines are in neither."""

    text: str
    stub: str | None = None  # what a student gets instead; None if this is no solution
    tasks: tuple[str, ...] = ()
    in_function: bool = False  # in a notebook, every region that names a task counts as one
    cell: int = 0  # its number in a notebook
    line: int = 0  # where it starts in that cell
    is_prose: bool = False

    @property
    def is_solution(self) -> bool:
        return self.stub is not None
