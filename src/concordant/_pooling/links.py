"""The scale on which a statistic is pooled: that of its own interval."""

from typing import Literal

import numpy as np

from .._core import IntervalRule
from .._results import Numbers
from .._results.intervals import IntervalSpec
from .._types import Floats

Link = Literal["logit", "log", "log of one minus", "plain"]

_LINKS: dict[IntervalRule, Link] = {
    IntervalRule.RANKING: "logit",
    IntervalRule.PROPORTION: "logit",
    IntervalRule.RATIO: "log",
    IntervalRule.SKILL: "log of one minus",
}


def link_of(scale: IntervalSpec) -> Link:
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
