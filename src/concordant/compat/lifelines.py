"""In place of `lifelines.utils`."""

import math

from .. import _core
from .._concordance.pairs import PairOptions
from .._errors import NoComparablePairsError
from .._inference import ESTIMATES_ONLY
from .._input import Call
from .._input.options import NoOptions
from .._sample import read_score
from .._types import Column

__all__ = ["concordance_index"]

_NAMES = {"time": "event_times", "event": "event_observed", "survival": "predicted_scores"}
_PAIRS = PairOptions()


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
    call = Call(NoOptions, {}, event_times, event_observed, None, predicted_scores, names=_NAMES)
    try:
        sample, score, _ = read_score(call, allow_signed_times=True)
        records, *_ = _core.concordance(
            sample.core, _PAIRS.for_core(sample), score, False, ESTIMATES_ONLY
        )
        if math.isnan(estimate := float(records["estimate"])):
            raise _PAIRS.no_pairs(sample)
    except NoComparablePairsError as error:
        raise _NoPairsError(*error.args) from None
    return estimate
