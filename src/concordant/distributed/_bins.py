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
_PROBABILITIES = np.arange(1, 256) / 256


def lower_edges(survey: Survey, name: str, outcomes: int) -> Array:
    """`outcomes` is how many rows of the table one bin can have."""
    events = survey.count(survey.rereader.events)
    wanted = max(_CHEAP_TABLE // outcomes, _FOR_ONE_EVENT / math.sqrt(max(events, 1)))
    count = int(min(max(wanted, _FEWEST), _MOST))
    extremes = sortable(survey.extremes(name), name)
    edges = [extremes.min(keepdims=True)]
    # Rare events crowd into the highest few bins of all rows, so they have cuts of their own.
    for statuses, share in ((survey.statuses, 0.75), (survey.rereader.events, 0.25)):
        if statuses:
            values, weights = survey.sample(name, statuses)
            edges += _cuts(sortable(values, name), weights, int(share * count))
    if extremes.dtype.kind == "f" and extremes.min() >= 0 and extremes.max() <= 1:
        edges.append(_PROBABILITIES.astype(extremes.dtype))
    found = np.unique(np.concatenate(edges))
    return np.asarray(found[(found >= extremes.min()) & (found <= extremes.max())])


def _cuts(values: Array, weights: Floats, count: int) -> list[Array]:
    """A value that fills a bin's share gets a bin to itself."""
    cuts = Ranges.of(values, weights, count).cuts
    common = cuts[1:][cuts[1:] == cuts[:-1]]
    if values.dtype.kind == "f":
        return [cuts, np.nextafter(common, values.dtype.type(np.inf))]
    return [cuts, common + values.dtype.type(1)]


def typical_scores(edges: Array, sums: Floats) -> Array:
    """The bins' means, which leave the mean prediction as it is. Integers keep their edges."""
    if edges.dtype.kind != "f":
        return edges
    with np.errstate(invalid="ignore", over="ignore"):
        means = edges + sums[:, 1] / sums[:, 0]
    return np.asarray(np.where(means < np.append(edges[1:], np.inf), means, edges))
