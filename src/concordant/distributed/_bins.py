"""Bins of scores, fine enough that C and the Brier score hardly notice them."""

import math

import numpy as np

from .._input import sortable
from .._types import Array, Floats
from ._ranges import Ranges
from ._survey import Survey

_FEWEST, _MOST = 1024, 65_536
_CHEAP_TABLE = 1_000_000
_FOR_ONE_EVENT = 200_000  # Chance moves C by about 0.3 / (bins sqrt(events)).
_MOST_RANGES = 256  # Of strata whose scores do not overlap.
_USUAL_CROWDING = 2  # Centres that differ in risk have about so much, and need no more bins.
_PROBABILITIES = np.arange(1, 256) / 256


def lower_edges(survey: Survey, name: str, outcomes: int) -> Array:
    """`outcomes` is how many rows of the table one bin can have."""
    events = survey.count(survey.rereader.events)
    wanted = max(_CHEAP_TABLE // outcomes, _FOR_ONE_EVENT / math.sqrt(max(events, 1)))
    count = min(max(wanted, _FEWEST), _MOST)
    extremes = sortable(survey.extremes(name), name)
    edges = [extremes.min(keepdims=True)]
    boosts = None if survey.stratum_count == 1 else _boosts(survey, name)
    # Rare events crowd into the highest few bins of all rows, so they have cuts of their own.
    for statuses, share in ((survey.statuses, 0.75), (survey.rereader.events, 0.25)):
        if statuses:
            values, rows = survey.sample(name, statuses)
            weights = rows if boosts is None else rows * boosts[survey.sampled_strata(statuses)]
            boosted = min(count * weights.sum() / rows.sum(), _MOST_RANGES * _FEWEST)
            edges += _cuts(sortable(values, name), weights, int(share * boosted))
    if extremes.dtype.kind == "f" and extremes.min() >= 0 and extremes.max() <= 1:
        edges.append(_PROBABILITIES.astype(extremes.dtype))
    found = np.unique(np.concatenate(edges))
    return np.asarray(found[(found >= extremes.min()) & (found <= extremes.max())])


def _boosts(survey: Survey, name: str) -> Floats:
    """By stratum, how much denser the cuts must be among its scores. Pairs form within strata, so
    one with a narrow range of its own would get few of the bins that suit all rows."""
    values, rows = survey.sample(name, survey.statuses)
    values, strata = sortable(values, name), survey.sampled_strata(survey.statuses)

    def pairs_sharing(keys: Array) -> Floats:
        cells, sizes = np.unique(strata * np.int64(len(keys) + _FEWEST) + keys, return_counts=True)
        of_cell = cells // (len(keys) + _FEWEST)
        return np.bincount(of_cell, sizes * (sizes - 1) / 2, survey.stratum_count).astype(float)

    bins = Ranges.of(values, rows, _FEWEST).cuts.searchsorted(values, "right")
    newly_tied = pairs_sharing(bins) - pairs_sharing(np.unique(values, return_inverse=True)[1])
    sampled = np.bincount(strata, minlength=survey.stratum_count)
    pairs = sampled * (sampled - 1) / 2
    # As a multiple of the share that is tied among all rows. A stratum with few sampled pairs is
    # taken to be like the others.
    overall = _FEWEST * newly_tied.sum() / (pairs.sum() + _FEWEST)
    crowding = _FEWEST * (newly_tied + overall) / (pairs + _FEWEST)
    if np.average(crowding[strata], weights=rows) > _MOST_RANGES:
        raise ValueError(
            f"{name} has its own narrow range in so many strata that bins would tie much of each: "
            f"tabulate at most {_MOST_RANGES} of them at a time, or use "
            "cc.distributed.concordance"
        )
    return np.where(crowding > _USUAL_CROWDING, crowding, 1)


def _cuts(values: Array, weights: Floats, count: int) -> list[Array]:
    """A value that fills a bin's share gets a bin to itself."""
    cuts = Ranges.of(values, weights, count).cuts
    common = cuts[1:][cuts[1:] == cuts[:-1]]
    if values.dtype.kind != "f":
        return [cuts, common + values.dtype.type(1)]
    # A sampled event that began its bin would tie only with higher scores, which raises C. So the
    # other cuts fall between the sample's values.
    order = np.argsort(values)
    middles = np.cumsum(weights[order]) - weights[order] / 2
    between = np.interp(np.arange(1, count) * weights.sum() / count, middles, values[order])
    return [between.astype(values.dtype), common, np.nextafter(common, values.dtype.type(np.inf))]


def typical_scores(edges: Array, sums: Floats) -> Array:
    """The bins' means, which leave the mean prediction as it is. Integers keep their edges."""
    if edges.dtype.kind != "f":
        return edges
    with np.errstate(invalid="ignore", over="ignore"):
        means = edges + sums[:, 1] / sums[:, 0]
    return np.asarray(np.where(means < np.append(edges[1:], np.inf), means, edges))
