"""One assignment's share of a data set."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DataSet:
    """Hashable, so that a check can put work that it repeats for each student behind `functools.cache`."""

    name: str  # as every output shows it: "sample", or the name that `data prepare` gave
    digest: str  # of the public part, which is what a skeleton is built on
    hidden_digest: str
    real: bool
    public: Path  # goes to the top of the skeleton, and of the worker's folder
    hidden: Path  # only the judge reads it
    root: Path  # the whole data set, which may also supply the rubric's data folders
