"""The one censoring model: each row's chance of being under observation at a time."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._input import Call, Rows, on_one_axis, show_time
from ._input.matrices import keyed, matrix_columns
from ._models.cox_fitting import Covariate, fit_cox
from ._models.curves import KaplanMeier, step_function
from ._sample import Sample
from ._types import Array, Column, Floats, Positions

_LEAST_CHANCE = 1e-20


class Observation(NamedTuple):
    """As cpp/censoring/observation.hpp describes it."""

    inverse: Floats
    from_sample: bool = False
    hazard_before: Floats | None = None
    hazard_ratio: Floats | None = None
    emptied: Positions | None = None
    """For each stratum, where events empty its risk set before others enter; or else its end."""


def observe_from_sample(sample: Sample, weighting: str = "uno") -> Observation:
    found = _core.time_weights(sample=sample, weighting=weighting, threads=sample.threads)
    return Observation(found.weights, from_sample=True, emptied=found.emptied)


def check_censoring_options(call: Call) -> None:
    curve = call["censoring_curve"]
    if curve is not None and not isinstance(curve, KaplanMeier):
        raise TypeError(
            "censoring_curve must come from kaplan_meier(time, event, reverse=True); got "
            f"{type(curve).__name__}"
        )
    if curve is not None and not curve.reverse:
        raise ValueError("censoring_curve is a survival curve: fit it with reverse=True")
    ways = ("censoring_curve", "censoring_covariates", "entry")
    if len(given := [name for name in ways if call[name] is not None]) > 1:
        raise ValueError(f"{given[0]} is not defined with {given[1]}: leave one of them out")


def censoring_columns(call: Call) -> dict[Any, Column]:
    """By their own labels."""
    given = call["censoring_covariates"]
    return {} if given is None else matrix_columns(given, "censoring_covariates")


@dataclass(frozen=True)
class CensoringModel:
    """The sample's own estimate, unless there is a supplied curve or covariates for a Cox model."""

    curve: KaplanMeier | None = None
    covariates: dict[Any, Covariate] | None = None

    @classmethod
    def of(cls, call: Call, columns: dict[Any, Column], rows: Rows) -> "CensoringModel":
        names = zip(columns, keyed(columns, "censoring_covariates"), strict=True)
        covariates = {label: Covariate.of(rows, name) for label, name in names}
        return cls(call["censoring_curve"], covariates or None)

    @property
    def keyword(self) -> str | None:
        """The argument that chose this model."""
        if self.curve is not None:
            return "censoring_curve"
        return "censoring_covariates" if self.covariates else None

    @property
    def notes(self) -> tuple[str, ...]:
        if self.curve is not None:
            return (f"censoring: a supplied curve of {self.curve.n:,} rows, taken as known",)
        if self.covariates:
            return (f"censoring: a Cox model in {', '.join(map(str, self.covariates))}",)
        return ()

    def observe(self, sample: Sample) -> Observation:
        if self.curve is not None:
            return Observation(inverse_of_curve(self.curve, sample.time, "time", just_before=True))
        if self.covariates is None or not _core.any_censored(sample=sample):
            return observe_from_sample(sample)
        fit = fit_cox(sample, self.covariates, efron=False, of_censoring=True)
        if fit.inverse.max() > 1 / _LEAST_CHANCE:
            raise ValueError(
                f"the model of censoring gives the row followed until "
                f"{show_time(sample.time[fit.inverse.argmax()])} a chance below {_LEAST_CHANCE:g} "
                "of that: check censoring_covariates for outliers"
            )
        return Observation(fit.inverse, False, fit.hazard_before, fit.hazard_ratio)


def inverse_of_curve(curve: KaplanMeier, at: Array, name: str, *, just_before: bool) -> Floats:
    """1 / G, and 0 where that is unknown: past the curve's end, or where it has reached 0."""
    followed = step_function(curve.time, curve.survival, 1.0, at, name, just_before)
    end, points = on_one_axis(curve.time[-1:], at, name)
    return np.asarray(1 / np.where((followed > 0) & (points <= end), followed, math.inf))


def describe_end(curve: KaplanMeier) -> str:
    if curve.survival[-1] > 0:
        return f"censoring_curve ends at {show_time(curve.time[-1])}"
    return f"censoring_curve is 0 after {show_time(curve.time[curve.survival == 0][0])}"
