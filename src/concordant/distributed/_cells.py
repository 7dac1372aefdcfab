"""The pairs that no partition has seen, from a table of turns by bands."""

from typing import Any

import numpy as np

from .._pairs.result import Moments, PairTotals
from .._types import Array
from ._stages import Share, Stages


def combine(shares: list[Share], stages: Stages) -> tuple[PairTotals, Moments]:
    """Whole numbers become Python's integers before they are multiplied, so none overflows."""
    shape = 2 * len(stages.times), len(stages.scores)
    table = np.zeros((4, shape[0] * shape[1]), shares[0].cell_sums.dtype)
    for share in shares:
        table[:, share.cells] += share.cell_sums
    rows = table[0].reshape(shape)
    has_events = stages.turn_has_events[:, None]
    earlier = _before(rows * has_events, axis=0)
    later = _after(rows, axis=0) * has_events

    def all_bands(values: Array) -> Array:
        return np.asarray(values.sum(axis=1, keepdims=True))

    # For one unit of weight in each cell.
    as_partner = _after(earlier, axis=1) - _before(earlier, axis=1)
    as_event = _before(later, axis=1) - _after(later, axis=1)
    tied_time = has_events & np.repeat(stages.times.single_valued, 2)[:, None]
    tied_score = stages.scores.single_valued
    occupied = rows > 0

    def exact(values: Array) -> Array:
        picked: Array = np.broadcast_to(values, shape)[occupied]
        return picked if table.dtype.kind == "f" else picked.astype(object)

    weight, squared, by_net, by_comparable = (exact(sums.reshape(shape)) for sums in table)
    net, comparable = exact(as_partner + as_event), exact(all_bands(earlier + later))

    def pairs_among(together: Array, where: Array) -> Any:
        doubled = ((weight * exact(together) - squared) * exact(where)).sum()
        return doubled / 2 if table.dtype.kind == "f" else doubled // 2

    totals = [
        (weight * exact(all_bands(earlier))).sum(),
        (weight * exact(as_partner)).sum(),
        (weight * exact(earlier * tied_score)).sum(),
        pairs_among(all_bands(rows), tied_time),
        pairs_among(rows, tied_time & tied_score),
    ]
    # A row's sums are its own part plus its weight times its cell's; these are the cross terms.
    moments = [
        (net * (2 * by_net + net * squared)).sum(),
        (net * by_comparable + comparable * (by_net + net * squared)).sum(),
        (comparable * (2 * by_comparable + comparable * squared)).sum(),
    ]
    summed = [sum(parts) for parts in zip(moments, *(s.moments for s in shares), strict=True)]
    return (
        PairTotals(
            *(sum(parts) for parts in zip(totals, *(s.totals for s in shares), strict=True))
        ),
        (summed[0], summed[1], summed[2]),
    )


def _before(values: Array, axis: int) -> Array:
    return np.cumsum(np.insert(np.delete(values, -1, axis), 0, 0, axis), axis)


def _after(values: Array, axis: int) -> Array:
    return np.flip(_before(np.flip(values, axis), axis), axis)
