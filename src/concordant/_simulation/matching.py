"""The population that has a given C and a given share of events."""

import math
from functools import cache

import numpy as np

from .._input import real_number
from .._roots import find_root
from .pair_quadrature import MAX_SPREAD
from .population_oracle import Population

_TOLERANCE = 1e-9
_SETTLED = 1e-7  # A doubled slope that gains less has reached the highest C there is.


def matched(start: Population, concordance: float | None, event_share: float | None) -> Population:
    """What has no target stays as it is."""
    if event_share is not None and not 0 < real_number(event_share, "event_share") <= 1:
        raise ValueError(
            f"event_share must be above 0 and at most 1, such as 0.2; got {event_share!r}"
        )

    @cache
    def with_slope(slope: float) -> Population:
        population = start._replace(slope=slope)
        return population if event_share is None else _with_share(population, event_share)

    if concordance is None:
        return with_slope(start.slope)
    target, span = real_number(concordance, "concordance"), np.ptp(start.ages.span) / start.ages.sd
    if not 0.5 <= target < 1:
        raise ValueError(f"concordance must be at least 0.5 and below 1; got {concordance!r}")

    def excess(slope: float) -> float:
        return with_slope(slope).concordance() - target

    steepest = 0.999 * MAX_SPREAD / span if span else 0.0
    below, above = (0.0, 0.5 - target), (min(0.5, steepest), excess(min(0.5, steepest)))
    while above[1] < -_TOLERANCE:
        if above[0] == steepest or abs(above[1] - below[1]) < _SETTLED:
            raise ValueError(
                f"concordance={concordance!r} is out of reach: with this covariate and censoring "
                f"it can be from 0.5 to {math.floor(1e4 * (target + above[1]) + 1e-3) / 1e4}"
            )
        slope = min(2 * above[0], steepest)
        below, above = above, (slope, excess(slope))
    return with_slope(find_root(excess, below, above, _TOLERANCE))


def _with_share(population: Population, target: float) -> Population:
    follow_up, baseline = population.follow_up, population.baseline
    if follow_up.longest(1) == math.inf and population.event_share() > 1 - _TOLERANCE:
        if target < 1:
            raise ValueError(
                f"event_share={target!r} is out of reach: with neither tmax nor dropout it is 1"
            )
        return population
    if (exposure := float(baseline.cumulative(follow_up.longest(1)))) == 0:
        raise ValueError("event_share is out of reach: the hazard is 0 throughout follow-up")
    # Here even the highest risk has the event too seldom, and 700 further on the lowest always.
    ages = population.ages
    highest = max(population.slope * (age - ages.mean) / ages.sd for age in ages.span)
    least = math.log(target) - min(math.log(exposure), 600) - highest - 1
    rule = population._replace(log_rate=least).rule(subjects=1)

    def excess(log_rate: float) -> float:
        share = population._replace(log_rate=log_rate).event_share(rule)
        return math.log(max(share, 1e-300) / target)

    below, step = (least, excess(least)), highest + 2
    while (above := (below[0] + step, excess(below[0] + step)))[1] < -_TOLERANCE:
        if above[0] > least + MAX_SPREAD + 100:
            raise ValueError(
                f"event_share={target!r} is out of reach: with this baseline and censoring it can "
                f"be from 0 to {target * math.exp(above[1]):.4g}"
            )
        below, step = above, 2 * step
    return population._replace(log_rate=find_root(excess, below, above, _TOLERANCE / 10))
