"""Makes the examples of a Hypothesis property depend on the seed alone."""

import pytest

EXAMPLES = 25


def make_repeatable(item: pytest.Function, seed: int, shrink: bool, examples: int | None = EXAMPLES) -> None:
    """`examples` stands in for Hypothesis's usual number, but not for one that the test asks for."""
    if not getattr(item.function, "is_hypothesis_test", False):
        return
    import hypothesis
    from hypothesis import HealthCheck, Phase, Verbosity, settings
    from hypothesis.internal.conjecture import providers

    # Two things have no public interface. Hypothesis mixes in the constants of whichever modules happen to
    # have been imported, and it refuses a second `@settings` on a test whose author has given one.
    providers._get_local_constants = lambda: providers._local_constants
    own = item.function._hypothesis_internal_use_settings
    hypothesis.seed(seed)(item.function)
    item.function._hypothesis_internal_use_settings = settings(
        own,
        max_examples=examples
        if examples and own.max_examples == settings().max_examples
        else own.max_examples,
        derandomize=False,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate] + [Phase.shrink] * shrink,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
