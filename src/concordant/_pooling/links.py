"""The scale on which a statistic is pooled: that of its own interval."""

from typing import Literal

import numpy as np

from .._core import IntervalRule
from .._results import Numbers, new_cells
from .._results.intervals import Scale, normal_limit
from .._types import Array, Floats

Link = Literal["logit", "log", "log of one minus", "plain"]

_LINKS: dict[IntervalRule, Link] = {
    IntervalRule.RANKING: "logit",
    IntervalRule.PROPORTION: "logit",
    IntervalRule.MEAN_LOSS: "logit",
    IntervalRule.OBSERVED_OVER_EXPECTED: "log",
    IntervalRule.SKILL: "log of one minus",
}
_ROUNDING = 1e-12


def link_of(scale: Scale) -> Link:
    return _LINKS.get(scale.rule, "plain")


def to_link(link: Link, estimate: Numbers) -> tuple[Floats, Floats]:
    """And how far the estimate moves for one unit there."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if link == "logit":
            return np.log(estimate / (1 - estimate)), estimate * (1 - estimate)
        if link == "log":
            return np.log(estimate), estimate
        if link == "log of one minus":
            return -np.log1p(-estimate), 1 - estimate
    return estimate, np.ones_like(estimate)


def from_link(link: Link, value: Numbers) -> Numbers:
    with np.errstate(over="ignore"):
        if link == "logit":
            return 1 / (1 + np.exp(-value))
        if link == "log":
            return np.exp(value)
        return -np.expm1(-value) if link == "log of one minus" else value


def on_link(cells: Array, scale: Scale) -> tuple[Floats, Floats]:
    """Values and variances, NaN where either is undefined. Results come along the first axis.

    A result that shows no spread, such as a C of 1 from three events, gets half an event of the
    other kind and the variance of so many.
    """
    link, estimate, error = link_of(scale), cells["estimate"], cells["std_error"]
    is_flat = error <= _ROUNDING * np.abs(estimate)
    with np.errstate(divide="ignore", invalid="ignore"):
        if link == "logit":
            size = cells["rows" if scale.rule == IntervalRule.MEAN_LOSS else "events"]
            trials = np.maximum(size, 1) + 1
            is_flat |= ~np.isnan(error) & (estimate * (1 - estimate) < _ROUNDING)
            estimate = np.where(is_flat, estimate + (0.5 - estimate) / trials, estimate)
            otherwise = np.sqrt(estimate * (1 - estimate) / trials)
        elif link == "log":
            otherwise = np.where(estimate == 0, cells["rise"] * 0.5**0.5, 0)
            estimate = np.where(estimate == 0, cells["rise"] / 2, estimate)
        else:
            low, high = Scale(scale.rule).interval(new_cells(estimate, error, like=cells), 0.95)
            otherwise = np.nan_to_num(high - low, posinf=0) / (2 * normal_limit(0.95))
        values, unit = to_link(link, estimate)
        variances = np.square(np.where(is_flat, otherwise, error) / unit)
    is_defined = np.isfinite(values + variances)
    largest = np.max(variances, axis=0, where=is_defined, initial=0)
    variances = np.where(variances > 0, variances, largest)
    return np.where(is_defined, values, np.nan), np.where(is_defined, variances, np.nan)
