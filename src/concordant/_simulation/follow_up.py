"""How long subjects are followed: until the study ends, or until they drop out."""

import math
from typing import NamedTuple

import numpy as np

from .._input import real_number
from .._panels import Function, Integral
from .._types import Floats

_MEAN_DROPOUTS = 80  # Subjects outlast this many mean times with a chance of 1e-35.
_HALVINGS = 2.0 ** np.arange(-50, 1)


def check_tmax(tmax: float | None) -> float:
    """Infinite for no end of follow-up."""
    return math.inf if tmax is None or tmax == math.inf else real_number(tmax, "tmax", above=0)


def check_dropout_rate(rate: float) -> None:
    if real_number(rate, "dropout_rate") < 0:
        raise ValueError(f"dropout_rate must not be negative; got {rate!r}")


def draw_dropout(n: int, rate: float, rng: np.random.Generator) -> Floats:
    return rng.exponential(1 / rate, n) if rate else np.broadcast_to(np.inf, n)


class FollowUp(NamedTuple):
    """The study's end leaves each subject a time that is uniform from tmax - accrual to tmax."""

    tmax: float
    dropout_rate: float
    accrual: float

    @classmethod
    def of(cls, tmax: float | None, dropout_rate: float, accrual: float) -> "FollowUp":
        end = check_tmax(tmax)
        check_dropout_rate(dropout_rate)
        if real_number(accrual, "accrual") and end == math.inf:
            raise ValueError("accrual needs tmax, the time from the study's start to its end")
        if not 0 <= accrual <= end:
            raise ValueError(
                f"accrual must lie between 0 and tmax={tmax!r}, which counts from the study's "
                f"start; got {accrual!r}"
            )
        return cls(end, float(dropout_rate), float(accrual))

    def longest(self, subjects: int) -> float:
        """The longest time for which so many subjects are all followed, but for a tiny chance."""
        rate = subjects * self.dropout_rate
        return min(self.tmax, _MEAN_DROPOUTS / rate) if rate else self.tmax

    def average(self, function: Function, subjects: int, end: float) -> float:
        """Of the time until the first of so many leaves. The function rises from 0, and stays as
        it is from `end` on."""
        rate, start = subjects * self.dropout_rate, min(self.tmax - self.accrual, end)

        def by_dropout(t: Floats) -> Floats:
            return rate * np.exp(-rate * t) * function(t)

        def by_either(since: Floats) -> Floats:
            t, left = start + since, np.maximum(1 - since / self.accrual, 0)
            density = left ** (subjects - 1) * (subjects / self.accrual + rate * left)
            return np.asarray(density * np.exp(-rate * t) * function(t))

        total = _integral(by_dropout, start) if rate and start else 0.0
        if self.accrual and start == self.tmax - self.accrual:
            return total + _integral(by_either, self.accrual)
        return total + math.exp(-rate * start if rate else 0) * float(
            function(np.array([start]))[0]
        )


def _integral(function: Function, length: float) -> float:
    edges = length * _HALVINGS
    return Integral.of(function, edges, float(np.max(function(edges) * edges))).total
