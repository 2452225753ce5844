"""What the reference solutions reach on real data."""

import statistics

SEEDS = (0, 1, 2)


def spread(scores: list[float]) -> str:
    return f"{statistics.mean(scores):.1%} ({min(scores):.1%} to {max(scores):.1%})"
