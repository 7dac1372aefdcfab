"""What scorers and boosting metrics share."""

from collections.abc import Callable

from .._errors import NoComparablePairsError, warn


def score_or_chance(statistic: Callable[[], float], chance: float = 0.5) -> float:
    """A fold without a pair says nothing about any candidate. As NaN it would spoil every mean."""
    try:
        return statistic()
    except NoComparablePairsError as error:
        warn(f"this fold scores {chance} for every candidate: {error}")
        return chance
