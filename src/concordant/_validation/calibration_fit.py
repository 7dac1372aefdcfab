"""The models behind the calibration slope and curve."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _core
from .._inference import Estimate, Support
from .._inference.intervals import UNBOUNDED
from .._input import Rows
from .._metrics.horizons import Horizons
from .._models.cox_fitting import Covariate, covariance_of_coefficients, fit_cox
from .._models.curves import CumulativeIncidence, curve_fields
from .._results import counted, read_only
from .._types import Floats
from .calibration_curve import CalibrationCurve, LinkFit, Point, basis, to_link
from .calibration_result import ERRORS
from .single_horizon import group_risks

NO_PSEUDO_VALUES = "the calibration slope and curve are not defined with both entry and cause"
_NO_FIT = (
    "no calibration model has a finite fit: the predictions between 0 and 1 do not vary, or they "
    "separate cases from controls"
)
_KNOTS = (0.1, 0.5, 0.9)
_GRID = 200
_FEW_VALUES = 5


class Fitted(NamedTuple):
    slope: Estimate
    curve: CalibrationCurve
    notes: tuple[str, ...]
    reasons: dict[str, str]
    """For each measure, should it be NaN."""


def fit_calibration(
    horizons: Horizons, risk: Floats, population: tuple[Floats, Floats | None], support: Support
) -> Fitted:
    """`population` has the risks and weights of the rows that stand for it."""
    distinct = np.unique(population[0])
    is_certain = (distinct == 0) | (distinct == 1)
    inner, competes = distinct[~is_certain], events_compete(horizons)
    slope, fit, notes = (np.nan, np.nan), None, []
    reasons = dict.fromkeys(("slope", *ERRORS), _NO_FIT)
    if competes and horizons.sample.has_entry:
        reasons = dict.fromkeys(reasons, NO_PSEUDO_VALUES)
    elif len(inner) > 1:
        regression = Regression(horizons, to_link(risk), competes)
        slope = regression.slope()
        fit = regression.fit(_knots(*population, inner) if len(inner) > 2 else None)
        if fit is None and len(inner) > _FEW_VALUES and (fit := regression.fit(None)) is not None:
            notes.append("the curve lacks its spline term, which has no finite fit")

    # Where no model is fitted, the rows that share a prediction speak for themselves.
    alone = distinct if fit is None and len(inner) <= _FEW_VALUES else distinct[is_certain]
    points = tuple(_own_incidence(horizons, risk, value) for value in alone)
    if is_certain.any():
        rows = counted(int(np.isin(risk, (0, 1)).sum()), "row")
        notes.append(f"predictions of 0 or 1, which take no part in the fits: {rows}")
    if any(p.predicted in (0, 1) and abs(p.observed - p.predicted) > 1e-9 for p in points):
        slope = np.nan, np.nan
        reasons["slope"] = "the slope is not defined: a prediction of exactly 0 or 1 proved wrong"
    return Fitted(
        Estimate(*slope, _support=support, _scale=UNBOUNDED),
        CalibrationCurve(read_only(_grid(distinct, inner)), fit, points, support),
        tuple(notes),
        reasons,
    )


def events_compete(horizons: Horizons) -> bool:
    return bool((horizons.sample.marks[: horizons.passed.item()] & _core.COMPETING).any())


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


def _own_incidence(horizons: Horizons, risk: Floats, value: float) -> Point:
    sample = horizons.sample
    (group,) = group_risks(horizons, risk, [np.nextafter(value, -1)], value)
    if not group["followed"]:
        # Its incidence is known to be at least this, which may not yet contradict a certainty.
        return Point(value, max(group["incidence"], value) if value in (0, 1) else np.nan, np.nan)
    if sample.n_clusters is not None:
        return Point(value, group["incidence"], np.nan)
    fields = curve_fields(sample.among(risk == value), "incidence")
    curve = CumulativeIncidence(**fields, cause=None, _start=0.0)
    _, *trials = map(float, curve._as_binomial(horizons.at[0]))
    return Point(value, group["incidence"], curve.std_error(horizons.at[0]), (trials[0], trials[1]))


class Regression:
    """Of the outcome by the horizon on the link of predicted risk: by Cox's model, or where events
    compete by least squares on pseudo-values. Rows at a risk of 0 or 1 take no part."""

    def __init__(self, horizons: Horizons, link: Floats, competes: bool) -> None:
        sample, passed = horizons.sample, int(horizons.passed.item())
        self._pseudo = _core.pseudo_values(sample=sample, passed=passed) if competes else None
        self._is_robust = sample.weights is not None or sample.n_clusters is not None
        is_finite = np.isfinite(link)
        if not is_finite.all():
            sample, link = sample.among(is_finite), np.where(is_finite, link, 0)
        marks = sample.marks.copy()
        marks[passed:] &= ~np.uint8(_core.EVENT)
        self._sample, self._link = replace(sample, marks=marks), link

    def fit(self, knots: Floats | None) -> LinkFit | None:
        """None if there is no single finite fit."""
        covariates = self._covariates(knots)
        centres = [each.centre for each in covariates.values()]
        if self._pseudo is not None:
            found = _core.fit_risk_regression(
                sample=self._sample,
                values=self._pseudo,
                covariates=[each.values - each.centre for each in covariates.values()],
                threads=self._sample.threads,
            )
            if found is None:
                return None
            coef, covariance = found.coef, found.covariance
        elif (cox := self._cox(covariates, sandwich=True)) is not None:
            coef, covariance = np.append(cox.coef, cox.log_cumulative_hazard[-1]), cox.covariance
        else:
            return None
        return LinkFit(knots, centres, coef, covariance.reshape(len(coef), -1))

    def slope(self) -> tuple[float, float]:
        """With its standard error; NaN if there is no fit."""
        if self._pseudo is not None or self._is_robust:
            if (line := self.fit(None)) is not None:
                return float(line.coef[0]), float(line.covariance[0, 0] ** 0.5)
        elif (cox := self._cox(self._covariates(None), sandwich=False)) is not None:
            return float(cox.coef[0]), float(covariance_of_coefficients(cox)[0, 0] ** 0.5)
        return np.nan, np.nan

    def _covariates(self, knots: Floats | None) -> dict[str, Covariate]:
        columns = dict(zip(("link", "spline"), basis(self._link, knots), strict=False))
        rows = Rows(columns, len(self._link), None, {})
        return {name: Covariate.of(rows, name) for name in columns}

    def _cox(self, covariates: dict[str, Covariate], sandwich: bool) -> "_core.CoxModel | None":
        try:
            return fit_cox(self._sample, covariates, efron=True, sandwich=sandwich)
        except ValueError:
            return None
