"""In place of `lifelines.utils`."""

from .._errors import NoComparablePairsError
from .._pairs.concordance import concordance
from .._types import Column

__all__ = ["concordance_index"]


class _NoPairsError(NoComparablePairsError, ZeroDivisionError):
    """Programs written for lifelines catch ZeroDivisionError."""


def concordance_index(
    event_times: Column, predicted_scores: Column, event_observed: Column = None
) -> float:
    """Harrell's C, for scores that are higher for a longer survival."""
    try:
        result = concordance(
            event_times, event_observed, survival=predicted_scores, std_error=False
        )
    except NoComparablePairsError as error:
        raise _NoPairsError(*error.args) from None
    return result.estimate
