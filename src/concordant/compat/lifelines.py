"""In place of `lifelines.utils`."""

from .._errors import NoComparablePairsError
from .._input import Call, read_subjects, sortable
from .._metrics.bare import bare_concordance, concordance_if_clean
from .._types import Column

__all__ = ["concordance_index"]

_NAMES = {"time": "event_times", "event": "event_observed"}


class _NoPairsError(NoComparablePairsError, ZeroDivisionError):
    """Programs written for lifelines catch ZeroDivisionError."""


def concordance_index(
    event_times: Column, predicted_scores: Column, event_observed: Column = None
) -> float:
    """Harrell's C (1982), for scores that are higher for a longer survival.

    Example:
        >>> concordance_index([1, 2, 3, 4], [1, 3, 2, 4], [1, 1, 0, 1])
        0.8
    """
    try:
        quick = concordance_if_clean(
            event_times, event_observed, None, predicted_scores, False, None
        )
        if quick is not None:
            return quick.estimate
        call, name = (
            Call({"time": event_times, "event": event_observed}, _NAMES),
            "predicted_scores",
        )
        subjects = read_subjects(call, {name: predicted_scores}, times_of_both_signs=True)
        return bare_concordance(
            subjects, sortable(subjects.rows.columns[name], name), -1, call
        ).estimate
    except NoComparablePairsError as error:
        raise _NoPairsError(*error.args) from None
