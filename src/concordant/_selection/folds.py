"""What scorers and boosting metrics share."""

from collections.abc import Callable
from typing import Any

from .._errors import NoComparablePairsError, warn


def score_or_chance(statistic: Callable[[], Any], chance: float = 0.5) -> float:
    """A fold without a pair says nothing about any candidate. As NaN it would spoil every mean."""
    try:
        return float(statistic())
    except NoComparablePairsError as error:
        warn(f"this fold scores {chance} for every candidate: {error}")
        return chance
