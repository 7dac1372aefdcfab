"""Step 3: the pairs that no partition has seen, from a table of time slots by score ranges."""

from typing import NamedTuple

import numpy as np

from .._types import Array, Value
from ._counting import PairCounter, PartitionSums, SlotSums
from ._sums import Moments, PairTotals

_BY_TIME, _BY_SCORE = 0, 1


class Combined(NamedTuple):
    totals: PairTotals
    moments: Moments
    event_weight: float
    squared_event_weight: float


def combine(parts: list[PartitionSums], counter: PairCounter) -> Combined:
    table = _tabulate(parts, counter)
    has_events = counter.slot_has_events[:, None]
    is_weighted = table.weight.dtype.kind == "f"

    # What one unit of weight in each cell meets outside its own time slot.
    earlier_events = _before(table.weight * has_events, _BY_TIME)
    later_partners = _after(table.weight, _BY_TIME) * has_events
    net_as_partner = _after(earlier_events, _BY_SCORE) - _before(earlier_events, _BY_SCORE)
    net_as_event = _before(later_partners, _BY_SCORE) - _after(later_partners, _BY_SCORE)
    tied_in_time = has_events & np.repeat(counter.times.single_valued, 2)[:, None]
    tied_in_score = counter.scores.single_valued

    def cells(values: Array) -> Array:
        """The occupied ones. Whole numbers become Python's integers, whose products are exact."""
        occupied: Array = np.broadcast_to(values, table.weight.shape)[table.weight > 0]
        return occupied if is_weighted else occupied.astype(object)

    def over_all_scores(values: Array) -> Array:
        return cells(values.sum(axis=_BY_SCORE, keepdims=True))

    own = SlotSums(*map(cells, table))

    def tied_pairs(weight_of_group: Array, where: Array) -> Value:
        doubled = ((own.weight * weight_of_group - own.squared_weight) * cells(where)).sum()
        return doubled / 2 if is_weighted else doubled // 2

    totals = PairTotals(
        comparable=(own.weight * over_all_scores(earlier_events)).sum(),
        net=(own.weight * cells(net_as_partner)).sum(),
        tied_risk=(own.weight * cells(earlier_events * tied_in_score)).sum(),
        tied_events=tied_pairs(over_all_scores(table.weight), tied_in_time),
        tied_both=tied_pairs(own.weight, tied_in_time & tied_in_score),
    )

    # A row's sum is its part from the partitions plus its weight times its cell's part. The
    # partitions have squared the first; these are the other terms of each product.
    net = cells(net_as_partner + net_as_event)
    comparable = over_all_scores(earlier_events + later_partners)
    whole_net = own.weight_by_net + net * own.squared_weight
    whole_comparable = own.weight_by_comparable + comparable * own.squared_weight
    moments = Moments(
        net_squared=(net * (own.weight_by_net + whole_net)).sum(),
        net_by_comparable=(net * own.weight_by_comparable + comparable * whole_net).sum(),
        comparable_squared=(comparable * (own.weight_by_comparable + whole_comparable)).sum(),
    )
    of_events = (float((sums * has_events).sum()) for sums in (table.weight, table.squared_weight))
    return Combined(
        PairTotals(*map(sum, zip(totals, *(part.totals for part in parts), strict=True))),
        Moments(*map(sum, zip(moments, *(part.moments for part in parts), strict=True))),
        *of_events,
    )


def _tabulate(parts: list[PartitionSums], counter: PairCounter) -> SlotSums:
    shape = len(SlotSums._fields), 2 * len(counter.times), len(counter.scores)
    table = np.zeros(shape, parts[0].by_slot.weight.dtype)
    for part in parts:
        table[:, :, part.score_range] += part.by_slot
    return SlotSums(*table)


def _before(values: Array, axis: int) -> Array:
    """For each cell, the sum of those before it along the axis."""
    shifted = np.insert(np.delete(values, -1, axis=axis), 0, 0, axis=axis)
    return np.cumsum(shifted, axis=axis)


def _after(values: Array, axis: int) -> Array:
    return np.flip(_before(np.flip(values, axis), axis), axis)
