"""The models behind the calibration slope and curve."""

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from .._models.curves import incidence_of
from .._results import Fit, counted, new_cells, read_only
from .._results.intervals import UNBOUNDED
from .._sample import Sample
from .._sample.covariates import Covariate
from .._types import Array, Floats
from .calibration_curve import CalibrationCurve, LinkFit, Point, basis, to_link
from .calibration_result import ERRORS
from .horizons import Horizons
from .single_horizon import group_risks

NO_PSEUDO_VALUES = "the calibration slope and curve are not defined with both entry and cause"
_NO_FIT = (
    "no calibration model has a finite fit: the predictions between 0 and 1 do not vary, or they "
    "separate cases from controls"
)
_KNOTS = (0.1, 0.5, 0.9)
_GRID = 200
_FEW_VALUES = 5


class Population(NamedTuple):
    """The rows that stand for it."""

    risk: Floats
    weights: Floats | None

    def without_weightless(self) -> "Population":
        if self.weights is None:
            return self
        return Population(self.risk[self.weights > 0], self.weights[self.weights > 0])


class Fitted(NamedTuple):
    slope: Fit
    curve: CalibrationCurve
    notes: tuple[str, ...]
    reasons: dict[str, str]
    """For each measure, should it be NaN."""


def fit_calibration(
    sample: Sample, horizons: Horizons, risk: Floats, population: Population, sizes: Array
) -> Fitted:
    """Its intervals rest on what the cell `sizes` does."""
    distinct = np.unique(population.risk)
    is_certain = (distinct == 0) | (distinct == 1)
    inner, competes = distinct[~is_certain], _core.events_compete(sample.core, horizons.for_core)
    slope, fit, notes = (np.nan, np.nan), None, []
    reasons = dict.fromkeys(("slope", *ERRORS), _NO_FIT)
    if competes and "entry" in sample.options:
        reasons = dict.fromkeys(reasons, NO_PSEUDO_VALUES)
    elif len(inner) > 1:
        regression = Regression(sample, horizons, to_link(risk), competes)
        slope = regression.slope()
        fit = regression.fit(_knots(*population, inner) if len(inner) > 2 else None)
        if fit is None and len(inner) > _FEW_VALUES and (fit := regression.fit(None)) is not None:
            notes.append("the curve lacks its spline term, which has no finite fit")

    # Where no model is fitted, the rows that share a prediction speak for themselves.
    alone = distinct if fit is None and len(inner) <= _FEW_VALUES else distinct[is_certain]
    points = tuple(_own_incidence(sample, horizons, risk, value) for value in alone)
    if is_certain.any():
        rows = counted(int(np.isin(risk, (0, 1)).sum()), "row")
        notes.append(f"predictions of 0 or 1, which take no part in the fits: {rows}")
    if any(p.predicted in (0, 1) and abs(p.observed - p.predicted) > 1e-9 for p in points):
        slope = np.nan, np.nan
        reasons["slope"] = "the slope is not defined: a prediction of exactly 0 or 1 proved wrong"
    return Fitted(
        Fit(new_cells(*slope, like=sizes), scale=UNBOUNDED),
        CalibrationCurve(read_only(_grid(distinct, inner)), sample.basis, fit, points, sizes),
        tuple(notes),
        reasons,
    )


def quantiles(values: Floats, weights: Floats | None, levels: tuple[float, ...]) -> Floats:
    """NumPy's default, with each row repeated as many times as it outweighs the lightest."""
    if weights is None:
        return np.quantile(values, levels)
    order, lightest = np.argsort(values), weights.min()
    ends = np.cumsum(weights[order])
    places = np.column_stack([ends - weights[order], ends - lightest]).ravel()
    return np.asarray(np.interp(np.multiply(levels, places[-1]), places, values[order].repeat(2)))


def _knots(risks: Floats, weights: Floats | None, distinct: Floats) -> Floats:
    is_inner = (risks > 0) & (risks < 1)
    knots = quantiles(
        to_link(risks[is_inner]), None if weights is None else weights[is_inner], _KNOTS
    )
    # Where most rows share a value, knots would coincide.
    return knots if (np.diff(knots) > 0).all() else np.quantile(to_link(distinct), _KNOTS)


def _grid(distinct: Floats, inner: Floats) -> Floats:
    """Fine both where predictions crowd and where they are sparse."""
    if len(distinct) <= _GRID:
        return distinct
    ranks = np.linspace(0, len(distinct) - 1, _GRID // 2).astype(int)
    return np.union1d(np.linspace(inner[0], inner[-1], _GRID // 2), distinct[ranks])


def _own_incidence(sample: Sample, horizons: Horizons, risk: Floats, value: float) -> Point:
    (group,) = group_risks(sample, horizons, risk, np.nextafter(value, -1), value)
    if not group["followed"]:
        # Its incidence is known to be at least this, which may not yet contradict a certainty.
        return Point(value, max(group["incidence"], value) if value in (0, 1) else np.nan, np.nan)
    if "cluster" in sample.options:
        return Point(value, group["incidence"], np.nan)
    curve, at = incidence_of(sample.among(risk == value)), horizons.at[0]
    _, below, above = curve._as_binomial(at)
    return Point(value, group["incidence"], curve.std_error(at), (float(below), float(above)))


class Regression:
    """Of the outcome by the horizon on the link of predicted risk. Rows at a risk of 0 or 1 take no
    part."""

    def __init__(self, sample: Sample, horizons: Horizons, link: Floats, competes: bool) -> None:
        self._sample = self._fitted = sample
        self._horizons, self._link = horizons, link
        self._needs_sandwich = competes or sample.core.has_weights or "cluster" in sample.options
        if not (is_finite := np.isfinite(link)).all():
            self._fitted, self._link = sample.among(is_finite), np.where(is_finite, link, 0)

    def fit(self, knots: Floats | None, sandwich: bool = True) -> LinkFit | None:
        """None if there is no single finite fit."""
        covariates = [Covariate.of(column) for column in basis(self._link, knots)]
        try:
            coef, covariance = _core.regress_outcome(
                self._sample.core, self._horizons.for_core, self._fitted.core, covariates, sandwich
            )
        except _core.Undefined:
            return None
        centres = [each.centre for each in covariates]
        return LinkFit(knots, centres, coef, covariance.reshape(math.isqrt(covariance.size), -1))

    def slope(self) -> tuple[float, float]:
        """With its standard error; NaN if there is no fit."""
        if (line := self.fit(None, self._needs_sandwich)) is None:
            return np.nan, np.nan
        return float(line.coef[0]), float(line.covariance[0, 0] ** 0.5)
