"""Observed risk as a smooth function of predicted risk."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._input import choice
from .._results import Basis, Interval, Numbers, Result, Table, new_cells
from .._results.intervals import UNBOUNDED, CurveMethod, as_interval, of_risk
from .._types import Array, Floats


def to_link(risk: Numbers) -> Numbers:
    """log(-log(1 - risk)), on which proportional hazards are linear."""
    with np.errstate(divide="ignore"):
        return np.log(-np.log1p(-risk))


def from_link(link: Numbers) -> Numbers:
    with np.errstate(over="ignore"):
        return -np.expm1(-np.exp(link))


def basis(link: Floats, knots: Floats | None) -> list[Floats]:
    """The link itself, and with three knots the term of a restricted cubic spline."""
    if knots is None:
        return [link]
    a, b, c = knots
    past = [np.maximum(link - knot, 0) for knot in knots]
    first, middle, last = (each * each * each for each in past)
    return [link, (first - (middle * (c - a) - last * (b - a)) / (c - b)) / (c - a) ** 2]


class LinkFit(NamedTuple):
    """The link of observed risk is coef @ (basis - centres, 1)."""

    knots: Floats | None
    centres: list[float]
    coef: Floats
    covariance: Floats

    def design(self, link: Floats) -> Floats:
        columns = [x - mid for x, mid in zip(basis(link, self.knots), self.centres, strict=True)]
        return np.array([*columns, np.ones(len(link))])


class Point(NamedTuple):
    """The incidence among the rows that share one prediction."""

    predicted: float
    observed: float
    std_error: float
    trials: tuple[float, float] = (np.nan, np.nan)
    """What each end of its interval rests on."""


@dataclass(frozen=True, repr=False, eq=False)
class CalibrationCurve(Result):
    """Observed against predicted risk. Call it with one predicted risk or several.

    Attributes:
        predicted: Ascending risks that span the predictions: all of them if they are few.
        observed: The curve at each; NaN if it has no fit.
    """

    predicted: Floats
    _basis: Basis
    _fit: LinkFit | None
    _points: tuple[Point, ...]
    _sizes: Array
    """The cell whose effective sizes the band rests on."""
    _derived = ("observed",)

    @property
    def observed(self) -> Floats:
        """The curve at each of `predicted`."""
        return np.asarray(self(self.predicted))

    def __call__(self, risk: Numbers) -> Numbers:
        risks = np.asarray(risk, float)
        if ((risks < 0) | (risks > 1)).any():
            raise ValueError("a calibration curve takes predicted risks from 0 to 1")
        flat, observed = risks.ravel(), np.full(risks.size, np.nan)
        if self._fit is not None:
            with np.errstate(invalid="ignore"):
                observed = from_link(self._fit.coef @ self._fit.design(to_link(flat)))
        for point in self._points:
            observed[flat == point.predicted] = point.observed
        return observed.reshape(risks.shape) if risks.ndim else float(observed[0])

    def confidence_interval(
        self, confidence_level: float = 0.95, method: CurveMethod = "adjusted"
    ) -> Interval[Numbers]:
        """The pointwise band at each of `predicted`. "normal" is z standard errors either way, on
        the scale of log(-log(1 - risk))."""
        choice(method, "method", ("adjusted", "normal"))
        error = np.full(len(self.predicted), np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            if self._fit is not None:
                design = self._fit.design(to_link(self.predicted))
                error = np.sqrt(np.sum(design * (self._fit.covariance @ design), axis=0))
            for predicted, observed, std_error, _ in self._points:
                slope = (observed - 1) * np.log1p(-observed)
                error[self.predicted == predicted] = std_error / slope
        cells = new_cells(to_link(self.observed), error, like=self._sizes)
        low, high = map(from_link, UNBOUNDED.interval(cells, confidence_level, method))
        for point in self._points if method == "adjusted" else ():
            if np.isfinite(point.std_error):
                own = self.predicted == point.predicted
                low[own], high[own] = of_risk(point.observed, *point.trials, confidence_level)
        return as_interval(low, high)

    def table(self, confidence_level: float = 0.95) -> Table:
        """A row for each of `predicted`, with the band."""
        low, high = self.confidence_interval(confidence_level)
        return Table(predicted=self.predicted, estimate=self.observed, low=low, high=high)

    def __repr__(self) -> str:
        return repr(self.table())
