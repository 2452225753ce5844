"""The limits on one submission. Sizes that an archive declares can refuse it, but never admit it."""

from dataclasses import dataclass

from ..runtime.rubric import EXTRAS_MB

MB = 2**20
ENTRIES = 200_000
UNPACKED_BYTES = 2048 * MB
INDEX_BYTES = 40 * MB  # a zip's list of entries, or one header of a tar file
NESTING = 5
DEPTH = 50
ARCHIVES = 200
CODE_FILES = 2_000
CODE_BYTES = 20 * MB
NOTEBOOK_BYTES = 500 * MB
KEPT_OUTPUT_BYTES = 8 * MB  # of one notebook's saved outputs, for the people who mark its plots
REPORT_BYTES = 100 * MB
EXTRA_BYTES = EXTRAS_MB * MB  # of all that the rubric's `extras` match, such as trained weights
SPARE_ARCHIVE_BYTES = 20 * MB  # a larger archive stays shut once everything has been found


class Refused(Exception):
    """Why something cannot be taken, as a clause: "it is damaged"."""


@dataclass
class Allowance:
    left: float
    complaint: str

    def check(self, amount: int) -> None:
        if amount > self.left:
            raise Refused(self.complaint)

    def spend(self, amount: int) -> None:
        self.check(amount)
        self.left -= amount


def megabytes(limit: int, verb: str) -> Allowance:
    return Allowance(limit, f"{verb} more than the limit of {limit // MB:,} MB")


def count(limit: int, things: str) -> Allowance:
    return Allowance(limit, f"it holds more than the limit of {limit:,} {things}")
