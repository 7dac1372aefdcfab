"""Random effects across studies, by penalised quasi-likelihood (Breslow and Clayton, 1993).

A small study's variance goes with the chance in its estimate, so weights from the variances pull
the mean one way, and its log or logit is biased too. Neither error shrinks as studies are added.
So each study is carried to the scale of pooling, and given its variance, at its shrunken value.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from .._core import IntervalRule
from .._results import Interval, Method, Numbers, RawEstimates, new_records
from .._results.intervals import IntervalSpec, as_interval, student_limit
from .._results.raw import with_values
from .._roots import find_root
from .._types import Array, Flags, Floats
from .links import Link, from_link, link_of, to_link

_GRID = 32


class RandomEffects(NamedTuple):
    mean: float = math.nan
    variance: float = math.nan
    """Of the mean: Hartung and Knapp's, but no less than the studies' own variances allow."""
    between: float = math.nan
    """The variance from one study's truth to the next."""
    i_squared: float = math.nan


def fit_random_effects(values: Floats, variances: Floats) -> RandomEffects:
    between, freedom = _restricted_maximum(values, variances), len(values) - 1
    weights = 1 / (variances + between)
    mean = float(np.average(values, weights=weights))
    spread = float(weights @ np.square(values - mean)) / freedom
    shares = (1 / variances) / np.sum(1 / variances)
    typical = freedom / np.sum((1 - shares) / variances)
    i_squared = float(between / (between + typical))
    return RandomEffects(mean, max(spread, 1) / float(weights.sum()), between, i_squared)


def _restricted_maximum(values: Floats, variances: Floats) -> float:
    """The likelihood can have two peaks, so a grid finds the higher before its slope is solved."""

    def fit(between: Floats) -> tuple[Floats, Floats, Floats]:
        weights = 1 / (variances + between[..., None])
        total = weights.sum(axis=-1)
        return weights, total, np.square(values - (weights @ values / total)[..., None])

    def slope_of_loss(between: float) -> float:
        weights, total, squares = fit(np.array(between))
        return float(1 - np.sum(weights**2 * (squares + 1 / total)) / total)

    most = 4 * float(np.ptp(values)) ** 2
    if most == 0:
        return 0.0
    grid = np.append(0, np.geomspace(1e-8 * most, most, _GRID))
    weights, total, squares = fit(grid)
    best = int(np.argmin(np.log(total) + np.sum(weights * squares - np.log(weights), axis=1)))
    ends = grid[max(best - 1, 0)], grid[min(best + 1, _GRID)]
    below, above = ((float(each), slope_of_loss(each)) for each in ends)
    return find_root(slope_of_loss, below, above, 1e-13) if below[1] < 0 < above[1] else grid[best]


_MANY_STUDIES = 20
_FEWEST_CASES = 5
_STUDIES_PER_EVENT = 1 / 3  # There, a study's own variance counts half, and its size the rest.
_MOST_ROUNDS = 30
_FARTHEST = 30  # On the scale of a log or a logit.
_INSIDE = 1e-9

_TOO_SMALL = (
    f"over {_MANY_STUDIES} studies are too small for any weights to help, as the median one has "
    f"under {_FEWEST_CASES} cases or controls: use the overall result of one call on all their rows"
)
_TOO_SMALL_TO_SCALE = (
    "the scaled Brier score of so many small studies is too low, as each one's null model fits its "
    "own few events: use the overall result of one call with strata="
)


class Studies(NamedTuple):
    """By estimate, and on the scale of the link."""

    used: Flags
    """Studies by estimates."""
    link: Link
    mean: Floats
    variance: Floats
    between: Floats
    i_squared: Floats

    def adjusted_error(self) -> tuple[Floats, Floats]:
        unit = to_link(self.link, from_link(self.link, self.mean))[1]
        return np.sqrt(self.variance) * unit, self.used.sum(axis=0) - 1

    def ends(self, records: Array, level: float, method: Method) -> Interval[Numbers] | None:
        return self._around(self.variance, 1, level) if method == "adjusted" else None

    def prediction(self, level: float) -> Interval[Numbers]:
        return self._around(self.variance + self.between, 2, level)

    def in_strata(self, strata: int | slice) -> "Studies":
        raise NotImplementedError("a pooled result has no strata")

    def _around(self, variance: Floats, fitted: int, level: float) -> Interval[Numbers]:
        limit = student_limit(level, self.used.sum(axis=0) - fitted)
        half = limit * np.sqrt(np.where(np.isinf(limit), 1, variance))
        return as_interval(*(from_link(self.link, self.mean + way * half) for way in (-1, 1)))


def pool_studies(records: Array, scale: IntervalSpec) -> tuple[RawEstimates, list[str]]:
    """With the reasons for any estimate that is refused. `records` have the studies in front."""
    used, shape = np.isfinite(records["estimate"] + records["std_error"]), records.shape[1:]
    found, refusals = np.full((len(RandomEffects._fields), *shape), np.nan), []
    for index in np.ndindex(shape):
        studies_used = records[(used[(..., *index)], *index)]
        if refusal := _refusal(studies_used, scale):
            refusals.append(refusal)
        elif len(studies_used) > 1:
            found[(..., *index)] = _pool(studies_used, scale)
    studies = Studies(used, link_of(scale), *(found[k, ...] for k in range(len(found))))
    pooled = new_records(from_link(studies.link, studies.mean), studies.adjusted_error()[0])
    return RawEstimates(pooled, scale=scale._replace(special=studies)), list(
        dict.fromkeys(refusals)
    )


def _refusal(records: Array, scale: IntervalSpec) -> str | None:
    """No weights can take out a bias that all the studies share."""
    if len(records) < 2:
        return None
    if len(records) > _MANY_STUDIES and np.median(records["events"].round()) < _FEWEST_CASES:
        return _TOO_SMALL
    is_scaled = scale.rule == IntervalRule.SKILL
    return _TOO_SMALL_TO_SCALE if is_scaled and len(records) > records["events"].mean() else None


def _pool(records: Array, scale: IntervalSpec) -> RandomEffects:
    link, has_size = link_of(scale), np.isfinite(records["events"])
    estimates, dispersions = _estimates_and_dispersions(records, scale, has_size)
    # Each begins nearly at its own value, as if one of its events had come from the others.
    start = estimates + (estimates.mean() - estimates) / (records["events"] + 1)
    shrunken = to_link(link, start)[0]
    for _ in range(_MOST_ROUNDS if link in ("logit", "log") else 1):
        at = from_link(link, shrunken if link == "plain" else shrunken.clip(-_FARTHEST, _FARTHEST))
        linked, unit = to_link(link, at)
        values = linked + (estimates - at) / unit
        variances = _above_zero(dispersions * _variance_function(at, scale) / unit**2)
        found = fit_random_effects(values, variances)
        own_share = found.between / (found.between + variances)
        if link == "log":
            # The second-order term: a shrunken value's log is too high by half its variance.
            values = values - has_size * own_share * variances / 2
            found = fit_random_effects(values, variances)
        earlier = shrunken
        shrunken = np.where(has_size, found.mean + own_share * (values - found.mean), earlier)
        if np.abs(shrunken - earlier).max() < _INSIDE:
            break
    return found


def _variance_function(at: Floats, scale: IntervalSpec) -> Floats:
    """What a study's variance is proportional to, at these true values."""
    if scale.rule == IntervalRule.RANKING:
        return np.asarray((at * (1 - at)) ** 1.5)
    if scale.rule in (IntervalRule.RATIO, IntervalRule.PROPORTION):
        return at
    return to_link(link_of(scale), at)[1] ** 2


def _estimates_and_dispersions(
    records: Array, scale: IntervalSpec, has_size: Flags
) -> tuple[Floats, Floats]:
    """A dispersion is a variance over the variance function. Published figures keep their own."""
    estimates = inside = records["estimate"]
    if link_of(scale) in ("logit", "log"):
        inside = estimates.clip(_INSIDE, scale.most - _INSIDE)
    errors, _ = _core.adjusted_errors(
        with_values(records, inside, records["std_error"]), scale.rule
    )
    dispersions = errors**2 / _variance_function(inside, scale)
    if scale.bias is None or not has_size.any():
        return estimates, dispersions

    # A dispersion still goes with the chance in its estimate. So the more studies there are for
    # each event, the more it gives way to a constant over the study's size.
    ours, observed = records[has_size], dispersions[has_size]
    sizes = np.maximum(ours["events"], 1) if scale.of_pairs else ours["rows"]
    if scale.rule == IntervalRule.RATIO:
        sizes = sizes / ours["most"]  # The expected cases.
        observed = np.where(ours["estimate"] > 0, observed, 1 / sizes)
    by_size = np.average(observed * sizes, weights=sizes) / sizes
    own_share = 1 / (1 + (len(ours) / max(ours["events"].mean(), 1) / _STUDIES_PER_EVENT) ** 2)
    dispersions[has_size] = own_share * observed + (1 - own_share) * by_size
    if scale.bias:
        # The intercept's. As that of a logit does, it changes sign at a risk of one half.
        risk = 1 - np.mean(1 - 1 / ours["most"]) ** np.exp(ours["estimate"].mean())
        estimates = estimates.copy()
        estimates[has_size] -= (1 - own_share) * scale.bias * (1 - 2 * risk) * by_size
    return estimates, dispersions


def _above_zero(variances: Floats) -> Floats:
    """A study that shows no spread must not take all the weight."""
    return np.where(variances > 0, variances, variances.max() or np.finfo(float).tiny ** 0.25)
