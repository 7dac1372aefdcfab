"""Runs the core's Cox fit, for events or for censoring."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._input import Rows, listing
from .._sample import Sample
from .._types import Floats

_FAILURES = {
    "constant": "{name} {columns} is constant among those at risk at the {events}: leave it out",
    "collinear": "{name} {columns} is a linear combination of those before it: leave one out",
    "no maximum": (
        "the likelihood has no maximum: {columns} separates {events} from those who outlive them, "
        "so a coefficient is infinite. Leave that {name} out or merge rare categories"
    ),
}
_ENOUGH_FOR_A_MEDIAN = 1000
# A column that others explain to this share of its usual spread is their linear combination.
_RESOLUTION = 1e-9


class Covariate(NamedTuple):
    values: Floats
    centre: float
    noise: float

    @classmethod
    def of(cls, rows: Rows, name: str) -> "Covariate":
        """Medians keep the other rows precise even beside a wild outlier."""
        values, given = np.array(rows.finite(name)), rows.columns[name].dtype
        centre = _rough_median(values)
        spread = _rough_median(np.abs(values[values != centre] - centre))
        rounding = float(np.finfo(given if given.kind == "f" else float).eps)
        return cls(values, centre, _RESOLUTION * spread + rounding * (abs(centre) + spread))


def _rough_median(values: Floats) -> float:
    some = np.sort(values[:: len(values) // _ENOUGH_FOR_A_MEDIAN + 1])
    return float(some[len(some) // 2]) if len(some) else 0.0


def fit_cox(
    sample: Sample,
    covariates: Mapping[Any, Covariate],
    *,
    efron: bool,
    sandwich: bool = False,
    of_censoring: bool = False,
) -> "_core.CoxModel":
    name = "censoring covariate" if of_censoring else "covariate"
    if len(covariates) >= sample.n:
        raise ValueError(f"{len(covariates):,} {name}s need more than {sample.n:,} rows")
    fit = _core.fit_cox(
        sample=sample,
        covariates=list(covariates.values()),
        efron=efron,
        sandwich=sandwich,
        of_censoring=of_censoring,
    )
    if fit.outcome == "converged":
        return fit
    labels = list(covariates)
    columns = listing([labels[index] for index in fit.faulty_columns])
    events = "censorings" if of_censoring else "events"
    raise ValueError(_FAILURES[fit.outcome].format(name=name, columns=columns, events=events))


def covariance_of_coefficients(fit: "_core.CoxModel") -> Floats:
    """A sandwich has one more row and column, for the log of the final cumulative hazard."""
    size, count = math.isqrt(fit.covariance.size), len(fit.coef)
    return np.array(fit.covariance.reshape(size, size)[:count, :count])
