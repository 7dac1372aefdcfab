"""Baseline hazards for `Scenario`.

A subject's hazard is the baseline's times exp(log_base_rate + beta x). Every baseline has the
methods of `Hazard`, which take one time or an array of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .._input import real_number, time_points
from .._panels import Function
from .._types import Floats, Value
from ._custom import IntegratedHazard

__all__ = ["Constant", "Custom", "Gompertz", "Hazard", "Piecewise", "Weibull"]


class Hazard(ABC):
    """A hazard function of time, and the distribution of event times that it implies."""

    @abstractmethod
    def _hazard(self, t: Floats) -> Floats: ...

    @abstractmethod
    def _cumulative(self, t: Floats) -> Floats: ...

    @abstractmethod
    def _inverse(self, cumulative: Floats) -> Floats: ...

    def _inverse_by(self, cumulative: Floats, end: float) -> Floats:
        """As `_inverse`, where any time after `end` will do for one that is after it."""
        with np.errstate(over="ignore", divide="ignore"):
            return self._inverse(cumulative)

    def hazard(self, t: Value) -> Value:
        """h(t)."""
        return _apply(self._hazard, t, "t")

    def cumulative(self, t: Value) -> Value:
        """H(t), the integral of h from 0 to t."""
        return _apply(self._cumulative, t, "t")

    def time_to_reach(self, cumulative: Value) -> Value:
        """The first t at which H(t) reaches this value; infinite if it never does."""
        return _apply(self._inverse, cumulative, "cumulative")

    def survival(self, t: Value) -> Value:
        """S(t) = exp(-H(t))."""
        return np.exp(-self.cumulative(t))

    def cdf(self, t: Value) -> Value:
        """1 - S(t)."""
        return -np.expm1(-self.cumulative(t))

    def density(self, t: Value) -> Value:
        """h(t) S(t)."""
        survival = self.survival(t)
        return np.where(survival > 0, self.hazard(t), 0) * survival


def _apply(function: Function, values: Value, name: str) -> Value:
    points = time_points(values, name)
    if points.dtype.kind == "m":
        raise TypeError(f"{name} must be a plain number in the scenario's unit, not a duration")
    if points.size and points.min() < 0:
        raise ValueError(f"{name} must not be negative; got {points.min()}")
    with np.errstate(over="ignore", divide="ignore"):
        return function(points.astype(float, copy=False).ravel()).reshape(points.shape)[()]


@dataclass(frozen=True)
class Constant(Hazard):
    """h(t) = rate.

    Example:
        >>> float(cc.hazards.Constant(0.5).cumulative(4))
        2.0
    """

    rate: float = 1.0

    def __post_init__(self) -> None:
        real_number(self.rate, "rate", above=0)

    def _hazard(self, t: Floats) -> Floats:
        return np.full_like(t, self.rate)

    def _cumulative(self, t: Floats) -> Floats:
        return self.rate * t

    def _inverse(self, cumulative: Floats) -> Floats:
        return cumulative / self.rate


@dataclass(frozen=True)
class Weibull(Hazard):
    """H(t) = (t / scale) ** shape. The hazard rises if shape is above 1 and falls if below.

    Example:
        >>> float(cc.hazards.Weibull(shape=2).cumulative(3))
        9.0
    """

    shape: float
    scale: float = 1.0

    def __post_init__(self) -> None:
        real_number(self.shape, "shape", above=0)
        real_number(self.scale, "scale", above=0)

    def _hazard(self, t: Floats) -> Floats:
        return self.shape / self.scale * (t / self.scale) ** (self.shape - 1)

    def _cumulative(self, t: Floats) -> Floats:
        return (t / self.scale) ** self.shape

    def _inverse(self, cumulative: Floats) -> Floats:
        return self.scale * cumulative ** (1 / self.shape)


@dataclass(frozen=True)
class Gompertz(Hazard):
    """h(t) = rate * exp(growth * t). With negative growth, some never have the event.

    Example:
        >>> print(f"{cc.hazards.Gompertz(rate=1, growth=-1).survival(np.inf):.3f}")
        0.368
    """

    growth: float
    rate: float = 1.0

    def __post_init__(self) -> None:
        real_number(self.growth, "growth")
        real_number(self.rate, "rate", above=0)

    def _hazard(self, t: Floats) -> Floats:
        return self.rate * (np.exp(self.growth * t) if self.growth else np.ones_like(t))

    def _cumulative(self, t: Floats) -> Floats:
        return self.rate * (np.expm1(self.growth * t) / self.growth if self.growth else t)

    def _inverse(self, cumulative: Floats) -> Floats:
        if not self.growth:
            return cumulative / self.rate
        return np.log1p(np.maximum(self.growth * cumulative / self.rate, -1)) / self.growth


@dataclass(frozen=True)
class Piecewise(Hazard):
    """rates[0] before breaks[0], rates[1] from there on, and so on: one more rate than breaks.

    Example:
        >>> float(cc.hazards.Piecewise(breaks=[2], rates=[1, 3]).cumulative(3))
        5.0
    """

    breaks: Sequence[float]
    rates: Sequence[float]

    def __post_init__(self) -> None:
        breaks = tuple(real_number(each, "breaks", above=0) for each in self.breaks)
        rates = tuple(real_number(each, "rates") for each in self.rates)
        if len(rates) != len(breaks) + 1:
            raise ValueError(f"{len(breaks)} breaks need {len(breaks) + 1} rates; got {len(rates)}")
        if sorted(set(breaks)) != list(breaks):
            raise ValueError(f"breaks must increase; got {breaks}")
        if min(rates) < 0:
            raise ValueError(f"rates must not be negative; got {rates}")
        object.__setattr__(self, "breaks", breaks)
        object.__setattr__(self, "rates", rates)

    def _pieces(self) -> tuple[Floats, Floats, Floats]:
        starts, rates = np.array([0, *self.breaks]), np.array(self.rates)
        return starts, rates, np.append(0, np.cumsum(np.diff(starts) * rates[:-1]))

    def _hazard(self, t: Floats) -> Floats:
        return np.array(self.rates)[np.searchsorted(self.breaks, t, "right")]

    def _cumulative(self, t: Floats) -> Floats:
        starts, rates, reached = self._pieces()
        piece = np.searchsorted(self.breaks, t, "right")
        return reached[piece] + rates[piece] * np.where(rates[piece] > 0, t - starts[piece], 0)

    def _inverse(self, cumulative: Floats) -> Floats:
        starts, rates, reached = self._pieces()
        piece = np.searchsorted(reached[1:], cumulative)
        left = cumulative - reached[piece]
        return starts[piece] + left / np.where(left > 0, rates[piece], 1)


class Custom(Hazard):
    """Any hazard h(t), written for arrays or for one number at a time.

    It is integrated numerically, to about 1e-10 (relative), as far as a call needs. Jumps are
    found by themselves, but a spike narrower than about t / 500 can be missed: list its ends in
    `breaks`. A hazard that adds nothing while t grows 4,096-fold, and on past a million, is
    taken to have ended.

    Example:
        >>> print(f"{cc.hazards.Custom(lambda t: 2 * t).cumulative(3):.3f}")
        9.000
    """

    def __init__(self, function: Callable[[Value], Value], breaks: Sequence[float] = ()) -> None:
        if not callable(function):
            raise TypeError(f"a hazard must be a function of time; got {function!r}")
        self.function = function
        points = [real_number(each, "breaks", above=0) for each in breaks]
        self._integrated = IntegratedHazard(function, np.array(points))

    def _hazard(self, t: Floats) -> Floats:
        return self._integrated.hazard(t)

    def _cumulative(self, t: Floats) -> Floats:
        return self._integrated.cumulative(t)

    def _inverse(self, cumulative: Floats) -> Floats:
        return self._integrated.inverse(cumulative)

    def _inverse_by(self, cumulative: Floats, end: float) -> Floats:
        return self._integrated.inverse(cumulative, end)

    def __repr__(self) -> str:
        return f"Custom({getattr(self.function, '__name__', self.function)})"
