"""Sums over pairs, which add up across partitions. Without weights they are exact integers."""

from typing import NamedTuple

from .._types import Array


class PairTotals(NamedTuple):
    comparable: float
    net: float
    """Concordant minus discordant."""
    tied_risk: float
    tied_events: float
    """Pairs of events at one time, whatever their scores."""
    tied_both: float


class RowSums(NamedTuple):
    """For each row, over the pairs that it is in."""

    comparable: Array
    net: Array


class Moments(NamedTuple):
    """Sums over rows, of the products of their `RowSums`."""

    net_squared: float
    net_by_comparable: float
    comparable_squared: float
