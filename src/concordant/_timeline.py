"""An outcome in time order, and its life table."""

from typing import NamedTuple

import numpy as np

from . import _core
from ._input import sortable
from ._types import Array, Flags, Floats, Marks, Positions


class RiskSets(NamedTuple):
    """One entry for each distinct time of each stratum. Both curves are left limits."""

    first_position: Positions
    events: Floats
    censored: Floats
    survivors: Floats
    survival_before: Floats
    censoring_before: Floats

    @property
    def at_risk(self) -> Floats:
        return self.survivors + self.events


class Timeline(NamedTuple):
    """Row `order[p]` stands at position p; stratum s takes positions bounds[s] to bounds[s + 1].

    Within a stratum times ascend, and at one time events come first.
    """

    order: Positions
    marks: Marks
    bounds: Positions

    @classmethod
    def of(cls, time: Array, event: Flags, threads: int) -> "Timeline":
        order, marks = _core.sort_rows(sortable(time, "time"), event, threads)
        return cls(order, marks, np.array([0, len(order)], np.uint32))

    @property
    def is_event(self) -> Flags:
        return (self.marks & _core.EVENT).view(np.bool_)

    def arrange(self, by_row: Array) -> Array:
        return by_row.take(self.order)

    def risk_sets(self, weights: Floats | None = None) -> RiskSets:
        """`weights` are by position."""
        return RiskSets(*_core.risk_sets(self.marks, self.bounds, weights))
