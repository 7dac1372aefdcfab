"""Errors that callers may want to catch, and warnings."""

import os
import sys
import warnings

_PACKAGE = os.path.dirname(__file__) + os.sep


class UndefinedError(ValueError):
    """The input is in order, but on these rows the statistic has no definition."""


class NoComparablePairsError(UndefinedError):
    """The data hold no pair of subjects that can be ranked, so the statistic is undefined."""

    __module__ = "concordant"


class TooManyCellsError(ValueError):
    """A table by stratum would pass the limit."""


class UnusableHazardError(ValueError):
    """The user's function gives no hazard that can be integrated as far as was needed."""


def warn(message: str) -> None:
    """At the line that called into this package, however deep we are."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, stacklevel=level)
