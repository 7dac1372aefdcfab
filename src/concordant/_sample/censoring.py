"""What a sample assumes about censoring."""

import math
from typing import NamedTuple

import numpy as np

from .._input import on_one_axis, show_time
from .._input.options import Options
from .._results import counted
from .._results.curves import KaplanMeier
from .._results.steps import step_function
from .._types import Array, Floats, Label
from .axis import Axis

WAYS_OF_CENSORING = (
    "censoring_curve",
    "censoring_covariates",
    "censoring_strata",
    "censoring_by_score",
)
_BY_SCORE = (
    "censoring: independent of the event given the predictions; censoring_by_score=False gives R's "
    "single curve"
)


class CensoringModel(NamedTuple):
    """The sample's own curve in each stratum, unless one of these is set."""

    curve: KaplanMeier | None = None
    covariates: tuple[Label, ...] = ()
    strata: Array | None = None
    """The labels of the censoring strata."""
    by_score: bool | None = None
    """None leaves it to the statistic."""

    @property
    def has_groups(self) -> bool:
        return self.strata is not None or bool(self.by_score)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.curve is not None:
            return (f"censoring: a supplied curve of {self.curve.n:,} rows, taken as known",)
        if self.covariates:
            return (f"censoring: a Cox model in {', '.join(map(str, self.covariates))}",)
        if self.strata is not None:
            within = counted(len(self.strata), "censoring stratum", "censoring strata")
            return (f"censoring: independent of the event within {within}",)
        if self.by_score:
            return (_BY_SCORE,)
        return ()


def is_set(options: Options, keyword: str) -> bool:
    value = options.get(keyword)
    return bool(value) if keyword == "censoring_by_score" else value is not None


def check_censoring_options(options: Options) -> None:
    curve, by_score = options["censoring_curve"], options["censoring_by_score"]
    if not isinstance(by_score, bool | np.bool_ | None):
        raise TypeError(
            "censoring_by_score must be True or False; for groups of your own, pass their labels "
            "as censoring_strata"
        )
    if curve is not None and not isinstance(curve, KaplanMeier):
        raise TypeError(
            "censoring_curve must come from kaplan_meier(time, event, reverse=True); got "
            f"{type(curve).__name__}"
        )
    if curve is not None and not curve.reverse:
        raise ValueError("censoring_curve is a survival curve: fit it with reverse=True")
    if curve is not None and curve.n_strata is not None:
        raise ValueError(
            "censoring_curve has strata, but serves all rows as one: fit it without them, or leave "
            "it out to estimate censoring within each stratum"
        )
    if len(given := [name for name in (*WAYS_OF_CENSORING, "entry") if is_set(options, name)]) > 1:
        raise ValueError(f"{given[0]} is not defined with {given[1]}: leave one of them out")


def steps_of_curve(curve: KaplanMeier | None, axis: Axis) -> tuple[Array, Floats] | None:
    """1 / G(t-) for the core: the times after which it changes, and its value from then on."""
    if curve is None:
        return None
    _, times = axis.locate(curve.time, "censoring_curve")
    return times, np.append(reciprocal(curve.survival[:-1]), 0)


def inverse_of_curve(curve: KaplanMeier, at: Array, name: str, *, just_before: bool) -> Floats:
    """1 / G, and 0 where that is unknown: past the curve's end, or where it has reached 0."""
    followed = step_function(curve.time, curve.survival, 1.0, at, name, just_before)
    end, points = on_one_axis(curve.time[-1:], at, name)
    return reciprocal(np.where(points <= end, followed, 0))


def reciprocal(followed: Floats) -> Floats:
    return np.asarray(1 / np.where(followed > 0, followed, math.inf))


def describe_end(curve: KaplanMeier) -> str:
    if curve.survival[-1] > 0:
        return f"censoring_curve ends at {show_time(curve.time[-1])}"
    return f"censoring_curve is 0 after {show_time(curve.time[curve.survival == 0][0])}"
