"""The `marking` fixture: the rubric's settings, part marks and calls for review."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ..rubric import Rubric, exact
from ..verdicts import Stop, fail

NEAR = 0.01


class Marking:
    def __init__(self, rubric: Rubric) -> None:
        self._rubric = rubric
        self.share = Fraction(1)
        self.reason = self.hint = ""
        self.reviews: list[str] = []
        self.scores: dict[str, float] = {}
        self.failed_earlier: list[str] = []  # the checks in this one's `after` that did not pass

    def setting(self, name: str) -> Any:
        if name not in self._rubric.settings:
            raise Stop("error", f"The rubric's [settings] has no {name!r}.")
        return self._rubric.settings[name]

    def award(self, share: float, reason: str = "", hint: str = "") -> None:
        """If the check passes, it earns this share of its marks."""
        if not 0 <= share <= 1:
            raise Stop("error", f"A check awarded {share!r} of its marks; a share is from 0 to 1.")
        if share == 0:
            fail(reason or "This earns no marks.", hint)
        if exact(float(share)) < self.share:
            self.share, self.reason, self.hint = exact(float(share)), reason, hint

    def review(self, reason: str) -> None:
        self.reviews.append(reason)

    def score(self, name: str, value: float) -> None:
        """Record a number in the result. One that is not finite is left out."""
        if math.isfinite(value := float(value)):
            self.scores[name] = value

    def threshold(
        self, what: str, score: float, tiers: float | Sequence[Sequence[float]], hint: str = ""
    ) -> None:
        pairs = sorted([(tiers, 1.0)] if isinstance(tiers, int | float) else map(tuple, tiers), reverse=True)
        score = round(float(score), 9)  # so that 0.8 - 0.1 reaches 0.7
        self.score(what, score)
        for level, _ in pairs:
            if round(abs(score - level), 9) <= NEAR:
                self.review(f"{what} is {score:.4f}, within {NEAR} of the threshold {level:.4g}.")
        share = next((share for level, share in pairs if score >= round(level, 9)), 0)
        self.award(share, f"{what} is {score:.4f}; full marks need {pairs[0][0]:.4g}.", hint)
