"""How far a number may be from the expected one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

# The relative and absolute tolerances, and rounding noise as a share of the largest value.
PRECISIONS = {
    "float64": (1e-9, 1e-9, 1e-13),
    "float32": (1e-5, 1e-6, 1e-6),
    "float16": (2e-3, 1e-3, 1e-3),
    "bfloat16": (2e-2, 1e-2, 1e-2),
}
AT_MOST = 0.01  # the share of a value that the default absolute tolerance may be


@dataclass(frozen=True)
class Tolerance:
    """`rtol` and `atol` are the author's, and stand as given. Without them, the expected values decide."""

    rtol: float | None = None
    atol: float | None = None
    least: str = "float64"  # the precision whose tolerances apply to values that are more precise
    precision: str = "float64"
    scale: float = 0  # the size of the largest expected value in or around the one that is being compared

    def around(self, expected: Any) -> "Tolerance":
        """The tolerance for the numbers in this array."""
        sizes = np.abs(expected[np.isfinite(expected)])
        return replace(self, scale=max(self.scale, float(sizes.max(initial=0))))

    def of_dtypes(self, actual: str, expected: str) -> "Tolerance":
        """The expected values' precision. A student's float32 counts too, but nothing coarser."""
        names = {"complex64": "float32"}
        actual, expected = names.get(actual, actual), names.get(expected, expected)
        if expected.startswith(("float8_", "float6_", "float4_")):
            expected = "bfloat16"
        if expected not in PRECISIONS or expected == "float64":
            expected = "float32" if actual == "float32" else "float64"
        return replace(self, precision=expected)

    def matches(self, actual: Any, expected: Any) -> Any:
        """Whether each pair of numbers matches. NaN matches NaN, and an infinity only itself."""
        rtol, atol, noise = PRECISIONS[self.precision]
        rtol, atol = max(rtol, PRECISIONS[self.least][0]), max(atol, PRECISIONS[self.least][1])
        with np.errstate(all="ignore"):
            size = np.abs(expected)
            if self.atol is not None:
                absolute = self.atol
            else:
                if self.least == "float32" and np.all((np.float32(size) == size) | np.isnan(size)):
                    noise = max(noise, PRECISIONS["float32"][2])  # they were computed in float32
                noise = min(noise * self.scale, atol)
                loose = atol * min(1, self.scale or 1)
                absolute = np.where(size <= noise, loose, np.minimum(loose, AT_MOST * size)).clip(min=noise)
            allowed = absolute + size * (rtol if self.rtol is None else self.rtol)
            is_close = (np.abs(actual - expected) <= allowed) & np.isfinite(expected)
            return is_close | (actual == expected) | (np.isnan(actual) & np.isnan(expected))
