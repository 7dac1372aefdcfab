"""What scorers and boosting metrics share."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._errors import NoComparablePairsError

_PACKAGE = str(Path(__file__).parent.parent)


def score_or_chance(statistic: Callable[[], Any], chance: float = 0.5) -> float:
    """A fold without a pair says nothing about any candidate. As NaN it would spoil every mean."""
    try:
        return float(statistic())
    except NoComparablePairsError as error:
        message = f"this fold scores {chance} for every candidate: {error}"
        warnings.warn(message, RuntimeWarning, stacklevel=_levels_to_the_caller())
        return chance


def _levels_to_the_caller() -> int:
    frame, levels = sys._getframe(1), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, levels = frame.f_back, levels + 1
    return levels
