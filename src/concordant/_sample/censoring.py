"""What a sample assumes about censoring."""

import math
from typing import NamedTuple

import numpy as np

from .._input import on_one_axis, show_time
from .._input.options import Options
from .._results.curves import KaplanMeier, step_function
from .._types import Array, Floats, Label
from .axis import Axis


class CensoringModel(NamedTuple):
    """The sample's own estimate, unless there is a supplied curve or covariates for a Cox model."""

    curve: KaplanMeier | None = None
    covariates: tuple[Label, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        if self.curve is not None:
            return (f"censoring: a supplied curve of {self.curve.n:,} rows, taken as known",)
        if self.covariates:
            return (f"censoring: a Cox model in {', '.join(map(str, self.covariates))}",)
        return ()


def check_censoring_options(options: Options) -> None:
    curve = options["censoring_curve"]
    if curve is None and options["censoring_covariates"] is None:
        return
    if curve is not None and not isinstance(curve, KaplanMeier):
        raise TypeError(
            "censoring_curve must come from kaplan_meier(time, event, reverse=True); got "
            f"{type(curve).__name__}"
        )
    if curve is not None and not curve.reverse:
        raise ValueError("censoring_curve is a survival curve: fit it with reverse=True")
    ways = ("censoring_curve", "censoring_covariates", "entry")
    if len(given := [name for name in ways if options.get(name) is not None]) > 1:
        raise ValueError(f"{given[0]} is not defined with {given[1]}: leave one of them out")


def steps_of_curve(curve: KaplanMeier, axis: Axis) -> tuple[Array, Floats]:
    """1 / G(t-) for the core: the times after which it changes, and its value from then on."""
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
